resource "confluent_kafka_cluster" "first" {
  display_name = "first"
  availability = "SINGLE_ZONE"
  cloud        = "AWS"
  region       = "us-east-2"
  standard {}
  environment { id = confluent_environment.main.id }
}
data "confluent_schema_registry_cluster" "main" {
  environment { id = confluent_environment.main.id }
  depends_on = [confluent_kafka_cluster.first]
}
resource "confluent_api_key" "registry" {
  display_name = "registry"
  description  = "Opens registry"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
  managed_resource {
    id          = data.confluent_schema_registry_cluster.main.id
    api_version = data.confluent_schema_registry_cluster.main.api_version
    kind        = data.confluent_schema_registry_cluster.main.kind
    environment { id = confluent_environment.main.id }
  }
}
resource "confluent_schema_registry_cluster_config" "main" {
  compatibility_level = "FULL"
  normalize           = true
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_schema_registry_cluster_mode" "main" {
  mode = "READWRITE"
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_schema_registry_kek" "cards" {
  name       = "cards"
  kms_type   = "aws-kms"
  kms_key_id = "arn:aws:kms:us-east-2:012345678901:key/cards"
  doc        = "Wraps the keys of card numbers"
  shared     = true
  properties = { KeyUsage = "ENCRYPT_DECRYPT" }
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_schema" "address" {
  subject_name = "address"
  format       = "AVRO"
  schema       = jsonencode({ type = "record", name = "Address", fields = [{ name = "city", type = "string" }] })
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_schema" "orders" {
  subject_name = "orders-value"
  format       = "AVRO"
  schema       = jsonencode({ type = "record", name = "Order", fields = [{ name = "to", type = "Address" }] })
  schema_reference {
    name         = "Address"
    subject_name = confluent_schema.address.subject_name
    version      = confluent_schema.address.version
  }
  metadata {
    properties = { owner = "shop", api_key = "any-made-up-key" }
    sensitive  = ["api_key"]
    tags {
      key   = "Order.to"
      value = ["PII"]
    }
  }
  ruleset {
    domain_rules {
      name   = "encrypt"
      kind   = "TRANSFORM"
      type   = "ENCRYPT"
      mode   = "WRITEREAD"
      tags   = ["PII"]
      params = { "encrypt.kek.name" = confluent_schema_registry_kek.cards.name }
    }
  }
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_subject_config" "orders" {
  subject_name        = confluent_schema.orders.subject_name
  compatibility_level = "FULL_TRANSITIVE"
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_subject_config" "alone" {
  subject_name        = "clicks-value"
  compatibility_level = "NONE"
  compatibility_group = "major"
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_subject_mode" "frozen" {
  subject_name = "archive-value"
  mode         = "READONLY"
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
resource "confluent_schema_exporter" "copy" {
  name                  = "copy"
  context_type          = "CUSTOM"
  context               = "shop"
  subjects              = [confluent_schema.address.subject_name]
  subject_rename_format = "shop.$${subject}"
  destination_schema_registry_cluster {
    rest_endpoint = "https://registry.invalid"
    credentials {
      key    = "any-made-up-key"
      secret = "the-far-registrys-secret"
    }
  }
  schema_registry_cluster { id = data.confluent_schema_registry_cluster.main.id }
  rest_endpoint = data.confluent_schema_registry_cluster.main.rest_endpoint
  credentials {
    key    = confluent_api_key.registry.id
    secret = confluent_api_key.registry.secret
  }
}
