//! Faults that a history once showed, each brought about on purpose.

use std::fs;
use std::time::Duration;

use super::trouble::STATE_TEMPORARY;
use crate::harness::{Process, Project};
use crate::kinds::kafka::{self, ACL, CONNECTOR, TOPIC, grants};

const SERVER: &str = "
kind: Connection
name: azure
spec:
  { type: azure, subscription_id: 00000000-0000-0000-0000-000000000001, endpoint: 'http://127.0.0.1:9', login_endpoint: 'http://127.0.0.1:9' }
---
kind: PostgresServer
name: pg-west
spec:
  { resource_group: data, location: westeurope, version: 16, sku: Standard_D2ds_v5, storage_gb: 32, administrator: { login: boss, password: $(secret.PG) } }
";

#[test]
fn a_state_that_fails_during_a_long_operation_does_not_lose_the_object() {
    let project = Project::with(SERVER);
    let mut apply = Process::spawn(project.command("apply --yes --sandbox"));
    let is_following = || project.records().iter().any(|record| !record["checkpoint"].is_null());
    while apply.child.try_wait().unwrap().is_none()
        && !(is_following() && fs::create_dir(project.path(STATE_TEMPORARY)).is_ok())
    {
        std::thread::sleep(Duration::from_millis(1));
    }
    apply.finish();
    fs::remove_dir(project.path(STATE_TEMPORARY)).ok();
    project.apply();
    project.assert_converged();
}

#[test]
fn an_object_that_only_an_intent_records_does_not_block_deleting_its_parent() {
    let project = Project::with(
        "
{ kind: Connection, name: rancher, spec: { type: rancher, endpoint: 'http://127.0.0.1:9' } }
---
{ kind: RancherCredential, name: amazon, spec: { aws: { access_key: AKIA1, secret_key: $(secret.AWS) } } }
---
{ kind: RancherCluster, name: eks, spec: { eks: { credential: amazon, name: shop, region: eu-west-1 } } }
---
{ kind: RancherProject, name: shop, spec: { cluster: eks } }
",
    );
    let kill = "faults: [{ method: POST, path: /v3/projects, effect: kill, when: after }]";
    assert_eq!(project.run_under(kill, "apply --yes").code, None);
    assert_eq!(project.record("RancherProject/shop@rancher").unwrap()["status"], "creating");
    project.run("destroy --yes --allow-data-loss *").succeeds();
    assert!(project.records().is_empty());
}

/// Slow enough that the next run begins while reads still lag.
const LAGGING: &str = "speed: 20, lag: 30s";

#[track_caller]
fn kill_at_the_first_write(project: &Project, pace: &str, when: &str, command: &str) {
    let scenario = format!("{{ {pace}, faults: [{{ writes: true, effect: kill, when: {when} }}] }}");
    assert_eq!(project.run_under(&scenario, command).code, None);
}

#[test]
fn a_delete_that_was_cut_short_settles_before_its_resource_is_planned() {
    for (when, creates) in [("after", 1), ("before", 0)] {
        let project = kafka::applied(&[TOPIC]);
        kill_at_the_first_write(&project, LAGGING, when, "destroy --yes --allow-data-loss *");
        let apply = project.run_under("speed: 20", "apply --yes").succeeds();
        assert_eq!(apply.writes().len(), creates, "{apply}");
        project.assert_converged();
    }
}

#[test]
fn a_delete_that_left_long_after_it_was_recorded_settles_too() {
    let project = kafka::applied(&[TOPIC]);
    let faults =
        "{ method: DELETE, times: 1, status: 429, retry_after: 70s }, { method: DELETE, effect: kill, when: after }";
    let scenario = format!("{{ {LAGGING}, faults: [{faults}] }}");
    assert_eq!(project.run_under(&scenario, "destroy --yes --allow-data-loss *").code, None);
    let apply = project.run_under("speed: 20", "apply --yes").succeeds();
    assert_eq!(apply.writes().len(), 1, "{apply}");
    project.assert_converged();
}

#[test]
fn an_object_that_is_merely_not_ready_is_not_taken_to_be_going() {
    let project = kafka::applied(&[TOPIC, &CONNECTOR.replace("  config:", "  state: paused\n  config:")]);
    kill_at_the_first_write(&project, "speed: 200", "before", "destroy --yes --allow-data-loss *");
    project.change("state: paused", "state: running");
    assert_eq!(project.apply().writes(), [format!("PUT {}/connectors/sink/resume", kafka::CONNECT)]);
}

#[test]
fn a_delete_stays_in_doubt_while_the_server_says_that_it_is_under_way() {
    let project = Project::with(SERVER);
    project.apply();
    kill_at_the_first_write(&project, "speed: 200", "before", "destroy --yes --allow-data-loss *");
    let dropping = "{ speed: 3000, scripts: [{ resource: PostgresServer/*, on: now, states: [{ state: Dropping }] }] }";
    let apply = project.run_under(dropping, "apply --yes --wait timeout=10m").exits(3);
    apply.says("an earlier run began to delete it").changes_nothing();
}

#[test]
fn a_plan_calls_a_delete_in_doubt_unknown() {
    let project = kafka::applied(&[TOPIC]);
    kill_at_the_first_write(&project, "speed: 1, lag: 1h", "after", "destroy --yes --allow-data-loss *");
    project.run_under("speed: 1", "plan").exits(3).says("an earlier run began to delete it");
}

#[test]
fn an_entry_that_leaves_the_spec_before_it_can_be_seen_is_revoked() {
    let project = kafka::project(&[ACL]);
    kill_at_the_first_write(&project, LAGGING, "after", "apply --yes");
    project.change("describe", "write");
    project.run_under(&format!("{{ {LAGGING} }}"), "apply --yes").succeeds().says("access is revoked");
    assert_eq!(grants(&project), ["READ orders", "WRITE orders"]);
}

#[test]
fn a_create_that_left_long_after_its_intent_is_not_made_twice() {
    let sent_again = "{ method: POST, times: 1, effect: drop }";
    let held_back = "{ method: POST, times: 1, status: 429, retry_after: 70s }";
    for delay in [sent_again, held_back] {
        let project = Project::with(
            "{ kind: Connection, name: cloud, spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', retry_for: 5m } }
---
{ kind: ConfluentEnvironment, name: production, spec: {} }",
        );
        let scenario = format!("{{ {LAGGING}, faults: [{delay}, {{ method: POST, effect: kill, when: after }}] }}");
        assert_eq!(project.run_under(&scenario, "apply --yes").code, None);
        let apply = project.run_under("speed: 20", "apply --yes").succeeds();
        assert!(apply.writes().is_empty(), "{apply}");
    }
}

#[test]
fn destroying_an_acl_revokes_an_orphans_entry_only_if_it_is_that_acl_renamed() {
    let acl = |name: &str, operations: &str| {
        let rule = format!("{{ resource: topic, name: orders, operations: [{operations}] }}");
        format!(
            "\n{{ kind: KafkaAcl, name: {name}, labels: {{ team: {name} }}, spec: {{ principal: 'User:sa-1', rules: [{rule}] }} }}\n"
        )
    };
    for (operations, left) in [("read", &[][..]), ("read, write", &["READ orders"])] {
        let project = kafka::applied(&[&acl("readers", "read")]);
        project.specs(&kafka::specs(&[&acl("writers", operations)]));
        project.run("destroy --yes --select team=writers").succeeds();
        assert_eq!(grants(&project), left);
    }
}
