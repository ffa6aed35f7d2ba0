//! Has a gateway resolve a domain to an access point.

use serde_json::Value;

use super::gateway::GATEWAY;
use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{CRN, Hooks, Row, States, Table, Type};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        GATEWAY,
        Row::new("domain", Type::Caseless, "The fully qualified domain name that is resolved to the access point.")
            .required()
            .fixed(),
        Row::uses("private_link_access_point", "AccessPoint", "").at("config/resource_id"),
    ],
    outputs: &[CRN],
    states: Some(States {
        awaiting: &[("CREATED", "it starts once {private_link_access_point} is ready")],
        ..States::NETWORKING
    }),
    terraform: &["confluent_dns_record"],
    hooks: &Record,
    ..Table::in_environment("DnsRecord", "a DNS record", "networking/v1/dns-records")
};

struct Record;

impl Hooks for Record {
    fn finish(&self, body: &mut Value) {
        if let Some(config) = body.pointer_mut("/spec/config") {
            config["kind"] = "PrivateLinkAccessPoint".into();
        }
    }
}
