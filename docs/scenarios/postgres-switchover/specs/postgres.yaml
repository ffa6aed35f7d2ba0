kind: Connection
name: azure
spec:
  type: azure
  subscription_id: 00000000-0000-0000-0000-000000000001
---
kind: PostgresServer
name: orders-central
spec:
  resource_group: central
  location: centralus
  version: 16
  sku: Standard_D2ads_v5
  storage_gb: 32
  administrator:
    login: orders_admin
    password: $(secret.ORDERS_PASSWORD)
  zone: 1
  high_availability: { mode: ZoneRedundant, standby_zone: 2 }
---
kind: PostgresServer
name: orders-east
spec:
  resource_group: east
  location: eastus2
  replica_of: orders-central
---
kind: PostgresVirtualEndpoint
name: orders
spec:
  servers: [orders-central, orders-east]
---
kind: PostgresDatabase
name: orders
spec:
  server: orders-central
