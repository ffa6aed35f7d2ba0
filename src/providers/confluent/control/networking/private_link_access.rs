//! Lets a cloud account make private endpoints to a Confluent network.

use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Type, Variants};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        Row::within("network", "ConfluentNetwork"),
        Row::given("aws.account", "The 12-digit id of the AWS account whose VPCs may connect."),
        Row::new(
            "azure.subscription",
            Type::Caseless,
            "The id of the subscription whose virtual networks may connect.",
        )
        .required()
        .fixed(),
        Row::given("gcp.project", "The id of the project whose VPC networks may connect."),
    ],
    variants: Variants {
        at: "cloud",
        kinds: &[
            ("aws", "AwsPrivateLinkAccess"),
            ("azure", "AzurePrivateLinkAccess"),
            ("gcp", "GcpPrivateServiceConnectAccess"),
        ],
    },
    outputs: &[CRN],
    states: Some(States::NETWORKING),
    terraform: &["confluent_private_link_access"],
    ..Table::in_environment("PrivateLinkAccess", "a private link access", "networking/v1/private-link-accesses")
};
