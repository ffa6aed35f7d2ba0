//! Finding the brokers, and living with what happens to them.

use rustix::process::Signal;

use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use super::wire::catch_up;
use crate::harness::Project;

const CLUSTER_ID: &str = "cmVjb25jaWxlLXRlc3RzAQ";

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_scope_is_the_brokers_cluster_id_and_another_stops_everything() {
    let name = unique("scope");
    let project = Project::with(&(brokers(port("PLAIN"), "cluster_id: elsewhere") + &topic(&name, "partitions: 1")));
    project.run_direct("apply --yes").exits(1).says(&format!("belongs to the cluster {CLUSTER_ID}, not to elsewhere"));
    project.change("cluster_id: elsewhere", "");
    let plan = project.run_direct("plan -o json").succeeds().json();
    assert_eq!([&plan["changes"][0]["action"], &plan["changes"][0]["scope"]], ["create", CLUSTER_ID]);
    apply(&project);
    project.change("type: kafka,", &format!("type: kafka, cluster_id: {CLUSTER_ID},"));
    assert_converged(&project);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_restart_in_the_middle_of_an_apply_loses_nothing() {
    let (proxy, prefix) = (Proxy::start(Protocol::Kafka), unique("restart"));
    let mut specs = brokers(proxy.port, "retry_for: 5m");
    for number in 0..10 {
        specs += &topic(&format!("{prefix}-early-{number}"), "partitions: 1");
        specs += &format!("depends_on: [KafkaTopic/{prefix}-early-{number}]\n");
        specs += &topic(&format!("{prefix}-late-{number}"), "partitions: 1");
    }
    let project = Project::with(&specs);
    proxy.break_write(0, Mishap::Hang { after: true });
    let mut applying = proxy.run_until_struck(&project, &format!("apply --yes {BRISK}"));
    assert!(proxy.has_struck());
    stop_server("broker", Signal::KILL);
    start_server("broker");
    assert!(applying.wait().unwrap().success());
    // A broker of 4.1 that replays a log with deleted users may come up without the others, which later tests need.
    for size in [256, 512] {
        kafka_configs(&format!("--alter --user admin --add-config SCRAM-SHA-{size}=[password=scram-{size}-password]"));
    }
    assert_eq!(statuses(&project), ["ready"; 20]);
    assert_eq!(described_topics(&prefix), ["1"; 20]);
    assert_converged(&project);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn leaders_are_asked_for_their_records_and_a_dead_server_is_passed_over() {
    start_server("second");
    catch_up(&listener("PLAIN"));
    let name = unique("spread");
    let servers = format!("127.0.0.1:{}, 127.0.0.1:{}", port("SECOND"), port("PLAIN"));
    let connection =
        format!("kind: Connection\nname: main\nspec: {{ type: kafka, bootstrap_servers: [{servers}] }}\n---\n");
    let project = Project::with(&(connection + &topic(&name, "partitions: 4, replication_factor: 2")));
    apply(&project);
    let described = kafka_topics(&format!("--describe --topic {name}"));
    produce(&name, "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl");
    let counted = project.run_direct("destroy");
    stop_server("second", Signal::TERM);
    catch_up(&listener("PLAIN"));
    assert!(
        ["Leader: 1", "Leader: 2", "ReplicationFactor: 2"].iter().all(|fact| described.contains(fact)),
        "{described}"
    );
    counted.says("it holds 12 records");

    assert_converged(&project);
    project.run_direct("destroy --yes --allow-data-loss *").succeeds().says("it holds 12 records");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_quota_slows_an_apply_and_fails_nothing() {
    let prefix = unique("quota");
    let documents: String = (0..3).map(|number| topic(&format!("{prefix}-{number}"), "partitions: 12")).collect();
    let project = Project::with(&(brokers(port("PLAIN"), "") + &documents));
    kafka_configs("--alter --client reconcile --add-config controller_mutation_rate=2");
    let run = project.run_direct(&format!("apply --yes {BRISK}"));
    kafka_configs("--alter --client reconcile --delete-config controller_mutation_rate");
    run.succeeds().says("ThrottlingQuotaExceeded");
    assert_eq!(described_topics(&prefix), ["12"; 3]);
}
