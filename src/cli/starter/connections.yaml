# yaml-language-server: $schema=../reconcile.schema.json
# With --sandbox the endpoint is never contacted, and no secret is read.
# For a real cluster, give its REST endpoint and id, and export the two variables.
# For a local broker, replace the spec with { type: kafka, bootstrap_servers: "localhost:9092" }.
kind: Connection
name: main
spec:
  type: kafka-rest
  endpoint: https://your-cluster.invalid
  cluster_id: lkc-abc123
  api_key: $(secret.KAFKA_API_KEY)
  api_secret: $(secret.KAFKA_API_SECRET)
