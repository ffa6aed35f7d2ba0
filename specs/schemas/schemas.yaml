kind: Connection
name: schemas
spec:
  type: schema-registry
  endpoint: https://psrc-11111.westeurope.azure.confluent.cloud
  api_key: $(secret.SCHEMA_REGISTRY_API_KEY)
  api_secret: $(secret.SCHEMA_REGISTRY_API_SECRET)
---
kind: Schema
name: address
connection: schemas
spec:
  file: address.avsc
  compatibility: full_transitive
---
kind: Schema
name: shipments-value
connection: schemas
spec:
  schema: |
    { "type": "record", "name": "Shipment", "namespace": "com.example",
      "fields": [{ "name": "id", "type": "string" }, { "name": "to", "type": "com.example.Address" }] }
  references:
    - { name: com.example.Address, subject: address, version: $(Schema/address.version) }
---
kind: Schema
name: scans-value
connection: schemas
spec:
  format: protobuf
  schema: |
    syntax = "proto3";
    message Scan {
      string shipment_id = 1;
      int64 scanned_at = 2;
    }
