//! Topics whose replicas are on a broker that is down, or on their way to it.

use kafka_protocol::messages::AlterPartitionReassignmentsRequest;
use kafka_protocol::messages::alter_partition_reassignments_request::{ReassignablePartition, ReassignableTopic};
use rustix::process::Signal;

use super::servers::*;
use super::wire::{Client, catch_up, text};
use crate::harness::Project;

/// Kafka's own tool refuses a broker that is down, though the controller takes it.
fn move_to_second_broker(topic: &str) {
    let partition = ReassignablePartition::default().with_replicas(Some(vec![2.into()]));
    let topic = ReassignableTopic::default().with_name(text(topic).into()).with_partitions(vec![partition]);
    Client::at(&listener("PLAIN")).send(0, &AlterPartitionReassignmentsRequest::default().with_topics(vec![topic]));
}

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
    catch_up(&listener("PLAIN"));
    healthy.into_iter().for_each(|run| drop(run.succeeds()));
    stranded.run_direct("status").exits(1).says("partition 1 has no leader");
    stranded.run_direct("destroy --yes --allow-data-loss * --wait timeout=1m").succeeds();

    // The broker that it goes to is down, so the move stays open.
    move_to_second_broker(&moving);
    eventually("the move", || kafka_topics(&format!("--describe --topic {moving}")).contains("Adding Replicas: 2"));
    assert_converged(&project);
    let finder = Project::with(&brokers(port("PLAIN"), ""));
    finder.run_direct(&format!("adopt --discover KafkaTopic/{moving}")).succeeds();
    assert!(finder.read("specs/main-kafka-topics.yaml").contains("replication_factor: 1"));
    project.run_direct("destroy --yes --allow-data-loss *").succeeds();
}
