use serde_json::Value;

use super::kafka::*;
use crate::harness::conformance::{Case, conformance};
use crate::harness::crash::{KILLS, at_every_write};

conformance!(
    conforms,
    Case {
        base: CONNECTIONS,
        document: ACL,
        address: "KafkaAcl/app@main",
        update: Some(("[read, describe]", "[read, write]")),
        drift: Some(|project| {
            let filter = "resource_type=TOPIC&pattern_type=ANY&operation=READ&permission=ANY";
            project.by_hand("DELETE", &format!("{KAFKA}/acls?{filter}"), &Value::Null);
        }),
        reads: "*/acls",
        count: |project| grants(project).len().div_ceil(2),
    }
);

fn other(operations: &str) -> String {
    ACL.replace("name: app", "name: other").replace("read, describe", operations)
}

#[test]
fn reordering_recasing_or_renaming_plans_nothing() {
    let project = applied(&[ACL]);
    project.change("[read, describe]", "[DESCRIBE, Read, read], pattern: LITERAL, host: '*'");
    project.assert_converged();
    project.change("name: app", "name: renamed");
    project.run("apply --yes --prune").succeeds().says("No changes").changes_nothing();
    assert!(project.record("KafkaAcl/renamed@main").is_some());
    assert_eq!(project.records().len(), 1);
}

#[test]
fn an_entry_goes_only_when_no_document_claims_it() {
    let project = applied(&[ACL, &other("read, write")]);
    project.specs(&specs(&[ACL]));
    project.run("apply --yes --prune").succeeds();
    assert_eq!(grants(&project), ["DESCRIBE orders", "READ orders"]);
}

#[test]
fn a_rule_moves_to_another_document_without_a_request() {
    let project = applied(&[ACL]);
    project.specs(&specs(&[&ACL.replace("read, describe", "read"), &other("describe")]));
    project.apply().changes_nothing();
    project.specs(&specs(&[&ACL.replace("read, describe", "read")]));
    project.run("apply --yes --prune").succeeds();
    assert_eq!(grants(&project), ["READ orders"]);
}

#[test]
fn every_grant_is_added_before_any_is_revoked() {
    let project = applied(&[ACL, &other("alter")]);
    project.specs(&specs(&[&ACL.replace("describe", "write"), &other("create")]));
    let refused = "faults: [{ body: CREATE, status: 400 }]";
    project.run_under(refused, "apply --yes").exits(1).says("nothing is deleted or revoked");
    assert_eq!(grants(&project), ["ALTER orders", "DESCRIBE orders", "READ orders", "WRITE orders"]);

    let methods: Vec<_> =
        project.apply().writes().iter().map(|write| write.split(' ').next().unwrap().to_owned()).collect();
    assert_eq!(methods, ["POST", "DELETE", "DELETE"]);
}

#[test]
fn a_grant_from_a_killed_run_is_still_revoked_when_the_spec_goes_back() {
    let project = applied(&[ACL]);
    project.change("describe]", "describe, write]");
    assert_eq!(project.run_under("faults: [{ writes: true, effect: kill, when: after }]", "apply --yes").code, None);
    project.specs(&specs(&[ACL]));
    at_every_write(&project, "apply --yes", &KILLS, |project| {
        assert_eq!(grants(project), ["DESCRIBE orders", "READ orders"])
    });
}

#[test]
fn an_orphan_that_still_grants_access_is_pending() {
    let project = applied(&[ACL, TOPIC]);
    project.specs(&specs(&[ACL]));
    project.assert_converged();
    project.specs(&specs(&[]));
    project.run("plan --detailed-exitcode").exits(2).says("still grants access");
}

#[test]
fn a_delete_names_one_entry_however_odd_its_name() {
    let odd = ACL.replace("topic, name: orders", "group, name: 'a b&principal=é'");
    let project = applied(&[&odd, &other("read")]);
    project.specs(&specs(&[&other("read")]));
    project.run("apply --yes --prune").succeeds();
    assert_eq!(grants(&project), ["READ orders"]);
}

#[test]
fn words_that_would_match_other_entries_are_refused() {
    for (from, to) in [
        ("read,", "any,"),
        ("name: orders", "name: ''"),
        ("User:sa-1", "UserV2:*"),
        ("orders,", "orders, pattern: match,"),
    ] {
        project(&[&ACL.replace(from, to)]).run("validate").exits(1).says("specs/main.yaml:");
    }
}

#[test]
fn sweeping_grants_are_risks_in_a_create_and_in_an_update() {
    let rule = "resource: topic, name: orders, operations: [read, describe]";
    let existing = applied(&[ACL]);
    for (wider, risky) in [
        ("resource: cluster, operations: [all]", true),
        ("resource: group, name: '*', operations: [all]", true),
        ("resource: topic, name: orders, operations: [all]", false),
        ("resource: topic, name: '*', operations: [describe]", false),
    ] {
        existing.specs(&specs(&[&format!("{ACL}    - {{ {wider} }}")]));
        for project in [&project(&[&ACL.replace(rule, wider)]), &existing] {
            let plan = project.run("plan").succeeds();
            assert_eq!(plan.stdout.contains("risk: it allows everything"), risky, "{plan}");
        }
    }
}

#[test]
fn a_rule_that_would_match_nothing_is_warned_of() {
    for (from, to, warning) in [
        ("name: orders", "name: orders-*", "write `orders-` with `pattern: prefixed`"),
        ("name: orders", "name: '*', pattern: prefixed", "`*` is no wildcard"),
        ("name: orders", "name: orders, host: 10.0.0.0/8", "IP address"),
        ("name: orders", "name: orders, host: '::1'", "write `0:0:0:0:0:0:0:1`"),
        ("describe]", "idempotent_write]", "never checks `idempotent_write` on a topic"),
        ("User:sa-1", "user:sa-1", "write `User:`"),
    ] {
        project(&[&ACL.replace(from, to)]).run("validate").succeeds().says(warning).says("specs/main.yaml:");
    }
    project(&[&ACL.replace("name: orders", "name: '*', host: '0:0:0:0:0:0:0:1'")])
        .run("validate")
        .never_says("warning");
}

#[test]
fn the_plan_says_what_confluent_cloud_does_not_take() {
    let tokens = ACL.replace("topic, name: orders", "user, name: User:b").replace("read, describe", "CreateTokens");
    project(&[&tokens]).run("apply --yes").exits(1).says("Confluent Cloud has no such ACL").changes_nothing();
    project(&[&ACL.replace("sa-1", "12345")]).run("plan").exits(1).says("would list User:12345 under its id");
    project(&[&ACL.replace("orders", "orders, host: 10.0.0.1")]).run("plan").succeeds().says("no `host` but `*`");
}
