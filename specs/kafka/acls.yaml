kind: KafkaAcl
name: checkout
connection: main
spec:
  principal: User:sa-abc123
  rules:
    - { resource: topic, name: $(KafkaTopic/orders.name), operations: [write, describe] }
    - { resource: topic, name: $(KafkaTopic/products.name), operations: [read] }
    - { resource: group, name: checkout-, pattern: prefixed, operations: [read] }
