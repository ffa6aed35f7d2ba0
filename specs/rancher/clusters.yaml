# With --sandbox this endpoint is never contacted, and no secret is read.
kind: Connection
name: rancher
spec:
  type: rancher
  endpoint: https://rancher.example.com
  token: $(secret.RANCHER_TOKEN_KEY)
---
kind: RancherCredential
name: aws-production
connection: rancher
spec:
  aws:
    access_key: $(secret.AWS_ACCESS_KEY_ID)
    secret_key: $(secret.AWS_SECRET_ACCESS_KEY)
---
kind: RancherCluster
name: production
connection: rancher
spec:
  description: The EKS cluster that runs the shop
  labels: { tier: production }
  eks: { credential: aws-production, name: shop-production, region: eu-west-1 }
---
# A generic import: `reconcile output RancherCluster/warehouse.registration_command` prints what to run on it.
kind: RancherCluster
name: warehouse
connection: rancher
spec:
  description: K3s in the warehouse
