# What main.tf makes, as a person would declare it.
kind: ResourceGroup
name: central
spec: { location: centralus, tags: { team: orders } }
---
kind: ResourceGroup
name: east
spec: { location: East US 2 }
---
kind: PostgresServer
name: orders-central
spec:
  resource_group: central
  location: centralus
  version: 16
  sku: Standard_D2ads_v5
  storage_gb: 64
  administrator: { login: orders_admin }
  zone: 1
  high_availability: { mode: ZoneRedundant, standby_zone: 2 }
  backup: { retention_days: 14 }
  maintenance_window: { day: Saturday, hour: 2 }
  parameters: { max_connections: 200 }
  tags: { team: orders }
---
kind: PostgresServer
name: orders-east
spec: { resource_group: east, location: eastus2, replica_of: orders-central }
---
kind: PostgresVirtualEndpoint
name: orders
spec: { servers: [orders-central, orders-east] }
---
kind: PostgresDatabase
name: orders
spec: { server: orders-central, charset: UTF8, collation: en_US.utf8 }
---
kind: PostgresFirewallRule
name: office
spec: { server: orders-central, start_ip: 203.0.113.0, end_ip: 203.0.113.255 }
