# A server that is reached through a private endpoint, and that takes no passwords.
kind: ResourceGroup
name: ledger
connection: azure
spec:
  location: westeurope
---
kind: AzureResource
name: ledger-network
connection: azure
spec:
  type: Microsoft.Network/virtualNetworks
  api_version: "2025-01-01"
  resource_group: ledger
  location: westeurope
  body:
    properties:
      addressSpace: { addressPrefixes: [10.0.0.0/16] }
---
kind: AzureResource
name: ledger-data
connection: azure
spec:
  type: Microsoft.Network/virtualNetworks/subnets
  api_version: "2025-01-01"
  parent: ledger-network
  body:
    properties:
      addressPrefixes: [10.0.0.0/24]
---
kind: AzureResource
name: ledger-zone
connection: azure
spec:
  name: privatelink.postgres.database.azure.com
  type: Microsoft.Network/privateDnsZones
  api_version: "2024-06-01"
  resource_group: ledger
  location: global
---
kind: AzureResource
name: ledger-zone-link
connection: azure
spec:
  type: Microsoft.Network/privateDnsZones/virtualNetworkLinks
  api_version: "2024-06-01"
  parent: ledger-zone
  location: global
  body:
    properties:
      virtualNetwork: { id: $(AzureResource/ledger-network.id) }
      registrationEnabled: false
---
kind: AzureResource
name: ledger-app
connection: azure
spec:
  type: Microsoft.ManagedIdentity/userAssignedIdentities
  api_version: "2024-11-30"
  resource_group: ledger
  location: westeurope
  outputs: { principal_id: properties.principalId }
---
kind: PostgresServer
name: ledger-west
connection: azure
spec:
  resource_group: ledger
  location: westeurope
  version: 17
  sku: Standard_D2ads_v5
  storage_gb: 64
  network: { public_access: false }
  authentication: { active_directory_auth_enabled: true, password_auth_enabled: false }
  identity: { type: UserAssigned, identity_ids: [ledger-app] }
---
kind: PostgresAdministrator
name: ledger-app
connection: azure
spec:
  server: ledger-west
  object_id: $(AzureResource/ledger-app.principal_id)
  principal_type: ServicePrincipal
---
kind: AzureResource
name: ledger-endpoint
connection: azure
spec:
  type: Microsoft.Network/privateEndpoints
  api_version: "2025-01-01"
  resource_group: ledger
  location: westeurope
  body:
    properties:
      subnet: { id: $(AzureResource/ledger-data.id) }
      privateLinkServiceConnections:
        - name: postgres
          properties:
            privateLinkServiceId: $(PostgresServer/ledger-west.id)
            groupIds: [postgresqlServer]
---
kind: AzureResource
name: ledger-endpoint-dns
connection: azure
spec:
  name: default
  type: Microsoft.Network/privateEndpoints/privateDnsZoneGroups
  api_version: "2025-01-01"
  parent: ledger-endpoint
  body:
    properties:
      privateDnsZoneConfigs:
        - name: postgres
          properties: { privateDnsZoneId: $(AzureResource/ledger-zone.id) }
---
# The built-in role Reader.
kind: AzureResource
name: ledger-app-reads
connection: azure
spec:
  type: Microsoft.Authorization/roleAssignments
  api_version: "2022-04-01"
  parent: $(PostgresServer/ledger-west.id)
  body:
    properties:
      roleDefinitionId: /providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7
      principalId: $(AzureResource/ledger-app.principal_id)
      principalType: ServicePrincipal
