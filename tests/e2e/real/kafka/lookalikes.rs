//! Servers that speak Kafka's protocols with a difference. A proxy adds each difference to the real ones.

use serde_json::{Value, json};

use super::proxy::{Protocol, Proxy};
use super::servers::*;
use crate::harness::Project;

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_key_that_redpanda_accepts_and_never_lists_is_warned_of_and_settles() {
    let proxy = Proxy::start(Protocol::Kafka);
    proxy.disguise("segment.jitter.ms", "never.listed.here");
    let spec = "partitions: 1, config: { segment.jitter.ms: 1s }";
    let project = Project::with(&(brokers(proxy.port, "") + &topic(&unique("ignored"), spec)));
    let warning = "does not list `segment.jitter.ms`";
    for value in ["1s", "2s"] {
        project.change("1s", value);
        project.run_direct("plan --detailed-exitcode").exits(2).says(warning);
        project.run_direct("apply --yes --wait timeout=20s").succeeds();
        project.run_direct("plan --detailed-exitcode").succeeds().says(warning);
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn an_account_that_is_listed_by_number_ends_the_wait_and_is_still_revoked() {
    let (proxy, name) = (Proxy::start(Protocol::Kafka), unique("numbered"));
    proxy.disguise("User:sa-n0mb3r", "User:123456789");
    let acl = format!(
        "kind: KafkaAcl\nname: app\nspec: {{ principal: 'User:sa-n0mb3r', rules: [{{ resource: topic, name: {name}, operations: [read] }}] }}"
    );
    let project = Project::with(&(brokers(proxy.port, "") + &acl));
    project
        .run_direct("apply --yes --wait tolerate_failure_for=1s")
        .exits(1)
        .says("`kafka-rest` connection")
        .never_says("timed out");
    project.run_direct("destroy --yes --wait timeout=20s").succeeds();
    assert!(!kafka_acls(&format!("--list --topic {name}")).contains("host="));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_password_that_a_worker_masks_outlives_a_change_of_other_keys() {
    let (proxy, name) = (Proxy::start(Protocol::Http), unique("masked"));
    proxy.disguise("twelve-bytes", "••••");
    let mut config = json!({ "connector.class": "FileStreamSource", "topic": "unread", "file": "/dev/null", "a": "1" });
    let connector = format!("kind: Connector\nname: {name}\nspec: {{ config: {config} }}");
    config["db.password"] = "twelve-bytes".into();
    let route = format!("/connectors/{name}/config");
    worker("PUT", &route, &config);
    let project = Project::with(&(workers(proxy.port, "") + &connector));
    project.run_direct(&format!("apply --yes --adopt {BRISK}")).succeeds();
    let held = || ["a", "b", "db.password"].map(|key| worker("GET", &route, &Value::Null)[key].take());

    project.change(r#""a":"1""#, r#""b":"2""#);
    apply(&project);
    assert_eq!(held(), [Value::Null, "2".into(), "twelve-bytes".into()]);

    project.change(r#""b":"2""#, "db.password: $(secret.PASSWORD)");
    project.set_env("PASSWORD", "••••");
    project.run_direct("apply --yes").exits(1).says("holds a server's mask");
    project.set_env("PASSWORD", "twelve-bytes");
    apply(&project);
    assert_converged(&project);
    assert_eq!(held(), [Value::Null, Value::Null, "twelve-bytes".into()]);
    project.run_direct("destroy --yes --allow-data-loss *").succeeds();
}
