provider "azurerm" {
  features {}
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false
  resource_provider_registrations = "none"
}

# Without an identity the provider sends a null that Azure's own contract does not allow.
locals {
  identity = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shared/providers/Microsoft.ManagedIdentity/userAssignedIdentities/postgres"
}

resource "azurerm_resource_group" "central" {
  name     = "central"
  location = "centralus"
  tags     = { team = "orders" }
}

resource "azurerm_resource_group" "east" {
  name     = "east"
  location = "eastus2"
}

resource "azurerm_postgresql_flexible_server" "primary" {
  name                   = "orders-central"
  resource_group_name    = azurerm_resource_group.central.name
  location               = "centralus"
  version                = "16"
  sku_name               = "GP_Standard_D2ads_v5"
  storage_mb             = 65536
  administrator_login    = "orders_admin"
  administrator_password = "only-in-the-sandbox"
  backup_retention_days  = 14
  zone                   = "1"
  tags                   = { team = "orders" }

  identity {
    type         = "UserAssigned"
    identity_ids = [local.identity]
  }

  high_availability {
    mode                      = "ZoneRedundant"
    standby_availability_zone = "2"
  }

  maintenance_window {
    day_of_week = 6
    start_hour  = 2
  }
}

# The provider does not retry a busy server, so each write waits for the one before.
resource "azurerm_postgresql_flexible_server" "replica" {
  name                = "orders-east"
  resource_group_name = azurerm_resource_group.east.name
  location            = "eastus2"
  create_mode         = "Replica"
  source_server_id    = azurerm_postgresql_flexible_server.primary.id
  storage_mb          = 65536
  zone                = "1"

  identity {
    type         = "UserAssigned"
    identity_ids = [local.identity]
  }
}

resource "azurerm_postgresql_flexible_server_virtual_endpoint" "orders" {
  name              = "orders"
  source_server_id  = azurerm_postgresql_flexible_server.primary.id
  replica_server_id = azurerm_postgresql_flexible_server.replica.id
  type              = "ReadWrite"
}

resource "azurerm_postgresql_flexible_server_database" "orders" {
  name       = "orders"
  server_id  = azurerm_postgresql_flexible_server.primary.id
  depends_on = [azurerm_postgresql_flexible_server_virtual_endpoint.orders]
}

resource "azurerm_postgresql_flexible_server_firewall_rule" "office" {
  name             = "office"
  server_id        = azurerm_postgresql_flexible_server.primary.id
  start_ip_address = "203.0.113.0"
  end_ip_address   = "203.0.113.255"
  depends_on       = [azurerm_postgresql_flexible_server_database.orders]
}

resource "azurerm_postgresql_flexible_server_configuration" "connections" {
  name       = "max_connections"
  server_id  = azurerm_postgresql_flexible_server.primary.id
  value      = "200"
  depends_on = [azurerm_postgresql_flexible_server_firewall_rule.office]
}
