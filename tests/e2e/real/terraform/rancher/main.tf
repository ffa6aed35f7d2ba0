variable "description" {
  type    = string
  default = "first"
}

resource "rancher2_cloud_credential" "aws" {
  name        = "aws"
  description = var.description
  amazonec2_credential_config {
    access_key = "fake-access-key"
    secret_key = "fake-secret-key"
  }
}

resource "rancher2_cloud_credential" "azure" {
  name = "azure"
  azure_credential_config {
    client_id       = "client-1"
    client_secret   = "fake-client-secret"
    subscription_id = "subscription-1"
    tenant_id       = "tenant-1"
  }
}

resource "rancher2_cloud_credential" "google" {
  name = "google"
  google_credential_config {
    auth_encoded_json = jsonencode({ fake = true })
  }
}

resource "rancher2_cluster" "eks" {
  name        = "eks"
  description = var.description
  eks_config_v2 {
    cloud_credential_id = rancher2_cloud_credential.aws.id
    name                = "shop"
    region              = "eu-west-1"
    imported            = true
  }
}

resource "rancher2_cluster" "aks" {
  name = "aks"
  aks_config_v2 {
    cloud_credential_id = rancher2_cloud_credential.azure.id
    name                = "shop"
    resource_group      = "apps"
    resource_location   = "westeurope"
    imported            = true
  }
}

resource "rancher2_cluster" "gke" {
  name = "gke"
  gke_config_v2 {
    google_credential_secret = rancher2_cloud_credential.google.id
    name                     = "shop"
    project_id               = "acme"
    region                   = "europe-west1"
    imported                 = true
  }
}

resource "rancher2_cluster" "generic" {
  name = "generic"
}

resource "rancher2_project" "team" {
  name             = "team"
  description      = var.description
  cluster_id       = rancher2_cluster.eks.id
  wait_for_cluster = true
  labels           = { cost = "a" }
  resource_quota {
    project_limit {
      pods       = "100"
      limits_cpu = "8000m"
    }
    namespace_default_limit {
      pods       = "10"
      limits_cpu = "2000m"
    }
  }
  container_resource_limit {
    limits_memory = "1Gi"
  }
}

resource "rancher2_namespace" "app" {
  name        = "app"
  description = var.description
  project_id  = rancher2_project.team.id
  resource_quota {
    limit {
      pods       = "20"
      limits_cpu = "1000m"
    }
  }
  container_resource_limit {
    limits_memory = "2Gi"
  }
}

resource "rancher2_cluster_role_template_binding" "ops" {
  name               = "ops"
  cluster_id         = rancher2_cluster.eks.id
  role_template_id   = "cluster-member"
  group_principal_id = "azuread_group://ops"
}

resource "rancher2_project_role_template_binding" "dev" {
  name             = "dev"
  project_id       = rancher2_project.team.id
  role_template_id = "project-member"
  user_id          = "u-abc12"
}
