//! Each Terraform type that the importer converts, with its kind and what that has been tested against.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Page, Section, files, opening, table};
use crate::resource::Registry;

const KAFKA: &str = "Apache Kafka 4.1 and 2.8";

/// The kinds that tests run on a real server, and that server.
const REAL_SERVERS: [(&str, &str); 9] = [
    ("KafkaTopic", "Apache Kafka 4.1 and 2.8, and Kafka REST 8.1.1"),
    ("KafkaAcl", "Apache Kafka 4.1 and 2.8, and Kafka REST 8.1.1"),
    ("Connector", "Kafka Connect 4.1 and 2.8"),
    ("KafkaUser", KAFKA),
    ("KafkaQuota", KAFKA),
    ("KafkaClusterConfig", KAFKA),
    ("Schema", "Schema Registry 8.1.1"),
    ("RancherProvisionedCluster", "a `kube-apiserver` without Rancher"),
    ("RancherSecret", "a `kube-apiserver` without Rancher"),
];

pub fn types_of(registry: &Registry, kind: &str) -> Vec<&'static str> {
    registry.adoptable(kind).map(|adoptable| adoptable.terraform_types()).unwrap_or_default()
}

pub fn sections(registry: &Registry, pages: &[Page]) -> [Section; 2] {
    assert!(REAL_SERVERS.iter().all(|(kind, _)| registry.kind(kind).is_some()));
    // The configurations that the vendors' providers apply to the sandbox.
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e");
    let applied: String = files(&tests, "tf").into_iter().map(|(_, text)| text).collect();
    let mut rows = BTreeMap::new();
    for kind in registry.kind_names() {
        for name in types_of(registry, kind) {
            let server = REAL_SERVERS.iter().find(|(it, _)| *it == kind).map(|(_, server)| server);
            let tested = match (server, applied.contains(&format!("resource \"{name}\""))) {
                (Some(server), true) => format!("A real server ({server}), and the provider in the sandbox"),
                (Some(server), false) => format!("A real server ({server})"),
                (None, true) => "The provider in the sandbox".to_owned(),
                (None, false) => "Only the sandbox".to_owned(),
            };
            rows.insert((name, kind), vec![format!("`{name}`"), link(kind, pages), tested]);
        }
    }
    let staying = registry.staying.iter().flat_map(|(types, reason)| {
        let reason = reason.strip_prefix("it ").map_or_else(|| format!("{reason}."), |rest| format!("It {rest}."));
        types.iter().map(move |name| vec![format!("`{name}`"), reason.clone()])
    });
    [
        ("converted types", table(&["Terraform type", "Kind", "Tested against"], rows.into_values())),
        ("staying types", table(&["Terraform type", "Why it has no kind"], staying)),
    ]
    .map(|(name, text)| Section { name: name.to_owned(), text })
}

/// To the kind's own heading if it has one, and otherwise to its page.
fn link(kind: &str, pages: &[Page]) -> String {
    let Some(page) = pages.iter().find(|page| page.text.contains(&opening(kind))) else { return format!("`{kind}`") };
    let has_heading = page.text.lines().any(|line| line.starts_with('#') && line.trim_matches(['#', ' ', '`']) == kind);
    let anchor = if has_heading { format!("#{}", kind.to_lowercase()) } else { String::new() };
    format!("[`{kind}`]({}{anchor})", page.path)
}
