//! What needs a flag, given in the specs instead.

use crate::harness::Project;
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};

const KEY: &str = "
kind: Connection
name: cloud
spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', api_key: key, api_secret: cloud-secret }
---
kind: ApiKey
name: app
generation: 1
spec: { owner: sa-1 }
";

fn keys(project: &Project) -> Vec<String> {
    let listed = project.get("/iam/v2/api-keys");
    listed["data"].as_array().unwrap().iter().map(|key| key["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_raised_generation_rotates_a_key_once_whatever_happens() {
    let project = Project::with(KEY);
    project.apply();
    project.assert_converged();
    let old = keys(&project);
    project.change("generation: 1", "generation: 2");
    project.run("plan").succeeds().says("replace ApiKey/app").says("generation: 1 → 2");
    at_every_write(&project, "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
        let [new] = keys(project).try_into().unwrap();
        assert_ne!(new, old[0]);
        project.apply().changes_nothing();
    });
}

#[test]
fn a_rotation_that_is_left_out_or_refused_is_still_due() {
    let project = Project::with(&format!("{KEY}---\nkind: ServiceAccount\nname: other"));
    project.apply();
    project.change("generation: 1", "generation: 5");
    project.run("apply --yes --exclude ApiKey/app").succeeds().changes_nothing();
    project.run_under("faults: [{ method: POST, status: 400 }]", "apply --yes").exits(1);
    project.run("plan --out plan.json").succeeds().says("generation: 1 → 5");
    project.run("apply --plan plan.json").succeeds();

    project.change("generation: 5", "generation: 4");
    project.apply().says("only a higher one rotates it").changes_nothing();
    project.change("generation: 4", "generation: 6\nprotect: true");
    project.run("apply --yes").exits(1).says("it is protected").changes_nothing();
}

#[test]
fn an_old_key_that_could_not_be_deleted_is_no_all_clear() {
    let project = Project::with(KEY);
    project.apply();
    project.change("generation: 1", "generation: 2");
    project.run_under("faults: [{ method: DELETE, status: 400 }]", "apply --yes").exits(1);
    project
        .run("plan --unmanaged --only-drift --detailed-exitcode --target ApiKey/*")
        .exits(2)
        .says("Access is left behind");
    project.run("status").succeeds().says("it has been replaced");
}

#[test]
fn a_generation_means_nothing_on_other_kinds() {
    Project::with(&format!("{KEY}---\nkind: ServiceAccount\nname: a\ngeneration: 1"))
        .run("validate")
        .exits(1)
        .says("is not rotated");
}

#[test]
fn allow_restart_is_the_flag_for_one_resource() {
    let server = |name: &str, envelope: &str| {
        format!(
            "---\nkind: PostgresServer\nname: {name}\n{envelope}\nspec: {{ resource_group: g, location: centralus, version: 16, \
             sku: Standard_D2ads_v5, storage_gb: 64, administrator: {{ login: boss, password: $(secret.PW) }} }}\n"
        )
    };
    let connection = "{ kind: Connection, name: azure, spec: { type: azure, subscription_id: 00000000-0000-0000-0000-000000000001 } }\n";
    let project = Project::with(&[connection, &server("pg-a", "allow_restart: true"), &server("pg-b", "")].concat());
    project.apply();
    project.change("D2ads", "D4ads");
    project.run("apply --yes").exits(1).says("1 blocked").changes_nothing();
    assert_eq!(project.run("apply --yes --exclude PostgresServer/pg-b").succeeds().writes().len(), 1);
}
