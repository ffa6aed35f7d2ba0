use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use super::gateway::{Fate, Gateway};
use super::promises::{APPLY, assert_converged, fail_after_the_intents, keeps_its_promises};
use super::team::{Backend, Team, recovery_files, statuses};
use crate::core::raw_server::{self, Drip};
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

/// A project whose stores, and the services that give their credentials, are all at one URL.
pub fn with_stores_at(url: &str) -> Project {
    let project = crate::kinds::kafka::project(&[]);
    let urls = ["AWS_ENDPOINT_URL", "AWS_METADATA_ENDPOINT", "AZURE_STORAGE_ENDPOINT", "AZURE_AUTHORITY_HOST"];
    urls.into_iter().chain(["AZURE_MSI_ENDPOINT", "GOOGLE_BASE_URL"]).for_each(|name| project.set_env(name, url));
    for name in ["GCE_METADATA_HOST", "GCE_METADATA_IP"] {
        project.set_env(name, url.trim_start_matches("http://"));
    }
    project.set_env("AZURE_STORAGE_ACCOUNT_NAME", "account");
    project
}

fn give_keys(project: &Project) {
    for name in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AZURE_STORAGE_SAS_TOKEN", "GOOGLE_BEARER_TOKEN"] {
        project.set_env(name, "sig=given");
    }
}

#[test]
fn the_first_sigterm_ends_a_read_of_a_store_or_its_credentials_that_drips() {
    for (scheme, command, has_keys) in [("s3", "plan", true), ("az", "apply --yes", true), ("gs", "state list", false)]
    {
        let drip = Drip::serve();
        let project = with_stores_at(&drip.url);
        if has_keys {
            give_keys(&project);
        }
        drip.assert_ended_by_sigterm(
            &project,
            &format!("{command} --state {scheme}://states/prod.json"),
            "interrupted; nothing was changed",
        );
    }
}

#[test]
fn a_store_that_announces_a_huge_state_is_unreadable() {
    let reply = b"HTTP/1.1 200 OK\r\ncontent-length: 9000000000\r\n\r\n{";
    let project = with_stores_at(&raw_server::serve(|_, stream| drop(stream.write_all(reply))));
    give_keys(&project);
    project.run_direct("state list --state s3://states/prod.json").exits(1).says("larger than 1 GiB");
}

#[test]
fn a_malformed_variable_is_named() {
    for (scheme, name, value) in [
        ("s3", "AWS_ENDPOINT_URL", "127.0.0.1:8000"),
        ("s3", "AWS_ENDPOINT_URL_S3", "localhost:8000"),
        ("s3", "AWS_ENDPOINT_URL", "http://127.0.0.1:99999"),
        ("s3", "AWS_ENDPOINT_URL", "http://127.0.0.1:9/a b"),
        ("s3", "AWS_METADATA_ENDPOINT", "127.0.0.1"),
        ("s3", "AWS_REGION", "eu west"),
        ("s3", "AWS_SESSION_TOKEN", "hush\nhush"),
        ("s3", "AWS_ACCESS_KEY_ID", "hush\nhush"),
        ("az", "AZURE_STORAGE_ENDPOINT", "localhost:10000"),
        ("az", "AZURE_STORAGE_TOKEN", "hush\nhush"),
        ("az", "AZURE_STORAGE_ACCOUNT_NAME", "my account"),
        ("az", "AZURITE_BLOB_STORAGE_URL", "localhost:10000"),
        ("az", "AZURE_STORAGE_KEY", "hush!hush"),
        ("gs", "GOOGLE_SERVICE_ACCOUNT_KEY", "{}"),
        ("gs", "GOOGLE_SERVICE_ACCOUNT", "no-such-file.json"),
        ("gs", "GOOGLE_BASE_URL", "127.0.0.1:8000"),
        ("gs", "GOOGLE_BEARER_TOKEN", "hush\nhush"),
    ] {
        let project = with_stores_at("http://127.0.0.1:9");
        give_keys(&project);
        project.set_env(name, value);
        let list = project.run_direct(&format!("state list --state {scheme}://states/prod.json"));
        list.exits(1).says(&format!("prod.json: {name} ")).never_says("hush");
    }
}

#[test]
fn doctor_names_the_variable_of_a_credential_that_is_incomplete() {
    for (scheme, name, says) in [
        ("s3", "AWS_ACCESS_KEY_ID", "set AWS_SECRET_ACCESS_KEY too"),
        ("s3", "AWS_SECRET_ACCESS_KEY", "set AWS_ACCESS_KEY_ID too"),
        ("gs", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS cannot be used"),
    ] {
        let project = with_stores_at("http://127.0.0.1:9");
        project.set_env(name, "no-such-thing");
        project.run_direct(&format!("doctor --state {scheme}://states/prod.json")).exits(1).says(says);
    }
}

#[test]
fn doctor_names_the_rights_that_a_store_refuses() {
    const DETAILS: &str = "ci@example.invalid does not have storage.objects.get access";
    let refusal =
        format!("<Error><Code>AccessDenied</Code><Message>No.</Message><Details>{DETAILS}.</Details></Error>");
    let refusal = super::imitation::reply(403, "", refusal.as_bytes());
    let project = with_stores_at(&raw_server::serve(move |_, stream| drop(stream.write_all(&refusal))));
    give_keys(&project);
    for (scheme, right) in [("s3", "s3:ListBucket"), ("az", "Storage Blob Data Reader"), ("gs", "objects.create")] {
        project.run_direct(&format!("doctor --state {scheme}://states/prod.json")).exits(1).says(DETAILS).says(right);
    }
}

#[test]
fn an_empty_variable_is_unset() {
    let store = Gateway::start(None);
    store.follow(|request| {
        let signed = request.header("authorization").unwrap_or_default();
        let is_wrong = request.header("x-amz-security-token").is_some() || signed.starts_with("SharedKey");
        if is_wrong { Fate::Refuse(403, "AccessDenied") } else { Fate::Refuse(404, "NoSuchKey") }
    });
    let project = with_stores_at(&store.url);
    give_keys(&project);
    project.set_env("AWS_ACCESS_KEY_ID", "with-a-line-end\n");
    let aws = ["AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_SERVER_SIDE_ENCRYPTION"];
    let azure = ["AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_TOKEN", "AZURE_STORAGE_USE_EMULATOR", "ARM_ACCESS_KEY"];
    let google =
        ["GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_SERVICE_ACCOUNT_KEY", "GOOGLE_SERVICE_ACCOUNT", "SERVICE_ACCOUNT"];
    [aws, azure, google].concat().into_iter().for_each(|name| project.set_env(name, ""));
    for scheme in ["s3", "az", "gs"] {
        project.run_direct(&format!("state list --state {scheme}://states/prod.json")).succeeds();
    }
}

#[test]
fn the_history_keeps_to_googles_pace_and_moves_with_the_state() {
    super::promises::the_history_is_shared_and_moves_with_the_state(Backend::ImitatedGoogle);
}
