# These connections are built from the outputs of platform.yaml, in the same apply.
kind: Connection
name: payments
spec:
  type: kafka-rest
  endpoint: $(KafkaCluster/payments.rest_endpoint)
  cluster_id: $(KafkaCluster/payments.id)
  api_key: $(ApiKey/payments-deployer.id)
  api_secret: $(ApiKey/payments-deployer.secret)
---
kind: Connection
name: payments-connect
spec:
  type: confluent-connect
  environment: $(ConfluentEnvironment/production.id)
  cluster_id: $(KafkaCluster/payments.id)
  api_key: $(secret.CONFLUENT_CLOUD_API_KEY)
  api_secret: $(secret.CONFLUENT_CLOUD_API_SECRET)
---
kind: Connection
name: payments-registry
spec:
  type: schema-registry
  endpoint: $(KafkaCluster/payments.schema_registry_endpoint)
  api_key: $(ApiKey/payments-schemas.id)
  api_secret: $(ApiKey/payments-schemas.secret)
---
kind: Schema
name: payments.settled-value
connection: payments-registry
spec:
  schema: |
    { "type": "record", "name": "Payment", "fields": [{ "name": "cents", "type": "long" }] }
---
kind: KafkaTopic
name: payments.$(each.key)
connection: payments
for_each: [settled, refunded]
spec:
  partitions: 6
---
kind: KafkaAcl
name: payments-ledger
connection: payments
spec:
  service_account: payments-ledger
  rules:
    - { resource: topic, name: payments., pattern: prefixed, operations: [read, describe] }
    - { resource: group, name: connect-lcc-, pattern: prefixed, operations: [read] }
---
kind: Connector
name: payments-to-s3
connection: payments-connect
depends_on: [KafkaAcl/payments-ledger]
spec:
  config:
    connector.class: S3_SINK
    topics: $(KafkaTopic/payments.settled.name)
    tasks.max: 1
    kafka.api.key: $(ApiKey/payments-ledger.id)
    kafka.api.secret: $(ApiKey/payments-ledger.secret)
    input.data.format: JSON
    output.data.format: JSON
    time.interval: HOURLY
    s3.bucket.name: payments-archive
    aws.access.key.id: $(secret.AWS_KEY_ID)
    aws.secret.access.key: $(secret.AWS_SECRET)
