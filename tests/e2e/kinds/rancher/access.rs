//! Users who are no administrators, and clusters that are away.

use super::*;

const TEAM: &str = "{ kind: RancherProject, name: team, spec: { cluster: prod } }";
const APP: &str = "{ kind: RancherNamespace, name: app, spec: { project: team } }";
const OPS: &str = "{ kind: RancherRoleBinding, name: ops, spec: { project: team, role: read-only, user: u-abc12 } }";
const DESTROY: &str = "destroy --yes --allow-data-loss *";

fn as_standard_user(documents: &[&str]) -> Project {
    let project = declared(documents);
    project.change("type: rancher,", "type: rancher, token: 'standard-user:s3cret',");
    project
}

fn asks_for_namespaces(run: &Run) -> bool {
    run.requests().iter().any(|request| request.contains("/namespaces") && request.contains("/v3/"))
}

#[test]
fn a_standard_user_makes_and_destroys_every_kind() {
    let project = as_standard_user(&[CREDENTIAL, EKS, TEAM, APP, OPS]);
    let run = project.run_under("speed: 20", "apply --yes").succeeds().never_says("state forget");
    assert!(
        run.traffic.iter().any(|line| line["status"] == 403 && line["path"].as_str().unwrap().contains("/projects/"))
    );
    project.assert_converged();
    project.run(DESTROY).succeeds();
    assert!(project.records().is_empty());
}

#[test]
fn a_right_that_never_arrives_ends_the_wait_early() {
    let denied =
        "{ speed: 1000, faults: [{ method: GET, path: /v3/cloudcredentials/*, status: 403, code: Forbidden }] }";
    let project = declared(&[CREDENTIAL]);
    project.run_under(denied, "apply --yes --wait timeout=24h").exits(1).says("lack a right");
    project.apply().changes_nothing();
}

#[test]
fn a_standard_user_cannot_name_a_user_by_login() {
    let project = as_standard_user(&[
        "{ kind: RancherRoleBinding, name: a, spec: { cluster: local, role: cluster-member, user: alice } }",
    ]);
    project.run("plan").exits(1).says("a login name is not an id");
}

#[test]
fn a_token_for_one_cluster_still_manages_its_namespaces() {
    let scoped = "faults: [{ path: /v3/projects*, status: 401 }, { path: /v3/clusters/c-abc12, status: 401 }]";
    let project = declared(&["{ kind: RancherNamespace, name: app, spec: { project: 'c-abc12:p-def34' } }"]);
    project.run_under(scoped, "apply --yes").succeeds().says("works only inside that cluster");
    project.run_under(scoped, "plan --detailed-exitcode").succeeds();
}

#[test]
fn a_cluster_whose_agent_is_down_is_not_asked_for_namespaces() {
    let project = applied(&[CREDENTIAL, EKS, TEAM, APP]);
    let down = "scripts: [{ resource: RancherCluster/prod, on: now, states: [{ state: unavailable, message: agent is away }] }]";
    for command in ["plan", DESTROY] {
        let run =
            project.run_under(down, command).exits(3).says("prod is unavailable: agent is away").changes_nothing();
        assert!(!asks_for_namespaces(&run), "{run}");
    }
}

#[test]
fn what_was_in_a_cluster_that_was_deleted_by_hand_can_be_destroyed() {
    let project = applied(&[CREDENTIAL, EKS, TEAM, APP, OPS]);
    let cluster = path_of(&project, "clusters", "prod");
    project.by_hand("DELETE", &cluster, &Value::Null);
    while project.call("GET", &cluster, &Value::Null).0 != 404 {}
    project.run("plan").exits(1).says("RancherNamespace/app").says("has vanished");

    // A token that may not read the cluster learns it from the namespace's own error.
    let unreadable = "{ speed: 1000, faults: [{ path: /v3/clusters/c-000001, status: 403 }] }";
    project
        .fork()
        .run_under(unreadable, &format!("{DESTROY} --target RancherNamespace/app"))
        .succeeds()
        .says("gone already");

    let run = project.run(DESTROY).succeeds();
    assert!(!asks_for_namespaces(&run) && project.records().is_empty(), "{run}");
}

#[test]
fn a_namespace_does_not_wait_for_a_cluster_that_nobody_has_registered() {
    let project = declared(&["{ kind: RancherCluster, name: prod, spec: {} }", TEAM, APP]);
    project.run("plan").succeeds().says("this apply stops short of it");
    project.run("apply --yes --wait timeout=24h").exits(1).says("run the cluster's registration command");
    let registered = "scripts: [{ resource: RancherCluster/prod, on: now, states: [{ state: active }] }]";
    project.run_under(registered, "apply --yes").succeeds();
    project.assert_converged();
}
