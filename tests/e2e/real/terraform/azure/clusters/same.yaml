kind: AksCluster
name: shop
spec:
  resource_group: apps
  location: westeurope
  kubernetes_version: "1.32"
  sku_tier: Standard
  automatic_upgrade_channel: patch
  oidc_issuer_enabled: true
  workload_identity_enabled: true
  authorized_ip_ranges: [203.0.113.0/24]
  network_plugin: azure
  network_plugin_mode: overlay
  pod_cidr: 10.244.0.0/16
  tags: { team: shop }
  default_node_pool:
    name: system
    vm_size: Standard_D2ds_v5
    node_count: 2
    node_taints: ["CriticalAddonsOnly=true:NoSchedule"]
    max_surge: 33%
---
kind: AksNodePool
name: work
spec:
  cluster: shop
  vm_size: Standard_D8ds_v5
  auto_scaling_enabled: true
  min_count: 1
  max_count: 9
  zones: [1]
  node_labels: { example.com/tier: web }
  node_taints: ["web=true:NoSchedule"]
  max_surge: 1
---
kind: EventHubNamespace
name: shop-events
spec:
  resource_group: apps
  location: westeurope
  sku: Standard
  capacity: 2
  auto_inflate_enabled: true
  maximum_throughput_units: 10
---
kind: EventHub
name: orders
spec: { namespace: shop-events, partition_count: 4, retention_time_in_hours: 72 }
---
kind: AksCluster
name: vault
spec:
  resource_group: apps
  location: westeurope
  node_resource_group: vault-nodes
  node_os_upgrade_channel: SecurityPatch
  private_cluster_enabled: true
  private_cluster_public_fqdn_enabled: true
  private_dns_zone_id: None
  local_account_disabled: true
  azure_policy_enabled: true
  log_analytics_workspace_id: /subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/apps/providers/Microsoft.OperationalInsights/workspaces/logs
  msi_auth_for_monitoring_enabled: true
  key_vault_secrets_provider_enabled: true
  secret_rotation_enabled: true
  secret_rotation_interval: 5m
  identity_ids:
    - /subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/apps/providers/Microsoft.ManagedIdentity/userAssignedIdentities/vault
  azure_rbac_enabled: true
  admin_group_object_ids: [00000000-0000-0000-0000-000000000009]
  network_plugin: azure
  network_policy: cilium
  network_data_plane: cilium
  outbound_type: userDefinedRouting
  service_cidr: 10.9.0.0/16
  dns_service_ip: 10.9.0.10
  default_node_pool:
    name: core
    vm_size: Standard_D4ds_v5
    auto_scaling_enabled: true
    min_count: 2
    max_count: 4
    os_sku: AzureLinux
    os_disk_type: Ephemeral
    os_disk_size_gb: 64
    max_pods: 50
    fips_enabled: true
    host_encryption_enabled: true
    vnet_subnet_id: /subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/apps/providers/Microsoft.Network/virtualNetworks/hub/subnets/nodes
    max_surge: 1
    drain_timeout_in_minutes: 45
---
kind: AksNodePool
name: spot
spec:
  cluster: vault
  vm_size: Standard_D8ds_v5
  node_count: 2
  priority: Spot
  eviction_policy: Delete
  spot_max_price: 0.25
  tags: { cost: batch }
---
kind: EventHubNamespace
name: shop-ledger
spec:
  resource_group: apps
  location: westeurope
  sku: Premium
  local_authentication_enabled: false
  public_network_access_enabled: false
  tags: { team: shop }
---
kind: EventHub
name: balances
spec:
  namespace: shop-ledger
  partition_count: 8
  status: Disabled
  retention_time_in_hours: 720
