use std::fs;

use crate::harness::Project;
use crate::kinds::kafka::*;

const STATE: &str = ".reconcile/sandbox/state.json";

#[test]
fn a_plan_leaves_no_file_behind() {
    let project = project(&[TOPIC, ACL, CONNECTOR]);
    project.run_direct("plan --sandbox").succeeds();
    let names: Vec<_> = fs::read_dir(project.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(names, ["specs"]);
}

#[test]
fn the_state_from_before_a_run_is_its_backup_and_an_idle_run_writes_nothing() {
    let project = applied(&[TOPIC]);
    let before = project.read(STATE);
    project.apply();
    assert_eq!(project.read(STATE), before);
    project.specs(&specs(&[TOPIC, ACL, CONNECTOR]));
    project.apply();
    assert_eq!(project.read(&format!("{STATE}.backup")), before);
}

#[test]
fn a_damaged_or_newer_state_is_refused_and_left_alone() {
    let project = applied(&[TOPIC]);
    let sound = project.read(STATE);
    let newer = sound.replace("\"format_version\": 2", "\"format_version\": 99");
    for (content, message) in [
        (&sound[..sound.len() / 2], "is damaged"),
        ("", "is damaged"),
        ("{}", "is damaged"),
        (&newer, "upgrade reconcile"),
    ] {
        project.write(STATE, content);
        assert!(project.run("apply --yes").exits(1).says(message).requests().is_empty());
        assert_eq!(project.read(STATE), content);
    }
}

#[test]
fn no_write_is_sent_without_its_intent_on_disk() {
    let project = project(&[TOPIC, ACL, CONNECTOR]);
    // A folder in the temporary file's place fails every write, even for root.
    fs::create_dir_all(project.path(format!("{STATE}.tmp"))).unwrap();
    project.run("apply --yes").exits(1).says("cannot write the state").changes_nothing();
}

#[test]
fn a_version_1_state_opens_whole() {
    let project = Project::empty();
    let fixture = include_str!("../../fixtures/state-v1.json");
    project.write("reconcile.state.json", fixture);
    project.run_direct("state forget KafkaTopic/scratch --env prod").exits(1);
    project.write("reconcile.yaml", "environments: { prod: { state: reconcile.state.json } }");
    project.run_direct("state forget KafkaTopic/scratch --env prod").succeeds();

    let mut expected: serde_json::Value = serde_json::from_str(fixture).unwrap();
    (expected["format_version"], expected["serial"]) = (2.into(), 8.into());
    expected["resources"].as_array_mut().unwrap().retain(|record| record["name"] != "scratch");
    assert_eq!(project.read("reconcile.state.json"), format!("{expected:#}\n"));
}
