kind: Connection
name: trades
spec:
  type: kafka-rest
  endpoint: $(KafkaCluster/trades.rest_endpoint)
  cluster_id: $(KafkaCluster/trades.id)
  api_key: $(ApiKey/trading-kafka.id)
  api_secret: $(ApiKey/trading-kafka.secret)
---
kind: KafkaTopic
name: trades.all
connection: trades
spec:
  partitions: 6
---
kind: KafkaTopic
name: trades.large
connection: trades
spec:
  partitions: 3
---
kind: Connection
name: trading-flink
spec:
  type: confluent-flink
  endpoint: https://flink$(ConfluentNetwork/trading.endpoint_suffix)
  organization: $(ConfluentEnvironment/trading.crn)
  environment: $(ConfluentEnvironment/trading.id)
  api_key: $(ApiKey/trading-flink.id)
  api_secret: $(ApiKey/trading-flink.secret)
---
kind: FlinkStatement
name: large-trades
connection: trading-flink
depends_on: [KafkaTopic/trades.all, KafkaTopic/trades.large]
spec:
  compute_pool: trading
  principal: trading-deployer
  properties:
    sql.current-catalog: trading
    sql.current-database: trades
  statement: INSERT INTO `trades.large` SELECT * FROM `trades.all` WHERE cents > 1000000;
