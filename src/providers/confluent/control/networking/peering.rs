//! Joins a Confluent network to a VPC or a virtual network.

use crate::providers::confluent::control::rows::{ENVIRONMENT, region};
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Type, Variants};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        Row::within("network", "ConfluentNetwork"),
        Row::given("aws.account", "The id of your account."),
        Row::given("aws.vpc", "The id of your VPC."),
        Row::new("aws.routes", Type::Cidr, "The address ranges of your VPC.").set().required().fixed(),
        region("aws.customer_region"),
        Row::new("azure.tenant", Type::Caseless, "The id of your tenant.").required().fixed(),
        Row::new("azure.vnet", Type::Caseless, "The resource id of your virtual network.").required().fixed(),
        region("azure.customer_region"),
        Row::given("gcp.project", "The id of your project."),
        Row::given("gcp.vpc_network", "The name of your VPC network."),
        Row::new("gcp.import_custom_routes", Type::Boolean, "Whether your network's custom routes are imported.")
            .or("false")
            .fixed(),
    ],
    variants: Variants {
        at: "cloud",
        kinds: &[("aws", "AwsPeering"), ("azure", "AzurePeering"), ("gcp", "GcpPeering")],
    },
    outputs: &[CRN],
    states: Some(States {
        awaiting: &[
            (
                "PENDING_ACCEPT",
                "accept the peering request for {aws.vpc} in the AWS account {aws.account}, and route to the `cidr` of {network}",
            ),
            (
                "PENDING_ACCEPT",
                "peer {gcp.vpc_network} in the project {gcp.project} with the `vpc_network` in the `project` of {network}",
            ),
            ("PENDING_ACCEPT", "let Confluent's application peer with {azure.vnet} in Azure"),
        ],
        ..States::NETWORKING
    }),
    terraform: &["confluent_peering"],
    ..Table::in_environment("Peering", "a peering", "networking/v1/peerings")
};
