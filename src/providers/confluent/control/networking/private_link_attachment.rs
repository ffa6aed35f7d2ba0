//! Offers an environment's serverless products in one region to private endpoints.

use crate::providers::confluent::control::rows::{CLOUD, ENVIRONMENT, REGION};
use crate::providers::confluent::control::table::{CRN, States, Table};

const WAITING: &str = "WAITING_FOR_CONNECTIONS";

pub static TABLE: Table = Table {
    rows: &[ENVIRONMENT, CLOUD, REGION],
    outputs: &[
        CRN,
        ("dns_domain", "/status/dns_domain"),
        ("vpc_endpoint_service_name", "/status/cloud/vpc_endpoint_service/vpc_endpoint_service_name"),
        ("private_link_service_alias", "/status/cloud/private_link_service/private_link_service_alias"),
        ("private_link_service_resource_id", "/status/cloud/private_link_service/private_link_service_resource_id"),
        (
            "private_service_connect_service_attachment",
            "/status/cloud/service_attachment/private_service_connect_service_attachment",
        ),
    ],
    states: Some(States {
        awaiting: &[
            (WAITING, "make a VPC endpoint to {vpc_endpoint_service_name}, and declare it as a PrivateLinkConnection"),
            (
                WAITING,
                "make a private endpoint to {private_link_service_alias}, and declare it as a PrivateLinkConnection",
            ),
            (
                WAITING,
                "make an endpoint to {private_service_connect_service_attachment}, and declare it as a PrivateLinkConnection",
            ),
        ],
        ..States::NETWORKING
    }),
    terraform: &["confluent_private_link_attachment"],
    ..Table::in_environment(
        "PrivateLinkAttachment",
        "a private link attachment",
        "networking/v1/private-link-attachments",
    )
};
