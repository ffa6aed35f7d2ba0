resource "azurerm_resource_group" "this" {
  name     = "orders"
  location = "centralus"
  tags     = { team = "no" }
}

resource "azurerm_postgresql_flexible_server" "primary" {
  name                   = "orders-central"
  resource_group_name    = azurerm_resource_group.this.name
  location               = "centralus"
  version                = "16"
  sku_name               = "GP_Standard_D2ds_v5"
  storage_mb             = 32768
  zone                   = "1"
  administrator_login    = "orders_admin"
  administrator_password = "Fake-passw0rd"
}

resource "azurerm_postgresql_flexible_server" "replica" {
  name                = "orders-east"
  resource_group_name = azurerm_resource_group.this.name
  location            = "eastus2"
  zone                = "1"
  create_mode         = "Replica"
  source_server_id    = azurerm_postgresql_flexible_server.primary.id
}

resource "azurerm_postgresql_flexible_server_virtual_endpoint" "this" {
  name              = "orders"
  source_server_id  = azurerm_postgresql_flexible_server.primary.id
  replica_server_id = azurerm_postgresql_flexible_server.replica.id
  type              = "ReadWrite"
}

resource "azurerm_postgresql_flexible_server_configuration" "slow_queries" {
  name      = "log_min_duration_statement"
  server_id = azurerm_postgresql_flexible_server.primary.id
  value     = "500"
}

resource "azurerm_postgresql_flexible_server_database" "each" {
  for_each  = { "it's $${x}" = "orders", audit = "audit" }
  name      = each.value
  server_id = azurerm_postgresql_flexible_server.primary.id
}

resource "azurerm_postgresql_flexible_server_firewall_rule" "office" {
  count            = 1
  name             = "office"
  server_id        = azurerm_postgresql_flexible_server.primary.id
  start_ip_address = "203.0.113.0"
  end_ip_address   = "203.0.113.255"
}
