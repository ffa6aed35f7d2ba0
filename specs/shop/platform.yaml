# An AKS cluster in a network of its own, imported into Rancher. With --sandbox no endpoint is contacted, and no secret is read.
kind: Connection
name: shop-azure
spec:
  type: azure
  subscription_id: 00000000-0000-0000-0000-000000000007
---
kind: Connection
name: shop-rancher
spec:
  type: rancher
  endpoint: https://rancher.shop.example.com
  token: $(secret.RANCHER_TOKEN_KEY)
---
kind: ResourceGroup
name: storefront
connection: shop-azure
spec:
  location: westeurope
---
kind: AzureResource
name: storefront-network
connection: shop-azure
spec:
  type: Microsoft.Network/virtualNetworks
  api_version: "2025-01-01"
  resource_group: storefront
  location: westeurope
  body:
    properties:
      addressSpace: { addressPrefixes: [10.20.0.0/16] }
---
kind: AzureResource
name: storefront-nodes
connection: shop-azure
spec:
  type: Microsoft.Network/virtualNetworks/subnets
  api_version: "2025-01-01"
  parent: storefront-network
  body:
    properties: { addressPrefix: 10.20.0.0/22 }
---
# The pods find a private PostgreSQL server through this zone.
kind: AzureResource
name: storefront-zone
connection: shop-azure
spec:
  name: privatelink.postgres.database.azure.com
  type: Microsoft.Network/privateDnsZones
  api_version: "2024-06-01"
  resource_group: storefront
  location: global
---
kind: AzureResource
name: storefront-zone-link
connection: shop-azure
spec:
  type: Microsoft.Network/privateDnsZones/virtualNetworkLinks
  api_version: "2024-06-01"
  parent: storefront-zone
  location: global
  body:
    properties:
      virtualNetwork: { id: $(AzureResource/storefront-network.id) }
      registrationEnabled: false
---
kind: AksCluster
name: storefront
connection: shop-azure
spec:
  resource_group: storefront
  location: westeurope
  kubernetes_version: "1.33"
  automatic_upgrade_channel: patch
  network_plugin: azure
  network_plugin_mode: overlay
  default_node_pool:
    name: system
    vm_size: Standard_D2ds_v5
    node_count: 3
    zones: [1, 2, 3]
    vnet_subnet_id: storefront-nodes
---
kind: AksNodePool
name: web
connection: shop-azure
spec:
  cluster: storefront
  vm_size: Standard_D8ds_v5
  auto_scaling_enabled: true
  min_count: 2
  max_count: 10
  vnet_subnet_id: storefront-nodes
  node_labels: { tier: web }
---
kind: RancherCredential
name: azure-storefront
connection: shop-rancher
spec:
  azure:
    subscription_id: 00000000-0000-0000-0000-000000000007
    tenant_id: 00000000-0000-0000-0000-000000000002
    client_id: 00000000-0000-0000-0000-000000000003
    client_secret: $(secret.RANCHER_AZURE_SECRET)
---
# The references make it wait for the cluster.
kind: RancherCluster
name: storefront
connection: shop-rancher
spec:
  aks:
    credential: azure-storefront
    name: $(AksCluster/storefront.name)
    resource_group: storefront
    location: $(AksCluster/storefront.location)
