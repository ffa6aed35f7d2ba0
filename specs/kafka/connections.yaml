# With --sandbox these endpoints are never contacted, and no secret is read.
kind: Connection
name: main
spec:
  type: kafka-rest
  endpoint: https://pkc-00000.westeurope.azure.confluent.cloud
  cluster_id: lkc-abc123
  api_key: $(secret.KAFKA_API_KEY)
  api_secret: $(secret.KAFKA_API_SECRET)
---
kind: Connection
name: connect
spec:
  type: confluent-connect
  environment: env-abc123
  cluster_id: lkc-abc123
  api_key: $(secret.CONFLUENT_CLOUD_API_KEY)
  api_secret: $(secret.CONFLUENT_CLOUD_API_SECRET)
