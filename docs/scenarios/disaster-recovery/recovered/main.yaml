kind: Connection
name: standby
spec:
  type: kafka-rest
  endpoint: https://standby.example.com
  cluster_id: lkc-standby
  api_key: $(secret.STANDBY_API_KEY)
  api_secret: $(secret.STANDBY_API_SECRET)
---
kind: KafkaTopic
name: orders
connection: standby
protect: true
spec:
  partitions: 12
  config: { retention.ms: 14d }
