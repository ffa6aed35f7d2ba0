//! Networks, private DNS, identities, roles, locks, diagnostics, and a server with Entra sign-in and a key.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{IN_REAL_TIME, Terraform, sign_in};
use crate::harness::{Project, Run};

fn beside_this(file: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/e2e/real/terraform/azure/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn add_leaves(path: String, value: &Value, leaves: &mut BTreeSet<String>) {
    match value {
        Value::Object(map) => map.iter().for_each(|(key, it)| add_leaves(format!("{path}.{key}"), it, leaves)),
        Value::Array(items) => items.iter().for_each(|it| add_leaves(format!("{path}[]"), it, leaves)),
        _ if value.is_null() || value == "" => {}
        _ => drop(leaves.insert(format!("{path}={value}"))),
    }
}

/// By id, the values in the request that created it.
fn creates(run: &Run) -> BTreeMap<String, BTreeSet<String>> {
    let mut creates = BTreeMap::new();
    for put in run.traffic.iter().rev().filter(|it| it["method"] == "PUT" && it["acted"] == true) {
        let (path, mut leaves) = (put["path"].as_str().unwrap(), BTreeSet::new());
        add_leaves(path.rsplit('/').nth(1).unwrap().to_owned(), &put["request"], &mut leaves);
        creates.insert(format!("/{}", path.trim_start_matches('/')).to_lowercase(), leaves);
    }
    creates
}

#[test]
#[ignore = "needs Terraform and its azurerm provider: run tests/real/terraform/run"]
fn what_azurerm_creates_is_adopted_and_is_created_by_the_same_requests() {
    let mut terraform = Terraform::serve(IN_REAL_TIME);
    let connection = sign_in(&mut terraform);
    terraform.configure(&beside_this("private.tf"));
    let theirs = creates(&terraform.run("apply -auto-approve").succeeds().says("21 added"));

    terraform.project.specs(&connection);
    let adoption = terraform.reconcile("adopt --from-terraform terraform/terraform.tfstate --out specs/found");
    adoption
        .succeeds()
        .changes_nothing()
        .says("22 adopted")
        .never_says("skipped")
        .never_says("live value")
        .never_says("not carried over");
    terraform.reconcile("plan --detailed-exitcode").succeeds();

    let again = Project::with(&format!(
        "{{ kind: Connection, name: azure, spec: {{ type: azure, subscription_id: {} }} }}",
        super::SUBSCRIPTION
    ));
    again.import(terraform.project.path("specs/found"), "specs");
    let ours = creates(&again.run("apply --yes --wait timeout=24h").succeeds());
    assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
    let differences = ours.values().zip(theirs.values()).flat_map(|(ours, theirs)| {
        let only_theirs = theirs.difference(ours).map(|leaf| format!("theirs: {leaf}"));
        only_theirs.chain(ours.difference(theirs).map(|leaf| format!("ours: {leaf}")))
    });
    let explained = beside_this("private-differences.txt");
    let explained = explained.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from);
    assert_eq!(BTreeSet::from_iter(differences), BTreeSet::from_iter(explained));
}
