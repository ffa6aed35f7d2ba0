//! Resets of connectors that move real records.

use serde_json::{Value, json};

use super::connectors::{PRUNE, await_records, filled_topic, name_of, sink};
use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use crate::harness::{Project, Run};
use crate::offsets::{at, printed_way_back};

fn reset_command(project: &Project, to: &str) -> String {
    format!("offsets reset Connector/{} --yes --to {to} {BRISK}", name_of(project))
}

fn reset(project: &Project, to: &str) -> Run {
    project.run_direct(&reset_command(project, to))
}

/// What the worker itself says.
fn of_connector(project: &Project, route: &str) -> Value {
    worker("GET", &format!("/connectors/{}/{route}", name_of(project)), &Value::Null)
}

fn state(project: &Project) -> Value {
    of_connector(project, "status")["connector"]["state"].clone()
}

fn await_offsets(project: &Project, expected: &Value) {
    eventually("the offsets", || of_connector(project, "offsets")["offsets"] == json!([expected]));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_sink_replays_after_a_reset_and_the_old_positions_can_be_put_back() {
    let topic = filled_topic();
    let project = sink(port("WORKER"), &topic, "");
    apply(&project);
    await_offsets(&project, &at(&topic, 0, 3));
    reset(&project, "earliest").succeeds().says(&format!("{topic}:0: 3 → none"));
    await_records(&project, "a\nb\nc\na\nb\nc\n");
    await_offsets(&project, &at(&topic, 0, 3));

    // The worker takes the first, and refuses the second.
    project.write("to.json", json!([at(&topic, 0, 0), at(&topic, 7, 0)]).to_string());
    let partial = reset(&project, "to.json").exits(1).says("check that each partition exists").says("stays stopped");
    project.write("back.json", printed_way_back(&partial.stdout));
    reset(&project, "back.json").succeeds();
    assert_eq!(state(&project), "RUNNING");

    project.change("}, ", "}, state: stopped");
    apply(&project);
    project.write("to.json", json!([at(&topic, 0, 1)]).to_string());
    let moved = reset(&project, "to.json").succeeds().says("3 → 1  [reads 2 again]");
    project.write("specs/brokers.yaml", brokers(port("PLAIN"), "").replace("main", "brokers"));
    let view = project.run_direct(&format!("offsets show Connector/{} -o json", name_of(&project))).succeeds().json();
    assert_eq!((&view["state"], &view["lag"]), (&json!("STOPPED"), &json!(2)));
    project.write("to.json", json!([at(&topic, 0, 4)]).to_string());
    reset(&project, "to.json").exits(1).says("ends at 3, before the offset 4");
    project.write("back.json", printed_way_back(&moved.stdout));
    reset(&project, "back.json").succeeds().never_says("not checked");
    assert_eq!(of_connector(&project, "offsets")["offsets"], json!([at(&topic, 0, 3)]));
    assert_eq!(project.read("out/records.txt"), "a\nb\nc\na\nb\nc\n");
    assert_converged(&project);
    project.run_direct(PRUNE).succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_source_resumes_from_a_given_position_and_runs_on_after_one_that_it_rejects() {
    let (project, name) = (Project::empty(), unique("source"));
    with_topics(&topic(&name, "partitions: 1"));
    project.write("lines.txt", "a\nb\nc\n");
    let file = project.path("lines.txt");
    let config = json!({ "connector.class": "FileStreamSource", "topic": name, "file": file });
    project
        .specs(&format!("{}kind: Connector\nname: {name}\nspec: {{ config: {config} }}", workers(port("WORKER"), "")));
    apply(&project);
    let byte = |position: Value| json!({ "partition": { "filename": file }, "offset": { "position": position } });
    await_offsets(&project, &byte(json!(6)));

    project.write("to.json", json!([byte(json!("start"))]).to_string());
    reset(&project, "to.json").exits(1).says("expected to be a Long").says("no offset was changed");
    assert_eq!(state(&project), "RUNNING");

    project.write("to.json", json!([byte(json!(2))]).to_string());
    reset(&project, "to.json").succeeds().says(r#"{"position":6} → {"position":2}"#);
    await_offsets(&project, &byte(json!(6)));
    let server = format!("127.0.0.1:{}", port("PLAIN"));
    let arguments = format!("--topic {name} --from-beginning --max-messages 5 --timeout-ms 120000");
    assert_eq!(tool_at(&server, "org.apache.kafka.tools.consumer.ConsoleConsumer", &arguments), "a\nb\nc\nb\nc\n");
    project.run_direct(PRUNE).succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_same_command_finishes_a_reset_wherever_it_is_killed() {
    let (proxy, topic) = (Proxy::start(Protocol::Http), filled_topic());
    let project = sink(proxy.port, &topic, "");
    apply(&project);
    let mut records = "a\nb\nc\n".to_owned();
    let kill_at = |skip: usize, after: bool, to: &str| {
        proxy.break_write(skip, Mishap::Hang { after });
        let mut broken = proxy.run_until_struck(&project, &reset_command(&project, to));
        assert!(proxy.has_struck());
        broken.kill().unwrap();
        broken.wait().unwrap();
        proxy.release();
    };
    // It is stopped, loses its offsets, and is resumed.
    for (skip, after) in [(0, false), (0, true), (1, false), (1, true), (2, false), (2, true)] {
        await_offsets(&project, &at(&topic, 0, 3));
        kill_at(skip, after, "earliest");
        let finished = reset(&project, "earliest -o json").succeeds().json();
        assert_eq!(finished["previous_offsets"], json!([at(&topic, 0, 3)]), "write {skip}, {after}");
        assert_eq!(state(&project), "RUNNING");
        records += "a\nb\nc\n";
        await_records(&project, &records);
    }

    await_offsets(&project, &at(&topic, 0, 3));
    worker("PUT", &format!("/connectors/{}/pause", name_of(&project)), &Value::Null);
    eventually("the pause", || state(&project) == "PAUSED");
    project.write("to.json", json!([at(&topic, 0, 2)]).to_string());
    kill_at(1, true, "to.json");
    project.run_direct("status").says("unfinished").says("leave the connector paused");
    reset(&project, "to.json").succeeds();
    assert_eq!(state(&project), "PAUSED");
    assert_eq!(of_connector(&project, "offsets")["offsets"], json!([at(&topic, 0, 2)]));
    assert_eq!(project.read("out/records.txt"), records);
    project.run_direct(PRUNE).succeeds();
}
