//! What is different on Kafka 2.8 with ZooKeeper. `tests/real/zookeeper/run` also runs many of the newer Kafka's tests there.

use rustix::process::Signal;
use serde_json::Value;

use super::kafka::servers::*;
use super::kafka::wire::Client;
use crate::harness::Project;

const DESTROY: &str = "destroy --yes --allow-data-loss *";

/// The second broker, which is stopped however the test ends.
struct Second;

impl Second {
    fn start() -> Self {
        start_server("second");
        await_brokers(&["PLAIN", "SECOND"]);
        Self
    }
}

impl Drop for Second {
    fn drop(&mut self) {
        if file("second.pid").exists() {
            stop_server("second", Signal::TERM);
        }
    }
}

/// Returns once each of these lists just these. The controller tells them of a change in its own time.
fn await_brokers(names: &[&str]) {
    eventually("the brokers' word", || {
        names.iter().all(|name| Client::at(&listener(name)).brokers().len() == names.len())
    });
}

fn through(listeners: &[&str], documents: &str) -> String {
    let servers = Vec::from_iter(listeners.iter().map(|listener| format!("127.0.0.1:{}", port(listener)))).join(",");
    format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka, bootstrap_servers: '{servers}', request_timeout: 5s }}\n---\n{documents}"
    )
}

#[test]
#[ignore = "needs the servers of tests/real/zookeeper/run"]
fn writes_find_the_controller_wherever_it_is() {
    let (_second, name) = (Second::start(), unique("routed"));
    let project = Project::with(&through(&["SECOND"], &topic(&name, "partitions: 1, replication_factor: 2")));
    let created = project.run_direct("apply --yes -v").succeeds();
    created.says(&format!("CreateTopics 127.0.0.1:{}", port("PLAIN")));

    stop_server("broker", Signal::TERM);
    project.specs(&through(&["PLAIN", "SECOND"], &topic(&name, "partitions: 1, config: { retention.ms: 1d }")));
    let without_the_first = project.run_direct(&format!("apply --yes {BRISK}"));
    start_server("broker");
    await_brokers(&["PLAIN", "SECOND"]);
    without_the_first.succeeds();

    project.change("partitions: 1", "partitions: 2");
    project.run_direct("apply --yes -v").succeeds().says(&format!("CreatePartitions 127.0.0.1:{}", port("SECOND")));
    assert_eq!(described_topics(&name), ["2 retention.ms=86400000"]);
    project.run_direct(DESTROY).succeeds();
    assert_eq!(described_topics(&name).len(), 0);
}

#[test]
#[ignore = "needs the servers of tests/real/zookeeper/run"]
fn a_replication_factor_changes_and_only_its_own_throttle_goes() {
    let (_second, name) = (Second::start(), unique("moved"));
    let spec = "partitions: 2, replication_factor: 1, reassignment_throttle: 50MiB";
    let project = Project::with(&through(&["SECOND"], &topic(&name, spec)));
    apply(&project);
    produce(&name, "a\nb\nc");
    kafka_configs("--alter --broker 1 --add-config leader.replication.throttled.rate=777777");
    for (from, to, risk) in [(1, 2, "it copies 2 replicas with"), (2, 1, "it deletes 2 replicas with")] {
        project.change(&format!("factor: {from}"), &format!("factor: {to}"));
        apply(&project).says(risk).never_says("not checked");
        let described = kafka_topics(&format!("--describe --topic {name}"));
        assert!(described.contains(&format!("Factor: {to}")) && !described.contains("throttled"), "{described}");
    }
    let rates = kafka_configs("--describe --entity-type brokers");
    kafka_configs("--alter --broker 1 --delete-config leader.replication.throttled.rate");
    assert_eq!(rates.lines().filter(|line| line.contains("throttled")).count(), 1, "{rates}");
    project.run_direct(DESTROY).succeeds().says("it holds 3 records");
}

/// ZooKeeper keeps such a topic, marked for deletion, though no broker lists it any more.
#[test]
#[ignore = "needs the servers of tests/real/zookeeper/run"]
fn a_name_whose_delete_waits_for_a_dead_broker_is_used_again_once_that_is_back() {
    let (second, name) = (Second::start(), unique("marked"));
    let project = Project::with(&through(&["PLAIN"], &topic(&name, "partitions: 1, replication_factor: 2")));
    apply(&project);
    drop(second);
    await_brokers(&["PLAIN"]);
    project.run_direct(DESTROY).succeeds();
    project.change("partitions: 1, replication_factor: 2", "partitions: 3");
    project.run_direct("apply --yes --wait timeout=2s").exits(1).says("marked for deletion");

    let _second = Second::start();
    apply(&project);
    assert_eq!(described_topics(&name), ["3"]);
}

#[test]
#[ignore = "needs the servers of tests/real/zookeeper/run"]
fn a_topic_that_was_deleted_by_hand_is_made_again() {
    let name = unique("vanished");
    let project = with_topics(&topic(&name, "partitions: 2"));
    kafka_topics(&format!("--delete --topic {name}"));
    eventually("the delete", || project.run_direct("plan --detailed-exitcode").code == Some(2));
    apply(&project);
    assert_eq!(described_topics(&name), ["2"]);
}

#[test]
#[ignore = "needs the servers of tests/real/zookeeper/run"]
fn an_old_worker_makes_a_paused_connector_and_its_lack_of_offsets_shows_in_the_plan() {
    let name = unique("old");
    let sink = |more: &str| {
        let config = "connector.class: FileStreamSink, topics: unread, file: /dev/null";
        Project::with(&format!(
            "{}kind: Connector\nname: {name}\nspec: {{ config: {{ {config} }}, {more} }}",
            workers(port("WORKER"), "")
        ))
    };
    let offsets = "offsets: [{ partition: { kafka_topic: unread, kafka_partition: 0 }, offset: { kafka_offset: 2 } }]";
    sink(offsets).run_direct("plan").exits(1).says("blocked").says("Kafka 3.7 or later");
    let project = sink("state: paused");
    apply(&project);
    assert_eq!(worker("GET", &format!("/connectors/{name}/status"), &Value::Null)["connector"]["state"], "PAUSED");
    project
        .run_direct(&format!("offsets show Connector/{name}"))
        .exits(1)
        .says("Kafka 3.5 or later, and this one is 2.8");
    project
        .run_direct(&format!("offsets reset Connector/{name} --to earliest --yes"))
        .exits(1)
        .says("Kafka 3.6 or later");
    assert_converged(&project);
    project.change("paused", "stopped");
    project.run_direct("apply --yes").exits(1).says("blocked").says("`state: stopped` needs a worker of Kafka 3.5");
    project.run_direct(DESTROY).succeeds();
}
