# What main.tf declares.
kind: RancherCredential
name: aws
spec:
  aws: { access_key: fake-access-key, secret_key: fake-secret-key }
---
kind: RancherProvisionedCluster
name: built
spec:
  kubernetes_version: v1.33.1+rke2r1
  credential: aws
  labels: { tier: a }
  agent_env_vars: [{ name: NO_PROXY, value: localhost }]
  local_auth_endpoint: { enabled: true }
  machine_global_config: { cni: calico, disable: [rke2-ingress-nginx] }
  chart_values: { rke2-calico: { installation: { controlPlaneReplicas: 2 } } }
  machine_selector_config:
    - { machine_label_selector: { matchLabels: { tier: apps } }, config: { protect-kernel-defaults: true } }
  registries:
    configs: { registry.example.com: { authConfigSecretName: login } }
    mirrors: { images.example.com: { endpoint: ["https://registry.example.com"] } }
  upgrade_strategy:
    worker_concurrency: 10%
    worker_drain_options: { enabled: true, delete_empty_dir_data: true, grace_period: 30, timeout: 120 }
  etcd:
    snapshot_retention: 10
    s3_config: { bucket: snapshots, endpoint: s3.example.com, credential: aws }
  machine_pools:
    control:
      etcd_role: true
      control_plane_role: true
      quantity: 3
      driver: amazonec2
      machine_config:
        { ami: ami-1, region: eu-west-1, zone: a, vpcId: vpc-1, subnetId: subnet-1, securityGroup: [rke2], instanceType: m6i.large, rootSize: 50, monitoring: true }
    workers:
      worker_role: true
      quantity: 2
      credential: aws
      drain_before_delete: true
      unhealthy_node_timeout_seconds: 30
      machine_labels: { tier: apps }
      rolling_update: { max_surge: 2 }
      taints: [{ key: dedicated, value: apps, effect: NoSchedule }]
      driver: amazonec2
      machine_config:
        { ami: ami-1, region: eu-west-1, zone: a, vpcId: vpc-1, subnetId: subnet-1, securityGroup: [rke2], instanceType: m6i.large, rootSize: 50, monitoring: true }
---
kind: RancherProvisionedCluster
name: custom
spec: { kubernetes_version: v1.33.1+k3s1, additional_manifest: "# nothing" }
---
kind: RancherSecret
name: login
spec:
  cluster: local
  namespace: fleet-default
  type: kubernetes.io/basic-auth
  data: { username: fake-user-name, password: fake-password }
---
kind: RancherUser
name: ann
spec: { display_name: Ann, password: fake-password-of-ann }
---
kind: RancherGlobalRoleBinding
name: signs-in
spec: { role: user-base, user: ann }
---
kind: RancherRole
name: deploy
spec:
  context: cluster
  default_role: true
  role_template_ids: [nodes-view]
  rules: [{ api_groups: ["", apps], resources: [pods], verbs: [get] }]
---
kind: RancherRoleBinding
name: ann
spec: { cluster: local, role: deploy, user: ann }
