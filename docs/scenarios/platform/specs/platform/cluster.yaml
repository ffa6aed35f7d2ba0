kind: Connection
name: kafka
spec: { type: kafka, bootstrap_servers: $(var.cluster.brokers) }
---
kind: Overlay
name: everywhere
spec:
  applies_to: [KafkaTopic, KafkaAcl]
  select: [file=specs]
  defaults: { exclusive: true }
---
kind: Overlay
name: gold-in-production
spec:
  applies_to: [KafkaTopic]
  select: [tier=gold]
  environments: [prod]
  defaults: { protect: true }
  set: { spec: { config: { retention.ms: 30d } } }
---
kind: Preset
name: topic
spec:
  partitions: $(var.cluster.partitions)
  config: { retention.ms: 7d }
---
kind: Preset
name: compacted
spec:
  config: { cleanup.policy: compact }
---
kind: Preset
name: application
spec:
  principal: User:$(each.key)
  rules:
    - { resource: topic, name: $(each.value.topic), operations: [$(each.value.operation ?? read), describe] }
    - { resource: group, name: $(each.key), operations: [read] }
