# What the other files in this folder share.
kind: Connection
name: organisation
spec:
  type: confluent-cloud
  api_key: $(secret.CONFLUENT_CLOUD_API_KEY)
  api_secret: $(secret.CONFLUENT_CLOUD_API_SECRET)
---
kind: ConfluentEnvironment
name: shared
connection: organisation
