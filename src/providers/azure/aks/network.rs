//! A cluster's network: what may be asked for, and what a change costs.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::Value;

use super::nodes;
use crate::providers::azure::pointer::remove;
use crate::providers::azure::table::{Edit, Review, Spec};
use crate::resource::{Effect, FieldError};
use crate::secret::KNOWN_AFTER_APPLY;

pub fn check(spec: &Spec) -> Option<FieldError> {
    let text = spec.get("dns_service_ip").as_str().filter(|it| !it.is_empty() && !it.contains(KNOWN_AFTER_APPLY))?;
    let range = spec.get("service_cidr").as_str().and_then(|range| range.parse::<IpNet>().ok());
    let message = match text.parse::<IpAddr>() {
        Ok(address) => format!("{address} is outside {}", range.filter(|range| !range.contains(&address))?),
        Err(_) => format!("`{text}` is not an address such as 10.0.0.10"),
    };
    Some(FieldError::new("dns_service_ip", message))
}

pub fn review(review: &mut Review<'_>) {
    let becomes_overlay = review.outcome("network_plugin_mode") == "overlay";
    for path in ["network_plugin", "network_plugin_mode", "network_policy", "network_data_plane", "pod_cidr"] {
        let Some((live, declared)) = review.change(path) else { continue };
        let is_fixed = match path {
            "network_plugin" => !(live == "kubenet" && declared == "azure" && becomes_overlay),
            "network_policy" => live == "cilium" || (live != "none" && !["none", "cilium"].contains(&&*declared)),
            "network_data_plane" => live == "cilium",
            "pod_cidr" => !live.is_empty(),
            _ => false,
        };
        if is_fixed {
            review.mark(path, Effect::Replace(format!("`{path}` cannot go from {live} to {declared} in place")));
        } else {
            nodes::reimages(review, path, "of the cluster");
        }
    }
}

pub fn finish(edit: &Edit<'_>, cluster: &mut Value) {
    let outbound = edit.spec.get("outbound_type").as_str().filter(|_| edit.changes("outbound_type"));
    let unwanted = [
        // These defaults follow from the plugin, and from each other.
        ("networkPolicy", edit.is_create() && !edit.spec.has("network_policy")),
        ("networkDataplane", edit.is_create() && !edit.spec.has("network_data_plane")),
        // The settings of the earlier way out do not go with the new one.
        ("loadBalancerProfile", outbound.is_some_and(|way| way != "loadBalancer")),
        ("natGatewayProfile", outbound.is_some_and(|way| !way.ends_with("NATGateway"))),
    ];
    for (field, _) in unwanted.into_iter().filter(|(_, is_unwanted)| *is_unwanted) {
        remove(cluster, &format!("/properties/networkProfile/{field}"));
    }
}
