//! What is printed of hundreds of resources, and on a narrow terminal.

use serde_json::{Value, json};

use crate::kinds::kafka::*;

const RULE: &str = "
kind: Rule
name: owned
spec: { applies_to: [KafkaTopic], check: \"'team' in labels\", message: a topic needs a team }
";

/// No two have the same changes.
fn topics(count: usize) -> String {
    let topic = |at| {
        format!("kind: KafkaTopic\nname: t{at:03}\nspec: {{ partitions: 1, config: {{ retention.ms: {at}1 }} }}\n")
    };
    (1..=count).map(topic).collect::<Vec<_>>().join("---\n")
}

#[test]
fn what_one_rule_blocks_is_said_once() {
    let project = project(&[&topics(224), RULE]);
    let plan = project.run("plan").exits(1).says("blocked 224 × KafkaTopic, for one reason");
    let validate = project.run("validate").exits(1).says("The same goes for 223 more").says("224 errors");
    for text in [&plan.stdout, &plan.stderr, &validate.stderr] {
        assert!(text.lines().count() < 25 && text.matches("a topic needs a team").count() == 1, "{text}");
    }
    for (command, times) in [("plan", 2), ("validate", 1)] {
        let page = project.run(&format!("{command} -o markdown")).exits(1).stdout;
        assert_eq!(page.matches("a topic needs a team").count(), times, "{page}");
    }
    project.run("plan -v").says("KafkaTopic/t224@main").says("retention.ms: 2241");
    project.run("validate -v").says("KafkaTopic/t224@main (specs/main.yaml:");
    assert_eq!(project.run("plan -o json").actions().len(), 224);
}

#[test]
fn a_reason_that_names_each_resource_is_one_reason() {
    let project = applied(&[&topics(12)]);
    project.specs(&specs(&[]));
    project.run("plan --prune").exits(1).says("blocked 12 × KafkaTopic").says("pass --allow-data-loss ADDRESS");
}

#[test]
fn status_leads_with_what_is_not_ready() {
    let project = applied(&[&topics(40), ACL]);
    project.by_hand("DELETE", &format!("{KAFKA}/topics/t033"), &Value::Null);
    let status = project.run("status").exits(1).stdout;
    let lines: Vec<_> =
        status.lines().map(|line| line.split_whitespace().take(4).collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "missing KafkaTopic/t033@main it is",
        "ready KafkaAcl/app@main ready",
        "ready 39 × KafkaTopic",
        "",
        "1 missing, 40 ready.",
    ];
    assert_eq!(lines[1..], expected);
    assert_eq!(project.run("status -o json").json()["resources"].as_array().unwrap().len(), 41);
    project.run("status -v").says("KafkaTopic/t040@main");
    project.run_under("faults: [{ status: 403 }]", "status").exits(3).says("41 unknown.");
}

#[test]
fn discovery_groups_what_went_alike() {
    let project = project(&[]);
    for at in 0..40 {
        project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": format!("t{at:02}") }));
    }
    let run = project.run("adopt --discover --dry-run").succeeds().says("would adopt 40 × KafkaTopic");
    assert!(run.stdout.lines().count() < 20, "{run}");
    project.run("adopt --discover --dry-run -v").says("would adopt KafkaTopic/t39@main");
}

#[test]
fn tables_fit_80_columns_and_break_no_word() {
    let name = "orders-from-the-european-shops-to-the-archive";
    let message =
        "org.apache.kafka.connect.errors.ConnectException: the bucket is gone, and nobody knows where it went";
    let failing =
        format!("scripts: [{{ resource: 'Connector/*', states: [{{ state: FAILED, message: '{message}' }}] }}]");
    for connector in [CONNECTOR.to_owned(), CONNECTOR.replace("name: sink", &format!("name: {name}"))] {
        let project = project(&[TOPIC, ACL, &connector]);
        project.set_env("COLUMNS", "80");
        let apply = project.run_under(&failing, "apply --yes").exits(1).stdout;
        let results = apply[apply.find("RESULT").unwrap()..].split("\n\n").next().unwrap().to_owned();
        let [status, list, access] = ["status", "state list", "access --topic orders"]
            .map(|command| project.run_under(&failing, command).stdout);
        for table in [&results, &status, &list, &access] {
            assert!(table.lines().count() > 2 && table.lines().all(|line| line.chars().count() <= 80), "{table}");
        }
        for table in [results, status] {
            assert!(table.split_whitespace().collect::<Vec<_>>().join(" ").contains(message), "{table}");
        }
    }
}

#[test]
fn a_table_leaves_out_a_column_that_is_empty() {
    let project = project(&[TOPIC]);
    let apply = project.run("apply --yes").succeeds().stdout;
    let status = project.run("status").succeeds().stdout;
    assert!(apply.contains(" TIME\n"), "{apply}");
    assert!(status.contains(" STATE\n"), "{status}");
}

#[test]
fn a_wait_shows_the_limit_that_will_end_it() {
    let failing = "{ scripts: [{ resource: 'Connector/*', states: [{ state: FAILED }] }] }";
    let run = project(&[CONNECTOR]).run_under(failing, "apply --yes --wait timeout=9h --wait tolerate_failure_for=50s");
    let waits: Vec<_> = run.stderr.lines().filter(|line| line.contains("FAILED (")).collect();
    assert!(!waits.is_empty() && waits.iter().all(|line| !line.contains("(8h") && !line.contains("(9h")), "{run}");
}
