use std::path::Path;

use serde_json::json;

use crate::harness::Project;
use crate::kinds::kafka::*;

#[test]
fn the_examples_apply_and_then_plan_no_change() {
    let project = Project::empty();
    project.import("specs", "specs");
    project.run_direct("validate").succeeds();
    project.run("apply --yes --wait timeout=24h").succeeds().says("simulated");
    project.assert_converged();
    project.run("status").succeeds();
    assert!(!project.path("reconcile.state.json").exists());

    project.run_direct("sandbox reset").succeeds();
    assert_eq!(project.run("plan -o json").succeeds().json()["summary"]["unchanged"], 0);
}

#[test]
fn the_completion_scripts_are_current() {
    for (shell, file) in
        [("bash", "reconcile.bash"), ("zsh", "_reconcile"), ("fish", "reconcile.fish"), ("powershell", "reconcile.ps1")]
    {
        let script = Project::empty().run_direct(&format!("completions {shell}")).succeeds().stdout;
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("completions").join(file);
        if std::env::var_os("UPDATE_COMPLETIONS").is_some() {
            std::fs::write(&path, &script).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == script,
            "{file} is stale: run UPDATE_COMPLETIONS=1 cargo test completion"
        );
    }
}

#[test]
fn colour_follows_the_flag_and_no_color() {
    let project = project(&[TOPIC]);
    project.run("plan").never_says("\u{1b}");
    project.run("plan --color always").says("\u{1b}[32m");
    project.set_env("CLICOLOR_FORCE", "1");
    project.run("plan").says("\u{1b}[32m");
    project.run("plan --color never").never_says("\u{1b}");
    project.set_env("NO_COLOR", "1");
    project.run("plan").never_says("\u{1b}");
}

#[test]
fn adopt_lists_what_differs_and_a_dry_run_records_nothing() {
    let project = project(&[TOPIC, ACL]);
    project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": "orders", "partitions_count": 2 }));
    project.run("adopt --dry-run").succeeds().says("would adopt KafkaTopic/orders@main");
    assert!(project.records().is_empty());
    project.run("adopt KafkaAcl/app").exits(1).says("it does not exist");
    project.run("adopt KafkaTopic/*").succeeds().says("partitions: 2 → 3").changes_nothing();
    project.run("plan --only-drift --detailed-exitcode").succeeds();
    assert_eq!(project.run("plan -o json").actions(), ["create KafkaAcl/app@main", "update KafkaTopic/orders@main"]);
}

#[test]
fn status_and_state_report_as_json() {
    let project = applied(&[CONNECTOR]);
    let health = json!({ "address": "Connector/sink@connect", "scope": "lkc-a", "health": "ready", "state": "RUNNING", "message": null });
    assert_eq!(project.run("status -o json").succeeds().json(), json!({ "format_version": 1, "resources": [health] }));
    project.run_under("faults: [{ status: 403 }]", "status").exits(3);

    let listed = json!({ "address": "Connector/sink@connect", "scope": "lkc-a", "status": "ready", "id": "lcc-000001", "protect": false });
    assert_eq!(project.run("state list -o json").json()["resources"], json!([listed]));
    assert_eq!(
        project.run("state show Connector/sink -o json").json()["applied"]["config.aws.secret.access.key"],
        "(secret)"
    );
    project.run("output Connector/sink.idd").exits(1).says("did you mean `id`?");
}

#[test]
fn the_schema_describes_each_kinds_spec() {
    let schema = Project::empty().run_direct("schema").succeeds().json();
    let topic = schema["allOf"]
        .as_array()
        .unwrap()
        .iter()
        .find(|case| case["if"]["properties"]["kind"]["const"] == "KafkaTopic")
        .unwrap();
    let spec = &topic["then"]["properties"]["spec"]["anyOf"][0];
    assert_eq!(
        spec["properties"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["partitions", "replication_factor", "reassignment_throttle", "config", "name"]
    );
    assert_eq!(spec["additionalProperties"], false);
}

#[test]
fn a_closed_pipe_does_not_abandon_an_apply() {
    let project = project(&[TOPIC]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status =
        project.command("apply --yes --sandbox").stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    assert_eq!(status.code(), Some(0));
    project.assert_converged();
}
