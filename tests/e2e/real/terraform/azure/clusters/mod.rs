//! AKS and Event Hubs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{IN_REAL_TIME, Terraform, sign_in};
use crate::harness::{Project, Run};

const RESOURCES: usize = 8;

/// Each value that a create sends, after the resource's name and its path. Azure takes false and empty for absent.
fn created(run: &Run) -> BTreeSet<String> {
    fn leaves(path: &str, value: &Value) -> Vec<String> {
        match value {
            Value::Object(map) if map.is_empty() && path.contains("/subscriptions/") => vec![path.to_owned()],
            Value::Object(map) => map.iter().flat_map(|(key, it)| leaves(&format!("{path}.{key}"), it)).collect(),
            Value::Array(items) => items.iter().flat_map(|it| leaves(&format!("{path}[]"), it)).collect(),
            _ if value.is_null() || *value == false || *value == "" => Vec::new(),
            _ => vec![format!("{path} {value}")],
        }
    }
    let creates = run.traffic.iter().filter(|line| line["method"] == "PUT" && line["acted"] == true);
    creates
        .flat_map(|line| leaves(line["path"].as_str().unwrap().rsplit('/').next().unwrap(), &line["request"]))
        .collect()
}

#[test]
#[ignore = "needs Terraform and its azurerm provider: run tests/real/terraform/run"]
fn azurerms_clusters_and_event_hubs_are_adopted_and_made_alike() {
    let files = Project::copy_of("tests/e2e/real/terraform/azure/clusters");
    let mut terraform = Terraform::serve(IN_REAL_TIME);
    let connection = sign_in(&mut terraform);
    terraform.configure(&files.read("main.tf"));
    let theirs = created(&terraform.run("apply -auto-approve").succeeds().says(&format!("{RESOURCES} added")));

    terraform.project.write("declared/same.yaml", files.read("same.yaml"));
    // Discovery also finds the group that the sandbox made for them.
    for (folder, source, groups) in [
        ("declared", "", 0),
        ("discovered", "--discover --out discovered", 1),
        ("converted", "--from-terraform terraform/terraform.tfstate --out converted", 0),
    ] {
        terraform.project.write(format!("{folder}/connection.yaml"), &connection);
        let flags = format!("-f {folder} --state {folder}.json");
        let run = terraform.reconcile(&format!("adopt {source} {flags}")).succeeds().changes_nothing();
        run.never_says("live value").never_says("not carried").never_says("sandbox-token");
        let plan = terraform.reconcile(&format!("plan --detailed-exitcode -o json {flags}")).succeeds().json();
        assert_eq!(plan["summary"]["unchanged"], RESOURCES + groups, "{plan}");
    }

    let again = Project::with(&format!(
        "{{ kind: Connection, name: azure, spec: {{ type: azure, subscription_id: {} }} }}\n---\n{}",
        super::SUBSCRIPTION,
        files.read("same.yaml")
    ));
    let ours = created(&again.run("apply --yes --wait timeout=24h").succeeds());
    let only_theirs = theirs.difference(&ours).map(|field| format!("theirs {field}"));
    let found: Vec<_> = only_theirs.chain(ours.difference(&theirs).map(|field| format!("ours {field}"))).collect();
    let known = files.read("differences.txt");
    let known: BTreeSet<_> = known.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(found.iter().map(String::as_str).collect::<BTreeSet<_>>() == known, "{}", found.join("\n"));
}
