//! The source's half of a source-initiated link, and links that sign in with OAuth.

use serde_json::json;

use super::*;
use crate::adopt::terraform::{resource, tfstate};
use crate::harness::conformance::{Case, conformance};

const HALF: &str = "
kind: ClusterLink
name: outward
spec:
  destination: { cluster_id: lkc-far, bootstrap_servers: '127.0.0.1:9', api_key: FAR, api_secret: $(secret.FAR) }
  local: { api_key: NEAR, api_secret: $(secret.NEAR) }
  config: { acl.sync.ms: 5s }
";
const ADOPT: &str = "adopt --from-terraform terraform.tfstate --out specs/found";

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: HALF,
        address: "ClusterLink/outward@standby",
        update: Some(("secret.NEAR", "secret.NEXT")),
        drift: None,
        reads: "*/links",
        count: |project| rows(project, "links").len(),
    }
);

fn names(configs: &Value) -> Vec<&str> {
    configs.as_array().unwrap().iter().map(|config| config["name"].as_str().unwrap()).collect()
}

fn last_write(run: crate::harness::Run) -> Value {
    run.traffic.into_iter().rfind(|line| line["acted"] == true).unwrap()["request"].take()
}

#[test]
fn it_is_created_with_both_keys_and_each_is_rotated_alone() {
    let project = Project::with(&[CONNECTION, HALF].join("---"));
    let request = last_write(project.apply().never_says("stand-in-for"));
    assert_eq!((&request["destination_cluster_id"], &request["source_cluster_id"]), (&json!("lkc-far"), &Value::Null));
    let local = ["local.sasl.jaas.config", "local.sasl.mechanism", "local.security.protocol"];
    let others = ["acl.sync.ms", "bootstrap.servers", "connection.mode", "link.mode"];
    let theirs = ["sasl.jaas.config", "sasl.mechanism", "security.protocol"];
    assert_eq!(names(&request["configs"]), [&others[..], &local, &theirs].concat());
    assert_eq!(request["configs"][3]["value"], "SOURCE");
    project.change("secret.NEAR", "secret.NEXT");
    assert_eq!(names(&last_write(project.apply())["data"]), local);
    project.change("destination:", "source:");
    project.run("plan").exits(1).says("--replace");
}

#[test]
fn mistakes_are_found_offline() {
    for (from, to, message) in [
        ("  local:", "  source: { cluster_id: a }\n  local:", "give `source`, or"),
        ("acl.sync.ms: 5s", "link.mode: destination", "has the mode SOURCE"),
        ("acl.sync.ms: 5s", "local.sasl.jaas.config: a", "give this or `local.api_key`"),
    ] {
        Project::with(&[CONNECTION, &HALF.replace(from, to)].join("---")).run("validate").exits(1).says(message);
    }
}

/// The link exists, and Terraform's state has it with these credentials for both ends.
fn in_terraform(document: &str, credentials: &Value) -> Project {
    let project = applied(&[CONNECTION, document]);
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    let link = json!({
        "id": "lkc-standby/outward", "link_name": "outward", "link_mode": "SOURCE", "connection_mode": "OUTBOUND", "config": {},
        "source_kafka_cluster": [{ "id": "lkc-standby", "rest_endpoint": "http://127.0.0.1:9", "credentials": credentials }],
        "destination_kafka_cluster": [{ "id": "lkc-far", "bootstrap_endpoint": "127.0.0.1:9", "credentials": credentials }],
    });
    project.write("terraform.tfstate", tfstate(&[resource("confluent_cluster_link", "it", &[link])]));
    project
}

fn paths(project: &Project) -> Vec<String> {
    project.records()[0]["applied"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn it_is_discovered_imported_and_given_back() {
    let project = in_terraform(HALF, &json!([{ "key": "KEY", "secret": "private-value" }]));
    for command in ["adopt --discover --out specs/found", ADOPT] {
        let project = project.fork();
        project.run(command).succeeds().says("1 adopted").changes_nothing();
        let paths = paths(&project);
        assert!(
            ["destination.api_secret", "local.api_secret"].iter().all(|it| paths.contains(&it.to_string())),
            "{paths:?}"
        );
        project.assert_converged();
        (project.run("state forget * --import-blocks").succeeds())
            .says("outward/SOURCE/OUTBOUND/lkc-standby/lkc-far")
            .says("IMPORT_SOURCE_KAFKA_REST_ENDPOINT")
            .says("IMPORT_DESTINATION_KAFKA_BOOTSTRAP_ENDPOINT");
    }
}

#[test]
fn one_that_was_made_under_oauth_gets_its_live_settings_and_a_variable_for_each_secret() {
    let settings = [
        "security.protocol: SASL_SSL",
        "sasl.mechanism: OAUTHBEARER",
        "sasl.login.callback.handler.class: org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
        "sasl.oauthbearer.token.endpoint.url: 'http://127.0.0.1:9/token'",
        "sasl.jaas.config: $(secret.JAAS)",
    ];
    let config = settings.map(|setting| format!("{setting}, local.{setting}")).join(", ");
    let spec =
        format!("destination: {{ cluster_id: lkc-far, bootstrap_servers: '127.0.0.1:9' }}, config: {{ {config} }}");
    let project = in_terraform(&format!("\n{{ kind: ClusterLink, name: outward, spec: {{ {spec} }} }}"), &json!([]));
    project
        .run(ADOPT)
        .succeeds()
        .says("OUTWARD_SASL_JAAS_CONFIG")
        .says("OUTWARD_LOCAL_SASL_JAAS_CONFIG")
        .changes_nothing();
    project.run("render").succeeds().says("http://127.0.0.1:9/token").never_says(".invalid");
    assert_eq!(paths(&project).iter().filter(|path| path.starts_with("config.")).count(), 10);
    project.assert_converged();
}
