//! Topics whose replicas are on a broker that is down, or on their way to it.

use rustix::process::Signal;
use serde_json::json;

use super::servers::*;
use crate::harness::Project;

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_move_is_no_change_and_a_partition_without_a_leader_is_not_ready() {
    let (moving, offline) = (unique("moving"), unique("offline"));
    let project = with_topics(&topic(&moving, "partitions: 1, replication_factor: 1"));
    start_server("second");
    kafka_topics(&format!("--create --topic {offline} --replica-assignment 1,2"));
    let stranded = Project::with(&(brokers(port("PLAIN"), "") + &topic(&offline, "partitions: 2")));
    let healthy = [stranded.run_direct("adopt"), stranded.run_direct("status")];
    stop_server("second", Signal::TERM);
    healthy.into_iter().for_each(|run| drop(run.succeeds()));
    stranded.run_direct("status").exits(1).says("partition 1 has no leader");
    stranded.run_direct("destroy --yes --allow-data-loss * --wait timeout=1m").succeeds();

    // The broker that it goes to is down, so the move stays open.
    kafka_reassign(&json!({ "version": 1, "partitions": [{ "topic": moving, "partition": 0, "replicas": [2] }] }));
    eventually("the move", || kafka_topics(&format!("--describe --topic {moving}")).contains("Adding Replicas: 2"));
    assert_converged(&project);
    let finder = Project::with(&brokers(port("PLAIN"), ""));
    finder.run_direct(&format!("adopt --discover KafkaTopic/{moving}")).succeeds();
    assert!(finder.read("specs/main-kafka-topics.yaml").contains("replication_factor: 1"));
    project.run_direct("destroy --yes --allow-data-loss *").succeeds();
}
