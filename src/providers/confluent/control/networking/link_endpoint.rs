//! Leads from a Confluent network to the link service of another.

use crate::providers::confluent::control::rows::{DESCRIPTION, ENVIRONMENT};
use crate::providers::confluent::control::table::{CRN, Row, States, Table};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        Row::within("network", "ConfluentNetwork"),
        Row::uses("network_link_service", "NetworkLinkService", "").fixed(),
        DESCRIPTION,
    ],
    outputs: &[CRN],
    states: Some(States {
        awaiting: &[
            ("PENDING_ACCEPT", "add {network} to the `accept.networks` of {network_link_service}"),
            ("INACTIVE", "it carries nothing until both networks have a cluster"),
        ],
        ..States::NETWORKING
    }),
    terraform: &["confluent_network_link_endpoint"],
    ..Table::in_environment("NetworkLinkEndpoint", "a network link endpoint", "networking/v1/network-link-endpoints")
};
