//! Joins a Confluent network to a VPC or a virtual network.

use crate::providers::confluent::control::rows::{ENVIRONMENT, region};
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Type, Variants};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        Row::within("network", "ConfluentNetwork"),
        Row::given("aws.account", "The id of the AWS account that has your VPC."),
        Row::given("aws.vpc", "The id of your VPC."),
        Row::new(
            "aws.routes",
            Type::Cidr,
            "The private address ranges of your VPC, which must not overlap the network's `cidr`.",
        )
        .set()
        .required()
        .fixed(),
        region("aws.customer_region").meaning("The region of your VPC, such as `eu-west-1`."),
        Row::new("azure.tenant", Type::Caseless, "The id of the tenant that has your subscription.").required().fixed(),
        Row::new("azure.vnet", Type::Caseless, "The resource id of your virtual network.").required().fixed(),
        region("azure.customer_region").meaning("The region of your virtual network, such as `westeurope`."),
        Row::given("gcp.project", "The id of the project that has your VPC network."),
        Row::given("gcp.vpc_network", "The name of your VPC network."),
        Row::new("gcp.import_custom_routes", Type::Boolean, "Whether Confluent imports your network's custom routes.")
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
