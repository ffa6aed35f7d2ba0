# What other teams' applications may do with our topics.
kind: KafkaAcl
name: indexer-as-guest
labels: { team: payments }
spec:
  principal: User:indexer
  rules:
    - { resource: topic, name: payments.requested, operations: [read] }
