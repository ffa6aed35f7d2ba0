resource "confluent_kafka_cluster" "lake" {
  display_name = "lake"
  availability = "SINGLE_ZONE"
  cloud        = "AWS"
  region       = "us-east-2"
  standard {}
  environment { id = confluent_environment.main.id }
}
resource "confluent_api_key" "lake" {
  display_name = "lake"
  description  = "Opens lake"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
  managed_resource {
    id          = confluent_kafka_cluster.lake.id
    api_version = confluent_kafka_cluster.lake.api_version
    kind        = confluent_kafka_cluster.lake.kind
    environment { id = confluent_environment.main.id }
  }
}
resource "confluent_api_key" "tableflow" {
  display_name = "tableflow"
  description  = "Opens tableflow"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
  managed_resource {
    id          = "tableflow"
    api_version = "tableflow/v1"
    kind        = "Tableflow"
  }
}
resource "confluent_kafka_topic" "each" {
  for_each   = toset(["orders", "clicks"])
  topic_name = each.key
  kafka_cluster { id = confluent_kafka_cluster.lake.id }
  rest_endpoint = confluent_kafka_cluster.lake.rest_endpoint
  credentials {
    key    = confluent_api_key.lake.id
    secret = confluent_api_key.lake.secret
  }
}
resource "confluent_provider_integration" "bucket" {
  display_name = "bucket"
  aws { customer_role_arn = "arn:aws:iam::012345678901:role/lake" }
  environment { id = confluent_environment.main.id }
}
resource "confluent_tableflow_topic" "orders" {
  display_name  = confluent_kafka_topic.each["orders"].topic_name
  table_formats = ["ICEBERG"]
  managed_storage {}
  kafka_cluster { id = confluent_kafka_cluster.lake.id }
  credentials {
    key    = confluent_api_key.tableflow.id
    secret = confluent_api_key.tableflow.secret
  }
  environment { id = confluent_environment.main.id }
}
resource "confluent_tableflow_topic" "clicks" {
  display_name  = confluent_kafka_topic.each["clicks"].topic_name
  retention_ms  = "86400000"
  table_formats = ["DELTA", "ICEBERG"]
  byob_aws {
    bucket_name             = "lake"
    provider_integration_id = confluent_provider_integration.bucket.id
  }
  kafka_cluster { id = confluent_kafka_cluster.lake.id }
  credentials {
    key    = confluent_api_key.tableflow.id
    secret = confluent_api_key.tableflow.secret
  }
  environment { id = confluent_environment.main.id }
}
resource "confluent_catalog_integration" "glue" {
  display_name = "glue"
  aws_glue { provider_integration_id = confluent_provider_integration.bucket.id }
  kafka_cluster { id = confluent_kafka_cluster.lake.id }
  credentials {
    key    = confluent_api_key.tableflow.id
    secret = confluent_api_key.tableflow.secret
  }
  environment { id = confluent_environment.main.id }
}
resource "confluent_catalog_integration" "snowflake" {
  display_name = "snowflake"
  snowflake {
    endpoint      = "https://snowflake.invalid"
    client_id     = "the-catalogs-id"
    client_secret = "the-catalogs-secret"
    warehouse     = "lake"
    allowed_scope = "PRINCIPAL_ROLE:ALL"
  }
  kafka_cluster { id = confluent_kafka_cluster.lake.id }
  credentials {
    key    = confluent_api_key.tableflow.id
    secret = confluent_api_key.tableflow.secret
  }
  environment { id = confluent_environment.main.id }
}
