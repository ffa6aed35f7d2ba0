resource "confluent_identity_provider" "staff" {
  display_name   = "staff"
  description    = "Signs staff in"
  issuer         = "https://login.example.com"
  jwks_uri       = "https://login.example.com/keys"
  identity_claim = "claims.aud"
}
resource "confluent_identity_pool" "builders" {
  display_name = "builders"
  identity_provider { id = confluent_identity_provider.staff.id }
  description    = "The pipelines"
  identity_claim = "claims.sub"
  filter         = "claims.aud == \"confluent\""
}
resource "confluent_group_mapping" "engineers" {
  display_name = "engineers"
  description  = "Everyone who builds"
  filter       = "\"engineering\" in groups"
}
resource "confluent_group_mapping" "undescribed" {
  display_name = "undescribed"
  filter       = "\"sales\" in groups"
}
resource "confluent_certificate_authority" "devices" {
  display_name               = "devices"
  description                = "Signs the tills"
  certificate_chain          = file("authority.pem")
  certificate_chain_filename = "authority.pem"
  crl_url                    = "https://pki.example.com/tills.crl"
}
resource "confluent_certificate_pool" "tills" {
  display_name = "tills"
  certificate_authority { id = confluent_certificate_authority.devices.id }
  description         = "The tills"
  external_identifier = "CN"
  filter              = "O == 'Shop'"
}
resource "confluent_role_binding" "builders" {
  principal   = "User:${confluent_identity_pool.builders.id}"
  role_name   = "EnvironmentAdmin"
  crn_pattern = confluent_environment.main.resource_name
}
resource "confluent_role_binding" "engineers" {
  principal   = "User:${confluent_group_mapping.engineers.id}"
  role_name   = "Operator"
  crn_pattern = confluent_environment.main.resource_name
}
resource "confluent_ip_group" "office" {
  group_name  = "office"
  cidr_blocks = ["192.0.2.0/24", "198.51.100.7/32"]
}
resource "confluent_ip_group" "anywhere" {
  group_name  = "anywhere"
  cidr_blocks = ["0.0.0.0/0"]
}
resource "confluent_ip_filter" "management" {
  filter_name    = "management"
  resource_group = "management"
  ip_groups      = [confluent_ip_group.anywhere.id, confluent_ip_group.office.id]
}
resource "confluent_ip_filter" "schemas" {
  filter_name      = "schemas"
  resource_group   = "multiple"
  resource_scope   = confluent_environment.main.resource_name
  operation_groups = ["SCHEMA", "FLINK"]
  ip_groups        = [confluent_ip_group.office.id]
}
resource "confluent_api_key" "cloud" {
  display_name = "cloud"
  description  = "Opens cloud"
  owner {
    id          = confluent_service_account.main.id
    api_version = confluent_service_account.main.api_version
    kind        = confluent_service_account.main.kind
  }
}
