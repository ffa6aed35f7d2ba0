# yaml-language-server: $schema=../reconcile.schema.json
kind: Rule
name: partition-limit
spec:
  applies_to: [KafkaTopic]
  check: spec.partitions <= 48
  field: partitions
  message: a topic has at most 48 partitions
