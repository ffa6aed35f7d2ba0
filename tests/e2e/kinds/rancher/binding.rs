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
    assert_eq!(writes, [format!("POST /v3/{OF_CLUSTERS}"), format!("DELETE /v3/{OF_CLUSTERS}/c-abc12%3Aops")]);
}

#[test]
fn access_is_not_revoked_when_its_successor_is_refused() {
    let project = applied(&[ON_CLUSTER]);
    project.change("name: ops", "name: operators");
    project.run("apply --yes --prune").exits(1).says("another binding grants the same").changes_nothing();
}

#[test]
fn one_that_was_deleted_by_hand_is_made_again() {
    let project = applied(&[ON_CLUSTER]);
    project.by_hand("DELETE", &path_of(&project, OF_CLUSTERS, "ops"), &Value::Null);
    project.run_under("speed: 100000", "apply --yes --wait timeout=24h").succeeds();
    assert_eq!(count(&project), 1);
}
