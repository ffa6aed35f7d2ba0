kind: KafkaTopic
name: orders
connection: main
protect: true
spec:
  partitions: 6
  config:
    retention.ms: 30d
---
kind: Preset
name: changelog
spec:
  config:
    cleanup.policy: compact
    segment.bytes: 256MiB
---
kind: KafkaTopic
name: $(each.key)
connection: main
preset: changelog
for_each:
  customers: { partitions: 6 }
  products: { partitions: 3 }
spec:
  partitions: $(each.value.partitions)
