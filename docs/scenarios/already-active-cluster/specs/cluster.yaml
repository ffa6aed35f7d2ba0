kind: Connection
name: rancher
spec:
  type: rancher
  endpoint: https://rancher.invalid
---
kind: RancherCredential
name: aws
spec:
  aws:
    access_key: $(secret.AWS_ACCESS_KEY_ID)
    secret_key: $(secret.AWS_SECRET_ACCESS_KEY)
---
kind: RancherCluster
name: production
spec:
  eks: { credential: aws, name: production, region: eu-west-1 }
