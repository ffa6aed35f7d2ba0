//! Specs and look-ups that the tests of Kafka's kinds share.

use serde_json::{Value, json};

use crate::harness::Project;

pub const KAFKA: &str = "/kafka/v3/clusters/lkc-a";
pub const CONNECT: &str = "/connect/v1/environments/env-a/clusters/lkc-a";

/// Port 9 of loopback serves nothing, so a run that forgot `--sandbox` reaches no one.
pub const CONNECTIONS: &str = "
kind: Connection
name: main
spec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: lkc-a, api_key: key, api_secret: $(secret.API_SECRET) }
---
kind: Connection
name: connect
spec:
  { type: confluent-connect, endpoint: 'http://127.0.0.1:9', environment: env-a, cluster_id: lkc-a, api_key: key, api_secret: $(secret.API_SECRET) }
";

pub const TOPIC: &str = "
kind: KafkaTopic
name: orders
spec:
  partitions: 3
  config:
    retention.ms: 14d
";

pub const ACL: &str = "
kind: KafkaAcl
name: app
spec:
  principal: User:sa-1
  rules:
    - { resource: topic, name: orders, operations: [read, describe] }
";

pub const CONNECTOR: &str = "
kind: Connector
name: sink
spec:
  config:
    connector.class: S3_SINK
    topics: orders
    tasks.max: 1
    aws.secret.access.key: $(secret.AWS_SECRET)
";

/// The connections, and then these documents.
pub fn specs(documents: &[&str]) -> String {
    [&[CONNECTIONS], documents].concat().join("\n---\n")
}

pub fn project(documents: &[&str]) -> Project {
    Project::with(&specs(documents))
}

pub fn applied(documents: &[&str]) -> Project {
    let project = project(documents);
    project.apply();
    project
}

/// One document for `count` like topics, `t0` and up.
pub fn many_topics(count: usize) -> String {
    let names: Vec<_> = (0..count).map(|number| format!("t{number}")).collect();
    format!(
        "kind: KafkaTopic\nname: $(each.key)\nfor_each: [{}]\nspec: {{ partitions: 1, config: {{ retention.ms: 1d }} }}",
        names.join(", ")
    )
}

fn rows(project: &Project, route: &str) -> Vec<Value> {
    project.get(&format!("{KAFKA}/{route}"))["data"].as_array().unwrap().clone()
}

pub fn topics(project: &Project) -> Vec<String> {
    rows(project, "topics").iter().map(|row| row["topic_name"].as_str().unwrap().to_owned()).collect()
}

/// The value of a topic's own setting.
pub fn topic_override(project: &Project, topic: &str, key: &str) -> Option<String> {
    let mut rows = rows(project, &format!("topics/{topic}/configs")).into_iter();
    rows.find(|row| row["name"] == key && row["source"] == "DYNAMIC_TOPIC_CONFIG")
        .map(|row| row["value"].as_str().unwrap().to_owned())
}

pub fn set_topic_config(project: &Project, topic: &str, key: &str, value: &str) {
    project.by_hand(
        "POST",
        &format!("{KAFKA}/topics/{topic}/configs:alter"),
        &json!({ "data": [{ "name": key, "value": value }] }),
    );
}

/// `OPERATION name` of each ACL entry, sorted.
pub fn grants(project: &Project) -> Vec<String> {
    let line =
        |row: &Value| format!("{} {}", row["operation"].as_str().unwrap(), row["resource_name"].as_str().unwrap());
    let mut grants: Vec<_> = rows(project, "acls").iter().map(line).collect();
    grants.sort();
    grants
}

/// The expanded list: a map by name.
pub fn connectors(project: &Project) -> Value {
    project.get(&format!("{CONNECT}/connectors?expand=info,status,id"))
}
