# A primary and its replica in two regions, behind one pair of host names.
kind: Connection
name: azure
spec:
  type: azure
  subscription_id: 00000000-0000-0000-0000-000000000001
---
kind: ResourceGroup
name: shop-$(each.key)
connection: azure
for_each: { central: centralus, east: eastus2 }
spec:
  location: $(each.value)
---
kind: PostgresServer
name: shop-central
connection: azure
spec:
  resource_group: shop-central
  location: centralus
  version: 17
  sku: Standard_D2ads_v5
  storage_gb: 128
  administrator:
    login: shop_admin
    password: $(secret.SHOP_POSTGRES_PASSWORD)
  high_availability:
    mode: ZoneRedundant
  parameters:
    log_min_duration_statement: 500
  tags:
    team: shop
---
kind: PostgresServer
name: shop-east
connection: azure
spec:
  resource_group: shop-east
  location: eastus2
  replica_of: shop-central
---
kind: PostgresVirtualEndpoint
name: shop
connection: azure
spec:
  servers: [shop-central, shop-east]
---
kind: PostgresDatabase
name: shop
connection: azure
spec:
  server: shop-central
---
# Rules belong to one server, so each gets its own.
kind: PostgresFirewallRule
name: $(each.key)-office
connection: azure
for_each: [shop-central, shop-east]
spec:
  name: office
  server: $(each.key)
  start_ip: 203.0.113.0
  end_ip: 203.0.113.255
