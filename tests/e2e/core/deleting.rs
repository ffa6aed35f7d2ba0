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

#[test]
fn an_orphan_is_excluded_by_the_connection_that_reaches_it_now() {
    let project = applied(&[TOPIC]);
    project.specs(&CONNECTIONS.replace("name: main", "name: renamed"));
    project
        .run("apply --yes --prune --allow-data-loss * --exclude *@renamed")
        .succeeds()
        .changes_nothing()
        .never_says("no effect");
}

#[test]
fn an_entry_is_kept_for_a_protected_document_that_has_no_record_yet() {
    let project = applied(&[ACL]);
    project.specs(&specs(&[ACL, &ACL.replace("name: app", "name: other\nprotect: true").replace(", describe", "")]));
    project.run("destroy --yes").succeeds();
    assert_eq!(grants(&project), ["READ orders"]);
}

#[test]
fn a_server_is_kept_for_a_firewall_rule_that_stays() {
    let project = Project::copy_of("specs/azure");
    let run = |arguments: &str| project.run(&format!("{arguments} -f ."));
    run("apply --yes").succeeds();
    let destroy = run("destroy --yes --allow-data-loss * --exclude PostgresFirewallRule/*");
    destroy.exits(1).says("such as PostgresFirewallRule/").changes_nothing();
}

#[test]
fn a_mirror_on_someone_elses_link_is_not_ours() {
    let project = Project::copy_of("specs/linking");
    let run = |arguments: &str| project.run(&format!("{arguments} -f ."));
    let (state, destroy) = (
        ".reconcile/sandbox/state.json",
        "destroy --yes --allow-data-loss * --target MirrorTopic/* --target ClusterLink/*",
    );
    run("apply --yes").succeeds();
    let ours = project.read(state);
    run(destroy).succeeds();
    run("apply --yes").succeeds();
    project.write(state, ours);
    run(destroy).succeeds().says("another object has its name and is kept").changes_nothing();
}

#[test]
fn an_interrupted_create_does_not_claim_an_object_that_it_would_not_have_made() {
    let project = project(&[TOPIC]);
    project.run_under("faults: [{ writes: true, effect: kill }]", "apply --yes");
    project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": "orders", "partitions_count": 1 }));
    for command in ["destroy --yes --allow-data-loss *", "apply --yes"] {
        project.run(command).exits(1).says("may be someone else's").changes_nothing();
    }
    project.fork().run("apply --yes --adopt").succeeds();
    project.run("adopt").succeeds().says("1 adopted");
    project.apply();
    project.assert_converged();
}

#[test]
fn letting_go_needs_no_read() {
    let project = applied(&[TOPIC]);
    project.change("name: orders\n", "name: orders\nexternal: true\n");
    project.run_under("faults: [{ status: 403 }]", "apply --yes").exits(3).says("external: false → true");
    assert_eq!(project.records().len(), 0);
}
