//! Schemas, in the simulated registry.

mod adopt;
mod config;
mod contract;
mod edges;
mod exporter;
mod kek;
mod other_registries;
mod terraform;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::Project;
use crate::harness::conformance::{Case, conformance};
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};

const HOST: &str = "127.0.0.1:9";
const CONNECTION: &str = "
kind: Connection
name: registry
spec: { type: schema-registry, endpoint: 'http://127.0.0.1:9', api_key: key, api_secret: $(secret.REGISTRY) }
";
const ORDER: &str = r#"
kind: Schema
name: order
spec:
  compatibility: backward
  schema: |
    { "name": "Order", "type": "record", "fields": [
      { "name": "id", "type": { "type": "string" } }
    ] }
"#;
const INVOICE: &str = r#"
kind: Schema
name: invoice
spec:
  schema: '{ "type": "record", "name": "Invoice", "fields": [{ "name": "order", "type": "Order" }] }'
  references:
    - { name: Order, subject: order, version: $(Schema/order.version) }
"#;
const END: &str = "\n    ] }";
const OPTIONAL_FIELD: &str = ", { \"name\": \"note\", \"type\": \"string\", \"default\": \"\" }\n    ] }";
const REQUIRED_FIELD: &str = ", { \"name\": \"total\", \"type\": \"long\" }\n    ] }";

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: ORDER,
        address: "Schema/order@registry",
        update: Some((END, OPTIONAL_FIELD)),
        drift: Some(|project| {
            project.by_hand("PUT", &format!("{HOST}/config/order"), &json!({ "compatibility": "NONE" }));
        }),
        reads: "/subjects/*",
        count: |project| project.get(&format!("{HOST}/subjects")).as_array().unwrap().len(),
    }
);

fn declared(documents: &[&str]) -> Project {
    Project::with(&[&[CONNECTION], documents].concat().join("---"))
}

fn applied(documents: &[&str]) -> Project {
    let project = declared(documents);
    project.apply();
    project
}

fn latest(project: &Project, subject: &str) -> Value {
    project.get(&format!("{HOST}/subjects/{subject}/versions/latest"))
}

#[test]
fn the_registry_decides_what_is_the_same_schema() {
    let project = applied(&[ORDER]);
    assert!(!latest(&project, "order")["schema"].as_str().unwrap().contains(r#"{"type":"string"}"#));
    project.change(r#""name": "Order", "type": "record""#, r#""type": "record",   "name": "Order""#);
    let plan = project.run("plan --detailed-exitcode").succeeds();
    assert!(plan.requests().contains(&"POST /subjects/order".to_owned()), "{:?}", plan.requests());
}

#[test]
fn an_incompatible_or_invalid_schema_fails_the_plan_with_the_reason() {
    let project = applied(&[ORDER]);
    project.change(END, REQUIRED_FIELD);
    project.run("plan").exits(1).says("READER_FIELD_MISSING_DEFAULT_VALUE").says("total").never_says("oldSchema:");
    project.run("apply --yes").exits(1).changes_nothing();
    declared(&[&ORDER.replace("string", "strng")]).run("plan").exits(1).says("Undefined name: \"strng\"");
}

#[test]
fn a_level_is_set_before_the_schema_that_needs_it_and_reset_when_it_leaves_the_spec() {
    let project = applied(&[ORDER]);
    project.change(END, REQUIRED_FIELD);
    project.change("backward", "FORWARD");
    assert_eq!(project.apply().says("not checked").writes(), ["PUT /config/order", "POST /subjects/order/versions"]);
    project.change("  compatibility: FORWARD\n", "");
    assert_eq!(project.apply().writes(), ["DELETE /config/order"]);
    project.assert_converged();
}

#[test]
fn references_are_registered_in_order_followed_in_one_apply_and_deleted_in_reverse() {
    let project = declared(&[INVOICE, ORDER]);
    let in_order = ["POST /subjects/order/versions", "POST /subjects/invoice/versions"];
    for version in [1, 2] {
        project.run("plan").succeeds().says("Schema/invoice@registry: not checked");
        let mut writes = project.run_under("lag: 5s", "apply --yes").succeeds().writes();
        writes.retain(|write| write.starts_with("POST"));
        assert_eq!(writes, in_order);
        assert_eq!(latest(&project, "invoice")["references"][0]["version"], version);
        project.assert_converged();
        project.change(END, OPTIONAL_FIELD);
    }
    project.specs(CONNECTION);
    project.run("apply --yes --prune").exits(1).says("--allow-data-loss").changes_nothing();
    let pruned = project.run("apply --yes --prune --allow-data-loss *").succeeds();
    assert_eq!(pruned.writes(), ["DELETE /subjects/invoice", "DELETE /config/order", "DELETE /subjects/order"]);
}

#[test]
fn a_pinned_reference_is_ordered_too_and_stays_where_it_is() {
    let project = declared(&[&INVOICE.replace("$(Schema/order.version)", "1"), ORDER]);
    assert_eq!(project.apply().says("not checked").writes().last().unwrap(), "POST /subjects/invoice/versions");
    project.change(END, OPTIONAL_FIELD);
    assert_eq!(project.apply().writes(), ["POST /subjects/order/versions"]);
    project.assert_converged();
}

#[test]
fn a_new_level_alone_leaves_what_refers_to_it_alone() {
    let project = applied(&[INVOICE, ORDER]);
    project.change("backward", "full");
    assert_eq!(project.run("plan -o json").succeeds().actions(), ["update Schema/order@registry"]);
}

#[test]
fn going_back_to_an_older_schema_registers_it_again_whatever_befalls_the_write() {
    let project = applied(&[ORDER]);
    project.change(END, OPTIONAL_FIELD);
    project.apply();
    for (version, from, to) in [(3, OPTIONAL_FIELD, END), (4, END, OPTIONAL_FIELD)] {
        project.change(from, to);
        at_every_write(&project, "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
            assert_eq!(latest(project, "order")["version"], version);
            project.assert_converged();
        });
        project.apply().says(&format!("goes back to the schema of version {}", version - 2));
    }
}

#[test]
fn a_schema_alone_asks_for_nothing_of_the_other_kinds() {
    let project = declared(&[ORDER]);
    let requests = BTreeSet::from_iter([project.apply(), project.run("plan")].iter().flat_map(|run| run.requests()));
    let usual = [
        "GET /config/order",
        "GET /mode/order",
        "GET /subjects/order/versions/latest",
        "POST /compatibility/subjects/order/versions",
        "POST /subjects/order",
        "POST /subjects/order/versions",
        "PUT /config/order",
    ];
    assert_eq!(Vec::from_iter(requests), usual);
}

#[test]
fn a_version_that_someone_else_registered_is_drift() {
    let project = applied(&[ORDER]);
    let schema = json!({ "type": "record", "name": "Order", "fields": [] }).to_string();
    project.by_hand("POST", &format!("{HOST}/subjects/order/versions"), &json!({ "schema": schema }));
    let plan = project.run("plan -o json").exits(1);
    assert_eq!(plan.actions(), ["blocked Schema/order@registry"]);
    assert_eq!(plan.json()["changes"][0]["fields"][0]["drift"], true);
}

#[test]
fn every_format_converges_from_a_file_under_an_awkward_subject() {
    for (format, text) in [
        ("avro", "\u{feff}\"string\"\r\n"),
        ("JSON", "{\r\n  \"type\": \"object\"\r\n}"),
        ("protobuf", "syntax = \"proto3\";\n// A note\nmessage A {\n    string b = 1;\n}\n"),
    ] {
        let document =
            format!("\nkind: Schema\nname: a\nspec: {{ name: 'acme/a b:c.proto', format: {format}, file: a.txt }}");
        let project = declared(&[&document]);
        project.run("validate").exits(1).says("a.txt");
        project.write("specs/a.txt", text);
        assert_eq!(project.apply().writes(), ["POST /subjects/acme%2Fa%20b%3Ac.proto/versions"]);
        project.assert_converged();
    }
}

#[test]
fn mistakes_are_found_offline() {
    for (spec, message) in [
        ("{ format: avro }", "give the schema's text"),
        ("{ schema: '\"int\"', file: a.avsc }", "not both"),
        ("{ schema: 'message A {}' }", "format: protobuf"),
        ("{ schema: '\"A\"', references: [{ name: A, subject: b, version: latest }] }", "a version is a number"),
    ] {
        declared(&[&format!("\nkind: Schema\nname: a\nspec: {spec}")]).run("validate").exits(1).says(message);
    }
}

#[test]
fn many_subjects_are_read_by_the_page() {
    let keys = Vec::from_iter((0..30).map(|number| number.to_string())).join(", ");
    let project =
        applied(&[&format!("\nkind: Schema\nname: s$(each.key)\nfor_each: [{keys}]\nspec: {{ schema: '\"int\"' }}")]);
    assert_eq!(project.run("plan --detailed-exitcode").succeeds().requests(), ["GET /schemas"; 2]);
}

#[test]
fn a_bare_404_is_not_a_missing_subject() {
    let project = applied(&[ORDER]);
    project.run_under("faults: [{ status: 404 }]", "plan").exits(3).says("check the connection's `endpoint`");
}

#[test]
fn a_pinned_scope_survives_a_move() {
    let project = declared(&[ORDER]);
    project.change("api_key:", "scope: shop, api_key:");
    project.apply();
    assert_eq!(project.records()[0]["scope"], "shop");
    project.change(HOST, "127.0.0.2:9");
    project.run("plan").exits(1).says("it is recorded, but has vanished");
}

#[test]
fn a_scope_that_is_an_earlier_endpoint_is_that_place_however_it_is_spelt() {
    let at = |place: &str| {
        format!("{{ kind: Connection, name: registry, spec: {{ type: schema-registry, {place} }} }}\n---{ORDER}")
    };
    let project = Project::with(&at("endpoint: 'https://registry.invalid:443'"));
    project.apply();
    for scope in ["https://registry.invalid:443", "https://Registry.invalid/"] {
        project.specs(&at(&format!("endpoint: 'https://registry.invalid', scope: '{scope}'")));
        project.assert_converged();
    }
    // Release 0.1.0 recorded such a scope as it was typed.
    let state = ".reconcile/sandbox/state.json";
    project.write(state, project.read(state).replace("registry.invalid", "registry.invalid:443"));
    project.run("apply --yes --prune --allow-data-loss *").succeeds().says("1 unchanged.").changes_nothing();
    assert_eq!(project.records()[0]["scope"], "https://registry.invalid");
}
