use serde_json::json;

use crate::harness::Project;
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC, applied, project};

fn rule(spec: &str) -> String {
    format!("kind: Rule\nname: house-rule\nspec:\n  message: we do not do that\n  {}\n", spec.replace("; ", "\n  "))
}

fn ruled(documents: &[&str], spec: &str) -> Project {
    let project = project(documents);
    project.write("specs/rules.yaml", rule(spec));
    project
}

#[test]
fn validate_finds_a_broken_rule_offline_at_its_file_and_line() {
    let project = ruled(&[TOPIC, ACL], "applies_to: [KafkaTopic]; check: spec.partitions <= 2; field: partitions");
    let run = project.run_direct("validate -o json").exits(1);
    let expected = json!([{
        "message": "KafkaTopic/orders@main: we do not do that",
        "file": "specs/main.yaml",
        "line": 16,
        "help": "this is the rule `house-rule`, at specs/rules.yaml:6",
    }]);
    assert_eq!(run.json()["errors"], expected);
    project.run("apply --yes").exits(1).changes_nothing().says("! blocked KafkaTopic/orders@main");
    project.run("apply --yes --target KafkaAcl/app").succeeds();
    project.change("partitions: 3", "partitions: 2");
    project.run_direct("validate").succeeds();
}

#[test]
fn rules_see_canonical_values_and_the_remote_name() {
    for (check, code) in [
        ("spec.config['retention.ms'] == 14 * 24 * 3600 * 1000", 0),
        ("fields['config.retention.ms'] > 1000 && fields.partitions + 1 == 4", 0),
        ("kind == 'KafkaTopic' && connection == 'main' && env == '' && !protect", 0),
        ("name.matches('^[a-z]+$')", 1),
        ("matches(name, '^O') && !name.matches('^o') && name.matches('^' + name + '$')", 0),
        ("name.lowerAscii() == 'orders_v2' && !has(spec.replication_factor)", 0),
    ] {
        let topic = TOPIC.replace("spec:", "spec:\n  name: Orders_V2");
        ruled(&[&topic], &format!("check: \"{check}\"")).run_direct("validate").exits(code).never_says("evaluated");
    }
}

#[test]
fn a_warning_is_shown_everywhere_and_stops_nothing() {
    let project = ruled(&[TOPIC], "check: protect; severity: Warning");
    project.run_direct("validate").succeeds().says("with 1 warning").says("--> specs/main.yaml:14");
    project.run("plan -o markdown").succeeds().says("**warning** from `house-rule`: `KafkaTopic/orders@main (specs/");
    let violation = &project.run("apply --yes -o json").succeeds().json()["violations"][0];
    assert_eq!((&violation["severity"], &violation["line"]), (&json!("warning"), &json!(14)));
}

#[test]
fn a_rule_about_changes_blocks_a_retention_cut_in_production_alone() {
    let check = "!change.fields.exists(f, f.path == 'config.retention.ms' && f.risky)";
    let project = ruled(&[TOPIC], &format!("when: env == 'prod'; check: \"{check}\"; field: config.retention.ms"));
    project.write("reconcile.yaml", "environments: { prod: {}, test: {} }");
    project.run("apply --yes --env prod").succeeds();
    project.change("14d", "15d");
    project.run("plan --env prod").succeeds();
    project.change("15d", "1d");
    project.run_direct("validate --env prod").succeeds();
    project.run("apply --yes --env prod").exits(1).changes_nothing().says("--> specs/main.yaml:18");
    project.run("plan --env test").succeeds();
}

#[test]
fn a_rule_can_forbid_deletes_and_then_points_at_itself() {
    let project = applied(&[TOPIC, ACL]);
    project.write("specs/rules.yaml", rule("applies_to: ['Kafka*/ord*']; check: change.action != 'delete'"));
    project.run("destroy --yes --allow-data-loss *").exits(1).changes_nothing().says("it would be deleted; rule");
    project.change(TOPIC, "");
    project.run("plan --prune --allow-data-loss *").exits(1).says("--> specs/rules.yaml:6");
    project.run("destroy --yes --target KafkaAcl/app").succeeds();
}

#[test]
fn a_rule_leaves_alone_what_is_only_looked_up() {
    let project = ruled(
        &["kind: KafkaTopic\nname: theirs\nexternal: true\nspec: { partitions: 9 }"],
        "check: spec.partitions < 5",
    );
    project.run_direct("validate").succeeds();
}

#[test]
fn a_rule_never_sees_a_secret() {
    let connector = CONNECTOR.replace("tasks.max: 1", "connection.password: typed-in-clear");
    let check = "spec.config['connection.password'] == '(secret)' && fields['config.aws.secret.access.key'] == '(secret)' \
                 && spec.config['aws.secret.access.key'].endsWith('(secret.AWS_SECRET)') && change.action == 'create'";
    ruled(&[&connector], &format!("check: \"{check}\"")).run("plan").succeeds();
}

#[test]
fn a_mistaken_rule_is_an_error_and_never_a_pass() {
    let nested = format!("check: '{}true{}'", "(".repeat(1000), ")".repeat(1000));
    let chained = format!("check: 1{} > 0", "+1".repeat(2000));
    let selected = format!("check: spec{}", ".a".repeat(2000));
    for (spec, reason) in [
        ("check: spec.partitions <=", "not a CEL expression"),
        ("check: spec.partitons < 5", "there is no key `partitons`"),
        ("check: partitions < 5", "Undeclared reference to 'partitions'"),
        ("check: spec.partitions", "not true or false"),
        ("check: name.matches('(')", "cannot be evaluated"),
        ("check: 1 / 0 == 1", "cannot be evaluated"),
        ("check: 'true'; applies_to: [KafkaTopik]", "did you mean `KafkaTopic`"),
        ("check: 'true'; applies_to: []", "applies to nothing"),
        ("check: 'true'; severity: fatal", "unknown value"),
        (&nested, "not a CEL expression"),
        (&chained, "not a CEL expression"),
        (&selected, "not a CEL expression"),
    ] {
        ruled(&[TOPIC], spec).run_direct("validate").exits(1).says(reason);
    }
}

#[test]
fn the_json_schema_describes_rules() {
    let schema = Project::empty().run_direct("schema").succeeds().json();
    let mut cases = schema["allOf"].as_array().unwrap().iter();
    let case = cases.find(|case| case["if"]["properties"]["kind"]["const"] == "Rule").unwrap();
    assert!(case["then"]["properties"]["spec"]["anyOf"][0]["properties"]["check"].is_object(), "{case}");
}
