use super::*;
use crate::harness::conformance::{Case, conformance};

const TABLE: &str =
    "kind: FlinkStatement\nname: table\nspec: { statement: CREATE TABLE b (id INT), compute_pool: lfcp-1 }";
const REPLACE: &str = "apply --yes --replace FlinkStatement/copy";

conformance!(
    conforms,
    Case {
        base: FLINK,
        document: COPY,
        address: "FlinkStatement/copy@flink",
        update: Some(("stopped: false", "stopped: true")),
        drift: Some(|project| {
            project.by_hand("PUT", &format!("{STATEMENTS}/copy"), &json!({ "spec": { "stopped": false } }));
        }),
        reads: "*/statements*",
        count: |project| count(project, STATEMENTS),
    }
);

fn script(name: &str, on: &str, states: &str) -> String {
    format!("{{ speed: 1000, scripts: [{{ resource: FlinkStatement/{name}, on: {on}, states: [{states}] }}] }}")
}

#[test]
fn other_sql_or_properties_take_both_guards() {
    for (from, to) in [("FROM a", "FROM c"), ("catalog: shop", "catalog: other"), ("sql.current-catalog: shop", "")] {
        let project = applied(&[COPY]);
        let before = statement(&project, "copy")["metadata"]["uid"].clone();
        project.change(from, to);
        project.run("apply --yes").exits(1).says("pass --replace").changes_nothing();
        project.run(REPLACE).exits(1).says("--allow-data-loss").changes_nothing();
        project.run(&format!("{REPLACE} --allow-data-loss *")).succeeds().says("its offsets and its state are lost");
        assert_ne!(statement(&project, "copy")["metadata"]["uid"], before);
        project.assert_converged();
    }
}

#[test]
fn the_same_sql_from_a_file_is_no_change() {
    let project = applied(&[COPY]);
    project.change("statement: INSERT INTO b SELECT * FROM a", "file: copy.sql");
    project.run_direct("validate").exits(1).says("copy.sql");
    project.write("specs/copy.sql", "\u{feff}INSERT INTO b SELECT * FROM a;\r\n");
    project.assert_converged();
    project.write("specs/copy.sql", " ;\n");
    project.run_direct("validate").exits(1).says("the statement is empty");
}

#[test]
fn a_completed_statement_is_a_success_and_is_never_run_again_unasked() {
    let project = applied(&[TABLE]);
    assert_eq!(statement(&project, "table")["status"]["phase"], "COMPLETED");
    project.change("lfcp-1", "lfcp-2, stopped: true");
    project.assert_converged();
    project.by_hand("DELETE", &format!("{STATEMENTS}/table"), &Value::Null);
    while count(&project, STATEMENTS) > 0 {}
    project.run("apply --yes").exits(1).says("has vanished").changes_nothing();
}

#[test]
fn a_failure_is_reported_and_replaces_nothing() {
    let failed = "{ state: FAILED, message: Table b does not exist }";
    let project = project(&[COPY]);
    project.run_under(&script("copy", "create", failed), "apply --yes").exits(1).says("Table b does not exist");
    project.run(&format!("{REPLACE} --allow-data-loss *")).exits(1).changes_nothing();
    assert!(project.record("FlinkStatement/copy@flink").is_some());

    let project = applied(&[COPY]);
    let run = project.run_under(&script("copy", "now", failed), "apply --yes");
    run.succeeds().says("it was ready and is now FAILED").changes_nothing();
}

#[test]
fn a_job_that_recovers_is_waited_for() {
    let states = "{ state: FAILING, for: 2m }, { state: DEGRADED, for: 1m }, { state: RUNNING }";
    let project = project(&[COPY]);
    let patient = "apply --yes --wait timeout=24h --wait tolerate_failure_for=24h";
    project.run_under(&script("copy", "create", states), patient).succeeds();
    assert_eq!(statement(&project, "copy")["status"]["phase"], "RUNNING");
}

#[test]
fn it_moves_to_another_pool_only_as_it_is_resumed() {
    let project = applied(&[COPY]);
    let before = statement(&project, "copy")["metadata"]["uid"].clone();
    for stopped in ["false", "true"] {
        let early = project.fork();
        early.change("lfcp-1, principal: sa-1, stopped: false", &format!("lfcp-2, stopped: {stopped}"));
        early.run("apply --yes").exits(1).says("apply `stopped: true` first").changes_nothing();
    }
    project.change("stopped: false", "stopped: true");
    project.apply().says("it stops processing");
    project.change("lfcp-1, principal: sa-1, stopped: true", "lfcp-2, principal: sa-2, stopped: false");
    project.apply();
    let after = statement(&project, "copy");
    assert_eq!([&after["spec"]["compute_pool_id"], &after["spec"]["principal"]], ["lfcp-2", "sa-2"]);
    assert_eq!((&after["metadata"]["uid"], &after["status"]["phase"]), (&before, &json!("RUNNING")));
}

#[test]
fn a_query_cannot_be_resumed() {
    let project = applied(&[&COPY.replace("INSERT INTO b ", "").replace("false", "true")]);
    project.change("stopped: true", "stopped: false");
    project.run("apply --yes").exits(1).says("can be resumed").changes_nothing();
}

#[test]
fn a_successor_waits_for_the_offsets_and_keeps_their_source_from_being_deleted() {
    let next = "kind: FlinkStatement\nname: next\nspec: { statement: INSERT INTO b SELECT 1, properties: { sql.tables.initial-offset-from: copy } }";
    let project = applied(&[COPY, next]);
    project.run("status").succeeds().says("PENDING");
    let destroy = "destroy --yes --allow-data-loss * --target FlinkStatement/copy";
    project.run(destroy).exits(1).says("still used by the FlinkStatement next").changes_nothing();
    project.change("stopped: false", "stopped: true");
    project.apply();
    assert_eq!(statement(&project, "next")["status"]["phase"], "RUNNING");
    project.run(destroy).succeeds();

    project.change("from: copy", "from: next");
    project.run_direct("validate").exits(1).says("its own offsets");
}

#[test]
fn a_secret_property_is_neither_shown_nor_stored_and_its_mask_is_no_change() {
    let project = project(&[&COPY.replace("sql.current-catalog: shop", "sql.secrets.ai: typed-into-the-spec")]);
    for command in ["render", "plan", "apply --yes", "plan --detailed-exitcode"] {
        project.run(command).succeeds().never_says("typed-into");
    }
    assert!(!project.read(".reconcile/sandbox/state.json").contains("typed-into"));
    project.change("the-spec", "another");
    project.run("apply --yes").exits(1).says("--replace").never_says("typed-into").changes_nothing();
}

#[test]
fn other_peoples_statements_cost_no_further_page() {
    let project = applied(&[COPY]);
    let edit = format!(
        "{{ method: POST, path: {STATEMENTS}, repeat: 250, body: {{ name: 'a-{{n}}', spec: {{ statement: SELECT 1 }} }} }}"
    );
    let run = project.run_under(&format!("edits: [{edit}]"), "plan --detailed-exitcode").succeeds();
    assert_eq!(run.requests(), [format!("GET {STATEMENTS}"), format!("GET {STATEMENTS}/copy")]);
    assert_eq!(project.run("plan --unmanaged -o json").json()["unmanaged"].as_array().unwrap().len(), 250);
}

#[test]
fn a_regions_private_endpoint_is_the_same_place_and_another_region_is_not() {
    let project = project(&[COPY]);
    project.change("http://127.0.0.1:9", "https://flink.eu-west-1.aws.confluent.cloud");
    project.apply();
    project.change(".aws.", ".aws.private.");
    project.assert_converged();
    project.change("eu-west-1", "eu-west-2");
    assert!(project.run("plan -o json").actions().contains(&"create FlinkStatement/copy@flink".to_owned()));
}

#[test]
fn its_connection_can_come_from_an_environment_of_the_same_apply() {
    let cloud = "kind: Connection\nname: cloud\nspec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9' }";
    let project = project(&[cloud, "kind: ConfluentEnvironment\nname: prod", COPY]);
    let place = "organization: $(ConfluentEnvironment/prod.crn), environment: $(ConfluentEnvironment/prod.id)";
    project.change("organization: org, environment: env-a", place);
    let organization = project.get("/org/v2/organizations")["data"][0]["id"].as_str().unwrap().to_owned();
    let statements = format!("/sql/v1/organizations/{organization}/environments/env-000001/statements");
    assert_eq!(project.apply().writes()[1], format!("POST {statements}"));
    project.assert_converged();
    let destroyed = project.run("destroy --yes --allow-data-loss *").succeeds().writes();
    assert_eq!(destroyed, [format!("DELETE {statements}/copy"), "DELETE /org/v2/environments/env-000001".into()]);
}
