kind: Connection
name: primary
spec:
  type: kafka-rest
  endpoint: https://primary.example.com
  cluster_id: lkc-primary
  api_key: $(secret.PRIMARY_API_KEY)
  api_secret: $(secret.PRIMARY_API_SECRET)
---
kind: Connection
name: standby
spec:
  type: kafka-rest
  endpoint: https://standby.example.com
  cluster_id: lkc-standby
  api_key: $(secret.STANDBY_API_KEY)
  api_secret: $(secret.STANDBY_API_SECRET)
---
kind: KafkaTopic
name: orders
connection: primary
spec:
  partitions: 12
  config: { retention.ms: 14d }
---
kind: ClusterLink
name: recovery
connection: standby
spec:
  source:
    cluster_id: lkc-primary
    bootstrap_servers: primary.example.com:9092
    api_key: $(secret.LINK_API_KEY)
    api_secret: $(secret.LINK_API_SECRET)
  config:
    consumer.offset.sync.enable: true
    consumer.offset.sync.ms: 5s
    consumer.offset.group.filters: |
      { "groupFilters": [{ "name": "*", "patternType": "LITERAL", "filterType": "INCLUDE" }] }
---
kind: MirrorTopic
name: orders
connection: standby
protect: true
depends_on: [KafkaTopic/orders@primary]
spec:
  link: recovery
  state: $(var.mirrors)
