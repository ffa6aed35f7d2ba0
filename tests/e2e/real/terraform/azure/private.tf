provider "azurerm" {
  features {}
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false
  resource_provider_registrations = "none"
}

locals {
  subscription = "/subscriptions/00000000-0000-0000-0000-000000000001"
  tenant       = "00000000-0000-0000-0000-000000000002"
}

resource "azurerm_resource_group" "ledger" {
  name     = "ledger"
  location = "westeurope"
}

resource "azurerm_virtual_network" "hub" {
  name                = "hub"
  resource_group_name = azurerm_resource_group.ledger.name
  location            = "westeurope"
  address_space       = ["10.0.0.0/16"]
  dns_servers         = ["10.0.0.4"]
  tags                = { team = "ledger" }
}

resource "azurerm_subnet" "data" {
  name                 = "data"
  resource_group_name  = azurerm_resource_group.ledger.name
  virtual_network_name = azurerm_virtual_network.hub.name
  address_prefixes     = ["10.0.1.0/24"]
  service_endpoints    = ["Microsoft.Storage"]
}

resource "azurerm_private_dns_zone" "postgres" {
  name                = "privatelink.postgres.database.azure.com"
  resource_group_name = azurerm_resource_group.ledger.name
}

resource "azurerm_private_dns_zone_virtual_network_link" "hub" {
  name                  = "hub"
  resource_group_name   = azurerm_resource_group.ledger.name
  private_dns_zone_name = azurerm_private_dns_zone.postgres.name
  virtual_network_id    = azurerm_virtual_network.hub.id
}

resource "azurerm_private_dns_a_record" "old" {
  name                = "old"
  resource_group_name = azurerm_resource_group.ledger.name
  zone_name           = azurerm_private_dns_zone.postgres.name
  ttl                 = 300
  records             = ["10.0.1.9"]
}

resource "azurerm_private_dns_aaaa_record" "six" {
  name                = "six"
  resource_group_name = azurerm_resource_group.ledger.name
  zone_name           = azurerm_private_dns_zone.postgres.name
  ttl                 = 300
  records             = ["fd00::9"]
}

resource "azurerm_private_dns_cname_record" "alias" {
  name                = "alias"
  resource_group_name = azurerm_resource_group.ledger.name
  zone_name           = azurerm_private_dns_zone.postgres.name
  ttl                 = 300
  record              = "old.invalid"
  tags                = { team = "ledger" }
}

resource "azurerm_private_dns_ptr_record" "back" {
  name                = "back"
  resource_group_name = azurerm_resource_group.ledger.name
  zone_name           = azurerm_private_dns_zone.postgres.name
  ttl                 = 300
  records             = ["old.invalid"]
}

resource "azurerm_private_dns_mx_record" "mail" {
  name                = "mail"
  resource_group_name = azurerm_resource_group.ledger.name
  zone_name           = azurerm_private_dns_zone.postgres.name
  ttl                 = 300

  record {
    preference = 10
    exchange   = "mail.invalid"
  }
}

resource "azurerm_private_dns_srv_record" "service" {
  name                = "service"
  resource_group_name = azurerm_resource_group.ledger.name
  zone_name           = azurerm_private_dns_zone.postgres.name
  ttl                 = 300

  record {
    priority = 1
    weight   = 5
    port     = 5432
    target   = "old.invalid"
  }
}

resource "azurerm_private_dns_txt_record" "note" {
  name                = "note"
  resource_group_name = azurerm_resource_group.ledger.name
  zone_name           = azurerm_private_dns_zone.postgres.name
  ttl                 = 300

  record {
    value = "2026"
  }
}

resource "azurerm_virtual_network_peering" "spoke" {
  name                      = "spoke"
  resource_group_name       = azurerm_resource_group.ledger.name
  virtual_network_name      = azurerm_virtual_network.hub.name
  remote_virtual_network_id = "${local.subscription}/resourceGroups/apps/providers/Microsoft.Network/virtualNetworks/spoke"
  depends_on                = [azurerm_subnet.data]
}

resource "azurerm_user_assigned_identity" "app" {
  name                = "app"
  resource_group_name = azurerm_resource_group.ledger.name
  location            = "westeurope"
}

resource "azurerm_federated_identity_credential" "pod" {
  name                      = "pod"
  user_assigned_identity_id = azurerm_user_assigned_identity.app.id
  issuer                    = "https://issuer.invalid"
  subject                   = "system:serviceaccount:ledger:app"
  audience                  = ["api://AzureADTokenExchange"]
}

resource "azurerm_postgresql_flexible_server" "ledger" {
  name                          = "ledger-west"
  resource_group_name           = azurerm_resource_group.ledger.name
  location                      = "westeurope"
  version                       = "16"
  sku_name                      = "GP_Standard_D2ads_v5"
  storage_mb                    = 65536
  backup_retention_days         = 7
  zone                          = "1"
  public_network_access_enabled = false

  authentication {
    active_directory_auth_enabled = true
    password_auth_enabled         = false
    tenant_id                     = local.tenant
  }

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.app.id]
  }

  customer_managed_key {
    key_vault_key_id                  = "https://ledger.vault.invalid/keys/data"
    primary_user_assigned_identity_id = azurerm_user_assigned_identity.app.id
  }
}

resource "azurerm_postgresql_flexible_server_active_directory_administrator" "dba" {
  server_name         = azurerm_postgresql_flexible_server.ledger.name
  resource_group_name = azurerm_resource_group.ledger.name
  tenant_id           = local.tenant
  object_id           = "00000000-0000-0000-0000-0000000000db"
  principal_name      = "dba"
  principal_type      = "Group"
}

resource "azurerm_private_endpoint" "ledger" {
  name                = "ledger-endpoint"
  resource_group_name = azurerm_resource_group.ledger.name
  location            = "westeurope"
  subnet_id           = azurerm_subnet.data.id

  private_service_connection {
    name                           = "postgres"
    private_connection_resource_id = azurerm_postgresql_flexible_server.ledger.id
    subresource_names              = ["postgresqlServer"]
    is_manual_connection           = false
  }

  private_dns_zone_group {
    name                 = "default"
    private_dns_zone_ids = [azurerm_private_dns_zone.postgres.id]
  }
}

resource "azurerm_role_assignment" "reads" {
  scope              = azurerm_resource_group.ledger.id
  role_definition_id = "${local.subscription}/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7"
  principal_id       = azurerm_user_assigned_identity.app.principal_id
  principal_type     = "ServicePrincipal"
}

resource "azurerm_monitor_diagnostic_setting" "audit" {
  name                       = "audit"
  target_resource_id         = azurerm_virtual_network.hub.id
  log_analytics_workspace_id = "${local.subscription}/resourceGroups/logs/providers/Microsoft.OperationalInsights/workspaces/logs"

  enabled_log {
    category_group = "allLogs"
  }
}

resource "azurerm_management_lock" "keep" {
  name       = "keep"
  scope      = azurerm_resource_group.ledger.id
  lock_level = "CanNotDelete"
}
