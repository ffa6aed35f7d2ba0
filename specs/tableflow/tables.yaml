kind: Connection
name: tableflow
spec:
  type: confluent-tableflow
  environment: env-lake
  cluster_id: lkc-lake
  api_key: $(secret.TABLEFLOW_API_KEY)
  api_secret: $(secret.TABLEFLOW_API_SECRET)
---
kind: TableflowTopic
name: lake.orders
connection: tableflow
spec:
  byob_aws: { bucket_name: shop-lake, provider_integration: cspi-lake }
  table_formats: [iceberg, delta]
  retention_ms: 14d
  error_handling: { mode: log, log_target: lake.errors }
---
kind: CatalogIntegration
name: snowflake
connection: tableflow
spec:
  snowflake:
    endpoint: https://shop.snowflakecomputing.com/polaris/api/catalog
    client_id: $(secret.SNOWFLAKE_CLIENT_ID)
    client_secret: $(secret.SNOWFLAKE_CLIENT_SECRET)
    warehouse: lake
    allowed_scope: PRINCIPAL_ROLE:tableflow
