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
