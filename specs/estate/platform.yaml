# A whole estate from nothing. This file is the control plane; payments.yaml is what runs on it.
kind: Connection
name: estate
spec:
  type: confluent-cloud
  api_key: $(secret.CONFLUENT_CLOUD_API_KEY)
  api_secret: $(secret.CONFLUENT_CLOUD_API_SECRET)
---
kind: ConfluentEnvironment
name: production
connection: estate
spec:
  stream_governance: essentials
---
kind: KafkaCluster
name: payments
connection: estate
spec:
  environment: production
  type: standard
  cloud: aws
  region: eu-west-1
  availability: high
---
kind: ServiceAccount
name: payments-deployer
connection: estate
spec:
  description: Manages the payments cluster
---
kind: RoleBinding
name: payments-deployer
connection: estate
spec:
  service_account: payments-deployer
  role: EnvironmentAdmin
  environment: production
---
kind: ApiKey
name: payments-deployer
connection: estate
# Whatever uses the key then waits for the role too, and is deleted before it.
depends_on: [RoleBinding/payments-deployer]
spec:
  owner: payments-deployer
  resource: { id: payments, environment: production }
---
kind: ServiceAccount
name: payments-ledger
connection: estate
---
kind: ApiKey
name: payments-ledger
connection: estate
spec:
  owner: payments-ledger
  resource: { id: payments, environment: production }
---
kind: ClientQuota
name: payments-ledger
connection: estate
spec:
  environment: production
  cluster: payments
  principals: [payments-ledger]
  ingress: 5MiB
  egress: 10MiB
---
kind: ApiKey
name: payments-schemas
connection: estate
depends_on: [RoleBinding/payments-deployer]
spec:
  owner: payments-deployer
  resource: { id: $(KafkaCluster/payments.schema_registry_id), environment: production }
