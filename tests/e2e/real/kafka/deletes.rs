//! A topic is deleted only if it is the recorded one, and as it was reviewed.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::Value;

use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use crate::harness::Project;

const PRUNE: &str = "--prune --allow-data-loss *";

fn id_on_the_broker(name: &str) -> String {
    let described = kafka_topics(&format!("--describe --topic {name}"));
    described.split_once("TopicId: ").unwrap().1.split_whitespace().next().unwrap().to_owned()
}

fn state(project: &Project) -> Value {
    serde_json::from_str(&project.read("reconcile.state.json")).unwrap()
}

fn remake(name: &str) {
    kafka_topics(&format!("--delete --topic {name}"));
    kafka_topics(&format!("--create --topic {name} --partitions 1"));
}

/// A project whose one topic has left the specs.
fn with_orphan(name: &str) -> Project {
    let project = with_topics(&topic(name, "partitions: 1"));
    project.specs(&brokers(port("PLAIN"), ""));
    project
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_topic_that_someone_remade_is_another_object() {
    let name = unique("remade");
    let project = with_topics(&topic(&name, "partitions: 1"));
    remake(&name);
    let theirs = id_on_the_broker(&name);
    let pruning = project.fork();
    pruning.specs(&brokers(port("PLAIN"), ""));
    pruning.run_direct(&format!("apply --yes {PRUNE}")).succeeds().says("another object");
    assert_eq!(statuses(&pruning).len(), 0);
    project.fork().run_direct("destroy --yes --allow-data-loss *").succeeds().says("another object");

    assert_eq!(project.run_direct("plan -o json").actions(), [format!("adopt KafkaTopic/{name}@main")]);
    project.run_direct("apply --yes").exits(1).says("--adopt");
    project.run_direct("adopt").succeeds();
    assert_eq!(state(&project)["resources"][0]["id"], theirs);
    assert_converged(&project);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_id_comes_from_the_create_and_an_older_record_learns_it() {
    let name = unique("learn");
    let project = with_topics(&format!("wait: none\n{}", topic(&name, "partitions: 1")));
    let (mut older, id) = (state(&project), id_on_the_broker(&name));
    assert_eq!(older["resources"][0]["id"].take(), id);
    project.write("reconcile.state.json", older.to_string());
    assert_converged(&project);
    apply(&project);
    assert_eq!(state(&project)["resources"][0]["id"], id);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_delete_that_is_overtaken_spares_the_new_topic() {
    let (proxy, name) = (Proxy::start(Protocol::Kafka), unique("overtaken"));
    let project = with_orphan(&name);
    project.specs(&brokers(proxy.port, "request_timeout: 5m"));
    proxy.break_write(0, Mishap::Hold);
    let mut pruning = proxy.run_until_struck(&project, &format!("apply --yes {PRUNE}"));
    assert!(proxy.has_struck());
    remake(&name);
    proxy.release();
    assert!(pruning.wait().unwrap().success());
    assert_eq!((described_topics(&name).len(), statuses(&project).len()), (1, 0));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_saved_delete_is_refused_once_records_have_arrived() {
    let name = unique("saved");
    let project = with_orphan(&name);
    project.run_direct(&format!("plan --out plan.json {PRUNE}")).succeeds().says("it holds no records");
    produce(&name, &"record\n".repeat(500));
    project.run_direct("apply --plan plan.json").exits(1).says("it may hold records, which was not so");
    project.run_direct(&format!("plan --out plan.json {PRUNE}")).succeeds().says("it holds 500 records");
    project.run_direct("apply --plan plan.json").succeeds();
    assert_eq!(described_topics(&name).len(), 0);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_delete_is_refused_if_records_arrive_while_the_prompt_waits() {
    let name = unique("prompt");
    let project = with_orphan(&name);
    // `script` gives it a terminal.
    let line = format!("'{}' apply --prune --allow-data-loss '*'", project.command("").get_program().display());
    let mut command = wrapped(&project, "script", &["-qec", &line, "/dev/null"]);
    let mut applying = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut screen, mut keyboard) = (applying.stdout.take().unwrap(), applying.stdin.take().unwrap());
    let mut shown = Vec::new();
    while !String::from_utf8_lossy(&shown).contains("it holds no records") {
        assert_eq!(screen.by_ref().take(1).read_to_end(&mut shown).unwrap(), 1, "{}", String::from_utf8_lossy(&shown));
    }
    produce(&name, "record");
    // A plan that is younger than a second is not read again.
    std::thread::sleep(std::time::Duration::from_secs(1));
    keyboard.write_all(b"yes\n").unwrap();
    let mut rest = String::new();
    screen.read_to_string(&mut rest).unwrap();
    assert_eq!(applying.wait().unwrap().code(), Some(1), "{rest}");
    assert!(rest.contains("it is kept: it may hold records"), "{rest}");
    assert_eq!((described_topics(&name).len(), statuses(&project)), (1, vec!["ready".to_owned()]));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_group_that_only_has_offsets_is_named_and_counts_as_a_use() {
    let name = unique("parked");
    let documents = (0..30).map(|number| topic(&format!("{name}-{number}"), "partitions: 1"));
    let project = with_topics(&documents.collect::<String>());
    let removed = format!(
        "kind: Removed\nname: old\nspec: {{ addresses: [KafkaTopic/{name}-0], allow_data_loss: true, only_if_unused: true }}"
    );
    project.specs(&(brokers(port("PLAIN"), "") + &removed));
    project.run_direct(&format!("plan --out plan.json {PRUNE}")).succeeds().never_says("have offsets");

    let group = |arguments: &str| {
        let class = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand";
        output_of(start_tool(class, &format!("--group {name} {arguments}")), "")
    };
    group(&format!("--reset-offsets --to-earliest --execute --topic {name}-0 --topic {name}-1"));
    let named = format!("consumer groups that only have offsets on it: {name}");
    project.run_direct("apply --yes").exits(1).says("only_if_unused").says("it holds no records").says(&named);
    project.run_direct("apply --plan plan.json").exits(1).says("may have offsets on it, which was not so");
    let requests = |flags: &str| {
        let plan = project.run_direct(&format!("plan -v {PRUNE} {flags}"));
        (plan.stdout.matches(&named).count(), plan.stderr.matches("OffsetFetch").count())
    };
    let (named_for_one, for_one) = requests(&format!("--target KafkaTopic/{name}-1"));
    assert_eq!((named_for_one, requests("")), (1, (2, for_one)));

    group("--delete");
    project.run_direct(&format!("apply --yes {PRUNE}")).succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_id_is_an_output() {
    let name = unique("output");
    let grant = format!(
        "kind: KafkaAcl\nname: app\nspec:\n  principal: User:{name}\n  \
         rules: [{{ resource: group, name: 'of-$(KafkaTopic/{name}.id)', operations: [read] }}]\n"
    );
    let project = with_topics(&(topic(&name, "partitions: 1") + &grant));
    let id = id_on_the_broker(&name);
    project.run_direct(&format!("output KafkaTopic/{name}.id")).succeeds().says(&id);
    assert!(kafka_acls(&format!("--list --principal User:{name}")).contains(&format!("name=of-{id},")));
    assert_converged(&project);
    project.run_direct("destroy --yes --allow-data-loss *").succeeds();
}
