# yaml-language-server: $schema=../reconcile.schema.json
kind: KafkaTopic
name: orders
spec:
  partitions: $(var.partitions)
  config:
    retention.ms: 7d
---
# yaml-language-server: $schema=../reconcile.schema.json
kind: KafkaAcl
name: checkout
spec:
  principal: User:sa-abc123
  rules:
    - { resource: topic, name: $(KafkaTopic/orders.name), operations: [write, describe] }
