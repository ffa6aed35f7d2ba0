kind: Connection
name: main
spec:
  type: kafka-rest
  endpoint: https://pkc-$(var.cluster).westeurope.azure.confluent.cloud
  cluster_id: lkc-$(var.cluster)
---
kind: KafkaTopic
name: orders
spec:
  partitions: 6
