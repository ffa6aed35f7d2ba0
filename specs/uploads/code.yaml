# placeholder.zip holds no code, so only the sandbox accepts it.
kind: Connection
name: uploads
spec:
  type: confluent-cloud
  api_key: $(secret.CONFLUENT_CLOUD_API_KEY)
  api_secret: $(secret.CONFLUENT_CLOUD_API_SECRET)
---
kind: ConfluentEnvironment
name: custom-code
connection: uploads
---
kind: FlinkComputePool
name: functions
connection: uploads
spec: { environment: custom-code, cloud: aws, region: eu-west-1, max_cfu: 5 }
---
kind: FlinkArtifact
name: scoring
connection: uploads
spec:
  environment: custom-code
  cloud: aws
  region: eu-west-1
  runtime_language: python
  artifact_file: placeholder.zip
---
kind: ConnectArtifact
name: masking
connection: uploads
spec:
  environment: custom-code
  cloud: aws
  artifact_file: placeholder.zip
---
kind: ConnectorPlugin
name: mainframe
connection: uploads
spec:
  connector_class: com.example.MainframeSource
  connector_type: source
  sensitive_config_properties: [mainframe.password]
  filename: placeholder.zip
---
kind: ConnectorPlugin
name: warehouse
connection: uploads
spec:
  environment: custom-code
  cloud: aws
---
kind: ConnectorPluginVersion
name: warehouse-1
connection: uploads
spec:
  name: v1.0.0
  environment: custom-code
  plugin: warehouse
  connector_classes: { com.example.WarehouseSink: sink }
  filename: placeholder.zip
