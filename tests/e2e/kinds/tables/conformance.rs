use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const RENAME: Option<(&str, &str)> = Some(("spec:\n", "spec:\n  name: another\n"));

/// The example's name, its route, an edit that is made in place, and whether a PATCH can rename it.
macro_rules! example {
    ($module:ident, $name:literal, $route:literal, $update:expr, $drifts:literal) => {
        conformance!($module, {
            let drift: fn(&Project) = |project| rename_by_hand(project, $route);
            Case {
                update: $update,
                drift: $drifts.then_some(drift),
                ..case_of($name, $route, |project| listed(project, $route).len())
            }
        });
    };
}

fn case_of(name: &str, reads: &'static str, count: fn(&Project) -> usize) -> Case {
    let example = examples().into_iter().find(|example| example.name == name).unwrap();
    let base = Vec::from_iter(documents(&[name]).into_iter().filter(|text| *text != example.text)).join("---\n");
    let address = format!("{}/{name}@organisation", example.kind).leak();
    Case { base: base.leak(), document: example.text.leak(), address, update: None, drift: None, reads, count }
}

fn rename_by_hand(project: &Project, route: &str) {
    let object = listed(project, route).remove(0);
    let body = match ["group_name", "filter_name"].into_iter().find(|key| object[key].is_string()) {
        _ if object["spec"].is_object() => {
            json!({ "spec": { "display_name": "other", "environment": { "id": "env-000001" } } })
        }
        key => json!({ key.unwrap_or("display_name"): "other" }),
    };
    project.by_hand("PATCH", &format!("{route}/{}", object["id"].as_str().unwrap()), &body);
}

example!(identity_provider, "github", "/iam/v2/identity-providers", Some(("description: Workflows", "")), true);
example!(
    identity_pool,
    "pipelines",
    "/iam/v2/identity-providers/op-000001/identity-pools",
    Some(("example/platform", "example/other")),
    true
);
example!(group_mapping, "analysts", "/iam/v2/sso/group-mappings", Some(("\" in groups", "-eu\" in groups")), true);
example!(
    certificate_authority,
    "devices",
    "/iam/v2/certificate-authorities",
    Some(("devices.pem", "other.pem")),
    false
);
example!(
    certificate_pool,
    "scanners",
    "/iam/v2/certificate-authorities/op-000001/identity-pools",
    Some(("warehouse", "shop")),
    false
);
example!(ip_group, "offices", "/iam/v2/ip-groups", Some(("198.51.100.0/24, ", "")), true);
example!(ip_filter, "from-offices", "/iam/v2/ip-filters", Some(("schema, flink", "schema")), true);
example!(network, "routed", "/networking/v1/networks", RENAME, true);
example!(peering, "to-shop", "/networking/v1/peerings", RENAME, true);
example!(transit_gateway_attachment, "to-hub", "/networking/v1/transit-gateway-attachments", RENAME, true);
example!(private_link_access, "shop-account", "/networking/v1/private-link-accesses", RENAME, true);
example!(
    link_service,
    "for-links",
    "/networking/v1/network-link-services",
    Some(("accept: { environments: [shared] }", "")),
    true
);
example!(link_endpoint, "from-routed", "/networking/v1/network-link-endpoints", RENAME, true);
example!(private_link_attachment, "serverless", "/networking/v1/private-link-attachments", RENAME, true);
example!(private_link_connection, "shop-vpc", "/networking/v1/private-link-attachment-connections", RENAME, true);
example!(gateway, "outbound", "/networking/v1/gateways", RENAME, true);
example!(access_point, "to-storage", "/networking/v1/access-points", RENAME, true);
example!(dns_forwarder, "corporate", "/networking/v1/dns-forwarders", Some(("172.31.0.2", "172.31.0.3")), true);
example!(dns_record, "storage-name", "/networking/v1/dns-records", RENAME, true);
example!(compute_pool, "ad-hoc", "/fcpm/v2/compute-pools", Some(("max_cfu: 5", "max_cfu: 10")), true);
example!(ksql_cluster, "report-streams", "/ksqldbcm/v2/clusters", None, false);
example!(provider_integration, "lake", "/pim/v1/integrations", None, false);
example!(encryption_key, "at-rest", "/byok/v1/keys", RENAME, true);
