//! A private network of Confluent's, in which dedicated clusters run.

use ipnet::IpNet;
use serde_json::{Value, json};

use crate::providers::confluent::control::rows::{CLOUD, ENVIRONMENT, REGION};
use crate::providers::confluent::control::table::{CRN, Codec, Hooks, Row, Spec, States, Table, Type};
use crate::resource::FieldError;

/// Ranges by zone, which the API has as a list.
const ZONE_RANGES: Codec = Codec {
    write: |ranges| {
        let ranges = ranges.as_object().into_iter().flatten();
        ranges.map(|(zone, range)| json!({ "zone_id": zone, "cidr": range })).collect()
    },
    read: |zones| {
        let zones = zones.as_array().into_iter().flatten();
        zones
            .filter_map(|zone| Some((zone["zone_id"].as_str()?, zone["cidr"].as_str().filter(|it| !it.is_empty())?)))
            .collect()
    },
};

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        CLOUD,
        REGION,
        Row::new(
            "connection_types",
            Type::Word(&["privatelink", "peering", "transitgateway"]),
            "The ways in which it can be connected.",
        )
        .set()
        .required()
        .fixed()
        .limited(1, usize::MAX),
        Row::new(
            "cidr",
            Type::Cidr,
            "The network's address range, a /16. Peering and transit gateways need this or `zone_info`.",
        )
        .fixed(),
        Row::new(
            "reserved_cidr",
            Type::Cidr,
            "A /24 range that Confluent keeps for itself in an AWS network with peering or transit gateways. The \
             default is `172.20.255.0/24`.",
        )
        .fixed(),
        Row::text(
            "zones",
            "The network's availability zones, such as `use1-az3`. Confluent picks them on Azure, and if they are \
             left out.",
        )
        .set()
        .fixed()
        .limited(3, 3),
        Row::new("zone_info", Type::Map, "A /27 range for each zone, by the zone's id, in place of `cidr`.")
            .at("zones_info")
            .through(ZONE_RANGES)
            .fixed()
            .limited(3, 3),
        Row::new(
            "dns_config.resolution",
            Type::Word(&["chased_private", "private"]),
            "How the names of its clusters are resolved, in a `privatelink` network. `chased_private` needs both \
             public and private DNS, and `private` needs only private DNS.",
        )
        .fixed(),
    ],
    outputs: &[
        CRN,
        ("gateway", "/spec/gateway/id"),
        ("dns_domain", "/status/dns_domain"),
        ("endpoint_suffix", "/status/endpoint_suffix"),
        ("zonal_subdomains", "/status/zonal_subdomains"),
        ("account", "/status/cloud/account"),
        ("vpc", "/status/cloud/vpc"),
        ("private_link_endpoint_service", "/status/cloud/private_link_endpoint_service"),
        ("subscription", "/status/cloud/subscription"),
        ("vnet", "/status/cloud/vnet"),
        ("private_link_service_aliases", "/status/cloud/private_link_service_aliases"),
        ("project", "/status/cloud/project"),
        ("vpc_network", "/status/cloud/vpc_network"),
        ("private_service_connect_service_attachments", "/status/cloud/private_service_connect_service_attachments"),
    ],
    states: Some(States::NETWORKING),
    terraform: &["confluent_network"],
    hooks: &Network,
    ..Table::in_environment("ConfluentNetwork", "a network", "networking/v1/networks")
};

struct Network;

impl Hooks for Network {
    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let is_other = |range: &str, length| range.parse::<IpNet>().is_ok_and(|range| range.prefix_len() != length);
        let wrong = [("cidr", 16), ("reserved_cidr", 24)]
            .into_iter()
            .filter(|(key, length)| spec.texts(key).any(|it| is_other(it, *length)));
        wrong.map(|(key, length)| FieldError::new(key, format!("a network's `{key}` is a /{length}"))).collect()
    }

    fn filled_in(&self, spec: &Value) -> Vec<&'static str> {
        let has_ranges = spec.get("zone_info").is_some();
        let unasked = [
            ("cidr", has_ranges || spec["connection_types"] == json!(["privatelink"])),
            ("zones", has_ranges || spec["cloud"] == "azure"),
        ];
        unasked.into_iter().filter_map(|(key, is_unasked)| is_unasked.then_some(key)).collect()
    }
}
