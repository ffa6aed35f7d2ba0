provider "azurerm" {
  features {}
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false
  resource_provider_registrations = "none"
}

resource "azurerm_kubernetes_cluster" "shop" {
  name                      = "shop"
  resource_group_name       = "apps"
  location                  = "westeurope"
  dns_prefix                = "shop"
  kubernetes_version        = "1.32"
  sku_tier                  = "Standard"
  automatic_upgrade_channel = "patch"
  oidc_issuer_enabled       = true
  workload_identity_enabled = true
  tags                      = { team = "shop" }

  identity {
    type = "SystemAssigned"
  }
  api_server_access_profile {
    authorized_ip_ranges = ["203.0.113.0/24"]
  }
  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    pod_cidr            = "10.244.0.0/16"
  }
  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D2ds_v5"
    node_count                   = 2
    only_critical_addons_enabled = true
    upgrade_settings {
      max_surge = "33%"
    }
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  name                  = "work"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.shop.id
  vm_size               = "Standard_D8ds_v5"
  auto_scaling_enabled  = true
  min_count             = 1
  max_count             = 9
  zones                 = ["1"]
  node_labels           = { "example.com/tier" = "web" }
  node_taints           = ["web=true:NoSchedule"]
  upgrade_settings {
    max_surge = "1"
  }
}

resource "azurerm_eventhub_namespace" "events" {
  name                     = "shop-events"
  resource_group_name      = "apps"
  location                 = "westeurope"
  sku                      = "Standard"
  capacity                 = 2
  auto_inflate_enabled     = true
  maximum_throughput_units = 10
}

resource "azurerm_eventhub" "orders" {
  name            = "orders"
  namespace_id    = azurerm_eventhub_namespace.events.id
  partition_count = 4
  retention_description {
    cleanup_policy          = "Delete"
    retention_time_in_hours = 72
  }
}

resource "azurerm_kubernetes_cluster" "vault" {
  name                    = "vault"
  resource_group_name     = "apps"
  location                = "westeurope"
  dns_prefix              = "vault"
  node_resource_group     = "vault-nodes"
  node_os_upgrade_channel = "SecurityPatch"
  private_cluster_enabled = true
  private_dns_zone_id     = "None"
  local_account_disabled  = true
  azure_policy_enabled    = true

  private_cluster_public_fqdn_enabled = true

  oms_agent {
    log_analytics_workspace_id      = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/apps/providers/Microsoft.OperationalInsights/workspaces/logs"
    msi_auth_for_monitoring_enabled = true
  }
  key_vault_secrets_provider {
    secret_rotation_enabled  = true
    secret_rotation_interval = "5m"
  }
  identity {
    type         = "UserAssigned"
    identity_ids = ["/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/apps/providers/Microsoft.ManagedIdentity/userAssignedIdentities/vault"]
  }
  azure_active_directory_role_based_access_control {
    azure_rbac_enabled     = true
    admin_group_object_ids = ["00000000-0000-0000-0000-000000000009"]
  }
  network_profile {
    network_plugin     = "azure"
    network_policy     = "cilium"
    network_data_plane = "cilium"
    outbound_type      = "userDefinedRouting"
    service_cidr       = "10.9.0.0/16"
    dns_service_ip     = "10.9.0.10"
  }
  default_node_pool {
    name                    = "core"
    vm_size                 = "Standard_D4ds_v5"
    auto_scaling_enabled    = true
    min_count               = 2
    max_count               = 4
    os_sku                  = "AzureLinux"
    os_disk_type            = "Ephemeral"
    os_disk_size_gb         = 64
    max_pods                = 50
    fips_enabled            = true
    host_encryption_enabled = true
    vnet_subnet_id          = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/apps/providers/Microsoft.Network/virtualNetworks/hub/subnets/nodes"
    upgrade_settings {
      max_surge                = "1"
      drain_timeout_in_minutes = 45
    }
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "spot" {
  name                  = "spot"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.vault.id
  vm_size               = "Standard_D8ds_v5"
  node_count            = 2
  priority              = "Spot"
  eviction_policy       = "Delete"
  spot_max_price        = 0.25
  tags                  = { cost = "batch" }
}

resource "azurerm_eventhub_namespace" "ledger" {
  name                          = "shop-ledger"
  resource_group_name           = "apps"
  location                      = "westeurope"
  sku                           = "Premium"
  local_authentication_enabled  = false
  public_network_access_enabled = false
  tags                          = { team = "shop" }
}

resource "azurerm_eventhub" "balances" {
  name            = "balances"
  namespace_id    = azurerm_eventhub_namespace.ledger.id
  partition_count = 8
  status          = "Disabled"

  # A compacted hub is left out, since the provider cannot read the days that Azure returns for one.
  message_retention = 30
}
