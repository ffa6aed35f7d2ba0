use serde_json::{Value, json};

use super::users::{CLUSTER, CONNECTION, applied, project};
use crate::harness::Project;
use crate::harness::conformance::{Case, conformance};

const REST: &str =
    "kind: Connection\nname: main\nspec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: own }\n";
const OF_CLUSTER: &str = "broker-configs";
const OF_BROKER: &str = "brokers/2/configs";
const KEY_PASSWORD: &str = "listener.name.tls.ssl.key.password";

fn document(spec: &str) -> String {
    format!("kind: KafkaClusterConfig\nname: defaults\nspec: {{ {spec} }}")
}

/// `KEY=VALUE` of what is set there, besides the controller's own.
fn settings(project: &Project, route: &str) -> Vec<String> {
    let source = if route == OF_CLUSTER { "DYNAMIC_DEFAULT_BROKER_CONFIG" } else { "DYNAMIC_BROKER_CONFIG" };
    let listed = project.get(&format!("{CLUSTER}/{route}"));
    let own = listed["data"].as_array().unwrap().iter().filter(|row| row["source"] == source);
    let pairs =
        own.map(|row| format!("{}={}", row["name"].as_str().unwrap(), row["value"].as_str().unwrap_or("hidden")));
    pairs.filter(|pair| pair != "min.insync.replicas=1").collect()
}

fn by_hand(project: &Project, route: &str, key: &str, value: Option<&str>) {
    let change = match value {
        Some(value) => json!({ "name": key, "value": value }),
        None => json!({ "name": key, "operation": "DELETE" }),
    };
    project.by_hand("POST", &format!("{CLUSTER}/{route}:alter"), &json!({ "data": Value::from(vec![change]) }));
}

fn of_cluster(base: &'static str) -> Case {
    Case {
        base,
        document: "kind: KafkaClusterConfig\nname: defaults\nspec: { config: { log.retention.ms: 7d, num.io.threads: 4 } }",
        address: "KafkaClusterConfig/defaults@main",
        update: Some(("num.io.threads: 4", "message.max.bytes: 2MiB")),
        drift: Some(|project| by_hand(project, OF_CLUSTER, "log.retention.ms", Some("3600000"))),
        reads: "*configs",
        count: |project| settings(project, OF_CLUSTER).len().min(1),
    }
}

conformance!(cluster, of_cluster(CONNECTION));
conformance!(cluster_over_rest, of_cluster(REST));
conformance!(
    broker,
    Case {
        document: "kind: KafkaClusterConfig\nname: defaults\nspec: { broker: 2, config: { log.retention.ms: 7d, num.io.threads: 4 } }",
        drift: Some(|project| by_hand(project, OF_BROKER, "log.retention.ms", Some("3600000"))),
        count: |project| settings(project, OF_BROKER).len().min(1),
        ..of_cluster(REST)
    }
);

#[test]
fn only_declared_keys_are_owned_and_a_throttle_is_never_touched_or_discovered() {
    let throttle = "leader.replication.throttled.rate";
    let project = Project::with(CONNECTION);
    by_hand(&project, OF_BROKER, throttle, Some("100"));
    project.run("plan --unmanaged --detailed-exitcode").succeeds();
    by_hand(&project, OF_BROKER, "num.io.threads", Some("4"));
    let found = project.fork();
    found.run("adopt --discover").succeeds().says("1 adopted");
    assert_eq!(found.records()[0]["applied"], json!({ "broker": "2", "config.num.io.threads": "4" }));

    project.specs(&format!("{CONNECTION}---\n{}", document("broker: 2, config: { log.roll.ms: 1h }")));
    project.apply();
    let exclusive = project.fork();
    project.run("destroy --yes").succeeds().says("`log.roll.ms` is reset");
    assert_eq!(settings(&project, OF_BROKER), [format!("{throttle}=100"), "num.io.threads=4".into()]);

    exclusive.change("name: defaults\n", "name: defaults\nexclusive: true\n");
    exclusive.apply();
    exclusive.assert_converged();
    assert_eq!(settings(&exclusive, OF_BROKER), [format!("{throttle}=100"), "log.roll.ms=3600000".into()]);
}

#[test]
fn a_key_that_is_not_dynamic_is_blocked_and_an_unknown_one_is_warned_of() {
    for connection in [CONNECTION, REST, &REST.replace(":9'", ":9/v3'")] {
        let project = Project::with(&format!("{connection}---\n{}", document("config: { num.partitions: 3 }")));
        project.run("apply --yes").exits(1).says("`num.partitions` is not dynamic").changes_nothing();
        project.change("num.partitions: 3", "retention.ms: 1d");
        project.run("plan").succeeds().says("did you mean `log.retention.ms`?").changes_nothing();
    }
}

/// Kafka REST would make the change that it was asked to validate.
#[test]
fn only_a_broker_is_asked_to_validate_a_value() {
    let project = project(&document("config: { num.io.threads: many }"));
    project.run("plan").exits(1).says("the server would refuse it: ").changes_nothing();
    project.change(CONNECTION, REST);
    let plan = project.run("plan").succeeds().says("not checked by the server");
    assert!(plan.requests().iter().all(|request| request.starts_with("GET")), "{:?}", plan.requests());
}

#[test]
fn confluent_cloud_has_only_the_cluster_s_settings() {
    let cloud = REST.replace("own", "lkc-a");
    let project = Project::with(&format!("{cloud}---\n{}", document("config: { num.partitions: 3 }")));
    project.apply();
    project.assert_converged();
    project.change("config:", "broker: 1, config:");
    project.run("plan").exits(3).says("leave out `broker`");
}

#[test]
fn a_sensitive_value_is_a_secret_whose_change_and_removal_are_seen() {
    let config = format!("{KEY_PASSWORD}: hunter-one, listener.name.tls.ssl.truststore.certificates: hunter-pem");
    let project = project(&document(&format!("broker: 2, config: {{ {config} }}")));
    project.apply().never_says("hunter");
    project.assert_converged();
    project.change("hunter-one", "hunter-two");
    assert_eq!(project.apply().never_says("hunter").writes().len(), 1);
    by_hand(&project, OF_BROKER, KEY_PASSWORD, None);
    project.run("plan --only-drift --detailed-exitcode").exits(2).says(KEY_PASSWORD);
    project.apply();
    assert_eq!(settings(&project, OF_BROKER).len(), 2);
    assert!(!json!(project.records()).to_string().contains("hunter"));
}

#[test]
fn what_can_delete_records_in_every_topic_is_a_risk() {
    let project = project(&document("config: { log.retention.ms: 30d, num.io.threads: 4 }"));
    project.apply().says("records beyond this retention are deleted");
    project.change("30d", "60d");
    project.apply().never_says("risk");
    project.change("60d", "1d");
    project.run("plan").says("retention is cut");
    project.run("destroy").says("may delete older records");
}

#[test]
fn the_cluster_s_minimum_of_replicas_is_set_without_adoption_and_never_removed() {
    let project = applied(&document("config: { min.insync.replicas: 2 }"));
    let dropped = project.fork();
    project.run("destroy --yes").succeeds().says("keeps its value").changes_nothing();
    assert_eq!(project.records().len(), 0);

    dropped.change("min.insync.replicas: 2", "num.io.threads: 4");
    dropped.apply().says("keeps its value");
    dropped.assert_converged();
    assert_eq!(settings(&dropped, OF_CLUSTER), ["min.insync.replicas=2", "num.io.threads=4"]);
}

#[test]
fn a_broker_that_is_not_up_is_unknown() {
    let project = project(&document("broker: 9, config: { num.io.threads: 4 }"));
    project.run("apply --yes").exits(3).says("the broker 9 is not among those that are up (1, 2, 3)").changes_nothing();
}
