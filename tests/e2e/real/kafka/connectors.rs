//! Connectors that move real records.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use crate::harness::Project;

pub const PRUNE: &str = "destroy --yes --allow-data-loss *";

/// A topic of the records a, b and c.
pub fn filled_topic() -> String {
    let name = unique("records");
    with_topics(&topic(&name, "partitions: 1"));
    produce(&name, "a\nb\nc");
    name
}

/// A connector that appends a topic's records to `out/records.txt`. `more` are further entries of its spec.
pub fn sink(port: u16, topic: &str, more: &str) -> Project {
    let project = Project::empty();
    project.write("out/records.txt", "");
    let config = format!(
        "connector.class: FileStreamSink, topics: {topic}, file: {}",
        project.path("out/records.txt").display()
    );
    let connector = format!("kind: Connector\nname: {}\nspec: {{ config: {{ {config} }}, {more} }}", unique("sink"));
    project.specs(&(workers(port, "") + &connector));
    project
}

/// That of a project's one connector.
pub fn name_of(project: &Project) -> String {
    let state: Value = serde_json::from_str(&project.read("reconcile.state.json")).unwrap();
    state["resources"][0]["name"].as_str().unwrap().to_owned()
}

#[track_caller]
pub fn await_records(project: &Project, expected: &str) {
    eventually(expected, || project.read("out/records.txt").len() >= expected.len());
    assert_eq!(project.read("out/records.txt"), expected);
}

/// A task that cannot start may read as running for a moment.
fn apply_until_it_fails() -> String {
    format!("apply --yes {BRISK} --wait stable_for=2m --wait tolerate_failure_for=0s")
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_broken_connector_stays_in_state_and_is_mended_with_its_offsets() {
    let topic = filled_topic();
    let project = sink(port("WORKER"), &topic, "");
    apply(&project);
    await_records(&project, "a\nb\nc\n");

    project.change("out/", "missing/");
    let broken = project.run_direct(&apply_until_it_fails()).exits(1);
    broken.says("task 0 is FAILED").says("Couldn't find or create file").says("NoSuchFileException");
    assert_eq!(statuses(&project).len(), 1);
    project.run_direct("status").exits(1).says("FAILED");
    produce(&topic, "d\ne");

    project.change("missing/", "out/");
    apply(&project);
    await_records(&project, "a\nb\nc\nd\ne\n");
    assert_converged(&project);
    project.run_direct(PRUNE).succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_failed_task_is_restarted_when_asked() {
    let project = sink(port("WORKER"), &filled_topic(), "");
    fs::remove_dir_all(project.path("out")).unwrap();
    project.run_direct(&apply_until_it_fails()).exits(1).says("Couldn't find or create file");
    project.write("out/records.txt", "");
    project.run_direct(&format!("apply --yes --restart-failed {BRISK}")).succeeds();
    await_records(&project, "a\nb\nc\n");
    project.run_direct(PRUNE).succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn secrets_that_the_worker_returns_are_neither_printed_nor_stored() {
    let project = sink(port("WORKER"), "unread", "");
    project.change("out/records.txt", "$(secret.PLACE)/records.txt, db.password: hush-typed");
    project.set_env("PLACE", "hush-first");
    project.run_direct(&format!("{} -v", apply_until_it_fails())).exits(1).says("Couldn't find").never_says("hush");
    // The trace still quotes the first value, which this run knows only from the worker.
    project.set_env("PLACE", "hush-second");
    project.run_direct("status").exits(1).says("Couldn't find").never_says("hush");
    project.run_direct("plan -o json").succeeds().says("config.file").never_says("hush");
    assert!(!project.read("reconcile.state.json").contains("hush"));
    project.run_direct(PRUNE).succeeds().never_says("hush");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn an_invalid_config_fails_in_the_plan() {
    let project = sink(port("WORKER"), "unread", "");
    project.change("topics: unread", "tasks.max: 1");
    project.run_direct("plan").exits(1).says("Must configure one of topics or topics.regex");
    project.change("FileStreamSink", "NoSuchSink");
    project.run_direct("plan").exits(1).says("Failed to find any class");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn it_starts_at_its_offsets_wherever_its_create_is_killed() {
    let (proxy, topic) = (Proxy::start(Protocol::Http), filled_topic());
    let offsets = format!(
        "offsets: [{{ partition: {{ kafka_topic: {topic}, kafka_partition: 0 }}, offset: {{ kafka_offset: 2 }} }}]"
    );
    // It is made stopped, given its offsets, resumed, and then loses its mark.
    for skip in 0..=4 {
        let project = sink(proxy.port, &topic, &offsets);
        proxy.break_write(skip, Mishap::Hang { after: true });
        let mut broken = proxy.run_until_struck(&project, &format!("apply --yes {BRISK}"));
        assert_eq!(proxy.has_struck(), skip < 4);
        broken.kill().unwrap();
        broken.wait().unwrap();
        apply(&project);
        await_records(&project, "c\n");
        assert_converged(&project);
        assert!(!worker("GET", "/connectors?expand=info", &Value::Null).to_string().contains("reconcile.awaits"));
        project.run_direct(PRUNE).succeeds();
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_rebalance_is_ridden_out_and_a_paused_connector_starts_paused() {
    let proxy = Proxy::start(Protocol::Http);
    for (status, message) in [
        (
            409,
            "Cannot complete request momentarily due to stale configuration (typically caused by a concurrent config change)",
        ),
        (500, "Request cannot be completed because a rebalance is expected"),
    ] {
        let project = sink(proxy.port, "unread", "state: paused");
        for command in ["apply --yes", PRUNE] {
            proxy.break_write(0, Mishap::Answer { after: false, status, message });
            project.run_direct(&format!("{command} {BRISK}")).succeeds();
            assert_eq!(proxy.take_writes(), 2);
        }
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_broken_connector_can_be_paused_and_its_status_stays_failed() {
    let project = sink(port("WORKER"), "unread", "state: running");
    project.change("out/", "missing/");
    project.run_direct(&apply_until_it_fails()).exits(1);
    project.change("running", "paused");
    apply(&project);
    project.run_direct("status").exits(1).says("it is paused, and task 0 is FAILED");
    project.run_direct(PRUNE).succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_follower_behind_mutual_tls_never_passes_on_a_name_that_would_become_anothers() {
    let follower = port("FOLLOWER");
    let settings = format!(
        "listeners=https://127.0.0.1:{follower}\nrest.advertised.listener=https\nlisteners.https.ssl.client.auth=required\n\
         listeners.https.ssl.truststore.type=PKCS12\nlisteners.https.ssl.truststore.location=trust.pkcs12\n\
         listeners.https.ssl.truststore.password=store-password\n"
    );
    fs::write(file("worker2.properties"), fs::read_to_string(file("worker.properties")).unwrap() + &settings).unwrap();
    let name = unique("orders");
    let config = json!({ "connector.class": "FileStreamSource", "topic": "unread", "file": "/dev/null" });
    for name in [name.clone(), format!("{name};old")] {
        worker("POST", "/connectors", &json!({ "name": name, "config": config, "initial_state": "STOPPED" }));
    }
    let left = || worker("GET", "/connectors", &Value::Null).to_string().matches(&name).count();
    let connector = format!("kind: Connector\nname: '{name};old'\nspec: {{ config: {config} }}");
    let project = Project::with(&(workers(port("WORKER"), "") + &connector));
    project.run_direct("adopt").succeeds();

    start_server("worker2");
    let at_follower = |settings: &str, arguments: &str| {
        let settings = format!("retry_for: 2s, ca_file: {}, {settings}", file("ca.pem").display());
        project.specs(&(workers(follower, &settings).replace("http:", "https:") + &connector));
        project.run_direct(arguments)
    };
    let tls =
        format!("tls: {{ cert_file: {}, key_file: {} }}", file("admin.pem").display(), file("admin.key").display());
    let runs = [at_follower("", "plan"), at_follower(&tls, "plan"), at_follower(&tls, PRUNE)];
    stop_server("worker2", Signal::TERM);
    let [without, with, destroy] = runs;
    without.exits(3).says("client certificate");
    with.succeeds();
    destroy.exits(1).says("set `endpoint` to the leading worker");
    assert_eq!(left(), 2);

    project.specs(&workers(port("WORKER"), ""));
    project.run_direct(PRUNE).succeeds();
    assert_eq!(left(), 1);
    worker("DELETE", &format!("/connectors/{name}"), &Value::Null);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_stopped_connector_keeps_its_offsets_and_a_stop_by_hand_is_drift() {
    let topic = filled_topic();
    let offsets =
        format!("[{{ partition: {{ kafka_topic: {topic}, kafka_partition: 0 }}, offset: {{ kafka_offset: 1 }} }}]");
    let project = sink(port("WORKER"), &topic, &format!("state: stopped, offsets: {offsets}"));
    apply(&project);
    assert_converged(&project);
    let route = format!("/connectors/{}", name_of(&project));
    let status = || worker("GET", &format!("{route}/status"), &Value::Null);
    assert_eq!((&status()["connector"]["state"], &status()["tasks"]), (&json!("STOPPED"), &json!([])));
    assert_eq!(project.read("out/records.txt"), "");

    project.change("state: stopped", "state: running");
    apply(&project);
    await_records(&project, "b\nc\n");
    project.change("state: running", "state: paused");
    apply(&project);
    worker("PUT", &format!("{route}/stop"), &Value::Null);
    eventually("the stop", || status()["connector"]["state"] == "STOPPED");
    apply(&project).says("state: stopped → paused  [drift]");
    project.change("state: paused", "state: stopped");
    apply(&project);
    assert_eq!(status()["connector"]["state"], "STOPPED");
    project.run_direct(PRUNE).succeeds();
}
