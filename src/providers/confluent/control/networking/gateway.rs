//! Where private connections enter or leave an environment, in one region.

use crate::providers::confluent::control::rows::{ENVIRONMENT, region};
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Variants};

/// For what lies in a gateway.
pub const GATEWAY: Row = Row::within("gateway", "Gateway")
    .meaning("The name of a `Gateway` or of the `ConfluentNetwork` that has one, or its id.");

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        region("aws_egress_private_link_gateway.region"),
        region("aws_ingress_private_link_gateway.region"),
        region("aws_private_network_interface_gateway.region"),
        Row::given(
            "aws_private_network_interface_gateway.zones",
            "The ids of the gateway's availability zones, such as `use1-az3`.",
        )
        .set(),
        region("azure_egress_private_link_gateway.region"),
        region("azure_ingress_private_link_gateway.region"),
        region("gcp_egress_private_service_connect_gateway.region"),
        region("gcp_ingress_private_service_connect_gateway.region"),
    ],
    variants: Variants {
        at: "config",
        kinds: &[
            ("aws_egress_private_link_gateway", "AwsEgressPrivateLinkGatewaySpec"),
            ("aws_ingress_private_link_gateway", "AwsIngressPrivateLinkGatewaySpec"),
            ("aws_private_network_interface_gateway", "AwsPrivateNetworkInterfaceGatewaySpec"),
            ("azure_egress_private_link_gateway", "AzureEgressPrivateLinkGatewaySpec"),
            ("azure_ingress_private_link_gateway", "AzureIngressPrivateLinkGatewaySpec"),
            ("gcp_egress_private_service_connect_gateway", "GcpEgressPrivateServiceConnectGatewaySpec"),
            ("gcp_ingress_private_service_connect_gateway", "GcpIngressPrivateServiceConnectGatewaySpec"),
        ],
    },
    outputs: &[
        CRN,
        ("principal_arn", "/status/cloud_gateway/principal_arn"),
        ("vpc_endpoint_service_name", "/status/cloud_gateway/vpc_endpoint_service_name"),
        ("account", "/status/cloud_gateway/account"),
        ("subscription", "/status/cloud_gateway/subscription"),
        ("private_link_service_alias", "/status/cloud_gateway/private_link_service_alias"),
        ("private_link_service_resource_id", "/status/cloud_gateway/private_link_service_resource_id"),
        ("project", "/status/cloud_gateway/project"),
        (
            "private_service_connect_service_attachment",
            "/status/cloud_gateway/private_service_connect_service_attachment",
        ),
    ],
    states: Some(States {
        awaiting: &[
            ("CREATED", "make a VPC endpoint to {vpc_endpoint_service_name}, and declare it as an AccessPoint"),
            ("CREATED", "make a private endpoint to {private_link_service_alias}, and declare it as an AccessPoint"),
            (
                "CREATED",
                "make an endpoint to {private_service_connect_service_attachment}, and declare it as an AccessPoint",
            ),
            ("CREATED", "it carries nothing until it has an AccessPoint"),
        ],
        ..States::NETWORKING
    }),
    comes_with: Some(("ConfluentNetwork", "gateway")),
    terraform: &["confluent_gateway"],
    ..Table::in_environment("Gateway", "a gateway", "networking/v1/gateways")
};
