//! The control plane's limits, one-way steps and spellings, which the plan has to know.

use serde_json::json;

use super::*;
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};

fn cluster(fields: &str) -> String {
    CLUSTER.replace("type: basic", fields)
}

#[test]
fn availability_rises_in_place_and_falls_only_by_a_replace() {
    for (before, after) in [
        ("type: standard, availability: low", "type: standard, availability: high"),
        ("type: enterprise, max_ecku: 1", "type: enterprise, max_ecku: 2, availability: multi_zone"),
        ("type: basic", "name: renamed, type: standard, max_ecku: 4, availability: high"),
    ] {
        let project = applied(&[&cluster(before)]);
        project.change(before, after);
        project.run("plan").succeeds().says("cannot be lowered again").never_says("replace");
        at_every_write(&project, "apply --yes", &KILLS, |project| {
            project.assert_converged();
            let [cluster] = listed(project, CLUSTERS).try_into().unwrap();
            assert_eq!((&cluster["id"], &cluster["spec"]["availability"]), (&json!("lkc-000001"), &json!("HIGH")));
        });
    }
    for (before, after) in [
        ("type: standard, availability: high", "type: standard, availability: low"),
        ("type: dedicated, cku: 2, availability: low", "type: dedicated, cku: 2, availability: high"),
    ] {
        let project = applied(&[&cluster(before)]);
        project.change(before, after);
        project.run("apply --yes").exits(1).says("in place only upwards").changes_nothing();
    }
}

#[test]
fn a_cluster_without_availability_gets_the_least_and_the_plan_says_which() {
    for (fields, word) in [("type: enterprise, max_ecku: 1", "low"), ("type: freight", "high")] {
        let project = project(&[&cluster(fields)]);
        project.apply().says(&format!("it is made with `{word}`"));
        assert_eq!(listed(&project, CLUSTERS)[0]["spec"]["availability"], word.to_uppercase());
    }
}

#[test]
fn a_cluster_that_spans_zones_keeps_two_units() {
    project(&[&cluster("type: enterprise, availability: high, max_ecku: 1")])
        .run("validate")
        .exits(1)
        .says("2 or more");
    let project = applied(&[&cluster("type: dedicated, cku: 2, availability: multi_zone")]);
    project.change("cku: 2, availability: multi_zone", "cku: 1");
    project.run("plan").says("needs a `cku` of 2 or more");
    project.run("apply --yes").exits(1).changes_nothing();
}

#[test]
fn the_advanced_package_cannot_be_given_up_once_there_is_a_registry() {
    const ENVIRONMENT: &str = "kind: ConfluentEnvironment\nname: production\nspec: { stream_governance: advanced }";
    let empty = applied(&[ENVIRONMENT]);
    empty.change("advanced", "essentials");
    empty.apply();

    let project = applied(&[ENVIRONMENT, &CLUSTER.replace("env-000001", "production")]);
    project.change("advanced", "essentials");
    project.run("apply --yes").exits(1).says("cannot be given up once the registry exists").changes_nothing();
}

#[test]
fn an_accounts_name_is_short_and_free() {
    let account = |spec: &str| format!("kind: ServiceAccount\nname: app\nspec: {{ {spec} }}");
    project(&[&account(&format!("name: {}", "a".repeat(65)))]).run("validate").exits(1).says("at most 64");
    project(&[&account(&format!("description: {}", "é".repeat(129)))]).run("validate").exits(1).says("at most 128");

    let project = applied(&[&account(&format!("name: mine, description: {}", "é".repeat(128)))]);
    project.by_hand("POST", "/iam/v2/service-accounts", &json!({ "display_name": "theirs" }));
    project.change("name: mine", "name: theirs");
    project.run("apply --yes").exits(1).says("is unique in the organisation").changes_nothing();
}

#[test]
fn a_binding_whose_crn_comes_back_encoded_is_made_once_and_found_again() {
    const BINDING: &str = "
kind: RoleBinding
name: reads
spec: { principal: 'User:sa-1', role: DeveloperRead, environment: env-a, schema_registry: lsrc-a, subject: ':.team:my orders' }";
    at_every_write(&project(&[BINDING]), "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
        project.assert_converged();
        let [binding] = listed(project, BINDINGS).try_into().unwrap();
        assert!(binding["crn_pattern"].as_str().unwrap().ends_with("subject=%3A.team%3Amy%20orders"));
    });

    let project = applied(&[BINDING]);
    project.change(":.team:my orders", "%3A.team%3Amy%20orders");
    project.assert_converged();
    project.run("state forget RoleBinding/reads").succeeds();
    project.change("%3A.team%3Amy%20orders", ":.team:my orders");
    project.run("adopt").succeeds().says("1 adopted");
}

#[test]
fn the_sandbox_answers_for_the_organisation_and_for_a_flink_key() {
    let project = project(&[]);
    let organization = listed(&project, "/org/v2/organizations?").remove(0);
    assert_eq!(project.get(&format!("/org/v2/organizations/{}", organization["id"].as_str().unwrap())), organization);
    let spec = json!({ "owner": { "id": "sa-1" }, "resource": { "id": "env-a.aws.eu-west-1" } });
    let key = project.by_hand("POST", "/iam/v2/api-keys", &json!({ "spec": spec }));
    assert_eq!(key["spec"]["resource"]["api_version"], "fcpm/v2");
}
