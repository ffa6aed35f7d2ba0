kind: Rule
name: partition-limit
spec:
  applies_to: [KafkaTopic]
  check: spec.partitions <= 100
  field: partitions
  message: a topic has at most 100 partitions
