//! Secrets are real only outside `--sandbox`, so these tests talk to `sandbox serve`.

mod adoption;
mod messages;
mod records;
mod typed;

use crate::harness::{Project, Run, Server};
use crate::kinds::kafka::*;

/// In every secret, and unchanged by JSON, URL and YAML encoding.
const MARKER: &str = "MARKER7f3a";
const QUICK: &str = "--wait stable_for=0s --wait interval=10ms --wait tolerate_failure_for=0s";

/// Settings with a secret in them, each by another test.
const TYPED: [(&str, &str); 10] = [
    ("connection.url", "jdbc:postgresql://db/app?user=app&password=MARKER7f3a"),
    ("connection.uri", "mongodb://app:MARKER7f3a@db"),
    ("oracle", "jdbc:oracle:thin:scott/MARKER7f3a@db"),
    ("odbc", "Driver=x;UID=app;PWD=MARKER7f3a"),
    ("blob", "https://a.blob.invalid/c?sv=1&sig=MARKER7f3a"),
    ("headers", "Accept:text/plain|Authorization:Bearer MARKER7f3a"),
    ("pem", "-----BEGIN PRIVATE KEY-----\nMARKER7f3a\n-----END PRIVATE KEY-----"),
    ("gcs.credentials.config", "gcs-MARKER7f3a"),
    ("datadog.api.key", "dog-MARKER7f3a"),
    // Only the server says that this one is a password.
    ("aws.access.key.id", "id-MARKER7f3a"),
];
const STATE: &str = ".reconcile/sandbox/state.json";

fn connector_with(settings: &[(&str, &str)]) -> String {
    let lines = settings.iter().map(|(key, value)| format!("    {key}: {value:?}\n"));
    CONNECTOR.to_owned() + &lines.collect::<String>()
}

#[track_caller]
fn assert_clean(project: &Project, file: &str) {
    let text = project.read(file);
    assert!(!text.contains(MARKER), "{file}:\n{text}");
}

/// Changes the live connector's config as someone else would.
fn set_by_hand(project: &Project, key: &str, value: &str) {
    let route = format!("{CONNECT}/connectors/sink/config");
    let mut config = project.get(&route);
    config.as_object_mut().unwrap().retain(|_, value| !value.as_str().unwrap().starts_with("***"));
    config["aws.secret.access.key"] = "x".into();
    config[key] = value.into();
    project.by_hand("PUT", &route, &config);
}

fn served(scenario: &str) -> (Project, Server) {
    let project = Project::empty();
    let server = project.serve(scenario);
    let connector = format!("{CONNECTOR}    url: jdbc://db?key=$(secret.IN_URL)&ssl=true\n");
    let specs = specs(&[TOPIC, &connector]).replace("http://127.0.0.1:9", &server.url);
    project.specs(&specs.replace("cluster_id: lkc-a,", "cluster_id: lkc-a, retry_for: 0s,"));
    for name in ["API_SECRET", "AWS_SECRET", "IN_URL"] {
        project.set_env(name, &format!("{name}/\"{MARKER}\"+x"));
    }
    (project, server)
}

#[track_caller]
fn run(project: &Project, arguments: &str) -> Run {
    let run = project.run_direct(&format!("{arguments} {QUICK} -v")).never_says(MARKER);
    for file in ["reconcile.state.json", "reconcile.state.json.backup"] {
        let state = std::fs::read_to_string(project.path(file)).unwrap_or_default();
        assert!(!state.contains(MARKER), "{state}");
    }
    Run { traffic: project.take_traffic("served.jsonl"), ..run }
}

#[test]
fn no_command_shows_or_stores_a_secret() {
    let (project, _server) = served("");
    for command in
        ["validate", "render", "plan", "apply --yes", "status", "state show Connector/sink", "state forget *", "adopt"]
    {
        run(&project, command).succeeds();
    }
    for command in [
        "render",
        "status",
        "state show Connector/sink",
        "state forget *",
        "adopt",
        "destroy --yes --allow-data-loss *",
        "apply --yes",
    ] {
        run(&project, &format!("{command} -o json")).succeeds();
    }
    // The server returns `url` in clear, so here the live value is a secret too.
    project.set_env("IN_URL", "another-value");
    run(&project, "plan").succeeds().says("~ config.url: (secret) → (secret)");
    project.change("    url: jdbc://db?key=$(secret.IN_URL)&ssl=true\n", "");
    run(&project, "plan -o json").succeeds().says("config.url");
}

#[test]
fn a_secret_that_the_server_echoes_is_removed() {
    for fault in ["writes: true, status: 400", "method: PUT, status: 400", "status: 401, html: true", "status: 500"] {
        let (project, _server) = served(&format!("faults: [{{ {fault}, echo: true }}]"));
        let apply = run(&project, "apply --yes").says("(secret)");
        assert_ne!(apply.code, Some(0));
        run(&project, "apply --yes -o json").says("(secret)");
    }
}

#[test]
fn a_secret_in_a_connectors_trace_is_removed() {
    let trace = format!("'Login failed with AWS_SECRET/\"{MARKER}\"+x'");
    let (project, _server) =
        served(&format!("scripts: [{{ resource: '*', states: [{{ state: FAILED, message: {trace} }}] }}]"));
    for command in ["apply --yes", "status", "plan", "status -o json"] {
        run(&project, command).says("Login failed with (secret)");
    }
}

#[test]
fn a_rotation_is_noticed_and_sent_once() {
    let (project, _server) = served("");
    run(&project, "apply --yes").succeeds();
    project.set_env("API_SECRET", "rotated-credential");
    run(&project, "plan --detailed-exitcode").succeeds();

    project.set_env("AWS_SECRET", "");
    project.set_env("AWS_SECRET_FILE", "aws.txt");
    project.write("aws.txt", format!("AWS_SECRET/\"{MARKER}\"+x\n"));
    run(&project, "plan --detailed-exitcode").succeeds();
    project.write("aws.txt", format!("new-{MARKER}"));
    let apply = run(&project, "apply --yes").succeeds().says("~ config.aws.secret.access.key: (secret) → (secret)");
    assert_eq!(apply.writes(), [format!("PUT {CONNECT}/connectors/sink/config")]);
    run(&project, "plan --detailed-exitcode").succeeds();
}

#[test]
fn a_missing_secret_is_not_checked_and_a_write_that_needs_it_is_refused() {
    let (project, _server) = served("");
    run(&project, "apply --yes").succeeds();
    let with_secret = project.fork();
    project.set_env("AWS_SECRET", "");
    run(&project, "plan --detailed-exitcode").succeeds().says("not checked: the secret AWS_SECRET is not set");
    run(&project, "apply --yes").succeeds().changes_nothing();
    assert_eq!(project.read("reconcile.state.json"), with_secret.read("reconcile.state.json"));

    project.change("tasks.max: 1", "tasks.max: 2");
    run(&project, "plan --detailed-exitcode").exits(2);
    run(&project, "apply --yes").exits(1).says("set AWS_SECRET or AWS_SECRET_FILE").changes_nothing();
    project.change("S3_SINK", "GcsSink");
    run(&project, "apply --yes --replace * --allow-data-loss *").exits(1).says("AWS_SECRET").changes_nothing();
}

#[test]
fn a_credential_falls_back_to_the_terraform_providers_variable() {
    let (project, _server) = served("");
    project.change(", api_key: key, api_secret: $(secret.API_SECRET)", "");
    let missing =
        run(&project, "plan --target KafkaTopic/*").exits(1).says("or set KAFKA_API_KEY").says("specs/main.yaml:");
    assert!(missing.requests().is_empty());
    project.set_env("KAFKA_API_KEY", "key");
    project.set_env("KAFKA_API_SECRET", MARKER);
    run(&project, "plan --target KafkaTopic/*").succeeds();
}

#[test]
fn a_password_typed_into_a_spec_is_treated_as_a_secret() {
    let project = project(&[&CONNECTOR.replace("$(secret.AWS_SECRET)", MARKER)]);
    project.apply().never_says(MARKER);
    project.run("render").succeeds().never_says(MARKER);
    assert!(!project.read(".reconcile/sandbox/state.json").contains(MARKER));
}
