resource "confluent_private_link_attachment" "aws" {
  display_name = "aws"
  cloud        = "AWS"
  region       = "us-east-2"
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_attachment_connection" "from_aws" {
  display_name = "from-aws"
  aws { vpc_endpoint_id = "vpce-0123" }
  private_link_attachment { id = confluent_private_link_attachment.aws.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_attachment" "azure" {
  display_name = "azure"
  cloud        = "AZURE"
  region       = "centralus"
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_attachment_connection" "from_azure" {
  display_name = "from-azure"
  azure { private_endpoint_resource_id = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/shop/providers/Microsoft.Network/privateEndpoints/shop" }
  private_link_attachment { id = confluent_private_link_attachment.azure.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_attachment" "gcp" {
  display_name = "gcp"
  cloud        = "GCP"
  region       = "us-central1"
  environment { id = confluent_environment.main.id }
}
resource "confluent_private_link_attachment_connection" "from_gcp" {
  display_name = "from-gcp"
  gcp { private_service_connect_connection_id = "116002050319319045" }
  private_link_attachment { id = confluent_private_link_attachment.gcp.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_gateway" "aws_egress" {
  display_name = "aws-egress"
  aws_egress_private_link_gateway { region = "us-east-2" }
  environment { id = confluent_environment.main.id }
}
resource "confluent_gateway" "aws_ingress" {
  display_name = "aws-ingress"
  aws_ingress_private_link_gateway { region = "us-east-2" }
  environment { id = confluent_environment.main.id }
}
resource "confluent_gateway" "aws_interfaces" {
  display_name = "aws-interfaces"
  aws_private_network_interface_gateway {
    region = "us-east-2"
    zones  = ["use2-az1", "use2-az2", "use2-az3"]
  }
  environment { id = confluent_environment.main.id }
}
resource "confluent_gateway" "azure_egress" {
  display_name = "azure-egress"
  azure_egress_private_link_gateway { region = "centralus" }
  environment { id = confluent_environment.main.id }
}
resource "confluent_access_point" "aws_out" {
  display_name = "aws-out"
  aws_egress_private_link_endpoint {
    vpc_endpoint_service_name = "com.amazonaws.us-east-2.s3"
    enable_high_availability  = true
  }
  gateway { id = confluent_gateway.aws_egress.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_access_point" "aws_in" {
  display_name = "aws-in"
  aws_ingress_private_link_endpoint { vpc_endpoint_id = "vpce-0456" }
  gateway { id = confluent_gateway.aws_ingress.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_access_point" "interfaces" {
  display_name = "interfaces"
  aws_private_network_interface {
    account            = "012345678901"
    network_interfaces = [for number in range(51) : "eni-${number}"]
  }
  gateway { id = confluent_gateway.aws_interfaces.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_access_point" "azure_out" {
  display_name = "azure-out"
  azure_egress_private_link_endpoint {
    private_link_service_resource_id = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/shop/providers/Microsoft.Sql/servers/shop"
    private_link_subresource_name    = "sqlServer"
  }
  gateway { id = confluent_gateway.azure_egress.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_dns_record" "bucket" {
  display_name = "bucket"
  domain       = "s3.example.com"
  gateway { id = confluent_gateway.aws_egress.id }
  private_link_access_point { id = confluent_access_point.aws_out.id }
  environment { id = confluent_environment.main.id }
}
resource "confluent_kafka_cluster" "elastic" {
  display_name = "elastic"
  availability = "HIGH"
  cloud        = "AWS"
  region       = "us-east-2"
  enterprise { max_ecku = 4 }
  environment { id = confluent_environment.main.id }
}
