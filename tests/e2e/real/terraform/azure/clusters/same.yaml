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
