//! Changes of the replication factor on three brokers, and the health of their topics.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::proxy::{Mishap, Proxy};
use super::racked::{Racked, address, configs, replicas, throttles, tool};
use super::servers::{self, *};
use super::wire::catch_up;
use crate::harness::{Process, Project, Run};

const NONE: [&str; 0] = [];
const DESTROY: &str = "destroy --yes --allow-data-loss *";
/// Three rates, the topic's lists, the move, the lists again and the rates again.
const WRITES_OF_A_MOVE: usize = 9;

/// The next command may talk to another broker.
#[track_caller]
fn apply(project: &Project) -> Run {
    let run = servers::apply(project);
    catch_up(&address(1));
    run
}

fn create(name: &str, assignment: &str) {
    tool("TopicCommand", &format!("--create --topic {name} --replica-assignment {assignment}"));
}

fn direct(documents: &str) -> String {
    brokers(port("TRIO1"), "") + documents
}

/// Of topics that exist.
fn adopted(specs: &str) -> Project {
    let project = Project::with(specs);
    project.run_direct("adopt").succeeds();
    project
}

/// Java's producer, which is given the next number every few milliseconds and waits for all in-sync replicas.
struct Producer {
    topic: &'static str,
    stop: mpsc::Sender<()>,
    feeding: thread::JoinHandle<usize>,
}

impl Producer {
    fn start(topic: &'static str) -> Self {
        let patience = ["acks=all", "retries=1000000", "delivery.timeout.ms=600000", "max.block.ms=600000"];
        let properties = patience.map(|property| format!("--producer-property {property}")).join(" ");
        let arguments = format!("--topic {topic} --timeout 20 --property parse.key=true {properties}");
        let mut java = start_tool_at(&address(1), "org.apache.kafka.tools.ConsoleProducer", &arguments);
        let (stop, stopped) = mpsc::channel();
        let feeding = thread::spawn(move || {
            let (mut input, mut count) = (java.stdin.take().unwrap(), 0);
            while stopped.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
                writeln!(input, "{count}\t{count}").unwrap();
                count += 1;
            }
            // After a failure of the test, it would wait for brokers that are gone.
            if stopped.recv().is_err() {
                java.kill().unwrap();
            }
            drop(input);
            java.wait().unwrap();
            count
        });
        eventually("the first record", || !tool("GetOffsetShell", &format!("--topic {topic}")).contains(":0\n"));
        Self { topic, stop, feeding }
    }

    /// Reads back every number that it was given.
    fn assert_nothing_lost(self) {
        // The second says that the test has come this far, so that Java is left to send what it holds.
        (0..2).for_each(|_| self.stop.send(()).unwrap());
        let count = self.feeding.join().unwrap();
        let arguments = format!("--topic {} --from-beginning --max-messages {count} --timeout-ms 120000", self.topic);
        let read: BTreeSet<usize> =
            tool("consumer.ConsoleConsumer", &arguments).lines().flat_map(str::parse::<usize>).collect();
        assert_eq!(Vec::from_iter((0..count).filter(|number| !read.contains(number))), [0_usize; 0]);
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_factor_changes_under_a_producer_through_kills_and_a_restart_and_loses_nothing() {
    let cluster = Racked::start();
    let proxy = Proxy::before(&Racked::LISTENERS);
    create("orders", "1,2,3,1,2,3");
    let declare = |factor: u8| {
        let spec = format!("partitions: 6, replication_factor: {factor}, reassignment_throttle: 50MiB");
        brokers(proxy.port, "request_timeout: 5m") + "exclusive: true\n" + &topic("orders", &spec)
    };
    let project = adopted(&declare(1));
    let producer = Producer::start("orders");

    project.specs(&declare(3));
    let raised = apply(&project).says("risk: it copies 12 replicas with").says("at 50MiB/s a broker");
    assert_eq!(proxy.take_writes(), WRITES_OF_A_MOVE);
    let placed = replicas("orders");
    assert_eq!(Vec::from_iter(placed.iter().map(|it| (it[0], it.len()))), [(1, 3), (2, 3), (3, 3)].repeat(2));
    for (partition, to) in placed.iter().enumerate() {
        let shown = format!("partition {partition}: brokers {} → {},{},{} (", to[0], to[0], to[1], to[2]);
        assert!(raised.stdout.contains(&shown), "{shown} {raised}");
    }
    project.specs(&declare(2));
    apply(&project).says("risk: it deletes 6 replicas with");
    assert_converged(&project);
    // Each has both racks and its leader, and brokers 1 and 2 have as many as each other.
    let mut placed = replicas("orders");
    placed.sort_unstable();
    assert_eq!(placed, [[1, 3], [1, 3], [2, 3], [2, 3], [3, 1], [3, 2]]);
    assert_eq!(throttles(), NONE);

    let strike = |factor: u8, write: usize, mishap: Mishap| {
        project.specs(&declare(factor));
        proxy.break_write(write, mishap);
        let mut applying = proxy.run_until_struck(&project, &format!("apply --yes {BRISK}"));
        assert!(proxy.has_struck(), "{write} {mishap:?}");
        if let Mishap::Hang { .. } = mishap {
            applying.kill().unwrap();
            applying.wait().unwrap();
            proxy.release();
            apply(&project);
        } else {
            assert!(applying.wait().unwrap().success(), "{write} {mishap:?}");
            catch_up(&address(1));
        }
        assert_converged(&project);
        assert_eq!(statuses(&project), ["ready"]);
    };
    // A throttle that one round left behind would be someone else's to the next, and so be there at the end.
    let kills = (0..WRITES_OF_A_MOVE).map(|write| (write, Mishap::Hang { after: true }));
    let others =
        [(0, Mishap::Hang { after: false }), (4, Mishap::Drop { after: true }), (6, Mishap::Drop { after: false })];
    for (write, mishap) in kills.chain(others) {
        strike(3, write, mishap);
        strike(if write % 4 == 2 { 1 } else { 2 }, 0, mishap);
    }
    assert_eq!(throttles(), NONE);

    // Broker 3 goes just before the move is sent, and so keeps it open.
    create("bystander", "3:1:2,1:2:3");
    let bystander = adopted(&direct(&topic("bystander", "partitions: 2, config: { min.insync.replicas: 2 }")));
    project.specs(&declare(3));
    proxy.break_write(4, Mishap::Hold);
    let mut applying = Process::spawn(project.command(&format!("apply --yes {BRISK} --wait timeout=10m")));
    eventually("the move", || proxy.has_struck());
    cluster.stop_broker(3);
    proxy.release();
    applying.await_stderr("moving 6 of 6 partitions");
    let rates = configs("--describe --broker 1");
    assert_eq!(rates.matches("replication.throttled.rate=52428800 ").count(), 2, "{rates}");
    live_without_broker_3(&bystander);
    cluster.start_broker(3);
    assert_eq!(applying.finish().0, Some(0));
    assert!(replicas("orders").iter().all(|replicas| replicas.len() == 3));
    project.specs(&declare(2));
    apply(&project);

    assert_eq!(throttles(), NONE);
    producer.assert_nothing_lost();
}

/// Its topic has two partitions, each with a replica on every broker.
fn live_without_broker_3(project: &Project) {
    let status = || project.run_direct("status -o json").succeeds().json()["resources"][0].take();
    let declare = |spec: &str| project.specs(&direct(&topic("bystander", &format!("partitions: 2, {spec}"))));
    apply(project);
    eventually("the brokers' word", || status()["symptoms"] == json!({ "under_replicated_partitions": 2 }));
    assert_eq!([&status()["health"], &status()["state"]], ["ready", "UNDER_REPLICATED"]);
    project
        .run_direct("status")
        .succeeds()
        .says("partition 0 and 1 more have a replica that is out")
        .says("1 degraded.");
    assert_converged(project);
    let finder = Project::with(&direct(""));
    finder.run_direct("adopt --discover KafkaClusterConfig/cluster --dry-run").succeeds().never_says("is down");
    finder.run_direct("adopt --discover KafkaClusterConfig/* --dry-run").exits(3).says("the broker 3 is down");
    declare("replication_factor: 3, config: { min.insync.replicas: 3 }");
    apply(project);
    assert_eq!(status()["symptoms"], json!({ "under_min_isr_partitions": 2, "under_replicated_partitions": 2 }));

    declare("replication_factor: 4, config: { min.insync.replicas: 3 }");
    project.run_direct("apply --yes").exits(1).says("blocked").says("the cluster has 2 live brokers");
    declare("replication_factor: 2, config: { min.insync.replicas: 3 }");
    project.run_direct("apply --yes").exits(1).says("blocked").says("below its `min.insync.replicas` of 3");
    declare("replication_factor: 2");
    apply(project);
    assert!(replicas("bystander").iter().all(|it| it.len() == 2 && !it.contains(&3)));
    assert_eq!(status()["state"], "ready");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_move_keeps_to_its_plan_its_rights_and_its_own_throttle() {
    let cluster = Racked::start();
    let proxy = Proxy::before(&Racked::LISTENERS);
    several_topics_share_the_brokers();
    other_changes_go_with_it(&proxy);
    a_missing_right_or_request_changes_nothing(&cluster, &proxy);
    letting_go_of_a_topic_takes_its_throttle_away(&proxy);
    others_moves_and_throttles_are_let_be(&proxy);
    the_clusters_minimum_counts_and_rises_last();
}

fn the_clusters_minimum_counts_and_rises_last() {
    let late = |factor: u8| direct(&topic("late", &format!("partitions: 1, replication_factor: {factor}")));
    let minimum = "kind: KafkaClusterConfig\nname: all\nspec: { config: { min.insync.replicas: 2 } }";
    let project = Project::with(&late(2));
    apply(&project);
    project.specs(&(late(1) + minimum));
    project.run_direct("apply --yes --adopt").exits(1).says("of 2 that KafkaClusterConfig/all@main sets");
    project.specs(&(late(3) + minimum));
    let run = project.run_direct(&format!("apply --yes --adopt {BRISK}")).succeeds().never_says("have caught up");
    let ended = |address: &str| run.stderr.find(&format!("{address}@main in ")).unwrap();
    assert!(ended("KafkaTopic/late") < ended("KafkaClusterConfig/all"), "{run}");

    let thin = Project::with(&direct(&topic("thin", "partitions: 1, replication_factor: 1")));
    apply(&thin);
    thin.change("factor: 1", "factor: 2");
    eventually("the warning", || thin.run_direct("plan").to_string().contains("until the new ones have caught up"));

    // On the way down, it falls first.
    project.specs(&(late(1) + minimum));
    project.run_direct("apply --yes").exits(1).says("below the cluster's `min.insync.replicas` of 2");
    project.change("replicas: 2", "replicas: 1");
    project.run_direct("plan --target KafkaTopic/late").exits(1).says("below the cluster's");
    let run = apply(&project);
    let ended = |address: &str| run.stderr.find(&format!("{address}@main in ")).unwrap();
    assert!(ended("KafkaClusterConfig/all") < ended("KafkaTopic/late"), "{run}");
    assert_eq!(replicas("late")[0].len(), 1);
}

fn several_topics_share_the_brokers() {
    let documents = (0..12).map(|number| {
        let rate = if number == 7 { "20MiB" } else { "50MiB" };
        topic(
            &format!("small{number}"),
            &format!("partitions: 1, replication_factor: 1, reassignment_throttle: {rate}"),
        )
    });
    let specs = direct(&documents.collect::<String>());
    let project = Project::with(&specs);
    apply(&project);
    project.specs(&specs.replace("factor: 1", "factor: 2"));
    apply(&project).says("at 20MiB/s").never_says("at 50MiB/s");
    let placed = replicas("small.*");
    let count = |broker: u8| placed.iter().flatten().filter(|it| **it == broker).count();
    let (led, added) = (|broker: u8| placed.iter().filter(|it| it[0] == broker).count(), |it: &Vec<u8>| it[1]);
    assert_eq!(count(3), 12, "{placed:?}");
    // Only the topics that broker 3 leads have a choice.
    assert!(count(1).abs_diff(count(2)) <= led(1).abs_diff(led(2)).saturating_sub(led(3)).max(1), "{placed:?}");
    assert!(placed.iter().filter(|it| it[0] != 3).map(added).all(|broker| broker == 3));
    project.run_direct(DESTROY).succeeds();
}

fn other_changes_go_with_it(proxy: &Proxy) {
    let declare = |spec: &str| brokers(proxy.port, "request_timeout: 5m") + &topic("mixed", spec);
    let project = Project::with(&declare("partitions: 2, replication_factor: 1"));
    apply(&project);
    let id = || project.run_direct("output KafkaTopic/mixed.id").succeeds().stdout;
    let first_id = id();

    let settings = "config: { min.insync.replicas: 2, retention.ms: 30d }";
    project.specs(&declare(&format!("partitions: 4, replication_factor: 3, {settings}, reassignment_throttle: 9MiB")));
    project.run_direct("plan --out plan.json").succeeds().never_says("is above the replication factor");
    project.change(", reassignment_throttle: 9MiB", "");
    project.run_direct("apply --plan plan.json").exits(1).says("a setting for this write");
    project.run_direct("plan --out plan.json").succeeds().says("with no `reassignment_throttle`");
    // The minimum rises only once there are replicas to meet it.
    proxy.break_write(1, Mishap::Hold);
    let mut applying = proxy.run_until_struck(&project, "apply --plan plan.json");
    let before_the_move = configs("--describe --topic mixed");
    proxy.release();
    assert!(applying.wait().unwrap().success());
    assert!(before_the_move.contains("retention.ms=") && !before_the_move.contains("insync"), "{before_the_move}");
    assert_eq!(Vec::from_iter(replicas("mixed").iter().map(Vec::len)), [3; 4]);
    assert_converged(&project);

    // Someone lowers one partition by hand, and then the others.
    let lower = |partitions: &[u8]| reassign("--execute", "mixed", partitions, &[1, 3]);
    lower(&[2]);
    eventually("the drift", || project.run_direct("plan").stdout.contains("replication_factor: 2 → 3  [drift]"));
    project.run_direct("plan").says("it copies 1 replica with").says("partition 2: brokers 1,3 → 1,3,2");
    project.run_direct("adopt --write").says("edit it by hand");
    lower(&[0, 1, 3]);
    eventually("the rest", || project.run_direct("plan").stdout.contains("it copies 4 replicas"));
    project.run_direct("adopt --write").succeeds();
    project.change("replication_factor: 2", "replication_factor: 3");

    // A replace is for what cannot change in place.
    let replace = format!("apply --yes {BRISK} --replace KafkaTopic/mixed --allow-data-loss *");
    project.run_direct(&replace).succeeds().says("it copies 4 replicas");
    assert_eq!(id(), first_id);
    project.specs(&declare("partitions: 1, replication_factor: 2"));
    project.run_direct(&replace).succeeds().never_says("it deletes");
    assert!(id() != first_id && tool("TopicCommand", "--describe --topic mixed").contains(id().trim()));
    project.run_direct(DESTROY).succeeds();
}

fn reassign(verb: &str, topic: &str, partitions: &[u8], to: &[u8]) -> String {
    let partitions = partitions.iter().map(|it| json!({ "topic": topic, "partition": it, "replicas": to }));
    let path = file("reassignment.json");
    std::fs::write(&path, json!({ "version": 1, "partitions": Vec::from_iter(partitions) }).to_string()).unwrap();
    tool("reassign.ReassignPartitionsCommand", &format!("{verb} --reassignment-json-file {}", path.display()))
}

fn a_missing_right_or_request_changes_nothing(cluster: &Racked, proxy: &Proxy) {
    let grants = Project::empty();
    let grant = |on_topic: &str, on_cluster: &str| {
        grants.specs(&direct(&format!(
            "kind: KafkaAcl\nname: limited\nspec:\n  principal: User:limited\n  rules:\n  \
             - {{ resource: topic, name: guarded, operations: [describe, describe_configs, {on_topic}] }}\n  \
             - {{ resource: cluster, operations: [{on_cluster}] }}\n"
        )));
        apply(&grants);
    };
    let wanted = "partitions: 1, replication_factor: 2, reassignment_throttle: 50MiB, config: { retention.ms: 30d }";
    let project = Project::with(&direct(&topic("guarded", "partitions: 1")));
    apply(&project);

    // The brokers no longer seem to offer the request with the key 45.
    proxy.disguise("\0\x2d\0\0\0\x01", "\0\x7e\0\0\0\x01");
    project.specs(&(brokers(proxy.port, "") + &topic("guarded", wanted)));
    project.run_direct("apply --yes").exits(1).says("blocked").says("does not speak AlterPartitionReassignments");
    proxy.take_writes();

    let limited = "sasl: { mechanism: plain, username: limited, password: limited-password }";
    project.specs(&(brokers(cluster.sasl_ports[0], limited) + &topic("guarded", wanted)));
    for (on_topic, on_cluster, lacking) in [
        ("alter_configs", "idempotent_write", "it needs `describe` on the cluster"),
        ("alter_configs", "describe", "it needs `alter` on the cluster"),
        ("alter_configs", "alter, describe_configs", "`alter_configs` on the cluster"),
        ("read", "alter, alter_configs", "a throttle needs `alter_configs` on the topic"),
    ] {
        grant(on_topic, on_cluster);
        eventually(lacking, || project.run_direct("plan").to_string().contains(lacking));
        project.run_direct("plan").succeeds().says("not checked");
        project.run_direct("apply --yes").exits(1).says(lacking);
    }
    let untouched = tool("TopicCommand", "--describe --topic guarded");
    assert!(untouched.contains("ReplicationFactor: 1") && !untouched.contains("retention"), "{untouched}");
    assert_eq!(throttles(), NONE);
    grant("alter_configs", "alter, alter_configs");
    eventually("the rights", || !project.run_direct("plan").to_string().contains("not checked"));
    apply(&project);
    assert_eq!(replicas("guarded")[0].len(), 2);
}

fn letting_go_of_a_topic_takes_its_throttle_away(proxy: &Proxy) {
    let connection = brokers(proxy.port, "request_timeout: 5m");
    let kept = "{ kind: Removed, name: it, spec: { addresses: [KafkaTopic/kept], keep: true } }";
    for (name, letting_go) in [("kept", kept), ("lent", "{ kind: KafkaTopic, name: lent, external: true }")] {
        let spec = "partitions: 1, replication_factor: 1, reassignment_throttle: 50MiB";
        let project = Project::with(&(connection.clone() + &topic(name, spec)));
        apply(&project);
        project.change("factor: 1", "factor: 2");
        // Two rates, the topic's lists, and the move.
        proxy.break_write(3, Mishap::Hang { after: true });
        let mut applying = proxy.run_until_struck(&project, "apply --yes");
        applying.kill().unwrap();
        applying.wait().unwrap();
        proxy.release();

        let leftovers = "the throttle of its move (`leader.replication.throttled.rate` on brokers ";
        project.fork().run_direct("state forget *").succeeds().says(leftovers).says("until you remove it");
        project.specs(&connection);
        project.run_direct("plan").succeeds().says(leftovers).says("until it is declared again");
        project.specs(&(connection.clone() + letting_go));
        apply(&project).says("removed first");
        assert_eq!((throttles(), statuses(&project), replicas(name)[0].len()), (vec![], vec![], 2));
    }
}

fn others_moves_and_throttles_are_let_be(proxy: &Proxy) {
    create("empty", "1");
    create("full", "1");
    let lines = format!("{}\n", "x".repeat(100_000)).repeat(100);
    output_of(start_tool_at(&address(1), "org.apache.kafka.tools.ConsoleProducer", "--topic full"), &lines);
    configs("--alter --broker 3 --add-config leader.replication.throttled.rate=777777");
    configs("--alter --topic empty --add-config follower.replication.throttled.replicas=0:2");
    let theirs = ["follower.replication.throttled.replicas=0:2", "leader.replication.throttled.rate=777777"];
    let slow = "partitions: 1, replication_factor: 2, reassignment_throttle: 1KB";
    let project = adopted(&(brokers(proxy.port, "") + &topic("empty", slow) + &topic("full", slow)));
    project.run_direct("plan").says("it copies 1 replica with 9.").says("broker 3 has a throttle of 777777B/s already");

    // One move ends after its run was killed, and a second comes to count on its rates.
    proxy.break_write(3, Mishap::Hang { after: true });
    let mut applying = proxy.run_until_struck(&project, "apply --yes --target KafkaTopic/empty");
    applying.kill().unwrap();
    applying.wait().unwrap();
    assert_eq!(replicas_once_moved("empty"), [[1, 3]]);
    let briefly = |project: &Project, topic: &str| {
        project.run_direct(&format!("apply --yes --wait timeout=1s --target KafkaTopic/{topic}")).exits(1)
    };
    briefly(&project, "full").says("moving 1 of 1 partition, with").says("MiB to copy");
    briefly(&project, "empty").says("keeping its throttle for the move of full");
    assert_eq!(
        project.run_direct("plan -o json").actions(),
        ["wait KafkaTopic/empty@main", "wait KafkaTopic/full@main"]
    );
    project.run_direct("status").succeeds().says("MOVING").never_says("degraded");

    // To another project, that move is someone else's.
    let other = adopted(&direct(&topic("full", "partitions: 1, replication_factor: 3")));
    briefly(&other, "full").says("is waited for first").says("has to end first");
    assert!(tool("reassign.ReassignPartitionsCommand", "--list").contains("full-0: replicas: 1,3. adding: 3."));

    reassign("--cancel --preserve-throttles", "full", &[0], &[1, 3]);
    project.run_direct(&format!("apply --yes {BRISK} --target KafkaTopic/empty")).succeeds();
    project.run_direct(&format!("{DESTROY} --target KafkaTopic/full")).succeeds();
    assert_eq!(throttles(), theirs);
}

fn replicas_once_moved(topic: &str) -> Vec<Vec<u8>> {
    eventually("the move's end", || tool("reassign.ReassignPartitionsCommand", "--list").starts_with("No partition"));
    replicas(topic)
}
