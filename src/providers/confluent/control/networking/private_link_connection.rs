//! Admits one private endpoint to a private link attachment.

use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Type, Variants};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        Row::within("private_link_attachment", "PrivateLinkAttachment"),
        Row::given("aws.vpc_endpoint_id", "The id of your VPC endpoint."),
        Row::new("azure.private_endpoint_resource_id", Type::Caseless, "The resource id of your private endpoint.")
            .required()
            .fixed(),
        Row::given("gcp.private_service_connect_connection_id", "The id of your Private Service Connect connection."),
    ],
    variants: Variants {
        at: "cloud",
        kinds: &[
            ("aws", "AwsPrivateLinkAttachmentConnection"),
            ("azure", "AzurePrivateLinkAttachmentConnection"),
            ("gcp", "GcpPrivateLinkAttachmentConnection"),
        ],
    },
    outputs: &[CRN],
    states: Some(States::NETWORKING),
    terraform: &["confluent_private_link_attachment_connection"],
    ..Table::in_environment(
        "PrivateLinkConnection",
        "a private link connection",
        "networking/v1/private-link-attachment-connections",
    )
};
