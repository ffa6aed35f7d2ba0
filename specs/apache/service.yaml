# A user with its quota, and a setting of the cluster. `reconcile output KafkaUser/auditor.password` prints its password.
kind: KafkaUser
name: auditor
connection: local
spec: { mechanism: SCRAM-SHA-512 }
---
kind: KafkaQuota
name: auditor
connection: local
spec: { user: $(KafkaUser/auditor.name), produce: 1MiB, consume: 5MiB }
---
kind: KafkaClusterConfig
name: defaults
connection: local
spec:
  config: { message.max.bytes: 2MiB }
