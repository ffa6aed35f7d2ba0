kind: Connection
name: main
spec: { type: kafka-rest, endpoint: "https://pkc-00000.westeurope.azure.confluent.cloud", cluster_id: lkc-abc123 }
---
kind: KafkaTopic
name: events.$(each.key)
for_each: [at, be, ch, cz, de, dk, es, fi, fr, ie, it, nl, pl, pt, se]
spec:
  partitions: 3
