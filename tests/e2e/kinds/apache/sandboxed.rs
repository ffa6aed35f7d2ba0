//! The documents that run on Confluent Cloud, with only the connections changed.

use crate::harness::Project;
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC};

const CONNECTIONS: &str = "
kind: Connection
name: main
spec: { type: kafka, bootstrap_servers: ['127.0.0.1:9'], properties_file: never-read.properties }
---
kind: Connection
name: connect
spec: { type: kafka-connect, endpoint: 'HTTP://127.0.0.1:9/', username: me, password: $(secret.NEVER_READ) }
";

fn project(documents: &[&str]) -> Project {
    Project::with(&[&[CONNECTIONS], documents].concat().join("\n---\n"))
}

#[test]
fn the_same_documents_apply_and_are_destroyed() {
    let project = project(&[TOPIC, ACL, CONNECTOR]);
    assert_eq!(project.apply().writes().len(), 3);
    project.assert_converged();
    assert_eq!(project.record("KafkaTopic/orders@main").unwrap()["scope"], "simulated-127-0-0-1-9");
    assert_eq!(project.record("Connector/sink@connect").unwrap()["scope"], "http://127.0.0.1:9");
    project.run("destroy --yes --allow-data-loss *").succeeds();
    assert!(project.records().is_empty());
}

#[test]
fn confluents_limits_hold_only_for_a_cluster_of_confluents() {
    let topic =
        "kind: KafkaTopic\nname: t\nspec: { partitions: 1, replication_factor: 1, config: { compression.type: zstd } }";
    let project = project(&[topic]);
    project.apply();
    project.assert_converged();
    project.change("type: kafka,", "type: kafka, cluster_id: lkc-a,");
    project.run("plan").exits(1).says("`compression.type` is read-only");
    project.change("compression.type: zstd", "");
    project.run("plan").exits(1).says("replication factor must be 3");
}

#[test]
fn another_replication_factor_is_blocked() {
    let project = project(&[&TOPIC.replace("partitions: 3", "partitions: 3\n  replication_factor: 1")]);
    project.apply();
    project.change("replication_factor: 1", "replication_factor: 2");
    project
        .run("apply --yes")
        .exits(1)
        .says("its replication factor is 1")
        .says("kafka-reassign-partitions")
        .changes_nothing();
}

#[test]
fn a_throttle_must_be_a_rate_and_is_no_change() {
    let project = project(&[TOPIC]);
    project.apply();
    project.change("partitions: 3", "partitions: 3\n  reassignment_throttle: 50MiB");
    project.assert_converged();
    project.change("50MiB", "50");
    project.run("validate").exits(1).says("must be 1KB or more");
}

#[test]
fn a_name_that_collides_with_another_fails_in_the_plan() {
    let project = project(&[&TOPIC.replace("orders", "orders.eu")]);
    project.apply();
    project.change("orders.eu", "orders_eu");
    project.run("plan").exits(1).says("collides with existing topic: orders.eu");
}

#[test]
fn settings_that_endanger_writes_are_risks_in_a_create_and_in_an_update() {
    let safe = TOPIC.replace("partitions: 3", "partitions: 3\n  replication_factor: 2");
    for (setting, risk) in [
        ("min.insync.replicas: 3", "risk: `min.insync.replicas` is above the replication factor of 2"),
        ("unclean.leader.election.enable: TRUE", "risk: a replica that is behind may become the leader"),
    ] {
        project(&[&format!("{safe}    {setting}")]).run("plan").succeeds().says(risk);
        let project = project(&[&format!("{safe}    min.insync.replicas: 2")]);
        project.apply().never_says("risk");
        project.change("min.insync.replicas: 2", setting);
        project.run("plan").succeeds().says(risk);
    }
}

#[test]
fn discovery_keeps_three_replicas_outside_confluent_cloud() {
    let project = project(&[&TOPIC.replace("partitions: 3", "partitions: 3\n  replication_factor: 3")]);
    project.apply();
    project.run("state forget *").succeeds();
    project.specs(CONNECTIONS);
    project.run("adopt --discover").succeeds();
    assert!(project.read("specs/main-kafka-topics.yaml").contains("replication_factor: 3"));
}

#[test]
fn a_name_that_a_worker_cannot_address_is_blocked() {
    for name in ["sink;old", "a/b", "100%", "{x}", "sink "] {
        let project = project(&[&CONNECTOR.replace("spec:", &format!("spec:\n  name: '{name}'"))]);
        project.run("apply --yes").exits(1).says("cannot address").changes_nothing();
    }
}

#[test]
fn a_failure_that_no_worker_mends_ends_the_wait_early_unless_the_user_allows_longer() {
    let broken = "scripts: [{ resource: '*', states: [{ state: RUNNING/FAILED, message: Boom }] }]";
    for (flag, lasted) in [("", "1m"), ("--wait tolerate_failure_for=2m", "2m")] {
        let run = project(&[CONNECTOR]).run_under(broken, &format!("apply --yes {flag}"));
        run.exits(1).says(&format!("it stayed failed for {lasted} ")).says("Boom");
    }
}

#[test]
fn a_stopped_connector_is_told_from_a_paused_one_in_drift_and_in_discovery() {
    let project = project(&[&CONNECTOR.replace("  config:", "  state: stopped\n  config:")]);
    project.apply();
    project.assert_converged();
    project.run("status").succeeds().says("STOPPED");
    for (from, to) in [("stopped", "paused"), ("paused", "running"), ("running", "stopped")] {
        project.change(from, to);
        assert_eq!(project.apply().says(&format!("state: {from} → {to}")).writes().len(), 1);
        project.assert_converged();
    }
    project.run("state forget *").succeeds();
    project.specs(CONNECTIONS);
    project.run("adopt --discover").succeeds();
    project.run("render").succeeds().says("state: stopped");
    project.assert_converged();
}
