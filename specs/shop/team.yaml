# What one team gets on that platform.
kind: RancherProject
name: baskets
connection: shop-rancher
spec:
  cluster: storefront
---
kind: PostgresServer
name: storefront-baskets
connection: shop-azure
spec:
  resource_group: storefront
  location: westeurope
  version: 17
  sku: Standard_D2ads_v5
  storage_gb: 64
  administrator:
    login: baskets_admin
    password: $(secret.BASKETS_POSTGRES_PASSWORD)
  network:
    public_access: false
---
kind: EventHubNamespace
name: storefront-events
connection: shop-azure
spec:
  resource_group: storefront
  location: westeurope
  sku: Standard
  auto_inflate_enabled: true
  maximum_throughput_units: 10
---
# `reconcile output EventHub/basket-events.bootstrap_servers` prints the address for Kafka's clients.
kind: EventHub
name: basket-events
connection: shop-azure
spec:
  namespace: storefront-events
  partition_count: 8
  retention_time_in_hours: 72
