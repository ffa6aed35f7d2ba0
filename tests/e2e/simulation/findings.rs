//! Faults that a history once showed, each brought about on purpose.

use std::fs;
use std::time::Duration;

use super::trouble::STATE_TEMPORARY;
use crate::harness::{Process, Project};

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
