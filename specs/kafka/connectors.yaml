kind: Connector
name: orders-to-s3
connection: connect
depends_on: [KafkaTopic/orders]
wait: { stable_for: 2m, tolerate_failure_for: 15m }
spec:
  state: running
  config:
    connector.class: S3_SINK
    topics: orders
    tasks.max: 1
    kafka.api.key: $(secret.KAFKA_API_KEY)
    kafka.api.secret: $(secret.KAFKA_API_SECRET)
    input.data.format: JSON
    output.data.format: JSON
    time.interval: HOURLY
    s3.bucket.name: orders-archive
    aws.access.key.id: $(secret.AWS_KEY_ID)
    aws.secret.access.key: $(secret.AWS_SECRET)
