//! Users, roles and global role bindings.

use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const USER: &str = "{ kind: RancherUser, name: ann, spec: { display_name: Ann, password: s3cret-of-ann-one } }";
const ROLE: &str = "{ kind: RancherRole, name: deploy, spec: { context: cluster, rules: [{ api_groups: [''], resources: [pods], verbs: [get] }] } }";
const GLOBAL: &str = "{ kind: RancherGlobalRoleBinding, name: signs-in, spec: { user: ann, role: user-base } }";
const BINDING: &str =
    "{ kind: RancherRoleBinding, name: ann-deploys, spec: { cluster: local, user: ann, role: deploy } }";
const ANN: &str = "rancher.invalid/v3/users/u-000001";

conformance!(
    a_user_conforms,
    Case {
        base: CONNECTION,
        document: USER,
        address: "RancherUser/ann@rancher",
        update: Some(("Ann, password: s3cret-of-ann-one", "Anna, password: s3cret-of-ann-two")),
        drift: Some(|project| drop(project.by_hand("PUT", ANN, &json!({ "name": "Nan" })))),
        reads: "/v3/users*",
        count: |project| project.get(&format!("{V3}/users?username=ann"))["data"].as_array().unwrap().len(),
    }
);
conformance!(
    a_role_conforms,
    Case {
        base: CONNECTION,
        document: ROLE,
        address: "RancherRole/deploy@rancher",
        update: Some(("[get]", "[get, list]")),
        drift: Some(|project| {
            let rules = json!([{ "apiGroups": ["*"], "resources": ["*"], "verbs": ["*"] }, { "nonResourceURLs": ["/a"], "verbs": ["get"] }]);
            edit(project, "roletemplates", "deploy", json!({ "rules": rules }))
        }),
        reads: "/v3/roletemplates*",
        count: |project| named(project, "roletemplates", "deploy").len(),
    }
);
conformance!(
    a_global_binding_conforms,
    Case {
        base: specs!("{ kind: RancherUser, name: ann, spec: { password: s3cret-of-ann-one } }"),
        document: GLOBAL,
        address: "RancherGlobalRoleBinding/signs-in@rancher",
        update: None,
        drift: None,
        reads: "/v3/globalrolebindings*",
        count: |project| named(project, "globalrolebindings", "signs-in").len(),
    }
);

#[test]
fn bindings_name_users_and_roles_and_go_before_them() {
    let project = applied(&[USER, ROLE, GLOBAL, BINDING]);
    let binding = the(&project, "clusterroletemplatebindings", "ann-deploys");
    assert_eq!([&binding["userId"], &binding["roleTemplateId"]], ["u-000001", "rt-000001"]);
    assert_eq!(the(&project, "globalrolebindings", "signs-in")["userId"], "u-000001");
    project.assert_converged();
    let writes = project.run("destroy --yes").succeeds().writes();
    let at = |end: &str| writes.iter().position(|write| write.ends_with(end)).unwrap();
    assert!(at("ann-deploys") < at("rt-000001").min(at("u-000001")) && at("signs-in") < at("u-000001"), "{writes:?}");
}

#[test]
fn what_others_have_built_on_a_user_or_a_role_blocks_its_delete() {
    let project = applied(&[USER, ROLE]);
    let binding =
        |user, role| json!({ "name": "theirs", "clusterId": "local", "userId": user, "roleTemplateId": role });
    for (collection, body, message) in [
        (
            "globalrolebindings",
            json!({ "name": "theirs", "userId": "u-000001", "globalRoleId": "user" }),
            "take the unmanaged RancherGlobalRoleBinding theirs",
        ),
        (
            "clusterroletemplatebindings",
            binding("u-000001", "cluster-member"),
            "take the unmanaged RancherRoleBinding theirs",
        ),
        ("clusterroletemplatebindings", binding("u-other", "rt-000001"), "used by the RancherRoleBinding theirs"),
        (
            "roletemplates",
            json!({ "name": "theirs", "roleTemplateIds": ["rt-000001"] }),
            "used by the RancherRole theirs",
        ),
    ] {
        let project = project.fork();
        project.by_hand("POST", &format!("{V3}/{collection}"), &body);
        project.run("destroy --yes").exits(1).says(message).changes_nothing();
    }
}

#[test]
fn a_password_is_sent_only_when_it_changes_and_the_users_own_choice_is_no_drift() {
    let project = applied(&[&USER.replace("Ann,", "Ann, must_change_password: true,")]);
    assert_eq!(project.get(ANN)["mustChangePassword"], true);
    project.by_hand("POST", &format!("{ANN}?action=setpassword"), &json!({ "newPassword": "chosen-by-ann-herself" }));
    project.assert_converged();
    project.change("display_name: Ann", "enabled: false");
    let run = project.apply().says("can no longer sign in");
    assert_eq!(run.writes(), ["PUT /v3/users/u-000001"]);
    assert_eq!(bodies(&run, "PUT"), [json!({ "enabled": false, "name": "" })]);

    project.change("ann-one", "ann-two");
    let run = project.apply().never_says("s3cret");
    assert_eq!(run.writes(), ["POST /v3/users/u-000001", "PUT /v3/users/u-000001"]);
    assert_eq!(project.get(ANN)["mustChangePassword"], true);
    assert!(!project.read(".reconcile/sandbox/state.json").contains("s3cret"));
}

#[test]
fn what_rancher_would_refuse_is_blocked_in_the_plan() {
    for (document, message) in [
        ("RancherUser, name: ann, spec: {}", "a new user needs a `password`"),
        ("RancherGlobalRoleBinding, name: a, spec: { role: admn, user: u-a }", "the global role admn exists"),
        ("RancherGlobalRoleBinding, name: a, spec: { role: user, user: bob }", "no user has the id `bob`"),
        ("RancherRole, name: read-only, spec: { context: project, hidden: true }", "it is built in"),
    ] {
        declared(&[&format!("{{ kind: {document} }}")])
            .run("apply --yes --adopt")
            .exits(1)
            .says(message)
            .changes_nothing();
    }
}

#[test]
fn the_run_does_not_lock_itself_out() {
    let project =
        applied(&["{ kind: RancherGlobalRoleBinding, name: mine, spec: { role: admin, user: user-sandbox } }"]);
    project.run("destroy --yes").exits(1).says("the connection's own user an administrator").changes_nothing();

    let project = applied(&[USER]);
    let me = "faults: [{ path: /v3/users/*, status: 200, reply: { id: u-000001, type: user, username: ann, name: Ann, me: true } }]";
    project.run_under(me, "destroy --yes").exits(1).says("use another user's token").changes_nothing();
    project.change("Ann,", "Ann, enabled: false,");
    project.run_under(me, "apply --yes").exits(1).says("nobody can disable themselves").changes_nothing();
}

#[test]
fn rules_that_leave_the_spec_are_removed() {
    let project = applied(&[ROLE]);
    project.change("rules: [{ api_groups: [''], resources: [pods], verbs: [get] }]", "role_template_ids: [nodes-view]");
    project.apply().says("everyone who has the role");
    let role = the(&project, "roletemplates", "deploy");
    assert_eq!([&role["rules"], &role["roleTemplateIds"]], [&json!([]), &json!(["nodes-view"])]);
    project.assert_converged();
}
