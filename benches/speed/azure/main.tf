provider "azurerm" {
  features {}
  metadata_host                   = "ADDRESS"
  subscription_id                 = "00000000-0000-0000-0000-000000000001"
  tenant_id                       = "00000000-0000-0000-0000-000000000002"
  client_id                       = "00000000-0000-0000-0000-000000000003"
  client_secret                   = "not-a-secret"
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false
  resource_provider_registrations = "none"
}

resource "azurerm_resource_group" "central" {
  name     = "central"
  location = "centralus"
}

resource "azurerm_resource_group" "east" {
  name     = "east"
  location = "eastus2"
}

resource "azurerm_postgresql_flexible_server" "primary" {
  name                   = "bench-primary"
  resource_group_name    = azurerm_resource_group.central.name
  location               = "centralus"
  version                = "17"
  sku_name               = "GP_Standard_D2ads_v5"
  storage_mb             = 131072
  zone                   = "1"
  administrator_login    = "bench"
  administrator_password = "Not-a-passw0rd"
}

resource "azurerm_postgresql_flexible_server" "replica" {
  name                = "bench-replica"
  resource_group_name = azurerm_resource_group.east.name
  location            = "eastus2"
  zone                = "1"
  storage_mb          = 131072
  create_mode         = "Replica"
  source_server_id    = azurerm_postgresql_flexible_server.primary.id
}

resource "azurerm_postgresql_flexible_server_configuration" "slow_queries" {
  server_id = azurerm_postgresql_flexible_server.primary.id
  name      = "log_min_duration_statement"
  value     = "500"
}

resource "azurerm_postgresql_flexible_server_database" "orders" {
  server_id = azurerm_postgresql_flexible_server.primary.id
  name      = "orders"
}

resource "azurerm_postgresql_flexible_server_firewall_rule" "office" {
  server_id        = azurerm_postgresql_flexible_server.primary.id
  name             = "office"
  start_ip_address = "203.0.113.0"
  end_ip_address   = "203.0.113.255"
}

resource "azurerm_postgresql_flexible_server_virtual_endpoint" "orders" {
  name              = "orders"
  source_server_id  = azurerm_postgresql_flexible_server.primary.id
  replica_server_id = azurerm_postgresql_flexible_server.replica.id
  type              = "ReadWrite"
}
