//! Taking in drift, discovering what exists, and leaving Terraform.

mod discover;
mod every_kind;
pub mod terraform;
mod write;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::Project;
use crate::kinds::kafka::{CONNECT, KAFKA};

/// Every file of the project but the sandbox's own, by its relative path.
fn files(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let root = project.path("");
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
        (entry.path().strip_prefix(&root).unwrap().display().to_string(), std::fs::read(entry.path()).unwrap())
    });
    files.filter(|(path, _)| !path.starts_with(".reconcile") && !path.ends_with(".jsonl")).collect()
}

fn make_topic(project: &Project, name: &str, partitions: u32, configs: &[(&str, &str)]) {
    let configs: Vec<_> = configs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    let body = json!({ "topic_name": name, "partitions_count": partitions, "configs": configs });
    project.by_hand("POST", &format!("{KAFKA}/topics"), &body);
}

/// The fields that Kafka REST and Confluent's provider both give an entry.
fn acl(principal: &str, operation: &str, topic: &str) -> Value {
    json!({
        "resource_type": "TOPIC", "resource_name": topic, "pattern_type": "LITERAL",
        "principal": principal, "host": "*", "operation": operation, "permission": "ALLOW",
    })
}

fn make_acl(project: &Project, entry: &Value) {
    project.by_hand("POST", &format!("{KAFKA}/acls"), entry);
}

fn make_connector(project: &Project, name: &str, more: &Value) {
    let mut config = json!({ "name": name, "connector.class": "S3_SINK", "topics": "orders", "tasks.max": "1" });
    config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    project.by_hand("POST", &format!("{CONNECT}/connectors"), &json!({ "name": name, "config": config }));
}

/// The plan has nothing to do, but perhaps to wait for what was just made by hand.
#[track_caller]
fn assert_nothing_to_change(project: &Project) {
    let mut actions = project.run("plan -o json").succeeds().changes_nothing().actions();
    actions.retain(|action| !action.starts_with("wait Connector/"));
    assert_eq!(actions, Vec::<String>::new());
}
