resource "confluent_kafka_cluster" "primary" {
  display_name = "primary"
  availability = "SINGLE_ZONE"
  cloud        = "AWS"
  region       = "us-east-2"
  standard {}
  environment { id = confluent_environment.main.id }
}
resource "confluent_kafka_cluster" "standby" {
  display_name = "standby"
  availability = "SINGLE_ZONE"
  cloud        = "AWS"
  region       = "us-west-2"
  dedicated { cku = 1 }
  environment { id = confluent_environment.main.id }
}
resource "confluent_api_key" "primary" {
  display_name = "primary"
  description  = "Opens primary"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
  managed_resource {
    id          = confluent_kafka_cluster.primary.id
    api_version = confluent_kafka_cluster.primary.api_version
    kind        = confluent_kafka_cluster.primary.kind
    environment { id = confluent_environment.main.id }
  }
}
resource "confluent_api_key" "standby" {
  display_name = "standby"
  description  = "Opens standby"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
  managed_resource {
    id          = confluent_kafka_cluster.standby.id
    api_version = confluent_kafka_cluster.standby.api_version
    kind        = confluent_kafka_cluster.standby.kind
    environment { id = confluent_environment.main.id }
  }
}
resource "confluent_kafka_client_quota" "manager" {
  display_name = "manager"
  description  = "Keeps it modest"
  throughput {
    ingress_byte_rate = "5242880"
    egress_byte_rate  = "1000000"
  }
  principals = [confluent_service_account.main.id]
  kafka_cluster { id = confluent_kafka_cluster.standby.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_kafka_cluster_config" "standby" {
  config = { "num.partitions" = "3", "log.retention.ms" = "86400000" }
  kafka_cluster { id = confluent_kafka_cluster.standby.id }
  rest_endpoint = confluent_kafka_cluster.standby.rest_endpoint
  credentials {
    key    = confluent_api_key.standby.id
    secret = confluent_api_key.standby.secret
  }
}
resource "confluent_kafka_topic" "orders" {
  topic_name       = "orders"
  partitions_count = 4
  config           = { "cleanup.policy" = "compact", "retention.ms" = "86400000" }
  kafka_cluster { id = confluent_kafka_cluster.primary.id }
  rest_endpoint = confluent_kafka_cluster.primary.rest_endpoint
  credentials {
    key    = confluent_api_key.primary.id
    secret = confluent_api_key.primary.secret
  }
}
resource "confluent_kafka_acl" "write" {
  principal     = "User:${confluent_service_account.main.id}"
  resource_type = "TOPIC"
  resource_name = confluent_kafka_topic.orders.topic_name
  pattern_type  = "LITERAL"
  operation     = "WRITE"
  host          = "*"
  permission    = "ALLOW"
  kafka_cluster { id = confluent_kafka_cluster.primary.id }
  rest_endpoint = confluent_kafka_cluster.primary.rest_endpoint
  credentials {
    key    = confluent_api_key.primary.id
    secret = confluent_api_key.primary.secret
  }
}
resource "confluent_connector" "generator" {
  kafka_cluster { id = confluent_kafka_cluster.primary.id }
  config_nonsensitive = {
    "connector.class"          = "DatagenSource"
    "name"                     = "generator"
    "kafka.auth.mode"          = "SERVICE_ACCOUNT"
    "kafka.service.account.id" = confluent_service_account.main.id
    "kafka.topic"              = confluent_kafka_topic.orders.topic_name
    "output.data.format"       = "JSON"
    "quickstart"               = "ORDERS"
    "tasks.max"                = "1"
  }
  environment { id = confluent_environment.main.id }
}
resource "confluent_cluster_link" "recovery" {
  link_name = "recovery"
  source_kafka_cluster {
    id                 = confluent_kafka_cluster.primary.id
    bootstrap_endpoint = confluent_kafka_cluster.primary.bootstrap_endpoint
    credentials {
      key    = confluent_api_key.primary.id
      secret = confluent_api_key.primary.secret
    }
  }
  destination_kafka_cluster {
    id            = confluent_kafka_cluster.standby.id
    rest_endpoint = confluent_kafka_cluster.standby.rest_endpoint
    credentials {
      key    = confluent_api_key.standby.id
      secret = confluent_api_key.standby.secret
    }
  }
  config = { "consumer.offset.sync.ms" = "5000" }
}
resource "confluent_kafka_mirror_topic" "orders" {
  source_kafka_topic { topic_name = confluent_kafka_topic.orders.topic_name }
  cluster_link { link_name = confluent_cluster_link.recovery.link_name }
  kafka_cluster {
    id            = confluent_kafka_cluster.standby.id
    rest_endpoint = confluent_kafka_cluster.standby.rest_endpoint
    credentials {
      key    = confluent_api_key.standby.id
      secret = confluent_api_key.standby.secret
    }
  }
}
