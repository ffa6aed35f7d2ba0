//! A plan shuts no connection out of its cluster.

use super::users::{CONNECTION, applied};
use crate::harness::Project;

const SIGNED_IN: &str = "own, sasl: { mechanism: SCRAM-SHA-512, username: ops, password: hunter-one } }";

fn on_the_cluster(name: &str, rule: &str) -> String {
    let spec = format!("{{ principal: 'User:ops', rules: [{{ resource: cluster, {rule} }}] }}");
    format!("{{ kind: KafkaAcl, name: {name}, spec: {spec} }}\n---\n")
}

#[test]
fn the_last_grant_with_which_a_connection_manages_acls_stays() {
    let (first, second) = (on_the_cluster("a", "operations: [all]"), on_the_cluster("b", "operations: [alter]"));
    let project = applied(&(first.clone() + &second));
    project.fork().run("destroy --yes").succeeds();
    project.change("own }", SIGNED_IN);
    let refused = |command: &str| project.run(command).exits(1).says("could no longer manage ACLs").changes_nothing();
    refused("destroy --yes");
    project.run("destroy --yes --target KafkaAcl/b").succeeds();
    project.change(&second, "");
    project.change("[all]", "[describe]");
    refused("apply --yes");
    project.change("[describe]", "[alter]");
    project.apply();
    project.write("specs/denial.yaml", on_the_cluster("c", "permission: deny, operations: [describe]"));
    refused("apply --yes");
}

#[test]
fn a_revocation_that_was_answered_is_done_though_it_cannot_be_read_back() {
    let project = applied(&on_the_cluster("a", "operations: [all]"));
    let denied = "faults: [{ method: GET, path: '*/acls', skip: 1, status: 403 }]";
    assert_eq!(project.run_under(denied, "destroy --yes").succeeds().writes().len(), 1);
    assert_eq!(project.records().len(), 0);
}

/// `main` manages the user, and `app` signs in as it to manage a topic.
fn with_tenant(user: &str, password: &str) -> Project {
    let app = CONNECTION.replace("main", "app").replace("own }", &SIGNED_IN.replace("hunter-one", password));
    applied(&format!(
        "{{ kind: KafkaUser, name: ops, connection: main, spec: {{ mechanism: SCRAM-SHA-512{user} }} }}\n---\n{app}---\n\
         {{ kind: KafkaTopic, name: orders, connection: app, spec: {{ partitions: 1 }} }}"
    ))
}

#[test]
fn the_user_of_another_connection_is_neither_deleted_nor_given_another_password() {
    let refused = |project: &Project, command: &str| {
        project.run(command).exits(1).says("the connection `app` is signed in as this user").changes_nothing()
    };
    let generated = with_tenant("", "copied-by-hand");
    refused(&generated, "apply --yes --replace KafkaUser/ops --target KafkaUser/ops").says("$(KafkaUser/ops.password)");
    refused(&generated, "destroy --yes --allow-data-loss *");
    let elsewhere = generated.fork();
    generated.run("destroy --yes --allow-data-loss * --target KafkaTopic/orders").succeeds();
    generated.run("destroy --yes").succeeds();
    elsewhere.change("own, sasl", "other, sasl");
    elsewhere.run("apply --yes --replace KafkaUser/ops --target KafkaUser/ops").succeeds();

    let given = with_tenant(", password: hunter-one", "hunter-one");
    given.change("512, password: hunter-one", "512, password: hunter-two");
    refused(&given, "apply --yes");
    given.change("hunter-one", "hunter-two");
    given.apply();
}

#[test]
fn a_connection_that_refers_to_the_password_follows_it() {
    let project = with_tenant("", "'$(KafkaUser/ops.password)'");
    assert_eq!(project.run("apply --yes --replace KafkaUser/ops").succeeds().writes().len(), 1);
    project.assert_converged();
    project.run("destroy --yes --allow-data-loss *").succeeds();
}
