use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const ON_CLUSTER: &str = "{ kind: RancherRoleBinding, name: ops, spec: { cluster: c-abc12, role: cluster-member, group: 'azuread_group://ops' } }";
const ON_PROJECT: &str =
    "{ kind: RancherRoleBinding, name: ops, spec: { project: team, role: read-only, user: 'azuread_user://ann' } }";
const OF_CLUSTERS: &str = "clusterroletemplatebindings";

fn count(project: &Project) -> usize {
    named(project, OF_CLUSTERS, "ops").len() + named(project, "projectroletemplatebindings", "ops").len()
}

fn case_of(base: &'static str, document: &'static str) -> Case {
    Case {
        base,
        document,
        address: "RancherRoleBinding/ops@rancher",
        update: None,
        drift: None,
        reads: "*bindings*",
        count,
    }
}

conformance!(on_a_cluster_conforms, case_of(CONNECTION, ON_CLUSTER));
conformance!(
    on_a_project_conforms,
    case_of(specs!("{ kind: RancherProject, name: team, spec: { cluster: c-abc12 } }"), ON_PROJECT)
);

#[test]
fn a_wrong_role_fails_in_the_plan() {
    for (role, message) in
        [("cluster-membr", "there is no role `cluster-membr`"), ("read-only", "is a role for a project")]
    {
        declared(&[&ON_CLUSTER.replace("cluster-member", role)]).run("plan").exits(1).says(message);
    }
}

#[test]
fn another_role_needs_a_replace_or_a_new_name() {
    let project = applied(&[ON_CLUSTER]);
    project.change("cluster-member", "cluster-owner");
    project.run("apply --yes").exits(1).says("`role` cannot be changed in place").changes_nothing();
    let replaced = project.fork();
    replaced.run("apply --yes --replace *").succeeds();
    assert_eq!(the(&replaced, OF_CLUSTERS, "ops")["roleTemplateId"], "cluster-owner");

    project.change("name: ops", "name: owners");
    let writes = project.run("apply --yes --prune").succeeds().writes();
    assert_eq!(writes, [format!("POST /v3/{OF_CLUSTERS}"), format!("DELETE /v3/{OF_CLUSTERS}/c-abc12:ops")]);
}

#[test]
fn access_is_not_revoked_when_its_successor_is_refused() {
    let project = applied(&[ON_CLUSTER]);
    project.change("name: ops", "name: operators");
    project.run("plan --prune").exits(1).says("another binding grants the same, ops");
    let older = "faults: [{ path: '*/server-version', status: 200, reply: { id: server-version, value: v2.11.3 } }]";
    project.run_under(older, "plan --prune").succeeds().says("another binding grants the same, ops");
    project.run_under(older, "apply --yes --prune").exits(1).says("duplicate binding not allowed").changes_nothing();
}

#[test]
fn one_that_was_deleted_by_hand_is_made_again() {
    let project = applied(&[ON_CLUSTER]);
    project.by_hand("DELETE", &path_of(&project, OF_CLUSTERS, "ops"), &Value::Null);
    project.run_under("speed: 100000", "apply --yes --wait timeout=24h").succeeds();
    assert_eq!(count(&project), 1);
}

fn for_whom(subject: &str) -> String {
    ON_CLUSTER.replace("group: 'azuread_group://ops'", subject)
}

#[test]
fn a_role_that_cannot_be_given_fails_in_the_plan_even_in_a_new_project() {
    for (template, message) in [
        (json!({ "name": "a", "context": "project", "locked": true }), "is locked"),
        (json!({ "name": "a" }), "neither a cluster nor a project"),
    ] {
        let team = "{ kind: RancherProject, name: team, spec: { cluster: local } }";
        let project = declared(&[team, &ON_PROJECT.replace("read-only", "rt-000001")]);
        project.by_hand("POST", &format!("{V3}/roletemplates"), &template);
        project.run("apply --yes").exits(1).says(message).changes_nothing();
    }
}

#[test]
fn a_subject_or_a_parent_that_does_not_exist_fails_in_the_plan() {
    let project = declared(&[]);
    project.by_hand("POST", &format!("{V3}/users"), &json!({ "username": "alice", "password": "s3cret-of-alice" }));
    let team = "{ kind: RancherProject, name: team, spec: { cluster: local } }";
    let creator = ON_PROJECT.replace("read-only, user: 'azuread_user://ann'", "project-owner, user: user-sandbox");
    for (document, message) in [
        (for_whom("user: alice"), "it is the login name of u-000001, so write `user: u-000001`"),
        (for_whom("user: 'local://alice'"), "it is the login name of u-000001"),
        (for_whom("user: u-999999"), "no user has the id `u-999999`"),
        (format!("{team}\n---\n{creator}"), "another binding grants the same, creator-project-owner"),
        (for_whom("group: developers"), "no group has the id `developers`"),
        (ON_PROJECT.replace("team", "'local:p-999999'"), "the project local:p-999999 exists"),
        (
            format!("{ON_CLUSTER}\n---\n{}", ON_CLUSTER.replace("name: ops", "name: twin")),
            "another binding grants the same",
        ),
    ] {
        project.write("specs/binding.yaml", document);
        project.run("apply --yes").exits(1).says(message).changes_nothing();
    }
    project.write("specs/binding.yaml", for_whom("user: u-000001"));
    project.apply();
    project.write("specs/binding.yaml", for_whom("user: 'local://u-000001'"));
    project.assert_converged();
}

#[test]
fn one_that_names_a_login_already_is_not_ready() {
    let project = declared(&[&for_whom("user: alice")]);
    let body = json!({ "name": "ops", "clusterId": "c-abc12", "roleTemplateId": "cluster-member", "userId": "alice" });
    project.by_hand("POST", &format!("{V3}/{OF_CLUSTERS}"), &body);
    project.run("adopt");
    project.run("status").exits(1).says("gives nobody access");
}

#[test]
fn a_groups_principal_given_as_a_user_is_warned_of() {
    declared(&[&for_whom("user: 'azuread_group://ops'")]).run_direct("validate").succeeds().says("use `group`");
}

#[test]
fn its_name_is_taken_again_once_a_deleted_one_has_let_go_of_it() {
    let project = declared(&[ON_CLUSTER]);
    let body = json!({ "name": "ops", "clusterId": "c-abc12", "roleTemplateId": "cluster-member", "userId": "u-a" });
    let edits = json!([
        { "method": "POST", "host": "rancher.invalid", "path": format!("/v3/{OF_CLUSTERS}"), "body": body },
        { "method": "DELETE", "host": "rancher.invalid", "path": format!("/v3/{OF_CLUSTERS}/c-abc12:ops") },
    ]);
    project.run_under(&json!({ "speed": 2, "edits": edits }).to_string(), "apply --yes").succeeds();
    assert_eq!(the(&project, OF_CLUSTERS, "ops")["groupPrincipalId"], "azuread_group://ops");
}
