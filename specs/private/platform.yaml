# From nothing to a dedicated cluster in a private network. streams.yaml is what runs on it.
kind: Connection
name: private
spec:
  type: confluent-cloud
  api_key: $(secret.CONFLUENT_CLOUD_API_KEY)
  api_secret: $(secret.CONFLUENT_CLOUD_API_SECRET)
---
kind: ConfluentEnvironment
name: trading
connection: private
spec:
  stream_governance: essentials
---
kind: ConfluentNetwork
name: trading
connection: private
spec:
  environment: trading
  cloud: aws
  region: eu-west-1
  connection_types: [privatelink]
---
kind: PrivateLinkAccess
name: trading-account
connection: private
spec:
  environment: trading
  network: trading
  aws: { account: "123456789012" }
---
kind: KafkaCluster
name: trades
connection: private
spec:
  environment: trading
  cloud: aws
  region: eu-west-1
  type: dedicated
  cku: 2
  availability: multi_zone
  network: trading
---
kind: IdentityProvider
name: company
connection: private
spec:
  issuer: https://login.example.com
  jwks_uri: https://login.example.com/keys
---
kind: IdentityPool
name: traders
connection: private
spec:
  identity_provider: company
  identity_claim: claims.sub
  filter: claims.team == "trading"
---
kind: RoleBinding
name: traders-read
connection: private
spec:
  principal: $(IdentityPool/traders.principal)
  role: DeveloperRead
  environment: trading
  cluster: trades
  topic: trades.*
---
kind: ServiceAccount
name: trading-deployer
connection: private
---
kind: RoleBinding
name: trading-deployer
connection: private
spec:
  service_account: trading-deployer
  role: EnvironmentAdmin
  environment: trading
---
kind: ApiKey
name: trading-kafka
connection: private
# The cluster can be reached only once your own account has an endpoint to the network.
depends_on: [RoleBinding/trading-deployer, PrivateLinkAccess/trading-account]
spec:
  owner: trading-deployer
  resource: { id: trades, environment: trading }
---
kind: FlinkComputePool
name: trading
connection: private
spec:
  environment: trading
  cloud: aws
  region: eu-west-1
  max_cfu: 10
---
kind: ApiKey
name: trading-flink
connection: private
depends_on: [RoleBinding/trading-deployer]
spec:
  owner: trading-deployer
  resource: { id: aws.eu-west-1, environment: trading }
