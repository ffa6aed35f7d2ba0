kind: RegistryConfig
name: registry
connection: schemas
spec:
  compatibility_level: backward_transitive
---
kind: RegistryConfig
name: address
connection: schemas
spec:
  subject: address
  normalize: true
---
kind: SchemaKek
name: personal-data
connection: schemas
spec:
  kms_type: azure-kms
  kms_key_id: https://shop.vault.azure.net/keys/personal-data
  doc: Encrypts the fields that are tagged PII
---
kind: Schema
name: customers-value
connection: schemas
spec:
  schema: |
    { "type": "record", "name": "Customer", "namespace": "com.example",
      "fields": [{ "name": "email", "type": "string", "confluent:tags": ["PII"] }] }
  metadata:
    properties: { owner: shop }
  ruleset:
    domain_rules:
      - name: encrypt
        kind: transform
        type: ENCRYPT
        mode: writeread
        tags: [PII]
        params: { encrypt.kek.name: $(SchemaKek/personal-data.name) }
---
kind: SchemaExporter
name: to-standby
connection: schemas
spec:
  subjects: [address, shipments-value]
  context_type: custom
  context: shop
  destination:
    rest_endpoint: https://psrc-22222.northeurope.azure.confluent.cloud
    api_key: $(secret.STANDBY_REGISTRY_API_KEY)
    api_secret: $(secret.STANDBY_REGISTRY_API_SECRET)
