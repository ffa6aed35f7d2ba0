//! What the histories need of the sandbox itself.

use serde_json::{Value, json};

use crate::harness::Project;

const TOPICS: &str = "/kafka/v3/clusters/lkc-a/topics";

#[test]
fn omit_makes_only_reads_that_would_show_the_object_lack_it() {
    let project = Project::empty();
    let server = project.serve("faults: [{ omit: orders, times: 2 }]");
    for name in ["orders", "refunds"] {
        assert_eq!(server.call("POST", TOPICS, &json!({ "topic_name": name })).0, 201);
    }
    let status_of = |name: &str| server.call("GET", &format!("{TOPICS}/{name}"), &Value::Null).0;
    let listed = || {
        let (_, list) = server.call("GET", TOPICS, &Value::Null);
        Value::from_iter(list["data"].as_array().unwrap().iter().map(|row| row["topic_name"].clone()))
    };
    assert_eq!(status_of("refunds"), 200);
    assert_eq!(listed(), json!(["refunds"]));
    assert_eq!(status_of("orders"), 404);
    assert_eq!(listed(), json!(["orders", "refunds"]));
}

#[test]
fn omit_is_refused_for_writes() {
    let run = Project::empty().run_under("faults: [{ omit: orders, writes: true }]", "sandbox serve");
    run.exits(1).says("`omit` strikes only reads");
}

#[test]
fn the_traffic_log_masks_a_password_in_a_url() {
    let project = Project::empty();
    let config = json!({ "name": "feed", "connector.class": "Source", "connection.uri": "mongodb://app:hunter2@db" });
    let connectors = "/connect/v1/environments/env-a/clusters/lkc-a/connectors";
    assert_eq!(project.serve("{}").call("POST", connectors, &json!({ "name": "feed", "config": config })).0, 201);
    let log = project.read("served.jsonl");
    assert!(log.contains("connection.uri") && !log.contains("hunter2"), "{log}");
}
