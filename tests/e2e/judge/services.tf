resource "confluent_byok_key" "aws" {
  aws { key_arn = "arn:aws:kms:us-east-2:012345678901:key/shop" }
}
# In order, since an adopted key is named after its id.
resource "confluent_byok_key" "azure" {
  depends_on = [confluent_byok_key.aws]
  azure {
    key_identifier = "https://shop.vault.azure.net/keys/kafka"
    key_vault_id   = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/shop/providers/Microsoft.KeyVault/vaults/shop"
    tenant_id      = "11111111-1111-1111-1111-111111111111"
  }
}
resource "confluent_byok_key" "gcp" {
  depends_on = [confluent_byok_key.azure]
  gcp { key_id = "projects/shop/locations/us-central1/keyRings/shop/cryptoKeys/kafka" }
}
resource "confluent_kafka_cluster" "encrypted" {
  display_name = "encrypted"
  availability = "SINGLE_ZONE"
  cloud        = "AWS"
  region       = "us-east-2"
  dedicated { cku = 1 }
  byok_key { id = confluent_byok_key.aws.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_ksql_cluster" "queries" {
  display_name                = "queries"
  csu                         = 4
  use_detailed_processing_log = false
  kafka_cluster { id = confluent_kafka_cluster.encrypted.id }
  credential_identity { id = confluent_service_account.main.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_api_key" "ksql" {
  display_name = "ksql"
  description  = "Opens ksql"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
  managed_resource {
    id          = confluent_ksql_cluster.queries.id
    api_version = confluent_ksql_cluster.queries.api_version
    kind        = confluent_ksql_cluster.queries.kind
    environment { id = confluent_environment.main.id }
  }
}
resource "confluent_provider_integration" "storage" {
  display_name = "storage"
  aws { customer_role_arn = "arn:aws:iam::012345678901:role/storage" }
  environment { id = confluent_environment.main.id }
}
