kind: Connection
name: connect
spec: { type: confluent-connect, environment: env-abc123, cluster_id: lkc-abc123 }
---
kind: Connector
name: clicks
spec:
  config:
    connector.class: DatagenSource
    kafka.topic: clicks
    quickstart: CLICKSTREAM
    output.data.format: JSON
    tasks.max: 1
    kafka.api.key: $(secret.KAFKA_API_KEY)
    kafka.api.secret: $(secret.KAFKA_API_SECRET)
