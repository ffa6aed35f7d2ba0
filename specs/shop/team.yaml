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
# The only way to the server, from the cluster's network.
kind: AzureResource
name: baskets-endpoint
connection: shop-azure
spec:
  type: Microsoft.Network/privateEndpoints
  api_version: "2025-01-01"
  resource_group: storefront
  location: westeurope
  body:
    properties:
      subnet: { id: $(AzureResource/storefront-nodes.id) }
      privateLinkServiceConnections:
        - name: postgres
          properties:
            privateLinkServiceId: $(PostgresServer/storefront-baskets.id)
            groupIds: [postgresqlServer]
---
kind: AzureResource
name: baskets-endpoint-dns
connection: shop-azure
spec:
  name: default
  type: Microsoft.Network/privateEndpoints/privateDnsZoneGroups
  api_version: "2025-01-01"
  parent: baskets-endpoint
  body:
    properties:
      privateDnsZoneConfigs:
        - name: postgres
          properties: { privateDnsZoneId: $(AzureResource/storefront-zone.id) }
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
