//! `RegistryConfig`.

use super::*;

const SUBJECT: &str = "
kind: RegistryConfig
name: clicks
spec: { subject: clicks-value, compatibility_level: full, normalize: true, mode: readwrite }
";
const REGISTRY: &str = "
kind: RegistryConfig
name: defaults
spec: { compatibility_level: full }
";

fn setting(project: &Project, route: &str) -> Value {
    let (status, reply) = project.call("GET", &format!("{HOST}/{route}"), &Value::Null);
    if status == 404 { Value::Null } else { reply }
}

fn put(project: &Project, route: &str, body: Value) {
    project.by_hand("PUT", &format!("{HOST}/{route}"), &body);
}

fn config(spec: &str) -> String {
    format!("\n{{ kind: RegistryConfig, name: it, spec: {{ {spec} }} }}\n")
}

conformance!(
    of_a_subject,
    Case {
        base: CONNECTION,
        document: SUBJECT,
        address: "RegistryConfig/clicks@registry",
        update: Some(("full, normalize: true, mode: readwrite", "forward, mode: readonly")),
        drift: Some(|project| put(project, "mode/clicks-value", json!({ "mode": "READWRITE" }))),
        reads: "/config/*",
        count: |project| usize::from(
            ["config", "mode"].iter().any(|it| !setting(project, &format!("{it}/clicks-value")).is_null())
        ),
    }
);

conformance!(
    of_the_registry,
    Case {
        base: CONNECTION,
        document: REGISTRY,
        address: "RegistryConfig/defaults@registry",
        update: Some(("full", "forward, compatibility_group: major")),
        drift: Some(|project| put(project, "config", json!({ "compatibility": "BACKWARD" }))),
        reads: "/config",
        count: |project| usize::from(setting(project, "config") != json!({ "compatibilityLevel": "BACKWARD" })),
    }
);

#[test]
fn other_peoples_settings_outlast_a_reset_and_a_delete() {
    let project = declared(&[SUBJECT]);
    put(&project, "config/clicks-value", json!({ "compatibilityGroup": "major" }));
    project.apply();
    project.change("compatibility_level: full, ", "");
    project.apply().says("gets the server's default level");
    let mut left = json!({ "compatibilityGroup": "major", "normalize": true, "compatibilityLevel": "BACKWARD" });
    assert_eq!(setting(&project, "config/clicks-value"), left);
    project.assert_converged();
    project.run("destroy --yes").succeeds().says("`normalize` is reset");
    left.as_object_mut().unwrap().remove("normalize");
    assert_eq!((setting(&project, "config/clicks-value"), setting(&project, "mode/clicks-value")), (left, Value::Null));
}

#[test]
fn a_context_is_one_however_it_is_spelt() {
    let project = applied(&[&config("context: staging, compatibility_level: none")]);
    assert_eq!(setting(&project, "config/:.staging:a?defaultToGlobal=true")["compatibilityLevel"], "NONE");
    assert_eq!(setting(&project, "config")["compatibilityLevel"], "BACKWARD");
    project.change("staging", "':.staging:'");
    project.assert_converged();
}

#[test]
fn a_level_comes_before_the_schema_that_needs_it_and_a_read_only_mode_after() {
    for (place, route) in [("", ""), ("subject: order,", "/order")] {
        let project = applied(&[
            &ORDER.replace("  compatibility: backward\n", ""),
            &config(&format!("{place} compatibility_level: full")),
        ]);
        project.change(END, REQUIRED_FIELD);
        project.run("plan").exits(1).says("incompatible");
        project.change("compatibility_level: full", "compatibility_level: forward");
        let (set, register) = (format!("PUT /config{route}"), "POST /subjects/order/versions".to_owned());
        assert_eq!(project.apply().says("not checked").writes(), [set, register.clone()]);

        let mode = format!("PUT /mode{route}");
        project.change(END, OPTIONAL_FIELD);
        project.change("forward", "forward, mode: readonly");
        assert_eq!(project.apply().says("can no longer register").writes(), [register.clone(), mode.clone()]);
        project.change(r#""name": "Order","#, r#""name": "Order", "doc": "More","#);
        project.run("plan").exits(1).says("mode is READONLY");
        project.change("readonly", "readwrite");
        assert_eq!(project.apply().writes(), [mode, register]);
        project.assert_converged();
    }
}

#[test]
fn a_read_only_mode_blocks_other_settings_and_goes_first_in_a_delete() {
    let project = applied(&[&config("subject: a, compatibility_level: full, mode: readonly")]);
    project.change("full", "forward");
    project.run("apply --yes").exits(1).says("set `mode: readwrite`").changes_nothing();
    assert_eq!(project.run("destroy --yes").succeeds().writes(), ["DELETE /mode/a", "DELETE /config/a"]);
}

#[test]
fn the_mode_import_needs_force_where_there_are_schemas() {
    for place in ["", "subject: order,"] {
        let project = applied(&[ORDER]);
        project.specs(&[CONNECTION, ORDER, &config(&format!("{place} mode: import"))].join("---"));
        project.run("apply --yes").exits(1).says("needs `force: true`").changes_nothing();
        project.change("import", "import, force: true");
        project.apply().says("may clash");
        project.assert_converged();
    }
}

#[test]
fn a_level_has_one_owner_and_outlasts_the_other_documents_delete() {
    let both = [ORDER, &config("subject: order, compatibility_level: full")];
    declared(&both).run("plan").exits(1).says("RegistryConfig/it@registry declares this subject's level too");
    let project = applied(&[ORDER]);
    project.specs(&[CONNECTION, both[0], both[1]].join("---"));
    project.run("apply --yes --adopt").exits(1).says("Schema/order@registry declares").changes_nothing();

    project.change("compatibility_level: full", "normalize: true");
    project.apply();
    project.specs(&[CONNECTION, ORDER].join("---"));
    project.run("apply --yes --prune").succeeds();
    assert_eq!(setting(&project, "config/order"), json!({ "compatibilityLevel": "BACKWARD" }));
    project.assert_converged();
}

#[test]
fn a_declared_level_none_is_not_taken_for_a_deleted_subjects() {
    let (plain, unchecked) =
        (ORDER.replace("  compatibility: backward\n", ""), config("subject: order, compatibility_level: none"));
    let project = applied(&[&plain, &unchecked]);
    project.run("destroy --yes --allow-data-loss * --target Schema/order").succeeds();
    assert_eq!(project.apply().writes(), ["POST /subjects/order/versions"]);
    project.assert_converged();
}

#[test]
fn an_alias_is_made_and_removed_and_no_schema_is_written_through_it() {
    let project = applied(&[ORDER, &config("subject: short, alias: order")]);
    assert_eq!(latest(&project, "short")["subject"], "order");
    project.run("destroy --yes --target RegistryConfig/it").succeeds();
    assert_eq!(setting(&project, "config/short"), Value::Null);
    declared(&[ORDER, &config("subject: order, alias: other")]).run("plan").exits(1).says("makes the subject an alias");
}

#[test]
fn settings_are_discovered_without_the_level_that_a_schema_has() {
    let project = declared(&[]);
    for subject in ["a", "b", ":.team:c"] {
        project.by_hand("POST", &format!("{HOST}/subjects/{subject}/versions"), &json!({ "schema": "\"int\"" }));
    }
    put(&project, "config/a", json!({ "compatibility": "FULL" }));
    put(&project, "config/b", json!({ "compatibility": "FULL", "normalize": true }));
    put(&project, "mode/:.team:", json!({ "mode": "READONLY" }));
    project.run("adopt --discover --out specs/found").succeeds().says("5 adopted").changes_nothing();
    let applied = |name: &str| project.record(&format!("RegistryConfig/{name}@registry")).unwrap()["applied"].clone();
    assert_eq!(applied("b"), json!({ "subject": "b", "normalize": "true" }));
    assert_eq!(applied("team"), json!({ "context": "team", "mode": "readonly" }));
    project.assert_converged();
}

#[test]
fn mistakes_are_found_offline() {
    for (spec, message) in [
        ("subject: a", "at least one setting"),
        ("subject: a, context: b, mode: import", "not both"),
        ("subject: ':.team:', mode: import", "give `context`"),
        ("context: '.', mode: import", "cannot name a context"),
        ("alias: a", "only a `subject`"),
        ("subject: a, alias: a", "alias of itself"),
    ] {
        declared(&[&config(spec)]).run("validate").exits(1).says(message);
    }
}
