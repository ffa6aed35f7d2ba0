# Rancher builds this cluster on EC2. `reconcile output RancherProvisionedCluster/factory.kubeconfig` prints a way in.
kind: RancherProvisionedCluster
name: factory
connection: rancher
depends_on: [RancherSecret/registry-login]
spec:
  kubernetes_version: v1.33.1+rke2r1
  credential: aws-production
  machine_global_config: { cni: calico }
  etcd: { snapshot_schedule_cron: "0 */6 * * *", snapshot_retention: 10 }
  registries:
    configs:
      registry.example.com: { authConfigSecretName: registry-login }
  machine_pools:
    control:
      etcd_role: true
      control_plane_role: true
      quantity: 3
      driver: amazonec2
      machine_config: { region: eu-west-1, zone: a, vpcId: vpc-0abc, instanceType: m6i.large, securityGroup: [rke2] }
    workers:
      worker_role: true
      quantity: 4
      drain_before_delete: true
      machine_labels: { tier: apps }
      driver: amazonec2
      machine_config: { region: eu-west-1, zone: a, vpcId: vpc-0abc, instanceType: m6i.2xlarge, rootSize: 100, securityGroup: [rke2] }
---
kind: RancherSecret
name: registry-login
connection: rancher
spec:
  cluster: local
  namespace: fleet-default
  type: kubernetes.io/basic-auth
  data: { username: $(secret.REGISTRY_USER), password: $(secret.REGISTRY_PASSWORD) }
---
kind: RancherProject
name: assembly
connection: rancher
spec:
  cluster: factory
