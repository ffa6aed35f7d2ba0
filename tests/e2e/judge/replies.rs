//! Each reply that the provider has recorded is served in the sandbox's place, and discovered. The spec that this gives
//! must make the same object again, and the record must have the reply's outputs.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::requests::leaves;
use super::{explained, items};
use crate::harness::Project;

/// The provider's folder `internal/testdata`.
const TESTDATA: &str = "RECONCILE_TEST_CONFLUENT_TESTDATA";
const CLOUD: &str = "kind: Connection\nname: cloud\nspec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9' }\n";

/// A kind, how the path of its list ends, and a glob of its recorded replies.
const RECORDED: &[(&str, &str, &str)] = &[
    ("IdentityProvider", "/identity-providers", "identity_provider/read_created_*"),
    ("IdentityPool", "/identity-providers/*/identity-pools", "identity_pool/read_created_*"),
    ("GroupMapping", "/group-mappings", "group_mapping/read_created_*"),
    ("CertificateAuthority", "/certificate-authorities", "certificate_authority/create_*"),
    ("CertificatePool", "/certificate-authorities/*/identity-pools", "certificate_pool/create_*"),
    ("IpGroup", "/ip-groups", "ip_group/read_created_*"),
    ("IpFilter", "/ip-filters", "ip_filter/read_created_*"),
    ("ConfluentNetwork", "/networks", "network/*/read_created_*"),
    ("Peering", "/peerings", "peering/*/read_created_*"),
    ("TransitGatewayAttachment", "/transit-gateway-attachments", "transit_gateway_attachment/*/read_created_*"),
    ("PrivateLinkAccess", "/private-link-accesses", "private_link_access/*/read_created_*"),
    ("PrivateLinkAttachment", "/private-link-attachments", "private_link_attachment/read_*"),
    ("PrivateLinkConnection", "/private-link-attachment-connections", "private_link_attachment_connection/read_*"),
    ("NetworkLinkService", "/network-link-services", "network_link_service/read_*"),
    ("NetworkLinkEndpoint", "/network-link-endpoints", "network_link_endpoint/read_*"),
    ("Gateway", "/gateways", "gateway/read_updated_*"),
    ("AccessPoint", "/access-points", "network_access_point/read_created_*"),
    ("DnsForwarder", "/dns-forwarders", "network_dns_forwarder/read_created_*"),
    ("DnsRecord", "/dns-records", "network_dns_record/read_created_*"),
    ("FlinkComputePool", "/compute-pools", "compute_pool/read_created_*"),
    ("KsqlCluster", "/ksqldbcm/v2/clusters", "ksql/PROVISIONED_*"),
    ("ProviderIntegration", "/integrations", "provider_integration/read_created_*"),
    ("EncryptionKey", "/byok/v1/keys", "byok/*"),
];

/// Parts of any reply that say nothing about the object.
fn is_envelope(field: &str) -> bool {
    let endings = ["/api_version", "/kind", "/environment"];
    field == "/id" || field.starts_with("/metadata/") || endings.iter().any(|ending| field.ends_with(ending))
}

fn facts(object: &Value) -> BTreeSet<(String, String)> {
    let mut found = Vec::new();
    leaves(object, "", &mut found);
    found.into_iter().filter(|(field, _)| !is_envelope(field)).collect()
}

/// With the parents that nested routes are listed under.
fn project() -> Project {
    let project = Project::with(CLOUD);
    let provider = json!({ "display_name": "a", "description": "", "issuer": "a", "jwks_uri": "https://a.invalid" });
    let authority = json!({ "display_name": "a", "certificate_chain": "a", "certificate_chain_filename": "a" });
    project.by_hand("POST", "/org/v2/environments", &json!({ "display_name": "a" }));
    project.by_hand("POST", "/iam/v2/identity-providers", &provider);
    project.by_hand("POST", "/iam/v2/certificate-authorities", &authority);
    project
}

/// The fields of the reply that neither the spec nor the record has.
fn lost(kind: &str, list: &str, text: &str) -> BTreeSet<String> {
    let recorded: Value = serde_json::from_str(text).unwrap();
    let environment = recorded.pointer("/spec/environment/id").or(recorded.pointer("/environment/id"));
    let environment = environment.map_or("\"env-000001\"".into(), Value::to_string);
    let recorded: Value = serde_json::from_str(&text.replace(&environment, "\"env-000001\"")).unwrap();
    let answer = |path: String, reply: &Value| json!({ "method": "GET", "path": path, "status": 200, "reply": reply });
    let faults = [
        answer(format!("*{list}"), &json!({ "metadata": {}, "data": [recorded] })),
        answer(format!("*{list}/{}", recorded["id"].as_str().unwrap()), &recorded),
    ];
    let scenario = json!({ "faults": faults }).to_string();

    let project = project();
    let anew = project.fork();
    let report = project.run_under(&scenario, &format!("adopt --discover {kind}/* --out specs -o json"));
    let report = report.succeeds().json();
    let adopted = items(&report, "resources").filter(|entry| entry["result"] == "adopted");
    assert_eq!(adopted.count(), 1, "{report:#}");
    project.run_under(&scenario, "plan --detailed-exitcode").succeeds();
    if let Some(phase) = recorded.pointer("/status/phase").and_then(Value::as_str) {
        project.run_under(&scenario, "status").says(phase);
    }

    anew.import(project.path("specs"), "specs");
    let made = anew.run_under("speed: 10000", "apply --yes --wait timeout=24h --adopt").succeeds().traffic;
    let write = made.iter().find(|line| line["acted"] == true).unwrap();
    let (sent, echoed) = (facts(&write["request"]), facts(&write["reply"]));
    let record = project.records()[0]["outputs"].to_string();
    let is_kept = |fact: &(String, String)| {
        let is_output = fact.1.starts_with('\'') && record.contains(fact.1.trim_matches('\''));
        sent.contains(fact) || echoed.contains(fact) || is_output || fact.0 == "/status/phase"
    };
    facts(&recorded).into_iter().filter(|fact| !is_kept(fact)).map(|(field, _)| field).collect()
}

#[test]
#[ignore = "needs the provider's recorded replies in RECONCILE_TEST_CONFLUENT_TESTDATA"]
fn nothing_in_a_recorded_reply_is_lost() {
    let root = std::env::var(TESTDATA).expect(TESTDATA);
    let files: Vec<_> = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap).collect();
    let files: Vec<_> = files.iter().map(|file| file.path().strip_prefix(&root).unwrap().to_str().unwrap()).collect();
    let mut found = Vec::new();
    for (kind, list, glob) in RECORDED {
        let glob = wildmatch::WildMatch::new(glob);
        let own: Vec<_> = files.iter().filter(|file| glob.matches(file) && !file.contains("provisioning")).collect();
        assert!(!own.is_empty(), "no reply of a {kind} is in {root}");
        let mut fields = BTreeSet::new();
        for file in own {
            let text = std::fs::read_to_string(Path::new(&root).join(file)).unwrap();
            match std::panic::catch_unwind(|| lost(kind, list, &text)) {
                Ok(lost) => fields.extend(lost),
                Err(_) => found.push(format!("{file}: failed")),
            }
        }
        found.extend(fields.iter().map(|field| format!("{kind}: {field}")));
    }
    assert_eq!(found, explained("replies"), "\n{}\n", found.join("\n"));
}
