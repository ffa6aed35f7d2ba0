kind: KafkaTopic
name: payments.requested
labels: { team: payments }
preset: topic
---
kind: KafkaTopic
name: payments.settled
labels: { team: payments, tier: gold }
preset: topic
