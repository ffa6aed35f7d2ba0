terraform {
  required_providers {
    confluent = { source = "confluentinc/confluent" }
  }
}
variable "endpoint" {}
provider "confluent" {
  endpoint = var.endpoint
}
resource "confluent_environment" "main" {
  display_name = "shop"
  stream_governance { package = "ESSENTIALS" }
}
resource "confluent_service_account" "main" {
  display_name = "manager"
  description  = "Runs the shop"
}
