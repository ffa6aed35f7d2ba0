provider "azurerm" {
  features {}
  resource_provider_registrations = "none"
}

# No kind stands for this, so it stays with Terraform.
resource "terraform_data" "stays" {}
