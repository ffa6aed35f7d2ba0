//! Lets a cloud account make private endpoints to a Confluent network.

use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Type, Variants};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        Row::within("network", "ConfluentNetwork"),
        Row::given("aws.account", "The id of your account."),
        Row::new("azure.subscription", Type::Caseless, "The id of your subscription.").required().fixed(),
        Row::given("gcp.project", "The id of your project."),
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
