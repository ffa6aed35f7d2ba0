# What main.tf declares. The parameter is a resource of its own there.
kind: Connection
name: azure
spec:
  type: azure
  endpoint: https://ADDRESS
  login_endpoint: https://ADDRESS
  ca_file: ../ca.pem
  subscription_id: 00000000-0000-0000-0000-000000000001
  tenant_id: 00000000-0000-0000-0000-000000000002
  client_id: 00000000-0000-0000-0000-000000000003
  client_secret: not-a-secret
---
kind: ResourceGroup
name: central
spec: { location: centralus }
---
kind: ResourceGroup
name: east
spec: { location: eastus2 }
---
kind: PostgresServer
name: bench-primary
spec:
  resource_group: central
  location: centralus
  version: 17
  sku: Standard_D2ads_v5
  storage_gb: 128
  administrator: { login: bench, password: $(secret.POSTGRES_PASSWORD) }
  parameters: { log_min_duration_statement: 500 }
---
kind: PostgresServer
name: bench-replica
spec: { resource_group: east, location: eastus2, replica_of: bench-primary }
---
kind: PostgresDatabase
name: orders
spec: { server: bench-primary }
---
kind: PostgresFirewallRule
name: office
spec: { server: bench-primary, start_ip: 203.0.113.0, end_ip: 203.0.113.255 }
---
kind: PostgresVirtualEndpoint
name: orders
spec: { servers: [bench-primary, bench-replica] }
