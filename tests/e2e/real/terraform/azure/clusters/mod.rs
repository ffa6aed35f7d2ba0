use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{IN_REAL_TIME, SUBSCRIPTION};
use crate::harness::{Project, Run};
use crate::real::terraform::workspace::Terraform;

/// Each value that the creates of a run hold, by the resource's name and its path.
fn created(run: &Run) -> BTreeMap<String, Value> {
    fn add(path: String, value: &Value, all: &mut BTreeMap<String, Value>) {
        match value {
            Value::Object(members) => members.iter().for_each(|(key, it)| add(format!("{path}.{key}"), it, all)),
            Value::Array(items) => items.iter().enumerate().for_each(|(at, it)| add(format!("{path}.{at}"), it, all)),
            // These say nothing.
            Value::Null | Value::Bool(false) => {}
            Value::String(text) if text.is_empty() => {}
            _ => drop(all.insert(path, value.clone())),
        }
    }
    let mut all = BTreeMap::new();
    for line in run.traffic.iter().filter(|line| line["method"] == "PUT") {
        add(line["path"].as_str().unwrap().rsplit('/').next().unwrap().to_owned(), &line["request"], &mut all);
    }
    all
}

/// Where azurerm spells out a default of Azure's, and we leave it to Azure.
const ONLY_THEIRS: &[&str] = &[];

#[test]
#[ignore = "needs Terraform and its azurerm provider: run tests/real/terraform/run"]
fn azurerms_clusters_and_event_hubs_are_adopted_and_made_alike() {
    let mut terraform = Terraform::serve(IN_REAL_TIME);
    let connection = super::sign_in(&mut terraform);
    terraform.configure(include_str!("main.tf"));
    let theirs = created(&terraform.run("apply -auto-approve").succeeds().says("4 added"));

    let project = &terraform.project;
    project.specs(&[connection.as_str(), "---\n", include_str!("same.yaml")].concat());
    terraform.reconcile("adopt").succeeds().changes_nothing();
    terraform.reconcile("plan --detailed-exitcode").succeeds();

    project.write("converted/connection.yaml", &connection);
    let converted = "--specs converted --state converted.json";
    (terraform.reconcile(&format!("adopt --from-terraform terraform/terraform.tfstate --out converted {converted}")))
        .succeeds()
        .changes_nothing()
        .says("4 adopted")
        .never_says("not carried over")
        .never_says("sandbox-token");
    let plan = terraform.reconcile(&format!("plan --detailed-exitcode -o json {converted}")).succeeds();
    assert_eq!(plan.json()["summary"]["unchanged"], 4);

    let own = format!("kind: Connection\nname: azure\nspec: {{ type: azure, subscription_id: {SUBSCRIPTION} }}\n---\n");
    let ours =
        created(&Project::with(&(own + include_str!("same.yaml"))).run("apply --yes --wait timeout=24h").succeeds());
    let unlike = ours.iter().filter(|(path, value)| theirs.get(*path) != Some(*value));
    let only_theirs: BTreeSet<_> = theirs.keys().filter(|path| !ours.contains_key(*path)).map(String::as_str).collect();
    assert_eq!((Vec::from_iter(unlike), only_theirs), (vec![], BTreeSet::from_iter(ONLY_THEIRS.iter().copied())));
}
