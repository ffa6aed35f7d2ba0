use serde_json::{Value, json};

use super::*;
use crate::harness::Process;
use crate::kinds::kafka::CONNECT;

#[test]
fn nothing_moves_without_a_yes() {
    let project = on_cloud();
    let asking = "offsets reset Connector/sink --to earliest";
    project.run(asking).exits(1).says("orders:0: 10 → none").says("pass --yes").changes_nothing();
    let document = project.run(&format!("{asking} -o json")).exits(1).changes_nothing().json();
    assert_eq!(
        (&document["result"], &document["changes"][1]["old"]),
        (&json!("skipped"), &json!({ "kafka_offset": 20 }))
    );
    project.run("history").never_says("reset");
}

#[test]
fn only_a_connector_that_is_ours_and_unprotected_is_reset() {
    let start = on_cloud();
    let refused = |project: &Project, reason: &str| {
        project.run(&format!("{RESET} earliest")).exits(1).says(reason).changes_nothing();
    };
    for (envelope, reason) in [("protect: true", "it is protected"), ("external: true", "it is external")] {
        let project = start.fork();
        project.change("name: sink", &format!("name: sink\n{envelope}"));
        refused(&project, reason);
        assert_eq!(standing(&project), "RUNNING 10 20");
    }
    let protected = start.fork();
    protected.change("name: sink", "name: sink\nprotect: true");
    protected.apply();
    protected.specs(CONNECTIONS);
    let id = protected.record("Connector/sink@connect").unwrap()["id"].as_str().unwrap().to_owned();
    let by_group = protected.run(&format!("offsets reset --group connect-{id} --topic orders --to earliest --yes"));
    by_group.exits(1).says("those of Connector/sink@connect, which is protected");
    refused(&protected, "it is protected");

    let forgotten = start.fork();
    forgotten.run("state forget *").succeeds();
    refused(&forgotten, "does not record it; if it is yours to manage, run `reconcile adopt 'Connector/sink@connect'`");
    assert_eq!(standing(&forgotten), "RUNNING 10 20");
    forgotten.specs(CONNECTIONS);
    refused(&forgotten, "matches nothing");

    let config = json!({ "name": "sink", "connector.class": "S3_SINK", "topics": "orders" });
    start.by_hand("DELETE", &format!("{CONNECT}/connectors/sink"), &Value::Null);
    refused(&start, "it does not exist");
    start.by_hand("PUT", &format!("{CONNECT}/connectors/sink/config"), &config);
    refused(&start, "another has its name");
}

#[test]
fn an_orphan_and_a_renamed_connector_are_still_ours() {
    let renamed = on_cloud();
    let orphan = renamed.fork();
    orphan.specs(CONNECTIONS);
    orphan.run(&format!("{RESET} earliest")).succeeds();
    assert_eq!(standing(&orphan), "RUNNING");

    renamed.change("name: sink\nspec:", "name: archive\nspec:\n  name: sink");
    let run = renamed.run("offsets reset Connector/archive --yes --to earliest").succeeds();
    assert_eq!(run.writes(), [format!("POST {CONNECT}/connectors/sink/offsets/request")]);
}

#[test]
fn a_mistaken_command_or_file_changes_nothing() {
    let project = on_cloud();
    for (arguments, said) in [
        ("Connector/* --to earliest", "does not name one connector"),
        ("KafkaTopic/orders --to earliest", "does not name one connector"),
        ("Connector/snk --to earliest", "Connector/sink"),
        ("Connector/sink --to latest", "a connector goes to `earliest`"),
        ("Connector/sink --to 100", "a bare number"),
        ("Connector/sink --to erliest", "there is no such file"),
        ("--group g --topic orders --to 2026-07-01T08:00[America/New_York]", "a time such as"),
        ("Connector/sink --to earliest --exclude Connector/*", "leaves it out"),
        ("Connector/sink --to earliest --select team=other", "leaves it out"),
        ("Connector/sink --to earliest --topic orders", "cannot be used with"),
        ("--to earliest", "required"),
    ] {
        project.run(&format!("offsets reset --yes {arguments}")).exits(1).says(said).changes_nothing();
    }
    let first = at("orders", 0, 1);
    for (file, said) in [
        (String::new(), "names no position"),
        ("password: [hush".into(), "neither JSON nor YAML"),
        (json!([first, first]).to_string(), "names orders:0 twice"),
        (json!([first]).to_string().replace("\"offset\"", "\"ofset\""), "in entry 1"),
        (json!([first]).to_string().replace(":1", ":-1"), r#"the file has {"partition""#),
        (json!([first]).to_string().replace(":1", ":1,\"kafka_offset\":2"), "one key twice"),
        ("- partition: { kafka_topic: orders }\n  offset:\n  kafka_offset: 3".into(), "check its indentation"),
        ("- { partition: { file: $(secret.A) }, offset: {} }".into(), "only specs fill in"),
        (json!([at("ordres", 0, 1)]).to_string(), "does not read the topic ordres"),
        (json!([at("orders", 0, None)]).to_string(), "removes all of a connector's offsets or none"),
    ] {
        project.write("to.json", file);
        project.run(&format!("{RESET} to.json")).exits(1).says(said).never_says("hush").changes_nothing();
    }
}

#[test]
fn a_sink_that_would_start_at_the_end_is_not_sent_to_the_earliest() {
    let project = on_cloud();
    project.change("tasks.max: 1", "consumer.override.auto.offset.reset: latest");
    project.apply();
    project.run(&format!("{RESET} earliest")).exits(1).says("would not start at the earliest").changes_nothing();
}

#[test]
fn a_reset_holds_the_lock_and_an_interrupt_leaves_it_to_be_finished() {
    let project = sink(WORKERS, "running");
    project.write("slow.yaml", "faults: [{ path: '*/resume', status: 503 }]");
    let arguments = format!("{RESET} earliest --sandbox --scenario slow.yaml --wait timeout=1000h");
    let mut resetting = Process::spawn(project.command(&arguments));
    resetting.await_stderr("leaving it running");
    project.run("apply --yes").exits(1).says("is locked");
    resetting.signal(rustix::process::Signal::INT);
    resetting.await_stderr("run the same command again");
    assert_eq!(resetting.finish().0, Some(130));
    assert_eq!(standing(&project), "STOPPED");
    assert_eq!(project.run(&format!("{RESET} earliest")).succeeds().writes().len(), 1);
    assert_eq!(standing(&project), "RUNNING");
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_moves_if_the_old_positions_cannot_be_printed() {
    let project = on_cloud();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = project.command(&format!("{RESET} earliest --sandbox")).stdout(full).output().unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert_eq!(standing(&project), "RUNNING 10 20");
}
