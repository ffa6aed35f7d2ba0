//! `SchemaExporter`.

use super::*;

const EXPORTER: &str = "
kind: SchemaExporter
name: standby
spec:
  subjects: [b, a]
  context_type: custom
  context: shop
  destination: { rest_endpoint: 'http://127.0.0.2:9', api_key: KEY, api_secret: $(secret.STANDBY) }
";

fn exporter(project: &Project, route: &str) -> Value {
    project.get(&format!("{HOST}/exporters/standby{route}"))
}

fn steps(routes: &[&str]) -> Vec<String> {
    routes.iter().map(|route| format!("PUT /exporters/standby{route}")).collect()
}

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: EXPORTER,
        address: "SchemaExporter/standby@registry",
        update: Some(("[b, a]", "[b, c]")),
        drift: Some(|project| drop(project.by_hand("PUT", &format!("{HOST}/exporters/standby/pause"), &Value::Null))),
        reads: "/exporters/*",
        count: |project| project.get(&format!("{HOST}/exporters")).as_array().unwrap().len(),
    }
);

#[test]
fn it_is_paused_for_a_change_and_left_as_declared() {
    let project = applied(&[EXPORTER]);
    project.change("secret.STANDBY", "secret.ROTATED");
    assert_eq!(project.apply().never_says("stand-in-for").writes(), steps(&["/pause", "", "/resume"]));
    assert!(!project.read(".reconcile/sandbox/state.json").contains("stand-in-for"));
    project.change("context: shop", "context: store\n  state: paused\n  reset_on_update: true");
    assert_eq!(project.apply().says("exports everything again").writes(), steps(&["/pause", "/reset", ""]));
    project.change("paused", "running");
    assert_eq!(project.apply().writes(), steps(&["/resume"]));
    project.assert_converged();
}

#[test]
fn a_new_one_may_be_paused() {
    let project = applied(&[&format!("{EXPORTER}  state: paused\n")]);
    assert_eq!(exporter(&project, "/status")["state"], "PAUSED");
    project.assert_converged();
}

#[test]
fn a_refused_change_leaves_it_running() {
    let project = applied(&[EXPORTER]);
    project.change("[b, a]", "[c]");
    let refusal = "{ speed: 1000, faults: [{ method: PUT, path: /exporters/standby, status: 409, code: 40952 }] }";
    assert_eq!(project.run_under(refusal, "apply --yes").exits(1).writes(), steps(&["/pause", "/resume"]));
}

#[test]
fn what_leaves_the_spec_is_reset_and_what_others_set_stays() {
    let project = applied(&[&format!("{EXPORTER}  subject_rename_format: dc_${{subject}}\n  config: {{ ours: 1 }}\n")]);
    let mut config = exporter(&project, "/config");
    config["theirs"] = "2".into();
    let edit = |project: &Project, config: &Value| {
        project.by_hand("PUT", &format!("{HOST}/exporters/standby/pause"), &Value::Null);
        project.by_hand("PUT", &format!("{HOST}/exporters/standby"), &json!({ "config": config }));
    };
    edit(&project, &config);
    project.specs(&[CONNECTION, EXPORTER].join("---"));
    project.change("  subjects: [b, a]\n  context_type: custom\n  context: shop\n", "");
    project.apply();
    let now = exporter(&project, "");
    let settings = json!([
        now["subjects"],
        now["contextType"],
        now["subjectRenameFormat"],
        now["config"]["ours"],
        now["config"]["theirs"]
    ]);
    assert_eq!(settings, json!([["*"], "AUTO", "${subject}", null, "2"]));
    project.assert_converged();

    config["bearer.auth.client.secret"] = "hunter2".into();
    edit(&project, &config);
    project.change("KEY", "OTHER");
    project.run("apply --yes").exits(1).says("does not give out `config.bearer.auth.client.secret`").changes_nothing();
}

#[test]
fn one_that_stops_itself_fails_the_apply_with_its_reason_and_is_resumed_by_the_next() {
    let project = declared(&[EXPORTER]);
    let script = "{ speed: 1000, scripts: [{ resource: SchemaExporter/*, states: [{ state: PAUSED, message: the key is refused }] }] }";
    project.run_under(script, "apply --yes --wait timeout=24h").exits(1).says("the key is refused");
    assert_eq!(project.apply().writes(), steps(&["/resume"]));
    project.assert_converged();
}

#[test]
fn a_registry_without_exporters_or_keys_says_so_and_is_still_discovered() {
    let lacking = "faults: [{ path: '/exporters*', status: 404 }, { path: '/dek-registry*', status: 404 }]";
    declared(&[EXPORTER]).run_under(lacking, "plan").exits(3).says("only Confluent Cloud and Confluent Platform");
    declared(&[]).run_under(lacking, "adopt --discover").succeeds().never_says("skipped");
}

#[test]
fn mistakes_are_found_offline() {
    for (from, to, message) in [
        ("  context_type: custom\n", "", "go together"),
        ("[b, a]", "[]", "at least one subject"),
        ("api_key: KEY, ", "", "or neither"),
        ("http://127.0.0.2:9", "nowhere", "an endpoint is a URL"),
        ("context: shop", "context: shop\n  config: { schema.registry.url: a }", "`destination` sets this"),
    ] {
        declared(&[&EXPORTER.replace(from, to)]).run("validate").exits(1).says(message);
    }
}
