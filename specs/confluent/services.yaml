# Stream processing, and access to your own cloud account.
kind: FlinkComputePool
name: ad-hoc
connection: organisation
spec:
  environment: shared
  cloud: aws
  region: eu-west-1
  max_cfu: 5
---
kind: ProviderIntegration
name: lake
connection: organisation
spec:
  environment: shared
  aws: { customer_role_arn: "arn:aws:iam::123456789012:role/lake" }
---
kind: EncryptionKey
name: at-rest
connection: organisation
spec:
  aws: { key_arn: "arn:aws:kms:eu-west-1:123456789012:key/at-rest" }
---
kind: KafkaCluster
name: reports
connection: organisation
spec:
  environment: shared
  type: dedicated
  cku: 1
  cloud: aws
  region: eu-west-1
  availability: single_zone
  byok: at-rest
---
kind: ServiceAccount
name: report-queries
connection: organisation
---
kind: KsqlCluster
name: report-streams
connection: organisation
spec:
  environment: shared
  kafka_cluster: reports
  credential_identity: report-queries
  csu: 4
