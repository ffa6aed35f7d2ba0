kind: KafkaTopic
name: search.index
labels: { team: search }
preset: [topic, compacted]
---
kind: KafkaAcl
name: indexer
labels: { team: search }
spec:
  principal: User:indexer
  rules:
    - { resource: group, name: indexer, operations: [read] }
    - { resource: topic, name: search.index, operations: [write] }
