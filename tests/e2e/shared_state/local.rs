use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::Signal;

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
