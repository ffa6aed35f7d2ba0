//! Runs that fail or die, and a folder that is damaged or cannot be written.

use std::fs;

use rustix::process::Signal;

use super::{FOLDER, PRUNE, outline, runs};
use crate::harness::Project;
use crate::kinds::kafka::{ACL, TOPIC, applied, project, specs};
use crate::shared_state::promises::HANG;
use crate::shared_state::team::{Cloud, start, wait_until};

/// `a`, then `b`, then `c`.
fn chain(retention: &str) -> String {
    let topic = |(name, earlier): (&str, &str)| {
        format!(
            "kind: KafkaTopic\nname: {name}\ndepends_on: [{earlier}]\nspec: {{ partitions: 1, config: {{ retention.ms: {retention} }} }}"
        )
    };
    specs(&[&[("a", ""), ("b", "KafkaTopic/a"), ("c", "KafkaTopic/b")].map(topic).join("\n---\n")])
}

fn at_the_second_write(fault: &str) -> String {
    format!("faults: [{{ writes: true, skip: 1, times: 1, {fault} }}]")
}

#[test]
fn a_killed_run_appears_with_how_far_it_got_and_stays_so() {
    let project = Project::empty();
    let steps = [
        (chain("1d"), "create a done, create b interrupted, create c skipped"),
        (chain("2d"), "update a done, update b interrupted, update c skipped"),
        (specs(&[]), "delete a skipped, delete b interrupted, delete c done"),
    ];
    for (specs, changes) in steps {
        project.specs(&specs);
        assert_eq!(project.run_under(&at_the_second_write("effect: kill, when: after"), PRUNE).code, None);
        let killed = format!("apply killed: {changes}");
        assert_eq!(outline(&runs(&project, ""))[0], killed);
        project.run("history").says("[killed]");
        project.run(PRUNE).succeeds();
        assert_eq!(outline(&runs(&project, ""))[1], killed);
    }
}

#[test]
fn what_a_killed_run_did_can_be_undone_and_carrying_on_undoes_nothing() {
    let project = Project::with(&chain("1d"));
    project.apply();
    project.specs(&chain("2d"));
    project.run_under(&at_the_second_write("effect: kill, when: after"), PRUNE);
    project.run("plan").succeeds().never_says("undoes");
    project.specs(&chain("1d"));
    assert_eq!(project.run("plan").stdout.matches("undoes the apply of").count(), 2);
}

#[test]
fn a_failed_change_is_listed_and_is_nothing_to_undo() {
    let project = Project::with(&chain("1d"));
    project.apply();
    project.specs(&specs(&[]));
    project.run_under(&at_the_second_write("status: 400"), PRUNE).exits(1);
    assert_eq!(outline(&runs(&project, ""))[0], "apply failed: delete a skipped, delete b failed, delete c done");
    project.specs(&chain("1d"));
    assert_eq!(project.run("plan").stdout.matches("undoes the apply of").count(), 1);
}

#[test]
fn a_run_at_work_is_not_taken_for_killed() {
    let cloud = Cloud::serve(HANG);
    let project = Project::with(&cloud.specs("orders", 1));
    let mut run = start(&project, "apply --yes");
    wait_until(|| cloud.writes() == 1);
    let result = || project.run_direct("history -o json").succeeds().json()["runs"][0]["result"].clone();
    assert_eq!(result(), "running");
    run.signal(Signal::KILL);
    run.finish();
    assert_eq!(result(), "killed");
}

#[test]
fn a_history_that_cannot_be_written_only_warns() {
    let project = project(&[TOPIC]);
    project.write(FOLDER, "a file in its place");
    for command in ["apply --yes", "state forget KafkaTopic/orders", "adopt", "destroy --yes --allow-data-loss *"] {
        project.run(command).succeeds().says("warning").says("state.json.history");
    }
    project.run("history").exits(1).says("cannot read the history");
    assert_eq!(project.read(FOLDER), "a file in its place");
}

#[test]
fn damaged_missing_and_foreign_files_are_passed_over() {
    let project = applied(&[TOPIC]);
    for days in ["1d", "2d", "3d"] {
        project.specs(&specs(&[&TOPIC.replace("14d", days)]));
        project.apply();
    }
    let write = |name: &str, content: &[u8]| project.write(format!("{FOLDER}/{name}"), content);
    for name in ["README", ".DS_Store", "7.end", "99999999999999999999.end", "000009.end.bak", "more/x"] {
        write(name, b"\xff");
    }
    for name in ["000001.start", "000001.end"] {
        fs::remove_file(project.path(FOLDER).join(name)).unwrap();
    }
    project.run("history").succeeds().never_says("warning");
    write("000002.end", b"{\"format_version\": 1, \"id\"");
    write("000003.end", b"{\"format_version\": 99}");
    write("index", b"[]");
    project.run("history").succeeds().says("000002.end is left out").says("a newer reconcile").says("index is damaged");
    assert_eq!(runs(&project, "").len(), 1);

    project.specs(&specs(&[&TOPIC.replace("14d", "2d"), ACL]));
    project.apply().says("undoes the apply of");
    assert_eq!(runs(&project, "").len(), 2);
    project.specs(&specs(&[TOPIC]));
    project.run("plan").never_says("history");

    project.write(".reconcile/sandbox/state.json", "{");
    project.run("history").succeeds().says("is damaged").says("create KafkaAcl/app@main");
}

#[test]
fn a_linked_state_has_one_history() {
    let cloud = Cloud::serve("");
    let project = Project::with(&cloud.specs("orders", 1));
    project.run_direct("apply --yes --state shared/real.json").succeeds();
    std::os::unix::fs::symlink("shared/real.json", project.path("reconcile.state.json")).unwrap();
    project.run_direct("state forget KafkaTopic/*").succeeds();
    project.run_direct("history --state shared/real.json").says("forget KafkaTopic/").says("create KafkaTopic/");
}
