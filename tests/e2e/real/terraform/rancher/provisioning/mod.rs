//! Provisioned clusters, secrets, users and roles.

use std::collections::BTreeSet;

use serde_json::Value;

use super::serve;
use crate::harness::{Project, Run};

const RESOURCES: usize = 8;

/// Each value that a create sends, after its type and its path. Rancher takes false and empty for absent.
fn created(run: &Run) -> BTreeSet<String> {
    fn leaves(path: &str, value: &Value) -> Vec<String> {
        match value {
            Value::Object(map) => map.iter().flat_map(|(key, it)| leaves(&format!("{path}.{key}"), it)).collect(),
            Value::Array(items) => (0..).zip(items).flat_map(|(at, it)| leaves(&format!("{path}.{at}"), it)).collect(),
            _ if value.is_null() || *value == false || *value == "" || *value == 0 => Vec::new(),
            _ if path.ends_with("reconcile/marker") => vec![path.to_owned()],
            _ => vec![format!("{path} {value}")],
        }
    }
    let creates = run.traffic.iter().filter(|line| line["method"] == "POST" && line["acted"] == true);
    let type_of = |line: &Value| line["path"].as_str().unwrap().rsplit(['/', '.']).next().unwrap().to_lowercase();
    // The provider makes a registration token only if it is quicker than Rancher's controller.
    let creates = creates.filter(|line| type_of(line) != "clusterregistrationtokens");
    creates.flat_map(|line| leaves(&type_of(line), &line["request"])).collect()
}

#[test]
#[ignore = "needs Terraform: run tests/real/terraform/run"]
fn what_the_provider_makes_is_adopted_and_its_requests_are_ours() {
    let files = Project::copy_of("tests/e2e/real/terraform/rancher/provisioning");
    let (terraform, connection) = serve();
    terraform.configure(&files.read("main.tf"));
    let theirs = created(&terraform.run("apply -auto-approve").succeeds().says(&format!("{} added", RESOURCES + 1)));

    terraform.project.write("declared/same.yaml", files.read("same.yaml"));
    for (folder, source) in [
        ("declared", ""),
        ("discovered", "--discover --out discovered"),
        ("converted", "--from-terraform terraform/terraform.tfstate --out converted"),
    ] {
        terraform.project.write(format!("{folder}/connection.yaml"), &connection);
        let flags = format!("-f {folder} --state {folder}.json");
        let run = terraform.reconcile(&format!("adopt {source} {flags}")).succeeds().changes_nothing();
        run.never_says("live value").never_says("not carried").never_says("fake-password");
        let plan = terraform.reconcile(&format!("plan --detailed-exitcode -o json {flags}")).succeeds();
        assert_eq!(plan.json()["summary"]["unchanged"], RESOURCES, "{plan}");
    }

    let ours = created(&Project::with(&format!("{connection}\n---\n{}", files.read("same.yaml"))).apply());
    let only_theirs = theirs.difference(&ours).map(|field| format!("theirs {field}"));
    let found: Vec<_> = only_theirs.chain(ours.difference(&theirs).map(|field| format!("ours {field}"))).collect();
    let known = files.read("differences.txt");
    let known: BTreeSet<_> = known.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(found.iter().map(String::as_str).collect::<BTreeSet<_>>() == known, "{}", found.join("\n"));
}
