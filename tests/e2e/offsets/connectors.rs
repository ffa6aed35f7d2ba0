use serde_json::{Value, json};

use super::*;
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};
use crate::kinds::kafka::{CONNECT, applied};

fn history(project: &Project) -> Value {
    project.run("history -o json").succeeds().json()["runs"].clone()
}

#[test]
fn a_reset_shows_both_positions_and_each_of_its_outputs_puts_the_old_ones_back() {
    let project = on_cloud();
    project.run("offsets show Connector/sink").succeeds().says("orders:1   20");
    project.write(
        "to.yaml",
        "- { partition: { kafka_partition: '1', kafka_topic: orders }, offset: { kafka_offset: 25 } }",
    );
    let text = project.run(&format!("{RESET} to.yaml")).succeeds().says("~ orders:1: 20 → 25  [skips 5]");
    assert!(text.stdout.contains("ends are not checked"), "{text}");
    assert_eq!(text.writes(), [format!("POST {CONNECT}/connectors/sink/offsets/request")]);
    assert_eq!(standing(&project), "RUNNING 10 25");
    project.run("history Connector/sink").says("offsets reset by").says("~ orders:1: 20 → 25");

    let cleared = project.run(&format!("{RESET} earliest -o json")).succeeds();
    assert_eq!(cleared.json()["result"], "done");
    assert_eq!(standing(&project), "RUNNING");
    let from_history = history(&project)[1].to_string();
    for (file, expected) in [
        (cleared.stdout.as_str(), "RUNNING 10 25"),
        (printed_way_back(&text.stdout), "RUNNING 10 20"),
        (printed_way_back(&cleared.stderr), "RUNNING 10 25"),
        (&from_history, "RUNNING 10 20"),
    ] {
        project.write("back.json", file);
        project.run(&format!("{RESET} back.json")).succeeds();
        assert_eq!(standing(&project), expected);
    }
    project.run("plan --detailed-exitcode").succeeds().never_says("unfinished");
}

#[test]
fn it_is_left_as_it_was_wherever_the_reset_is_killed_or_loses_a_reply() {
    for (connections, state) in [(CONNECTIONS, "paused"), (WORKERS, "running"), (WORKERS, "paused")] {
        let project = sink(connections, state);
        project.write("to.json", json!([at("orders", 0, 3)]).to_string());
        let faults = [&KILLS[..], &LOST_REPLIES[..1]].concat();
        at_every_write(&project, &format!("{RESET} to.json"), &faults, |project| {
            assert_eq!(standing(project), format!("{} 3 20", state.to_uppercase()));
            assert_eq!(history(project)[0]["previous_offsets"], json!([at("orders", 0, 10)]));
            assert!(project.record("Connector/sink@connect").unwrap()["outputs"].is_null());
        });
    }
}

#[test]
fn a_request_that_a_killed_run_sent_is_not_sent_again() {
    let project = on_cloud();
    let killed =
        project.run_under("faults: [{ writes: true, effect: kill, when: after }]", &format!("{RESET} earliest"));
    assert_eq!(killed.code, None);
    let run = &history(&project)[0];
    assert_eq!((&run["result"], &run["changes"][0]["result"]), (&json!("killed"), &json!("interrupted")));
    project.run(&format!("{RESET} earliest")).succeeds().says("orders:1: 20 → none").changes_nothing();
    assert_eq!(project.run(&format!("{RESET} earliest")).succeeds().writes().len(), 1);
}

#[test]
fn an_unfinished_reset_is_told_of_and_lasts_until_the_connector_is_started() {
    let project = sink(WORKERS, "running");
    let kill = "faults: [{ path: '*/resume', effect: kill }]";
    assert_eq!(project.run_under(kill, &format!("{RESET} earliest")).code, None);
    project.change("tasks.max: 1", "tasks.max: 2");
    project.apply();
    for command in ["plan", "status", "offsets show Connector/sink"] {
        project.run(command).succeeds().says("an `offsets reset` is unfinished");
    }
    assert_eq!(project.run("status -o json").json()["resources"][0]["health"], "pending");

    let finished = project.fork().run(&format!("{RESET} earliest")).succeeds().never_says("are reset");
    assert_eq!(finished.says("To move its offsets anew").writes().len(), 1);

    // Another target takes over the earlier state and positions.
    let other = project.fork();
    other.write("to.json", json!([at("orders", 0, 3)]).to_string());
    let taken_over = other.run(&format!("{RESET} to.json -o json")).succeeds().json();
    assert_eq!(taken_over["previous_offsets"], json!([at("orders", 0, 10), at("orders", 1, 20)]));
    assert_eq!(standing(&other), "RUNNING 3");

    project.change("  config:", "  state: paused\n  config:");
    project.apply();
    project.change("paused", "stopped");
    project.apply();
    project.run(&format!("{RESET} earliest")).succeeds().says("is there already").changes_nothing();
    assert_eq!(standing(&project), "STOPPED");
}

#[test]
fn a_refusal_by_the_server_leaves_it_as_it_was() {
    let failed = "{ request: { type: DELETE, requested_at: now }, status: { phase: FAILED, message: No such table } }";
    for (connections, fault, said) in [
        (WORKERS, "path: '*/stop', status: 403".to_owned(), "lack a right"),
        (WORKERS, "method: POST, status: 403".to_owned(), "lack a right"),
        (CONNECTIONS, format!("path: '*/request/status', skip: 2, status: 200, reply: {failed}"), "No such table"),
    ] {
        let project = sink(connections, "running");
        let run = project.run_under(&format!("faults: [{{ {fault} }}]"), &format!("{RESET} earliest"));
        run.exits(1).says(said).says("no offset was changed, and it is running as before");
        assert_eq!(standing(&project), "RUNNING 10 20");
        assert_eq!(history(&project)[0]["changes"][0]["result"], "failed");
    }
}

#[test]
fn a_request_whose_end_cannot_be_read_is_not_taken_for_a_refused_one() {
    let project = on_cloud();
    let hidden = "faults: [{ path: '*/request/status', skip: 3, status: 403 }]";
    let run = project.run_under(hidden, &format!("{RESET} earliest")).exits(1).never_says("no offset was changed");
    assert_eq!(run.says("run the same command again").writes().len(), 1);
    project.run(&format!("{RESET} earliest")).succeeds().changes_nothing();
    assert_eq!(standing(&project), "RUNNING");
}

#[test]
fn a_connector_that_fails_at_its_new_position_fails_the_command() {
    let project = on_cloud();
    let broken = "scripts: [{ resource: '*', on: now, states: [{ state: RUNNING/FAILED, message: Boom }] }]";
    let run = project.run_under(broken, &format!("{RESET} earliest --wait tolerate_failure_for=5s"));
    run.exits(1).says("the offsets were reset, but").says("Boom");
}

#[test]
fn a_password_in_a_sources_partition_is_neither_shown_nor_stored() {
    let position = |url: &str, row: u8| json!([{ "partition": { "url": url }, "offset": { "row": row } }]);
    let url = "postgres://app:hush-hush@db/shop";
    let project = applied(&[&CONNECTOR.replace("S3_SINK", "PostgresSource")]);
    project.write("to.json", position(url, 7).to_string());
    project.run(&format!("{RESET} to.json")).succeeds().never_says("hush");
    let shown = project.run("offsets show Connector/sink -o json").succeeds().never_says("hush");

    project.write("to.json", shown.stdout.replace("\"row\": 7", "\"row\": 2"));
    project.run_under("faults: [{ writes: true, effect: kill, when: after }]", &format!("{RESET} to.json"));
    assert!(project.read(".reconcile/sandbox/state.json").contains("unfinished_reset"));
    assert!(!project.read(".reconcile/sandbox/state.json").contains("hush"));
    project.run(&format!("{RESET} to.json")).succeeds().never_says("hush");
    assert_eq!(project.get(&format!("{CONNECT}/connectors/sink/offsets"))["offsets"], position(url, 2));
    project.run("history -o json").says("(secret)").never_says("hush");

    project.run(&format!("{RESET} earliest")).succeeds().says("its old positions hold a secret");
    project.run(&format!("{RESET} to.json")).exits(1).says("holds the mask").changes_nothing();
}
