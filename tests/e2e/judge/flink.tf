data "confluent_organization" "main" {
  depends_on = [confluent_environment.main]
}
data "confluent_flink_region" "main" {
  cloud  = "AWS"
  region = "us-east-2"
}
resource "confluent_flink_compute_pool" "pool" {
  display_name = "pool"
  cloud        = "AWS"
  region       = "us-east-2"
  max_cfu      = 10
  environment { id = confluent_environment.main.id }
}
resource "confluent_api_key" "flink" {
  display_name = "flink"
  description  = "Opens flink"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
  managed_resource {
    id          = data.confluent_flink_region.main.id
    api_version = data.confluent_flink_region.main.api_version
    kind        = data.confluent_flink_region.main.kind
    environment { id = confluent_environment.main.id }
  }
}
resource "confluent_flink_statement" "copy" {
  statement_name = "copy"
  statement      = "INSERT INTO b SELECT * FROM a;"
  properties     = { "sql.current-catalog" = "shop" }
  organization { id = data.confluent_organization.main.id }
  compute_pool { id = confluent_flink_compute_pool.pool.id }
  principal { id = confluent_service_account.main.id }
  rest_endpoint = data.confluent_flink_region.main.rest_endpoint
  credentials {
    key    = confluent_api_key.flink.id
    secret = confluent_api_key.flink.secret
  }
  environment { id = confluent_environment.main.id }
}
resource "confluent_flink_connection" "model" {
  display_name = "model"
  type         = "OPENAI"
  endpoint     = "https://model.invalid/v1"
  api_key      = "any-made-up-key"
  organization { id = data.confluent_organization.main.id }
  compute_pool { id = confluent_flink_compute_pool.pool.id }
  principal { id = confluent_service_account.main.id }
  rest_endpoint = data.confluent_flink_region.main.rest_endpoint
  credentials {
    key    = confluent_api_key.flink.id
    secret = confluent_api_key.flink.secret
  }
  environment { id = confluent_environment.main.id }
}
