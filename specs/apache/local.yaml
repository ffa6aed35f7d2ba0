# A broker and a Connect worker on a laptop. With --sandbox neither is contacted.
kind: Connection
name: local
spec: { type: kafka, bootstrap_servers: "localhost:9092" }
---
kind: Connection
name: local-connect
spec: { type: kafka-connect, endpoint: "http://localhost:8083" }
---
kind: KafkaTopic
name: audit-lines
connection: local
spec:
  partitions: 1
  replication_factor: 1
  config: { compression.type: zstd, retention.ms: 1d }
---
kind: Connector
name: audit-to-file
connection: local-connect
wait: { stable_for: 5s, tolerate_failure_for: 10s }
spec:
  config:
    connector.class: FileStreamSink
    topics: $(KafkaTopic/audit-lines.name)
    file: audit.txt
