# What main.tf declares.
kind: RancherCredential
name: aws
spec:
  description: second
  aws: { access_key: fake-access-key, secret_key: fake-secret-key }
---
kind: RancherCredential
name: azure
spec:
  azure: { client_id: client-1, client_secret: fake-client-secret, subscription_id: subscription-1, tenant_id: tenant-1 }
---
kind: RancherCredential
name: google
spec:
  google: { auth_encoded_json: '{"fake":true}' }
---
kind: RancherCluster
name: eks
spec:
  description: second
  eks: { credential: aws, name: shop, region: eu-west-1 }
---
kind: RancherCluster
name: aks
spec:
  aks: { credential: azure, name: shop, resource_group: apps, location: westeurope }
---
kind: RancherCluster
name: gke
spec:
  gke: { credential: google, name: shop, project: acme, region: europe-west1 }
---
kind: RancherCluster
name: generic
spec: {}
---
kind: RancherProject
name: team
spec:
  cluster: eks
  description: second
  labels: { cost: a }
  quota: { pods: 100, limits_cpu: 8000m }
  namespace_quota: { pods: 10, limits_cpu: 2000m }
  container_limits: { limits_memory: 1Gi }
---
kind: RancherNamespace
name: app
spec:
  project: team
  description: second
  quota: { pods: 20, limits_cpu: 1000m }
  container_limits: { limits_memory: 2Gi }
---
kind: RancherRoleBinding
name: ops
spec: { cluster: eks, role: cluster-member, group: "azuread_group://ops" }
---
kind: RancherRoleBinding
name: dev
spec: { project: team, role: project-member, user: u-abc12 }
