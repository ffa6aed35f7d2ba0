//! Registries that serve only a part of Confluent's API, with Karapace's replies.

use super::*;

const NO_CHECK_BY_SUBJECT: &str = "{ path: '/compatibility/*/versions', status: 404, reply: Not Found }";

#[test]
fn karapace_checks_a_schema_against_the_latest_version() {
    let answering =
        |answer: &str| format!("faults: [{NO_CHECK_BY_SUBJECT}, {{ path: '/compatibility/*/latest', {answer} }}]");
    let project = declared(&[ORDER]);
    project.run_under(&answering("status: 404, code: 40401"), "apply --yes").succeeds().never_says("not checked");
    project.change(END, OPTIONAL_FIELD);
    let refusal = answering("status: 200, reply: { is_compatible: false, messages: [a field is missing] }");
    project.run_under(&refusal, "plan").exits(1).says("a field is missing");
    let consent = answering("status: 200, reply: { is_compatible: true, messages: null }");
    project.run_under(&consent, "apply --yes").succeeds().never_says("not checked");
}

#[test]
fn karapace_lists_null_for_what_a_schema_lacks() {
    let project = declared(&[]);
    project.by_hand("POST", &format!("{HOST}/subjects/a/versions"), &json!({ "schema": "\"int\"" }));
    let row = r#"{ subject: a, version: 1, id: 1, schema: '"int"', schemaType: null, references: null }"#;
    let scenario = format!("faults: [{{ path: /schemas, status: 200, reply: [{row}] }}]");
    project.run_under(&scenario, "adopt --discover").succeeds().says("1 adopted");
}

#[test]
fn a_registry_without_contexts_or_a_list_of_schemas_is_still_discovered() {
    for fault in ["path: '/schemas?*subjectPrefix*', status: 200, reply: []", "path: /schemas, status: 404"] {
        let project = declared(&[]);
        for number in 0..12 {
            project.by_hand("POST", &format!("{HOST}/subjects/s{number}/versions"), &json!({ "schema": "\"int\"" }));
        }
        project.run_under(&format!("faults: [{{ {fault} }}]"), "adopt --discover").succeeds().says("12 adopted");
    }
}

#[test]
fn referrers_that_cannot_be_read_or_seen_keep_the_subject() {
    let project = applied(&[INVOICE, ORDER]);
    project.run("state forget Schema/invoice").succeeds();
    project.specs(CONNECTION);
    let prune =
        |fault: &str| project.run_under(&format!("faults: [{{ {fault} }}]"), "apply --yes --prune --allow-data-loss *");
    prune("path: '*/referencedby', status: 403").exits(3).changes_nothing();
    prune("path: /schemas, status: 200, reply: []").exits(1).says("Schema with the id 100002").changes_nothing();
}
