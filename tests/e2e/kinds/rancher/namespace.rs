use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const NAMESPACES: &str = "clusters/c-abc12/namespaces";
const TEAM: &str = "{ kind: RancherProject, name: team, spec: { cluster: c-abc12 } }";
const LIMITED: &str = "{ kind: RancherProject, name: limited, spec: { cluster: c-abc12, quota: { pods: 100 }, \
    namespace_quota: { pods: 10 }, container_limits: { limits_cpu: 1 } } }";
const APP: &str = "{ kind: RancherNamespace, name: app, spec: { project: team, description: first } }";

conformance!(
    conforms,
    Case {
        base: specs!(
            "{ kind: RancherProject, name: team, spec: { cluster: c-abc12 } }",
            "{ kind: RancherProject, name: other, spec: { cluster: c-abc12 } }"
        ),
        document: APP,
        address: "RancherNamespace/app@rancher",
        update: Some(("team, description: first", "other, description: second")),
        drift: Some(|project| edit(project, NAMESPACES, "app", json!({ "description": "edited" }))),
        reads: "*/namespaces*",
        count: |project| named(project, NAMESPACES, "app").len(),
    }
);

#[test]
fn a_change_of_project_is_a_move_even_into_a_new_one() {
    let project = applied(&[TEAM, APP]);
    project.write("specs/new.yaml", TEAM.replace("team", "new"));
    project.change("project: team", "project: new");
    let run = project.run("apply --yes --prune --allow-data-loss *").succeeds().says("it moves with its workloads");
    assert_eq!(run.writes(), ["POST /v3/projects".to_owned(), format!("POST /v3/{NAMESPACES}/app")]);
    assert_eq!(the(&project, NAMESPACES, "app")["projectId"], the(&project, "projects", "new")["id"]);
    project.assert_converged();
}

#[test]
fn a_move_that_cannot_be_made_fails_in_the_plan() {
    let project = applied(&[TEAM, LIMITED, APP]);
    project.change("project: team", "project: limited");
    project.run("apply --yes").exits(1).says("no namespace can move into a project with a quota").changes_nothing();
    project.change("project: limited", "project: 'c-def34:p-ghi56'");
    project.run("apply --yes").exits(1).says("cannot move to another cluster").changes_nothing();
}

#[test]
fn limits_outlive_other_edits_and_fall_back_to_the_projects() {
    let limits = ", quota: { pods: 20 }, container_limits: { limits_cpu: 2 }";
    let project = applied(&[LIMITED, &APP.replace("team", &format!("limited{limits}"))]);
    let live = || {
        let namespace = the(&project, NAMESPACES, "app");
        ["/resourceQuota/limit/pods", "/containerDefaultResourceLimit/limitsCpu", "/annotations/note"]
            .map(|pointer| namespace.pointer(pointer).cloned().unwrap_or_default())
    };
    edit(
        &project,
        NAMESPACES,
        "app",
        json!({ "annotations": { "note": "kept" }, "containerDefaultResourceLimit": { "limitsCpu": "2" } }),
    );
    project.change("first", "second");
    project.apply();
    assert_eq!(live(), ["20", "2", "kept"]);
    project.change(limits, "");
    project.apply();
    assert_eq!(live(), ["10", "1", "kept"]);
    project.assert_converged();
}

#[test]
fn a_brief_403_after_the_create_is_ridden_out() {
    let scenario = "faults: [{ method: GET, path: '*/namespaces/app', times: 2, status: 403 }]";
    declared(&[TEAM, APP]).run_under(scenario, "apply --yes").succeeds();
}

#[test]
fn a_cluster_that_is_down_leaves_only_its_own_namespaces_unknown() {
    let elsewhere = "{ kind: RancherNamespace, name: far, spec: { name: app, project: 'c-def34:p-ghi56' } }";
    let project = applied(&[TEAM, APP, elsewhere]);
    let down =
        "{ speed: 1000, scripts: [{ resource: RancherCluster/c-def34, on: now, states: [{ state: unavailable }] }] }";
    let plan = project.run_under(down, "plan -o json").exits(3).says("agent is connected");
    assert_eq!(plan.actions(), ["unknown RancherNamespace/far@rancher"]);
}
