resource "rancher2_cloud_credential" "aws" {
  name = "aws"
  amazonec2_credential_config {
    access_key = "fake-access-key"
    secret_key = "fake-secret-key"
  }
}

resource "rancher2_machine_config_v2" "nodes" {
  generate_name = "nodes"
  amazonec2_config {
    ami            = "ami-1"
    region         = "eu-west-1"
    zone           = "a"
    vpc_id         = "vpc-1"
    subnet_id      = "subnet-1"
    security_group = ["rke2"]
    instance_type  = "m6i.large"
    root_size      = "50"
    monitoring     = true
  }
}

resource "rancher2_cluster_v2" "built" {
  name                         = "built"
  kubernetes_version           = "v1.33.1+rke2r1"
  cloud_credential_secret_name = rancher2_cloud_credential.aws.id
  labels                       = { tier = "a" }
  agent_env_vars {
    name  = "NO_PROXY"
    value = "localhost"
  }
  local_auth_endpoint {
    enabled = true
  }
  rke_config {
    machine_global_config = "cni: calico\ndisable: [rke2-ingress-nginx]\n"
    chart_values          = "rke2-calico:\n  installation:\n    controlPlaneReplicas: 2\n"
    machine_selector_config {
      machine_label_selector {
        match_labels = { tier = "apps" }
      }
      config = "protect-kernel-defaults: true\n"
    }
    registries {
      configs {
        hostname                = "registry.example.com"
        auth_config_secret_name = rancher2_secret_v2.login.name
      }
      mirrors {
        hostname  = "images.example.com"
        endpoints = ["https://registry.example.com"]
      }
    }
    upgrade_strategy {
      worker_concurrency = "10%"
      worker_drain_options {
        enabled               = true
        delete_empty_dir_data = true
        grace_period          = 30
        timeout               = 120
      }
    }
    etcd {
      snapshot_retention = 10
      s3_config {
        bucket                = "snapshots"
        endpoint              = "s3.example.com"
        cloud_credential_name = rancher2_cloud_credential.aws.id
      }
    }
    machine_pools {
      name               = "control"
      etcd_role          = true
      control_plane_role = true
      quantity           = 3
      machine_config {
        kind = rancher2_machine_config_v2.nodes.kind
        name = rancher2_machine_config_v2.nodes.name
      }
    }
    machine_pools {
      name                           = "workers"
      worker_role                    = true
      quantity                       = 2
      cloud_credential_secret_name   = rancher2_cloud_credential.aws.id
      drain_before_delete            = true
      unhealthy_node_timeout_seconds = 30
      machine_labels                 = { tier = "apps" }
      rolling_update {
        max_surge = "2"
      }
      taints {
        key    = "dedicated"
        value  = "apps"
        effect = "NoSchedule"
      }
      machine_config {
        kind = rancher2_machine_config_v2.nodes.kind
        name = rancher2_machine_config_v2.nodes.name
      }
    }
  }
}

resource "rancher2_cluster_v2" "custom" {
  name               = "custom"
  kubernetes_version = "v1.33.1+k3s1"
  rke_config {
    additional_manifest = "# nothing"
  }
}

resource "rancher2_secret_v2" "login" {
  name       = "login"
  cluster_id = "local"
  namespace  = "fleet-default"
  type       = "kubernetes.io/basic-auth"
  data       = { username = "fake-user-name", password = "fake-password" }
}

resource "rancher2_user" "ann" {
  username = "ann"
  name     = "Ann"
  password = "fake-password-of-ann"
}

resource "rancher2_global_role_binding" "signs_in" {
  name           = "signs-in"
  global_role_id = "user-base"
  user_id        = rancher2_user.ann.id
}

resource "rancher2_role_template" "deploy" {
  name              = "deploy"
  context           = "cluster"
  default_role      = true
  role_template_ids = ["nodes-view"]
  rules {
    api_groups = ["", "apps"]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}

resource "rancher2_cluster_role_template_binding" "ann" {
  name             = "ann"
  cluster_id       = "local"
  role_template_id = rancher2_role_template.deploy.id
  user_id          = rancher2_user.ann.id
}
