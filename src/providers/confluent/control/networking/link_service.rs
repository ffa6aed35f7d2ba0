//! Lets other Confluent networks reach this one, for cluster links.

use crate::providers::confluent::control::rows::{DESCRIPTION, ENVIRONMENT};
use crate::providers::confluent::control::table::{CRN, Row, States, Table, Update};

const CUTS_OFF: &str = "endpoints that are no longer accepted are cut off";

pub static TABLE: Table = Table {
    update: Update::Whole,
    rows: &[
        ENVIRONMENT,
        Row::within("network", "ConfluentNetwork"),
        Row::parent(
            "accept.environments",
            "ConfluentEnvironment",
            "The names or ids of the `ConfluentEnvironment`s of which every network may connect.",
        )
        .set()
        .resettable()
        .risky(CUTS_OFF),
        Row::parent(
            "accept.networks",
            "ConfluentNetwork",
            "The names or ids of the `ConfluentNetwork`s that may connect.",
        )
        .set()
        .resettable()
        .risky(CUTS_OFF),
        DESCRIPTION,
    ],
    outputs: &[CRN],
    states: Some(States::NETWORKING),
    terraform: &["confluent_network_link_service"],
    ..Table::in_environment("NetworkLinkService", "a network link service", "networking/v1/network-link-services")
};
