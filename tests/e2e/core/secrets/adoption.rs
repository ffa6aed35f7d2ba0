//! Secrets in what `adopt` writes.

use serde_json::{Value, json};

use super::*;
use crate::adopt::terraform::{resource, tfstate};

fn made_by_hand(settings: &[(&str, &str)]) -> (Project, Value) {
    let project = project(&[]);
    let usual =
        [("name", "sink"), ("connector.class", "S3_SINK"), ("topics", "orders"), ("ref", "${file:/a:password}")];
    let config: Value = usual.iter().chain(settings).copied().collect();
    project.by_hand("POST", &format!("{CONNECT}/connectors"), &json!({ "name": "sink", "config": config }));
    (project, config)
}

fn written(project: &Project) -> String {
    let files = std::fs::read_dir(project.path("found")).unwrap();
    let text: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(!text.contains(MARKER), "{text}");
    assert_clean(project, STATE);
    text
}

#[test]
fn discovery_writes_a_variable_for_each_form() {
    let (project, _) = made_by_hand(&TYPED);
    project.run("adopt --discover --out found").succeeds().never_says(MARKER);
    let text = written(&project);
    assert_eq!(text.matches("$(secret.SINK_").count(), TYPED.len(), "{text}");
    assert!(text.contains("${file:/a:password}"), "{text}");
}

#[test]
fn what_terraform_does_not_call_sensitive_is_judged_too() {
    let (project, config) = made_by_hand(&TYPED[..9]);
    let attributes = json!({
        "id": "lcc-000001", "environment": [{ "id": "env-a" }], "kafka_cluster": [{ "id": "lkc-a" }],
        "config_nonsensitive": config,
    });
    project.write("terraform.tfstate", tfstate(&[resource("confluent_connector", "sink", &[attributes])]));
    project.run("adopt --from-terraform terraform.tfstate --out found").succeeds().never_says(MARKER);
    assert_eq!(written(&project).matches("$(secret.SINK_").count(), 9);
}

#[test]
fn a_field_that_takes_no_secret_is_left_out_and_named() {
    let project =
        Project::with("{ kind: Connection, name: r, spec: { type: rancher, endpoint: 'https://rancher.invalid' } }");
    let body = json!({ "name": "shop", "clusterId": "local", "description": TYPED[1].1 });
    project.by_hand("POST", "rancher.invalid/v3/projects", &body);
    project.run("adopt --discover --out found").succeeds().never_says(MARKER);
    assert!(written(&project).contains("# `description` is left out"));
}

#[test]
fn a_secret_that_was_set_by_hand_is_not_copied_into_the_spec() {
    let project = applied(&[&connector_with(&[("url", "db://db")])]);
    set_by_hand(&project, "url", TYPED[3].1);
    project.run("plan").succeeds().says("~ config.url: (secret) → db://db").never_says(MARKER);
    project.run("adopt --write").says("it is a secret").never_says(MARKER);
    assert_clean(&project, "specs/main.yaml");
}
