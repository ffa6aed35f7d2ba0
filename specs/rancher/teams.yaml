kind: RancherProject
name: payments
connection: rancher
spec:
  cluster: production
  quota: { limits_cpu: 16, limits_memory: 64Gi }
  namespace_quota: { limits_cpu: 4, limits_memory: 16Gi }
  container_limits: { limits_cpu: 500m, limits_memory: 512Mi }
---
kind: RancherNamespace
name: payments-$(each.key)
connection: rancher
for_each: [api, workers]
spec:
  project: payments
---
kind: RancherRoleBinding
name: payments-developers
connection: rancher
spec:
  project: payments
  role: project-member
  group: azuread_group://00000000-0000-0000-0000-000000000001
