# Who may sign in, and from where.
kind: IdentityProvider
name: github
connection: organisation
spec:
  issuer: https://token.actions.githubusercontent.com
  jwks_uri: https://token.actions.githubusercontent.com/.well-known/jwks
  description: Workflows
---
kind: IdentityPool
name: pipelines
connection: organisation
spec:
  identity_provider: github
  identity_claim: claims.sub
  filter: claims.repository == "example/platform"
---
kind: GroupMapping
name: analysts
connection: organisation
spec:
  filter: '"analysts" in groups'
---
kind: CertificateAuthority
name: devices
connection: organisation
spec:
  certificate_chain: $(secret.DEVICES_CA)
  certificate_chain_filename: devices.pem
---
kind: CertificatePool
name: scanners
connection: organisation
spec:
  certificate_authority: devices
  external_identifier: CN
  filter: OU == "warehouse"
---
kind: IpGroup
name: offices
connection: organisation
spec:
  cidr_blocks: [198.51.100.0/24, 203.0.113.0/24]
---
kind: IpFilter
name: from-offices
connection: organisation
spec:
  resource_group: multiple
  operation_groups: [schema, flink]
  resource_scope: $(ConfluentEnvironment/shared.crn)
  ip_groups: [offices]
