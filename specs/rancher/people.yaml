kind: RancherUser
name: deployer
connection: rancher
spec:
  display_name: The payments pipeline
  password: $(secret.DEPLOYER_PASSWORD)
---
# Without a global role, a user cannot sign in.
kind: RancherGlobalRoleBinding
name: deployer-signs-in
connection: rancher
spec: { user: deployer, role: user-base }
---
kind: RancherRole
name: deploy
connection: rancher
spec:
  context: project
  role_template_ids: [read-only]
  rules:
    - { api_groups: [apps], resources: [deployments], verbs: [create, patch, update] }
    - { api_groups: [""], resources: [configmaps], verbs: ["*"] }
---
kind: RancherRoleBinding
name: payments-deployer
connection: rancher
spec: { project: payments, role: deploy, user: deployer }
