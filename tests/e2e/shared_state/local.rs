use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use super::promises::HANG;
use super::team::{Cloud, recovery_files, start, statuses, wait_until};
use crate::harness::Project;

const PROGRAM: &str = env!("CARGO_BIN_EXE_reconcile");
const STATE: &str = "reconcile.state.json";

/// A project that has applied one topic and declares thirty others, each of which makes the state larger than 1 KiB.
fn with_work_to_do(cloud: &Cloud) -> Project {
    let project = Project::with(&cloud.specs("orders", 1));
    project.run_direct("apply --yes").succeeds();
    project.specs(&cloud.specs(&"long".repeat(60), 30));
    project
}

#[track_caller]
fn assert_fails_and_changes_nothing(cloud: &Cloud, project: &Project, mut apply: Command, reason: &str) {
    let before = project.read(STATE);
    let output = apply.args(["apply", "--yes"]).current_dir(project.path("")).env_clear().output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{stderr}");
    assert!(stderr.contains(&format!("cannot write the state {STATE}: {reason}")), "{stderr}");
    assert_eq!((project.read(STATE), cloud.writes()), (before, 1));
    assert!(!project.path(format!("{STATE}.tmp")).exists());
    assert_eq!(recovery_files(project, ".reconcile"), Vec::<String>::new());
}

#[test]
fn a_disk_that_fills_in_mid_write_leaves_the_previous_state_whole() {
    let cloud = Cloud::serve("");
    let project = with_work_to_do(&cloud);
    // A limit on file size cuts a write short as a full disk does, and needs no privilege.
    let mut limited = Command::new("/bin/sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", PROGRAM]);
    assert_fails_and_changes_nothing(&cloud, &project, limited, "File too large");
    project.run_direct("apply --yes").succeeds();
    assert_eq!(statuses(&project, ""), vec!["ready"; 31]);
}

#[test]
fn a_read_only_folder_leaves_the_previous_state_whole() {
    let cloud = Cloud::serve("");
    let project = with_work_to_do(&cloud);
    let mut apply = Command::new(PROGRAM);
    if rustix::process::geteuid().is_root() {
        // Permissions do not bind root, and another user may not be able to reach the build folder.
        assert!(Command::new("cp").arg(PROGRAM).arg(project.path("reconcile")).status().unwrap().success());
        apply = Command::new(project.path("reconcile"));
        apply.uid(65534).gid(65534);
    }
    let set_mode = |file: &str, mode| fs::set_permissions(project.path(file), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(&format!("{STATE}.lock"), 0o666);
    set_mode("", 0o555);
    assert_fails_and_changes_nothing(&cloud, &project, apply, "Permission denied");
    set_mode("", 0o755);
}

/// Starts an apply, and makes the state unwritable once its first create has been sent.
fn break_the_state_in_mid_apply(cloud: &Cloud, project: &Project) {
    let mut apply = start(project, "apply --yes --concurrency 1");
    wait_until(|| cloud.writes() > 0);
    wait_until(|| fs::create_dir(project.path(format!("{STATE}.tmp"))).is_ok());
    apply.await_stderr("what the state lacks is in");
    assert_eq!(apply.finish().0, Some(1));
    fs::remove_dir(project.path(format!("{STATE}.tmp"))).unwrap();
}

#[test]
fn outcomes_that_a_local_state_cannot_take_are_recovered() {
    let cloud = Cloud::serve("latency: 200ms");
    let project = Project::with(&cloud.specs("orders", 30));
    break_the_state_in_mid_apply(&cloud, &project);
    let file = format!(".reconcile/{}", recovery_files(&project, ".reconcile")[0]);
    project.run_direct("plan").succeeds().says("that the state lacks");

    let kept = project.read(&file);
    project.write(&file, &kept[..kept.len() / 2]);
    project.run_direct("apply --yes").exits(1).says("cannot use the recovery file");
    project.write(&file, kept);
    project.run_direct("apply --yes").succeeds().says("Recovered");
    assert!(!project.path(file).exists());
    assert_eq!((statuses(&project, ""), cloud.writes()), (vec!["ready".into(); 30], 30));
}

#[test]
fn the_recovery_file_goes_to_the_home_folder_if_it_must() {
    let cloud = Cloud::serve("latency: 200ms");
    let project = Project::with(&cloud.specs("orders", 30));
    project.write(".reconcile", "no folder");
    project.set_env("HOME", project.path("home").to_str().unwrap());
    break_the_state_in_mid_apply(&cloud, &project);
    assert_eq!(recovery_files(&project, "home/.local/state/reconcile").len(), 1);
    project.run_direct("apply --yes").succeeds().says("Recovered");
}

#[test]
fn lock_timeout_waits_for_a_local_lock() {
    let cloud = Cloud::serve(HANG);
    let project = Project::with(&cloud.specs("orders", 1));
    let holder = start(&project, "apply --yes");
    wait_until(|| cloud.writes() == 1);
    let refused = project.run_direct("apply --yes --lock-timeout 100ms").exits(1);
    refused.says(&format!("locked by process {}", holder.child.id()));

    let mut waiter = start(&project, "apply --yes --lock-timeout 2m");
    waiter.await_stderr("Waiting up to 2m");
    holder.signal(Signal::KILL);
    assert_eq!(waiter.finish().0, Some(0));
    assert_eq!(statuses(&project, ""), ["ready"]);
}

#[test]
fn no_record_is_lost_when_the_lock_file_is_removed_and_a_second_apply_runs() {
    let cloud = Cloud::serve("latency: 500ms");
    let project = Project::with(&cloud.specs("first", 5));
    project.write("second.yaml", cloud.specs("second", 1));
    let mut first = start(&project, "apply --yes --concurrency 1");
    wait_until(|| cloud.writes() > 0);
    first.signal(Signal::STOP);
    fs::remove_file(project.path(format!("{STATE}.lock"))).unwrap();
    project.run_direct("apply --yes -f second.yaml --target KafkaTopic/second-0").succeeds();
    first.signal(Signal::CONT);
    first.await_stderr("cannot write the state");
    assert_eq!(first.finish().0, Some(1));

    project.run_direct("state list").succeeds().says("second-0").says("first-0");
    project.run_direct("apply --yes --target KafkaTopic/first-*").succeeds();
    assert_eq!((statuses(&project, ""), cloud.writes()), (vec!["ready".into(); 6], 6));
}

#[test]
fn a_state_behind_a_link_that_leads_nowhere_is_an_error() {
    let cloud = Cloud::serve("");
    let project = Project::with(&cloud.specs("orders", 1));
    symlink("share/state.json", project.path("direct.json")).unwrap();
    symlink("direct.json", project.path("chained.json")).unwrap();
    symlink("share", project.path("folder")).unwrap();
    for state in ["direct.json", "chained.json", "folder/state.json", "folder/team/state.json"] {
        for command in ["plan", "apply --yes", "state list"] {
            project.run_direct(&format!("{command} --state {state}")).exits(1).says("which does not exist");
        }
    }
    assert!(project.path("direct.json").is_symlink() && !project.path("share").exists());
    assert_eq!(cloud.writes(), 0);

    symlink("share/reconcile.yaml", project.path("reconcile.yaml")).unwrap();
    project.run_direct("plan").exits(1).says("cannot read reconcile.yaml");
}

#[test]
fn a_state_is_written_through_a_link() {
    let cloud = Cloud::serve("");
    let project = Project::with(&cloud.specs("orders", 1));
    fs::create_dir(project.path("share")).unwrap();
    symlink("share", project.path("folder")).unwrap();
    project.run_direct("apply --yes --state folder/state.json").succeeds();
    symlink("share/state.json", project.path(STATE)).unwrap();
    project.specs(&cloud.specs("orders", 2));
    project.run_direct("apply --yes").succeeds();
    assert!(project.path(STATE).is_symlink() && project.path("folder").is_symlink());
    assert_eq!(statuses(&project, "--state share/state.json"), ["ready"; 2]);
}

#[test]
fn recovery_files_of_each_format_open_whole() {
    for (format, in_utf_16) in [(1, false), (2, false), (2, true)] {
        let project = Project::empty();
        project.import(format!("tests/fixtures/recovery-v{format}"), ".reconcile");
        fs::rename(project.path(".reconcile/state.json"), project.path(STATE)).unwrap();
        let file = format!(".reconcile/{}", recovery_files(&project, ".reconcile")[0]);
        let text = project.read(&file);
        if in_utf_16 {
            project
                .write(&file, format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        }
        project.run_direct("state forget KafkaTopic/scratch").succeeds().says("Recovered");

        let [kept, state] = [text, project.read(STATE)].map(|text| serde_json::from_str::<Value>(&text).unwrap());
        assert_eq!(kept["format_version"], format);
        let latest =
            kept["unsaved"].as_array().unwrap().iter().map(|history| history.as_array().unwrap().last().unwrap());
        let latest: Vec<_> = latest.flat_map(|records| records.as_array().unwrap()).collect();
        assert_eq!(latest.iter().any(|record| record["adopted"] == true), format == 2);
        assert_eq!(state["resources"].as_array().unwrap().iter().collect::<Vec<_>>(), latest);
        assert!(!project.path(file).exists());
    }
}
