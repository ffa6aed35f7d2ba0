//! One private connection through a gateway.

use super::gateway::GATEWAY;
use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Type, Variants};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        GATEWAY,
        Row::given(
            "aws_egress_private_link_endpoint.vpc_endpoint_service_name",
            "The name of the VPC endpoint service that Confluent connects to.",
        ),
        Row::new(
            "aws_egress_private_link_endpoint.enable_high_availability",
            Type::Boolean,
            "Whether the endpoint has network interfaces in several zones.",
        )
        .or("false")
        .fixed(),
        Row::given("aws_ingress_private_link_endpoint.vpc_endpoint_id", "The id of your VPC endpoint."),
        Row::given("aws_private_network_interface.account", "The AWS account that owns the interfaces."),
        Row::text("aws_private_network_interface.network_interfaces", "The ids of your Elastic Network Interfaces.")
            .set()
            .required(),
        Row::new(
            "aws_private_network_interface.routes",
            Type::Cidr,
            "The IPv4 ranges that Confluent reaches through the interfaces.",
        )
        .at("egress_routes")
        .set()
        .resettable(),
        Row::new(
            "azure_egress_private_link_endpoint.private_link_service_resource_id",
            Type::Caseless,
            "The resource id of the Private Link service that Confluent connects to.",
        )
        .required()
        .fixed(),
        Row::text(
            "azure_egress_private_link_endpoint.private_link_subresource_name",
            "The subresource of that service to connect to.",
        )
        .fixed(),
        Row::new(
            "azure_ingress_private_link_endpoint.private_endpoint_resource_id",
            Type::Caseless,
            "The resource id of your private endpoint.",
        )
        .required()
        .fixed(),
        Row::given(
            "gcp_egress_private_service_connect_endpoint.private_service_connect_endpoint_target",
            "The URI of the service attachment that Confluent connects to, or `ALL_GOOGLE_APIS` for Google's own APIs.",
        ),
        Row::given(
            "gcp_ingress_private_service_connect_endpoint.private_service_connect_connection_id",
            "The id of your Private Service Connect connection.",
        ),
    ],
    variants: Variants {
        at: "config",
        kinds: &[
            ("aws_egress_private_link_endpoint", "AwsEgressPrivateLinkEndpoint"),
            ("aws_ingress_private_link_endpoint", "AwsIngressPrivateLinkEndpoint"),
            ("aws_private_network_interface", "AwsPrivateNetworkInterface"),
            ("azure_egress_private_link_endpoint", "AzureEgressPrivateLinkEndpoint"),
            ("azure_ingress_private_link_endpoint", "AzureIngressPrivateLinkEndpoint"),
            ("gcp_egress_private_service_connect_endpoint", "GcpEgressPrivateServiceConnectEndpoint"),
            ("gcp_ingress_private_service_connect_endpoint", "GcpIngressPrivateServiceConnectEndpoint"),
        ],
    },
    outputs: &[
        CRN,
        ("dns_domain", "/status/config/dns_domain"),
        ("vpc_endpoint_id", "/status/config/vpc_endpoint_id"),
        ("vpc_endpoint_dns_name", "/status/config/vpc_endpoint_dns_name"),
        ("private_endpoint_resource_id", "/status/config/private_endpoint_resource_id"),
        ("private_endpoint_domain", "/status/config/private_endpoint_domain"),
        ("private_endpoint_ip_address", "/status/config/private_endpoint_ip_address"),
        ("private_endpoint_custom_dns_config_domains", "/status/config/private_endpoint_custom_dns_config_domains"),
        (
            "private_service_connect_endpoint_connection_id",
            "/status/config/private_service_connect_endpoint_connection_id",
        ),
        ("private_service_connect_endpoint_name", "/status/config/private_service_connect_endpoint_name"),
        ("private_service_connect_endpoint_ip_address", "/status/config/private_service_connect_endpoint_ip_address"),
    ],
    states: Some(States {
        awaiting: &[
            ("PENDING_ACCEPT", "accept the endpoint {vpc_endpoint_id} on your endpoint service in AWS"),
            ("PENDING_ACCEPT", "approve the private endpoint {private_endpoint_resource_id} in Azure"),
            (
                "PENDING_ACCEPT",
                "accept the connection {private_service_connect_endpoint_connection_id} in Google Cloud",
            ),
            ("PENDING_ACCEPT", "accept the connection on your service in the other cloud"),
            ("DEGRADED", "check your service in the other cloud"),
        ],
        ..States::NETWORKING
    }),
    terraform: &["confluent_access_point"],
    computed: &[
        "*.vpc_endpoint_service_name",
        "*.private_link_service_alias",
        "*.private_link_service_resource_id",
        "*.private_service_connect_service_attachment",
    ],
    ..Table::in_environment("AccessPoint", "an access point", "networking/v1/access-points")
};
