kind: KafkaAcl
name: $(each.key)
labels: { team: payments }
preset: application
for_each:
  checkout: { topic: payments.requested, operation: write }
  ledger: { topic: payments.settled }
