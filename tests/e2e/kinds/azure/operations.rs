//! Long-running operations, and servers that are busy.

use super::*;
use crate::harness::crash::{KILLS, at_every_write};

const ADDRESS: &str = "PostgresServer/orders-central@azure";

fn sent<'r>(run: &'r Run, method: &'r str) -> impl Iterator<Item = &'r Value> {
    run.traffic.iter().filter(move |line| line["method"] == method)
}

#[test]
fn a_killed_run_resumes_the_operation_that_it_saved() {
    let project = Project::with(WITH_PRIMARY);
    let killed = project.run_under("faults: [{ path: '*/azureAsyncOperation/*', effect: kill }]", "apply --yes");
    assert_eq!(killed.code, None);
    let poll = killed.requests().pop().unwrap();
    assert!(project.record(ADDRESS).unwrap()["checkpoint"].is_object());

    let resumed = project.run("apply --yes -v").succeeds().changes_nothing().never_says("s=signed");
    assert!(resumed.requests().contains(&poll), "{resumed}");
    assert_eq!(project.record(ADDRESS).unwrap()["status"], "ready");
}

#[test]
fn a_timeout_keeps_the_operation_and_one_that_azure_has_forgotten_is_settled_by_reading() {
    let project = Project::with(WITH_PRIMARY);
    let endless = "faults: [{ path: '*/azureAsyncOperation/*', status: 200, reply: { status: Enqueued } }]";
    project.run_under(endless, "apply --yes --wait timeout=2m").exits(1).says("timed out after 2m; it is Enqueued");
    let forgotten = "faults: [{ path: '*/azureAsyncOperation/*', status: 404 }]";
    project.run_under(forgotten, "apply --yes").succeeds().changes_nothing();
    project.assert_converged();
}

#[test]
fn a_failure_that_arrives_as_http_200_fails_the_apply() {
    let project = Project::with(WITH_PRIMARY);
    let failing = "scripts: [{ resource: AzureOperation/*, states: [{ state: InProgress, for: 10s }, { state: Failed, message: 'SkuNotAvailable: No capacity' }] }]";
    project.run_under(failing, "apply --yes").exits(1).says("ended as Failed: SkuNotAvailable: No capacity");
    assert_eq!(project.record(ADDRESS), None);
    project.apply();
}

#[test]
fn a_delete_that_fails_after_it_was_accepted_is_reported_and_stays_recorded() {
    let project = applied(&[CONNECTION, "---\nkind: ResourceGroup\nname: central\nspec: { location: centralus }"]);
    let failing = "scripts: [{ resource: AzureOperation/*, on: update, states: [{ state: Failed, message: 'ScopeLocked: Locked' }] }]";
    project.run_under(failing, "destroy --yes --allow-data-loss *").exits(1).says("a management lock forbids it");
    project.assert_converged();
}

#[test]
fn busy_is_retried_whether_it_comes_at_once_or_as_a_failed_operation() {
    let project = applied(&[WITH_PRIMARY]);
    project.specs(&[WITH_PRIMARY, RULE].concat());
    let refusal = "{ error: { code: ServerIsBusy, message: busy } }";
    let at_once = format!("faults: [{{ method: PUT, times: 3, status: 409, reply: {refusal} }}]");
    assert_eq!(sent(&project.fork().run_under(&at_once, "apply --yes").succeeds(), "PUT").count(), 4);

    let locked = "faults: [{ method: PUT, status: 409, reply: { error: { code: ScopeLocked } } }]";
    assert_eq!(sent(&project.fork().run_under(locked, "apply --yes").exits(1), "PUT").count(), 1);

    let later = "faults: [{ path: '*/azureAsyncOperation/*', times: 1, status: 200, reply: { status: Failed, error: { code: ServerIsBusy } } }]";
    project.change("team: orders", "team: sales");
    project.run_under(later, "apply --yes").succeeds();
    project.assert_converged();
}

#[test]
fn writes_are_serial_within_a_replication_set_and_parallel_across_sets() {
    let other =
        [PRIMARY, DATABASE].concat().replace("name: orders\n", "name: sales\n").replace("orders-central", "sales");
    let project = Project::with(&[WITH_REPLICA, DATABASE, RULE, ENDPOINT, &other].concat());
    let run = quickly(&project, "apply --yes").succeeds();
    assert!(sent(&run, "PUT").all(|line| line["acted"] == true), "a write met a busy server: {run}");

    let project = Project::with(&[WITH_PRIMARY, &other].concat());
    let endless = "scripts: [{ resource: AzureOperation/*, states: [{ state: InProgress }] }]";
    assert_eq!(project.run_under(endless, "apply --yes --wait timeout=1m").exits(1).writes().len(), 2);
}

#[test]
fn a_whole_replication_set_survives_a_kill_at_any_write() {
    let project = Project::with(&[WITH_REPLICA, DATABASE, RULE, ENDPOINT].concat());
    at_every_write(&project, "apply --yes", &KILLS[1..], Project::assert_converged);
}

#[test]
fn a_database_is_waited_for_while_an_unfinished_run_keeps_its_server_busy() {
    let project = Project::with(WITH_PRIMARY);
    project.apply();
    project.specs(WITH_REPLICA);
    let killed = project
        .run_under("faults: [{ writes: true, path: '*/orders-east', effect: kill, when: after }]", "apply --yes");
    assert_eq!(killed.code, None);

    project.specs(&[WITH_REPLICA, DATABASE].concat());
    let busy = "scripts: [{ resource: PostgresServer/orders-central, on: now, states: [{ state: Updating, for: 5m }, { state: Ready }] }]";
    project.run_under(busy, "apply --yes --wait timeout=24h").succeeds().never_says("unknown");
    project.assert_converged();
}

#[test]
fn reads_that_lag_behind_writes_lose_nothing() {
    let project = Project::with(&[WITH_REPLICA, DATABASE, RULE, ENDPOINT].concat());
    extend(&project, "parameters: { work_mem: 8192 }");
    project.run_under("{ speed: 1000, lag: 100s }", "apply --yes --wait timeout=24h").succeeds();
    project.assert_converged();
}

#[test]
fn a_token_that_expires_during_a_wait_is_renewed() {
    let project = Project::with(WITH_PRIMARY);
    let slow = "speed: 2000
scripts: [{ resource: AzureOperation/*, states: [{ state: InProgress, for: 70m }, { state: Succeeded }] }]";
    let run = project.run_under(slow, "apply --yes --wait timeout=24h").succeeds();
    assert!(run.requests().iter().filter(|request| request.ends_with("/token")).count() >= 2, "{run}");
}
