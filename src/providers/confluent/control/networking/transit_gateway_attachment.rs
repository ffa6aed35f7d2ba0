//! Attaches a Confluent network to an AWS transit gateway.

use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Type, Variants};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        Row::within("network", "ConfluentNetwork"),
        Row::given(
            "aws.ram_resource_share_arn",
            "The ARN of the Resource Access Manager share that offers the gateway to the network's `account`.",
        )
        .at("ram_share_arn"),
        Row::given("aws.transit_gateway_id", "The id of your transit gateway."),
        Row::new("aws.routes", Type::Cidr, "The address ranges that are routed to the gateway.")
            .set()
            .required()
            .fixed(),
    ],
    variants: Variants { at: "cloud", kinds: &[("aws", "AwsTransitGatewayAttachment")] },
    outputs: &[CRN, ("transit_gateway_attachment_id", "/status/cloud/transit_gateway_attachment_id")],
    states: Some(States {
        awaiting: &[
            (
                "PENDING_ACCEPT",
                "accept the attachment {transit_gateway_attachment_id} of {aws.transit_gateway_id} in AWS",
            ),
            ("PENDING_ACCEPT", "accept the new attachment of {aws.transit_gateway_id} in AWS"),
        ],
        ..States::NETWORKING
    }),
    terraform: &["confluent_transit_gateway_attachment"],
    ..Table::in_environment(
        "TransitGatewayAttachment",
        "a transit gateway attachment",
        "networking/v1/transit-gateway-attachments",
    )
};
