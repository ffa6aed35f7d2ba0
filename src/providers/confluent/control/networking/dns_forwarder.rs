//! Has a gateway resolve some domains through your own DNS.

use serde_json::{Value, json};

use super::gateway::GATEWAY;
use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{CRN, Codec, Hooks, Row, Spec, States, Table, Type, Variants};
use crate::resource::FieldError;

/// `zone,project` by domain.
const ZONES: Codec = Codec {
    write: |zones| {
        let zones = zones.as_object().into_iter().flatten();
        let zones = zones.filter_map(|(domain, zone)| Some((domain, zone.as_str()?.split_once(',')?)));
        zones
            .map(|(domain, (zone, project))| (domain, json!({ "zone": zone.trim(), "project": project.trim() })))
            .collect()
    },
    read: |zones| {
        let joined = |it: &Value| Some(format!("{},{}", it["zone"].as_str()?, it["project"].as_str()?));
        let text = |it: &Value| it.as_str().map(|text| text.replace(' ', "")).or_else(|| joined(it));
        zones.as_object().into_iter().flatten().map(|(domain, zone)| (domain, text(zone))).collect()
    },
};
const MAPPINGS: &str = "forward_via_gcp_dns_zones.domain_mappings";

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        GATEWAY,
        Row::new("domains", Type::Caseless, "The domains whose queries are forwarded.").set().required().limited(0, 10),
        Row::text("forward_via_ip.dns_server_ips", "The IP addresses of your DNS servers.")
            .set()
            .required()
            .limited(1, 3),
        Row::new(
            MAPPINGS,
            Type::Map,
            "The Google Cloud DNS zone of each domain and the id of its project, written as `zone,project`.",
        )
        .through(ZONES)
        .required(),
    ],
    variants: Variants {
        at: "config",
        kinds: &[("forward_via_ip", "ForwardViaIp"), ("forward_via_gcp_dns_zones", "ForwardViaGcpDnsZones")],
    },
    outputs: &[CRN],
    states: Some(States {
        awaiting: &[
            ("CREATED", "it starts once {gateway} has a working connection"),
            ("DEGRADED", "check your DNS servers"),
        ],
        ..States::NETWORKING
    }),
    terraform: &["confluent_dns_forwarder"],
    hooks: &Forwarder,
    ..Table::in_environment("DnsForwarder", "a DNS forwarder", "networking/v1/dns-forwarders")
};

struct Forwarder;

impl Hooks for Forwarder {
    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let is_pair = |text: &str| text.split(',').map(|part| !part.trim().is_empty()).eq([true, true]);
        let wrong =
            spec.get(MAPPINGS).as_object().into_iter().flatten().filter(|(_, it)| !it.as_str().is_some_and(is_pair));
        wrong.map(|(domain, _)| FieldError::new(MAPPINGS, format!("`{domain}` needs `zone,project`"))).collect()
    }
}
