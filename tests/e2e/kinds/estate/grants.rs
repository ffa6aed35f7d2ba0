//! Role bindings, and accounts that are managed elsewhere.

use serde_json::json;

use super::*;
use crate::kinds::kafka::CONNECTIONS;

const FOR_BILLING: &str = "
kind: KafkaAcl
name: billing
spec: { service_account: billing, rules: [{ resource: topic, name: orders, operations: [read] }] }
---
kind: RoleBinding
name: billing
spec: { service_account: billing, role: MetricsViewer, organization: true }
";

fn binding(name: &str, place: &str) -> String {
    format!("kind: RoleBinding\nname: {name}\nspec: {{ principal: 'User:sa-1', role: DeveloperRead, {place} }}")
}

#[test]
fn a_crn_is_assembled_from_fields_and_equals_the_same_one_written_out() {
    let cluster = "/environment=env-a/cloud-cluster=lkc-a";
    let in_cluster = |field: &str| format!("environment: env-a, cluster: lkc-a, {field}");
    let cases = [
        ("organization: true".to_owned(), String::new()),
        ("environment: env-a".to_owned(), "/environment=env-a".to_owned()),
        (in_cluster(""), cluster.to_owned()),
        (in_cluster("topic: 'orders*'"), format!("{cluster}/kafka=lkc-a/topic=orders*")),
        (in_cluster("group: g"), format!("{cluster}/kafka=lkc-a/group=g")),
        (in_cluster("transactional_id: t"), format!("{cluster}/kafka=lkc-a/transactional-id=t")),
        (in_cluster("connector: c"), format!("{cluster}/connector=c")),
        (
            "environment: env-a, schema_registry: lsrc-a, subject: s".to_owned(),
            "/environment=env-a/schema-registry=lsrc-a/subject=s".to_owned(),
        ),
    ];
    let documents = |place: &dyn Fn(&(String, String)) -> String| {
        let each = cases.iter().enumerate().map(|(at, case)| binding(&format!("b{at}"), &place(case)));
        each.collect::<Vec<_>>().join("\n---\n")
    };
    let project = applied(&[&documents(&|(fields, _)| fields.clone())]);
    let organization = output(&project, "RoleBinding/b0.crn");
    project.specs(&format!("{CLOUD}---\n{}", documents(&|(_, path)| format!("crn: '{organization}{path}'"))));
    let plan = project.run("plan --detailed-exitcode").succeeds();
    assert_eq!(plan.requests().len(), 3, "the scope, one list for the environment, and one for the organisation");
}

#[test]
fn a_binding_must_say_exactly_where_it_applies() {
    for (place, message) in [
        ("", "say where the role applies"),
        ("environment: env-a, organization: true", "say where the role applies"),
        ("environment: env-a, topic: orders", "`topic` needs the `cluster`"),
        ("environment: env-a, cluster: lkc-a, topic: a, group: b", "write one for each"),
        ("crn: orders", "a CRN starts with"),
        ("organization: true, service_account: app", "either `principal` or `service_account`"),
    ] {
        project(&[&binding("app", place)]).run("validate").exits(1).says(message);
    }
}

#[test]
fn a_changed_binding_is_granted_before_the_old_one_is_revoked() {
    let project = applied(&[&binding("app", "environment: env-a, cluster: lkc-a, topic: orders")]);
    project.change(", topic: orders", "");
    project.run("apply --yes").exits(1).says("--replace").changes_nothing();
    let replace = "apply --yes --replace RoleBinding/app";
    crate::harness::crash::at_every_write(&project, replace, &crate::harness::crash::KILLS, |project| {
        project.assert_converged();
        assert_eq!(listed(project, BINDINGS).len(), 1);
    });
    let writes = project.run(replace).succeeds().writes();
    assert_eq!(writes, ["POST /iam/v2/role-bindings", "DELETE /iam/v2/role-bindings/rb-000001"]);
}

#[test]
fn an_account_that_is_managed_elsewhere_is_named_by_its_display_name_and_never_owned() {
    let project = project(&[CONNECTIONS, FOR_BILLING]);
    project
        .run("apply --yes")
        .exits(1)
        .says("ServiceAccount/billing")
        .says("lists none of that name")
        .changes_nothing();
    project.by_hand("POST", "/iam/v2/service-accounts", &json!({ "display_name": "billing" }));
    project.apply();
    project.assert_converged();
    assert_eq!(listed(&project, BINDINGS)[0]["principal"], "User:sa-000001");
    assert_eq!(
        project.get("/kafka/v3/clusters/lkc-a/acls?principal=UserV2:*")["data"][0]["principal"],
        "User:sa-000001"
    );

    let denied = "faults: [{ path: /iam/v2/service-accounts, status: 403 }]";
    project.run_under(denied, "apply --yes --prune").exits(3).changes_nothing();
    project.run("adopt").succeeds();
    assert_eq!(project.records().len(), 2);

    project.specs(&project.run("render").succeeds().says("external: true").stdout.replace("(secret)", "typed"));
    project.assert_converged();
    project.run("destroy --yes").succeeds();
    assert_eq!((listed(&project, ACCOUNTS).len(), listed(&project, BINDINGS).len()), (1, 0));
}

#[test]
fn looking_a_name_up_needs_a_connection_to_the_control_plane() {
    let acl = FOR_BILLING.split("---").next().unwrap();
    crate::kinds::kafka::project(&[acl]).run("validate").exits(1).says("Connection of type confluent-cloud");
}

#[test]
fn an_account_that_left_the_specs_is_not_pruned_while_grants_name_it() {
    let account = "kind: ServiceAccount\nname: billing";
    let project = applied(&[CONNECTIONS, FOR_BILLING, account]);
    project.change(account, "");
    project.run("apply --yes --prune").exits(1).says("other resources still name it").changes_nothing();
    project.run("state forget ServiceAccount/billing").succeeds();
    project.assert_converged();
}

#[test]
fn the_entries_of_an_account_that_is_made_again_move_to_its_new_id() {
    let acl = FOR_BILLING.split("---").next().unwrap();
    let project = applied(&[CONNECTIONS, acl, "kind: ServiceAccount\nname: billing"]);
    project.by_hand("DELETE", "/iam/v2/service-accounts/sa-000001", &Value::Null);
    project.run("apply --yes --replace ServiceAccount/billing").succeeds().says("- allow User:sa-000001");
    let entries = project.get("/kafka/v3/clusters/lkc-a/acls?principal=UserV2:*")["data"].clone();
    assert_eq!((&entries[0]["principal"], &entries[1]), (&json!("User:sa-000002"), &Value::Null));
    project.assert_converged();
}

#[test]
fn twenty_grants_are_waited_for_together() {
    let teams = format!("for_each: {:?}", Vec::from_iter(0..20));
    let project = applied(&[KEY_IN_USE]);
    project.specs(&format!(
        "{}---
kind: RoleBinding\nname: b$(each.key)\n{teams}
spec: {{ principal: 'User:sa-1', role: ResourceOwner, environment: env-a, cluster: lkc-a, topic: t$(each.key) }}
---
kind: KafkaTopic\nname: t$(each.key)\n{teams}\ndepends_on: [RoleBinding/b$(each.key)]\nspec: {{ partitions: 1 }}",
        project.read("specs/main.yaml")
    ));
    let slow = "{ speed: 1, scripts: [{ resource: RoleBinding/*, states: [{ state: SPREADING, for: 2s }, { state: WORKING }] }] }";
    let apply = project.run_under(slow, "apply --yes").succeeds();
    assert_in_order(&apply, &["POST /iam/v2/role-bindings", "/topics"]);
    assert_eq!(apply.writes().len(), 40);
    assert!(apply.traffic.iter().any(|line| line["status"] == 403), "no grant had to be waited for");
}

#[test]
fn a_403_with_no_new_grant_fails_at_once() {
    let project = applied(&[KEY_IN_USE]);
    project.change("partitions: 1", "partitions: 2");
    let apply =
        project.run_under("faults: [{ method: PATCH, status: 403 }]", "apply --yes").exits(1).says("lack a right");
    assert_eq!(apply.traffic.iter().filter(|line| line["status"] == 403).count(), 1);
}
