use std::os::unix::fs::PermissionsExt;

use super::gateway::Fate;
use super::promises::{APPLY, assert_converged, fail_after_the_intents, keeps_its_promises};
use super::team::{Backend, Team, recovery_files, statuses};
use crate::harness::Project;

keeps_its_promises!(imitated_s3, ImitatedS3);

#[test]
fn googles_limit_of_one_write_a_second_is_kept() {
    let team = Team::new(Backend::ImitatedGoogle, "");
    let member = team.member("orders", 20);
    member.run_direct(APPLY).succeeds();
    assert!(team.store.statuses().iter().all(|status| *status == 200), "{:?}", team.store.statuses());
    assert!(team.store.accepted(".json").len() < 20, "writes are folded");
    assert_converged(&member, 20);
}

#[test]
fn a_server_that_ignores_conditions_is_refused() {
    let team = Team::new(Backend::ImitatedS3, "");
    team.store.follow(|_| Fate::StripConditions);
    team.member("orders", 1).run_direct(APPLY).exits(1).says("ignores conditional writes");
    assert_eq!((team.store.accepted(".json").len(), team.cloud.writes()), (0, 0));
}

#[test]
fn a_plan_needs_only_the_right_to_read() {
    let team = Team::new(Backend::ImitatedS3, "");
    let member = team.member("orders", 1);
    member.run_direct(APPLY).succeeds();
    team.store.follow(|request| if request.method == "GET" { Fate::Pass } else { Fate::Refuse(403, "AccessDenied") });
    assert_converged(&member, 1);
    member.run_direct(APPLY).exits(1).says("cannot lock the state").says("AccessDenied").says("their rights");
}

#[test]
fn a_state_that_cannot_be_read_is_not_taken_for_empty_and_no_credential_is_shown() {
    let team = Team::new(Backend::ImitatedS3, "");
    let member = team.member("orders", 1);
    for (status, code) in [(403, super::team::STORE_SECRET), (404, "NoSuchRoute"), (500, "InternalError")] {
        team.store.follow(move |_| Fate::Refuse(status, code));
        member
            .run_direct("plan --env prod")
            .exits(1)
            .says("cannot read the state")
            .never_says(super::team::STORE_SECRET);
    }
}

#[test]
fn a_recovery_file_never_undoes_what_another_folder_did_since() {
    let team = Team::new(Backend::ImitatedS3, "");
    let (first, second) = (team.member("orders", 1), team.member("orders", 1));
    fail_after_the_intents(&team);
    first.run_direct(&format!("{APPLY} --lock-lease 2s")).exits(1).says("recovery-");
    team.store.mend();
    second.run_direct(&format!("{APPLY} --lock-timeout 2m")).succeeds();

    first.run_direct(APPLY).succeeds().says("another run has since settled 1 outcome").never_says("Recovered");
    assert!(recovery_files(&first, ".reconcile")[0].contains("superseded"));
    first.run_direct(APPLY).succeeds().never_says("recovery");
    assert_converged(&first, 1);
}

#[test]
fn a_move_overwrites_no_state_and_can_be_run_again() {
    let team = Team::new(Backend::ImitatedS3, "");
    let (ada, grace, url) = (team.member("ada", 1), team.member("grace", 2), &team.url);
    ada.run_direct(&format!("state move {url}")).exits(1).says("there is no state at reconcile.state.json");
    ada.run_direct("apply --yes").succeeds();
    ada.run_direct("state move ./reconcile.state.json").exits(1).says("already");
    ada.run_direct(&format!("state move {url} --keep-source")).succeeds().says("Copied 1 record");
    assert_eq!(statuses(&ada, "").len(), 1);
    assert_eq!(ada.run_direct(&format!("state move {url} -o json")).succeeds().json()["resources"], 1);

    grace.run_direct("apply --yes").succeeds();
    grace.run_direct(&format!("state move {url}")).exits(1).says("already holds a state with 1 record");
    assert_eq!((statuses(&grace, "").len(), statuses(&grace, &format!("--state {url}")).len()), (2, 1));
}

#[test]
fn a_move_that_does_not_read_back_leaves_the_source_in_use() {
    let team = Team::new(Backend::ImitatedS3, "");
    let member = team.member("orders", 1);
    member.run_direct("apply --yes").succeeds();
    team.store.follow(|request| {
        if request.method == "GET" && request.path.ends_with(".json") {
            Fate::Refuse(404, "NoSuchKey")
        } else {
            Fate::Pass
        }
    });
    member.run_direct(&format!("state move {}", team.url)).exits(1).says("does not read back");
    assert_eq!(statuses(&member, ""), ["ready"]);
}

#[test]
fn an_aws_profile_is_resolved_by_the_aws_command_line() {
    let team = Team::new(Backend::ImitatedS3, "");
    let member = team.member("orders", 1);
    member.set_env("AWS_ACCESS_KEY_ID", "");
    member.set_env("AWS_PROFILE", "platform");
    member.set_env("PATH", member.path("bin").to_str().unwrap());
    member.run_direct("plan --env prod").exits(1).says("the profile `platform`").says("cannot run `aws`");

    member.write(
        "bin/aws",
        "#!/bin/sh\nprintf '{\"Version\":1,\"AccessKeyId\":\"key-of-%s\",\"SecretAccessKey\":\"hush\"}' \"$6\"\n",
    );
    std::fs::set_permissions(member.path("bin/aws"), PermissionsExt::from_mode(0o755)).unwrap();
    team.store.follow(|request| {
        let signed = request.header("authorization").is_some_and(|header| header.contains("key-of-platform/"));
        if signed { Fate::Pass } else { Fate::Refuse(403, "AccessDenied") }
    });
    member.run_direct(APPLY).succeeds();
}

#[test]
fn a_url_that_names_no_object_is_refused_before_anything_is_contacted() {
    let project = Team::new(Backend::ImitatedS3, "").member("orders", 1);
    for (url, advice) in [
        ("ftp://states/prod.json", "s3://, az:// or gs://"),
        ("s3://states", "as in s3://team/prod.json"),
        ("s3://states/folder/", "as in s3://team/prod.json"),
        ("s3:///prod.json", "as in s3://team/prod.json"),
        ("s3://states/prod.json?sig=hush", "as in s3://team/prod.json"),
        ("s3://states/a/../prod.json", "cannot use the state"),
        ("az://states/prod.json", "AZURE_STORAGE_ACCOUNT_NAME"),
    ] {
        project.run_direct(&format!("state list --state {url}")).exits(1).says(advice).never_says("hush");
    }
    Project::empty().run_direct("state list --lock-lease 1s").exits(1).says("2s or longer");
}
