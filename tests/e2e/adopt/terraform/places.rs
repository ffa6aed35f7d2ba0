//! Each `provider` block is a place of its own.

use serde_json::{Value, json};

use super::{ADOPT, resource, tfstate};
use crate::adopt::{make_connector, make_topic};
use crate::harness::Project;

const PROVIDER: &str = r#"provider["a/b"]"#;

/// One instance, under a provider block in that module and with that alias.
fn under(module: &str, alias: &str, resource_type: &str, attributes: Value) -> Value {
    let mut resource = resource(resource_type, &format!("in_{alias}"), &[attributes]);
    let module = Some(format!("module.{module}")).filter(|_| !module.is_empty());
    let parts = [module.as_deref().unwrap_or_default(), PROVIDER, alias];
    resource["provider"] = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".").into();
    resource["module"] = module.into();
    resource
}

fn confluent_topic(cluster: &str) -> Value {
    json!({ "id": format!("{cluster}/orders"), "topic_name": "orders", "partitions_count": 3, "credentials": [] })
}

/// The addresses that a dry run gives, and the variables that it asks for.
fn preview(project: &Project, resources: &[Value]) -> (Vec<String>, String) {
    project.write("terraform.tfstate", tfstate(resources));
    let report = project.run_direct(&format!("{ADOPT} --dry-run -o json")).succeeds().json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let addresses = report["resources"].as_array().unwrap().iter().map(|entry| text(&entry["address"]));
    (addresses.collect(), report["unset_variables"].as_array().unwrap().iter().map(text).collect::<Vec<_>>().join(" "))
}

#[test]
fn aliases_and_modules_get_connections_and_variables_of_their_own() {
    let topic = json!({ "name": "orders", "partitions": 3 });
    let cluster = json!({ "id": "c-abcde", "name": "shop" });
    let account = |id: &str| json!({ "id": id, "display_name": "app" });
    for (resources, addresses, variables) in [
        (
            [under("prod", "", "kafka_topic", topic.clone()), under("dr", "", "kafka_topic", topic.clone())],
            ["KafkaTopic/orders@kafka-dr", "KafkaTopic/orders@kafka-prod"],
            "KAFKA_BOOTSTRAP_SERVERS_DR KAFKA_BOOTSTRAP_SERVERS_PROD",
        ),
        (
            [under("eu", "", "kafka_topic", topic.clone()), under("", "eu", "kafka_topic", topic)],
            ["KafkaTopic/orders@kafka-eu", "KafkaTopic/orders@kafka-eu-2"],
            "KAFKA_BOOTSTRAP_SERVERS_EU KAFKA_BOOTSTRAP_SERVERS_EU_2",
        ),
        (
            [under("", "", "rancher2_cluster", cluster.clone()), under("", "eu", "rancher2_cluster", cluster)],
            ["RancherCluster/shop@rancher", "RancherCluster/shop@rancher-eu"],
            "RANCHER_URL RANCHER_URL_EU RANCHER_EU_TOKEN RANCHER_TOKEN_KEY",
        ),
        (
            ["eu", "us"]
                .map(|alias| under("", alias, "confluent_kafka_topic", confluent_topic(&format!("lkc-{alias}")))),
            ["KafkaTopic/orders@kafka-eu", "KafkaTopic/orders@kafka-us"],
            "KAFKA_REST_ENDPOINT_EU KAFKA_REST_ENDPOINT_US KAFKA_EU_API_KEY KAFKA_EU_API_SECRET KAFKA_US_API_KEY KAFKA_US_API_SECRET",
        ),
        (
            [("", "sa-1"), ("partner", "sa-2")]
                .map(|(alias, id)| under("", alias, "confluent_service_account", account(id))),
            ["ServiceAccount/app@confluent", "ServiceAccount/app@confluent-partner"],
            "CONFLUENT_CLOUD_API_KEY CONFLUENT_CLOUD_API_SECRET CONFLUENT_PARTNER_API_KEY CONFLUENT_PARTNER_API_SECRET",
        ),
    ] {
        assert_eq!(preview(&Project::empty(), &resources), (addresses.map(String::from).into(), variables.into()));
    }
}

#[test]
fn blocks_of_one_organisation_share_a_connection() {
    let environment = |alias: &str, id: &str| {
        let crn = format!("crn://confluent.cloud/organization=1/environment={id}");
        under("", alias, "confluent_environment", json!({ "id": id, "display_name": id, "resource_name": crn }))
    };
    let (addresses, _) = preview(&Project::empty(), &[environment("eu", "env-1"), environment("us", "env-2")]);
    assert_eq!(addresses, ["ConfluentEnvironment/env-1@confluent", "ConfluentEnvironment/env-2@confluent"]);
}

#[test]
fn the_connection_of_one_block_is_not_taken_for_anothers() {
    let project = Project::with(
        "{ kind: Connection, name: rancher-eu, spec: { type: rancher, endpoint: 'http://127.0.0.1:9' } }",
    );
    let cluster = |alias| under("", alias, "rancher2_cluster", json!({ "id": "c-abcde", "name": "shop" }));
    let (addresses, variables) = preview(&project, &[cluster(""), cluster("eu")]);
    assert_eq!(addresses, ["RancherCluster/shop@rancher", "RancherCluster/shop@rancher-eu"]);
    assert_eq!(variables, "RANCHER_URL RANCHER_TOKEN_KEY");
}

#[test]
fn one_variable_never_serves_two_clusters() {
    let project = Project::empty();
    make_topic(&project, "orders", 3, &[]);
    let topics = [("eu", "lkc-a"), ("us", "lkc-b")]
        .map(|(alias, cluster)| under("", alias, "confluent_kafka_topic", confluent_topic(cluster)));
    project.write("terraform.tfstate", tfstate(&topics));
    project.set_env("KAFKA_REST_ENDPOINT", "http://127.0.0.1:9");
    project.run(ADOPT).exits(3).says("0 adopted, 2 unknown").says("set KAFKA_REST_ENDPOINT_US");
    project.set_env("KAFKA_REST_ENDPOINT_EU", "http://127.0.0.1:9");
    project.run(ADOPT).exits(3).says("1 adopted, 1 unknown");
    assert!(project.read("specs/connections.yaml").contains("api_secret: $(secret.KAFKA_EU_API_SECRET)"));
    assert!(!project.read("specs/hand-off.tf").contains("in_us"));

    // Alone, it reads the provider's own variable.
    let (_, variables) = preview(&Project::empty(), &topics[..1]);
    assert_eq!(variables, "KAFKA_REST_ENDPOINT KAFKA_API_KEY KAFKA_API_SECRET");
}

#[test]
fn connections_are_reached_as_the_declared_cloud_connection_is() {
    let project = Project::with(
        "kind: Connection\nname: cloud\nspec:\n  type: confluent-cloud\n  endpoint: $(env.CLOUD)\n  \
         oauth: { identity_pool: pool-1, token_file: ../token }\n",
    );
    project.write("token", "made-up-token");
    project.set_env("CLOUD", "http://127.0.0.1:9");
    make_topic(&project, "orders", 3, &[]);
    make_connector(&project, "sink", &json!({}));
    let connector = json!({
        "id": "lcc-1", "environment": [{ "id": "env-a" }], "kafka_cluster": [{ "id": "lkc-a" }],
        "config_nonsensitive": { "name": "sink", "connector.class": "S3_SINK", "topics": "orders", "tasks.max": "1" },
    });
    let mut topic = confluent_topic("lkc-a");
    topic["rest_endpoint"] = json!("http://127.0.0.1:9");
    let resources = [under("", "", "confluent_connector", connector), under("", "", "confluent_kafka_topic", topic)];
    project.write("terraform.tfstate", tfstate(&resources));
    project.run(&format!("{ADOPT} --out specs/found")).succeeds().says("2 adopted");
    let connections = project.read("specs/found/connections.yaml");
    assert_eq!(connections.matches("token_file: \"../../token\"\n").count(), 2, "{connections}");
    assert_eq!(connections.matches("endpoint: $(env.CLOUD)\n").count(), 1, "{connections}");
    crate::adopt::assert_nothing_to_change(&project);
}

#[test]
fn a_declared_registry_is_known_by_its_id() {
    let registry = |name: &str, port: u16| {
        format!(
            "{{ kind: Connection, name: {name}, spec: {{ type: schema-registry, endpoint: 'http://127.0.0.1:{port}', cluster_id: lsrc-{name} }} }}\n"
        )
    };
    let project = Project::with(&[registry("a", 8), registry("b", 9)].join("---\n"));
    let schema = json!({ "id": "lsrc-b/orders/latest", "subject_name": "orders", "format": "JSON", "schema": "{}" });
    assert_eq!(preview(&project, &[under("", "", "confluent_schema", schema)]).0, ["Schema/orders@b"]);
}
