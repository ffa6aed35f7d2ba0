resource "confluent_flink_artifact" "functions" {
  display_name   = "functions"
  cloud          = "AWS"
  region         = "us-east-2"
  content_format = "JAR"
  artifact_file  = "code.jar"
  description    = "Our functions"
  environment { id = confluent_environment.main.id }
}
resource "confluent_connect_artifact" "transforms" {
  display_name   = "transforms"
  cloud          = "AWS"
  content_format = "JAR"
  artifact_file  = "code.jar"
  description    = "Our transforms"
  environment { id = confluent_environment.main.id }
}
resource "confluent_custom_connector_plugin" "older" {
  display_name                = "older"
  cloud                       = "AWS"
  connector_class             = "com.example.Older"
  connector_type              = "SOURCE"
  sensitive_config_properties = ["token"]
  filename                    = "code.jar"
}
resource "confluent_plugin" "newer" {
  display_name = "newer"
  cloud        = "AWS"
  description  = "Our connectors"
  environment { id = confluent_environment.main.id }
}
resource "confluent_custom_connector_plugin_version" "first" {
  plugin_id = confluent_plugin.newer.id
  version   = "v1.0.0"
  cloud     = "AWS"
  filename  = "code.jar"
  connector_class {
    connector_class_name = "com.example.Newer"
    connector_type       = "SINK"
  }
  environment { id = confluent_environment.main.id }
}
