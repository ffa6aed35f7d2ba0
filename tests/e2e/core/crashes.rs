//! A mixed apply converges whatever happens at any of its writes.

use rustix::process::Signal;

use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};
use crate::harness::{Process, Project};
use crate::kinds::kafka::*;

const COMMAND: &str = "apply --yes --prune --replace KafkaTopic/shrunk --allow-data-loss *";

/// Creates, updates, a replace and deletes, over all three kinds.
fn mixed_change() -> Project {
    let topic = |name: &str| TOPIC.replace("orders", name);
    let project = applied(&[
        TOPIC,
        &topic("old"),
        &topic("shrunk"),
        ACL,
        CONNECTOR,
        &CONNECTOR.replace("name: sink", "name: old"),
    ]);
    project.specs(&specs(&[
        &TOPIC.replace("partitions: 3", "partitions: 4").replace("retention.ms: 14d", "segment.ms: 1h"),
        &topic("new"),
        &topic("shrunk").replace("partitions: 3", "partitions: 1"),
        &ACL.replace("describe", "write"),
        &CONNECTOR.replace("  config:", "  state: paused\n  config:").replace("AWS_SECRET", "ROTATED"),
        &format!("{}depends_on: [KafkaTopic/new]", CONNECTOR.replace("name: sink", "name: new")),
    ]));
    project
}

fn assert_as_declared(project: &Project) {
    project.assert_converged();
    assert_eq!(topics(project), ["new", "orders", "shrunk"]);
    assert_eq!(topic_override(project, "orders", "retention.ms"), None);
    assert_eq!(grants(project), ["READ orders", "WRITE orders"]);
    let ids: Vec<_> = connectors(project)
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, connector)| (name.clone(), connector["id"]["id"].clone()))
        .collect();
    assert_eq!(ids.len(), 2);
    assert_eq!(ids[0], ("new".into(), "lcc-000003".into()), "it was made once");
    assert_eq!(project.records().len(), 6);
}

#[test]
fn a_kill_before_or_after_any_write_loses_nothing() {
    at_every_write(&mixed_change(), COMMAND, &KILLS, assert_as_declared);
}

#[test]
fn a_lost_reply_or_a_500_after_any_write_loses_nothing() {
    at_every_write(&mixed_change(), COMMAND, &LOST_REPLIES, assert_as_declared);
}

/// An apply that waits for a connector, in real time, until it is stopped.
fn waiting_apply(project: &Project) -> Process {
    project.write("slow.yaml", "speed: 1");
    let mut apply = Process::spawn(project.command("apply --yes --sandbox --scenario slow.yaml"));
    apply.await_stderr("PROVISIONING");
    apply
}

#[test]
fn an_interrupt_saves_the_state_and_starts_nothing_new() {
    for signal in [Signal::INT, Signal::TERM] {
        let project = project(&[CONNECTOR, &format!("{TOPIC}depends_on: [Connector/sink]")]);
        let mut apply = waiting_apply(&project);
        apply.signal(signal);
        let (code, stdout) = apply.finish();
        assert_eq!(code, Some(130), "{stdout}");
        assert!(stdout.contains("The state is saved") && !stdout.contains("it depends on"), "{stdout}");
        assert_eq!(
            project.run("plan -o json").actions(),
            ["create KafkaTopic/orders@main", "wait Connector/sink@connect"]
        );
    }
}

#[test]
fn the_lock_keeps_out_a_second_writer_and_dies_with_its_holder() {
    let project = project(&[CONNECTOR]);
    let mut holder = waiting_apply(&project);
    for command in ["apply --yes", "adopt", "state forget Connector/sink"] {
        project.run(command).exits(1).says(&format!("process {}", holder.child.id()));
    }
    project.run("plan").succeeds();
    holder.signal(Signal::KILL);
    holder.finish();
    project.run("adopt").succeeds();
}
