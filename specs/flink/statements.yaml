kind: Connection
name: flink
spec:
  type: confluent-flink
  endpoint: https://flink.eu-west-1.aws.confluent.cloud
  organization: 1111aaaa-11aa-11aa-11aa-111111aaaaaa
  environment: env-streams
  api_key: $(secret.FLINK_API_KEY)
  api_secret: $(secret.FLINK_API_SECRET)
---
kind: FlinkStatement
name: large-orders-table
connection: flink
spec:
  compute_pool: lfcp-streams
  principal: sa-streams
  properties: { sql.current-catalog: streams, sql.current-database: shop }
  statement: CREATE TABLE large_orders (id STRING, cents BIGINT);
---
kind: FlinkStatement
name: large-orders
connection: flink
depends_on: [FlinkStatement/large-orders-table]
spec:
  compute_pool: lfcp-streams
  principal: sa-streams
  properties: { sql.current-catalog: streams, sql.current-database: shop }
  statement: |
    INSERT INTO large_orders
    SELECT id, cents FROM orders WHERE cents > 100000;
---
kind: FlinkConnection
name: summaries
connection: flink
spec:
  type: openai
  endpoint: https://api.openai.com/v1/chat/completions
  api_key: $(secret.OPENAI_API_KEY)
