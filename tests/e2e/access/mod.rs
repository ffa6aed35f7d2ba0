//! `access`, and what a plan says of a new grant's reach.

mod acls;
mod reach;
mod roles;

use serde_json::{Value, json};

use crate::harness::Project;

/// Port 9 of loopback serves nothing, so a run that forgot `--sandbox` reaches no one.
fn cluster(name: &str, id: &str) -> String {
    let spec =
        format!("type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: {id}, api_key: key, api_secret: hush");
    format!("kind: Connection\nname: {name}\nspec: {{ {spec} }}\n---\n")
}

const CLOUD: &str = "kind: Connection
name: cloud
spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', api_key: key, api_secret: hush }
---
";

/// Each rule has a line of its own.
fn acl(user: &str, rules: &[&str]) -> String {
    let rules: String = rules.iter().map(|rule| format!("    - {{ {rule} }}\n")).collect();
    format!("kind: KafkaAcl\nname: {user}\nspec:\n  principal: 'User:{user}'\n  rules:\n{rules}---\n")
}

fn binding(name: &str, spec: &str) -> String {
    format!("kind: RoleBinding\nname: {name}\nspec: {{ {spec} }}\n---\n")
}

/// Someone else adds `PERMISSION PRINCIPAL OPERATION RESOURCE PATTERN NAME HOST` to a cluster.
fn by_hand(project: &Project, cluster: &str, entry: &str) {
    let keys = ["permission", "principal", "operation", "resource_type", "pattern_type", "resource_name", "host"];
    let row: Value = keys.into_iter().zip(entry.split(' ')).collect();
    project.by_hand("POST", &format!("/kafka/v3/clusters/{cluster}/acls:batch"), &json!({ "data": [row] }));
}

/// `PERMISSION PRINCIPAL OPERATIONS RESOURCE NAME` for each grant, with `…` after a prefix.
#[track_caller]
fn listed(project: &Project, arguments: &str) -> Vec<String> {
    let line = |grant: &Value| {
        let [permission, principal, resource, name] =
            ["permission", "principal", "resource", "name"].map(|key| grant[key].as_str().unwrap());
        let operations: Vec<_> = grant["operations"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        let more = if grant["pattern"] == "prefixed" { "…" } else { "" };
        format!("{permission} {principal} {} {resource} {name}{more}", operations.join(","))
    };
    grants(project, arguments).iter().map(line).collect()
}

#[track_caller]
fn grants(project: &Project, arguments: &str) -> Vec<Value> {
    let answer = project.run(&format!("access {arguments} -o json")).succeeds().changes_nothing().json();
    answer["grants"].as_array().unwrap().clone()
}
