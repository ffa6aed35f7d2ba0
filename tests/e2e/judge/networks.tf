resource "confluent_network" "aws_peered" {
  display_name     = "aws-peered"
  cloud            = "AWS"
  region           = "us-east-2"
  connection_types = ["PEERING"]
  cidr             = "10.10.0.0/16"
  reserved_cidr    = "172.20.254.0/24"
  environment { id = confluent_environment.main.id }
}
resource "confluent_network" "aws_transit" {
  display_name     = "aws-transit"
  cloud            = "AWS"
  region           = "us-east-2"
  connection_types = ["TRANSITGATEWAY"]
  zone_info {
    zone_id = "use2-az1"
    cidr    = "10.20.0.0/27"
  }
  zone_info {
    zone_id = "use2-az2"
    cidr    = "10.20.0.32/27"
  }
  zone_info {
    zone_id = "use2-az3"
    cidr    = "10.20.0.64/27"
  }
  environment { id = confluent_environment.main.id }
}
resource "confluent_network" "azure_peered" {
  display_name     = "azure-peered"
  cloud            = "AZURE"
  region           = "centralus"
  connection_types = ["PEERING"]
  cidr             = "10.30.0.0/16"
  environment { id = confluent_environment.main.id }
}
resource "confluent_network" "gcp_peered" {
  display_name     = "gcp-peered"
  cloud            = "GCP"
  region           = "us-central1"
  connection_types = ["PEERING"]
  cidr             = "10.40.0.0/16"
  environment { id = confluent_environment.main.id }
}
resource "confluent_network" "aws_linked" {
  display_name     = "aws-linked"
  cloud            = "AWS"
  region           = "us-east-2"
  connection_types = ["PRIVATELINK"]
  zones            = ["use2-az3", "use2-az1", "use2-az2"]
  dns_config { resolution = "PRIVATE" }
  environment { id = confluent_environment.main.id }
}
resource "confluent_network" "aws_other" {
  display_name     = "aws-other"
  cloud            = "AWS"
  region           = "us-east-2"
  connection_types = ["PRIVATELINK"]
  environment { id = confluent_environment.main.id }
}
resource "confluent_network" "azure_linked" {
  display_name     = "azure-linked"
  cloud            = "AZURE"
  region           = "centralus"
  connection_types = ["PRIVATELINK"]
  environment { id = confluent_environment.main.id }
}
resource "confluent_network" "gcp_linked" {
  display_name     = "gcp-linked"
  cloud            = "GCP"
  region           = "us-central1"
  connection_types = ["PRIVATELINK"]
  environment { id = confluent_environment.main.id }
}
resource "confluent_peering" "to_aws" {
  display_name = "to-aws"
  aws {
    account         = "012345678901"
    vpc             = "vpc-0123"
    routes          = ["172.31.0.0/16", "10.0.0.0/24"]
    customer_region = "us-east-2"
  }
  network { id = confluent_network.aws_peered.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_peering" "to_azure" {
  display_name = "to-azure"
  azure {
    tenant          = "11111111-1111-1111-1111-111111111111"
    vnet            = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/shop/providers/Microsoft.Network/virtualNetworks/shop"
    customer_region = "centralus"
  }
  network { id = confluent_network.azure_peered.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_peering" "to_gcp" {
  display_name = "to-gcp"
  gcp {
    project              = "shop"
    vpc_network          = "default"
    import_custom_routes = true
  }
  network { id = confluent_network.gcp_peered.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_transit_gateway_attachment" "hub" {
  display_name = "hub"
  aws {
    ram_resource_share_arn = "arn:aws:ram:us-east-2:012345678901:resource-share/hub"
    transit_gateway_id     = "tgw-0123"
    routes                 = ["192.168.0.0/16"]
  }
  network { id = confluent_network.aws_transit.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_access" "from_aws" {
  display_name = "from-aws"
  aws { account = "012345678901" }
  network { id = confluent_network.aws_linked.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_access" "from_azure" {
  display_name = "from-azure"
  azure { subscription = "11111111-1111-1111-1111-111111111111" }
  network { id = confluent_network.azure_linked.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_access" "from_gcp" {
  display_name = "from-gcp"
  gcp { project = "shop" }
  network { id = confluent_network.gcp_linked.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_network_link_service" "offered" {
  display_name = "offered"
  description  = "For the other network"
  accept {
    environments = [confluent_environment.main.id]
    networks     = [confluent_network.aws_other.id]
  }
  network { id = confluent_network.aws_linked.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_network_link_endpoint" "taken" {
  display_name = "taken"
  description  = "To the linked network"
  network { id = confluent_network.aws_other.id }
  network_link_service { id = confluent_network_link_service.offered.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_dns_forwarder" "by_address" {
  display_name = "by-address"
  domains      = ["example.com", "example.org"]
  forward_via_ip { dns_server_ips = ["10.200.0.2", "10.200.0.1"] }
  gateway { id = confluent_network.aws_peered.gateway[0].id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_dns_forwarder" "by_zone" {
  display_name = "by-zone"
  domains      = ["example.com"]
  forward_via_gcp_dns_zones { domain_mappings = { "example.com" = "internal,shop" } }
  gateway { id = confluent_network.gcp_peered.gateway[0].id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_access_point" "gcp_out" {
  display_name = "gcp-out"
  gcp_egress_private_service_connect_endpoint { private_service_connect_endpoint_target = "all-google-apis" }
  gateway { id = confluent_network.gcp_linked.gateway[0].id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_kafka_cluster" "private" {
  display_name = "private"
  availability = "SINGLE_ZONE"
  cloud        = "AWS"
  region       = "us-east-2"
  dedicated { cku = 1 }
  network { id = confluent_network.aws_linked.id }
  environment { id = confluent_environment.main.id }
}
