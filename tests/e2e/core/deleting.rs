//! Only what is provably ours and released is deleted. The conformance suite holds every kind to more of this.

use serde_json::json;

use crate::harness::Project;
use crate::kinds::kafka::*;

#[test]
fn an_exclusion_holds_under_the_address_that_the_state_lists() {
    let project = applied(&[TOPIC, ACL]);
    project.change("name: orders\nspec:\n", "name: sales\nspec:\n  name: orders\n");
    project.run("state list").says("KafkaTopic/orders@main");
    project.run("destroy --yes --allow-data-loss * --exclude KafkaTopic/orders").succeeds();
    assert_eq!((topics(&project), grants(&project).len()), (vec!["orders".to_owned()], 0));
}

#[test]
fn an_external_document_lets_go_of_its_record_even_with_a_shorter_spec() {
    let project = applied(&[TOPIC, ACL]);
    project.change("name: orders\nspec:", "name: orders\nexternal: true\nspec:");
    project.change("name: app\n", "name: app\nexternal: true\n");
    project.change("[read, describe]", "[read]");
    project.run("destroy --yes --allow-data-loss * --exclude KafkaAcl/app").succeeds().changes_nothing();
    assert_eq!(project.records().len(), 1, "what is excluded is not even released");
    project.run("apply --yes --prune --allow-data-loss *").succeeds().changes_nothing().says("its record is dropped");
    assert_eq!((project.records().len(), topics(&project).len(), grants(&project).len()), (0, 1, 2));
}

#[test]
fn protection_is_recorded_whatever_becomes_of_the_update() {
    let project = applied(&[TOPIC]);
    project.change("14d", "7d");
    project.change("name: orders\n", "name: orders\nprotect: true\n");
    for (fault, exit) in [("writes: true, status: 400", 1), ("status: 403", 3)] {
        let project = project.fork();
        project.run_under(&format!("faults: [{{ {fault} }}]"), "apply --yes").exits(exit);
        assert_eq!(project.records()[0]["protect"], true);
    }
}

#[test]
fn a_saved_plan_is_applied_only_with_its_own_state() {
    let project = Project::empty();
    let server = project.serve("{}");
    project.specs(&specs(&[TOPIC]).replace("http://127.0.0.1:9", &server.url));
    project.set_env("API_SECRET", "api-secret");
    project.run_direct("plan --state team.json --out plan.json").succeeds();
    project.run_direct("apply --plan plan.json").exits(1).says("was made with --state 'team.json'");
    assert_eq!(topics(&project).len(), 0);
    project.run_direct(&format!("apply --plan plan.json --state {}", project.path("./team.json").display())).succeeds();

    project.specs(&specs(&[TOPIC, ACL]).replace("http://127.0.0.1:9", &server.url));
    project.run_direct("plan --state team.json --target KafkaAcl/* --out plan.json").succeeds();
    std::fs::remove_file(project.path("team.json")).unwrap();
    project.run_direct("apply --plan plan.json --state team.json").exits(1).says("not the state that the saved plan");
    assert_eq!(grants(&project).len(), 0);
}

#[test]
fn a_key_that_can_have_no_effect_is_reported_with_its_line() {
    let rule = |pattern: &str| {
        format!(
            "{{ kind: Rule, name: r, spec: {{ applies_to: [KafkaTopic, '{pattern}'], check: 'true', message: m }} }}"
        )
    };
    for (document, why) in [
        (format!("{TOPIC}previously: sales"), "a KafkaTopic is known by its name on the server"),
        (format!("{CONNECTOR}previously: [Connector/old]"), "a Connector is known by its name on the server"),
        (format!("{ACL}previously: KafkaACL/old"), "`KafkaACL/old` is not the address of a KafkaAcl"),
        (format!("{ACL}previously: app"), "this document's own address"),
        (format!("{TOPIC}---\n{}", rule("KafkaTopic/ordrs")), "`KafkaTopic/ordrs` fits no resource"),
        (format!("{TOPIC}---\n{}", rule("KafkaTopic/*@prod")), "`KafkaTopic/*@prod` fits no resource"),
        (format!("{ACL}---\n{}", rule("Connector")), "`Connector/*` fits no resource"),
    ] {
        let project = project(&[&document]);
        project.run("validate").succeeds().says(why).says("main.yaml:");
        project.run("plan -o markdown").succeeds().says(why).says("Warnings");
    }
    let sound = project(&[TOPIC, &format!("{ACL}previously: old"), &rule("Connector")]);
    assert_eq!(sound.run("validate -o json").json()["warnings"], json!([]));
}

#[test]
fn a_selector_that_can_have_no_effect_is_reported() {
    let project = applied(&[TOPIC]);
    project.change("name: orders\nspec:\n", "name: sales\nspec:\n  name: orders\n");
    for (flag, why) in [
        ("--exclude KafkaTopic/ordrs*", "it matches nothing in the specs or the state"),
        ("--allow-data-loss KafkaTopic/ordrs", "it matches nothing in the specs or the state"),
        ("--target KafkaTopic/orders", "what it matches is now KafkaTopic/sales@main"),
    ] {
        project.run(&format!("plan {flag}")).succeeds().says("has no effect").says(why);
    }
    project.run("plan --exclude KafkaTopic/ord*").succeeds().never_says("has no effect");
}
