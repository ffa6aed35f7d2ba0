//! Attributes that no spec can say.

use serde_json::{Value, json};

use super::{ADOPT, resource, tfstate};
use crate::harness::Project;

const SERVER: &str = "/subscriptions/1/resourceGroups/g/providers/Microsoft.DBforPostgreSQL/flexibleServers/orders";

/// The least that converts, for each type.
fn least(resource_type: &str) -> Value {
    match resource_type {
        "azurerm_postgresql_flexible_server" => json!({
            "id": SERVER, "location": "centralus", "version": "16", "sku_name": "GP_Standard_D2ads_v5", "storage_mb": 32768,
            "administrator_login": "orders", "storage_tier": "P4", "create_mode": "Default",
            "authentication": [{ "active_directory_auth_enabled": false, "password_auth_enabled": true, "tenant_id": "" }],
        }),
        "confluent_schema" => json!({ "id": "lsrc-1/a/latest", "subject_name": "a", "format": "JSON", "schema": "{}" }),
        "confluent_kafka_cluster" => json!({
            "id": "lkc-1", "display_name": "a", "cloud": "AWS", "region": "eu-west-1", "environment": [{ "id": "env-1" }],
            "dedicated": [{ "cku": 1, "zones": ["a"], "encryption_key": "" }],
        }),
        "confluent_kafka_topic" => json!({ "id": "lkc-1/a", "topic_name": "a", "partitions_count": 1 }),
        "rancher2_cluster" => json!({ "id": "c-abcde", "name": "a", "fleet_workspace_name": "fleet-default" }),
        "rancher2_project" => json!({ "id": "c-abcde:p-abcde", "name": "a", "cluster_id": "c-abcde" }),
        _ => {
            json!({ "id": "c-abcde:a", "name": "a", "cluster_id": "c-abcde", "role_template_id": "r", "user_id": "u-abcde" })
        }
    }
}

/// The result of a dry run for one instance, what it does not carry over, and whether there is a hand-off.
fn preview(resource_type: &str, more: &Value) -> (Value, Vec<Value>, bool) {
    let mut attributes = least(resource_type);
    attributes.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let project = Project::empty();
    project.write("terraform.tfstate", tfstate(&[resource(resource_type, "it", &[attributes])]));
    let report = project.run(&format!("{ADOPT} --dry-run -o json")).succeeds().never_says("private-value").json();
    let entry = &report["resources"][0];
    let attributes = entry["not_carried"].as_array().unwrap().iter().map(|it| it["attribute"].clone());
    (entry["result"].clone(), attributes.collect(), report["hand_off"] != json!([]))
}

#[test]
fn what_bears_on_security_or_data_keeps_the_resource_with_terraform() {
    let server = "azurerm_postgresql_flexible_server";
    for (resource_type, more, attribute) in [
        (server, json!({ "cluster": [{ "size": 2 }] }), "cluster"),
        (
            "confluent_kafka_cluster",
            json!({ "dedicated": [{ "cku": 1, "encryption_key": "k" }] }),
            "dedicated.encryption_key",
        ),
        ("rancher2_cluster", json!({ "enable_network_policy": true }), "enable_network_policy"),
        ("confluent_kafka_topic", json!({ "encryption": [{ "mode": "private-value" }] }), "encryption"),
    ] {
        assert_eq!(preview(resource_type, &json!({})), (json!("adopted"), vec![], true), "{resource_type}");
        assert_eq!(preview(resource_type, &more), (json!("skipped"), vec![json!(attribute)], false));
    }
}

#[test]
fn anything_else_that_is_set_is_named() {
    let throttle = "leader.replication.throttled.replicas";
    let limits = json!([{ "project_limit": [{ "extended": { "requests.gpu": "1" } }] }]);
    for (resource_type, more, attribute) in [
        ("confluent_schema", json!({ "recreate_on_update": true }), "recreate_on_update"),
        ("confluent_kafka_cluster", json!({ "timeouts": { "create": "5h" } }), "timeouts"),
        ("confluent_kafka_topic", json!({ "colour": "private-value" }), "colour"),
        ("confluent_kafka_topic", json!({ "config": { throttle: "*" } }), &format!("config.{throttle}")),
        ("azurerm_postgresql_flexible_server", json!({ "create_mode": "GeoRestore" }), "create_mode"),
        ("rancher2_cluster", json!({ "fleet_workspace_name": "team" }), "fleet_workspace_name"),
        ("rancher2_project", json!({ "resource_quota": limits }), "resource_quota.project_limit.extended"),
        ("rancher2_cluster_role_template_binding", json!({ "labels": { "team": "a" } }), "labels"),
    ] {
        assert_eq!(preview(resource_type, &more), (json!("adopted"), vec![json!(attribute)], true));
    }
}

#[test]
fn a_real_run_names_them_and_hands_off_only_the_rest() {
    let project = super::kafka_estate();
    let state = project.read("terraform.tfstate");
    let state = state.replace(r#""id":"lcc-1""#, r#""id":"lcc-1","timeouts":{"create":"1h"}"#);
    project.write(
        "terraform.tfstate",
        state.replace(r#""topic_name":"orders""#, r#""topic_name":"orders","kms_key":"k""#),
    );
    (project.run(ADOPT).succeeds().says("4 adopted, 4 skipped"))
        .says("not carried over: `timeouts`")
        .says("no spec can say what bears on security or data in `kms_key`");
    assert!(project.record("KafkaTopic/orders@lkc-a").is_none());
    assert!(!project.read("specs/hand-off.sh").contains("orders"));
    for file in ["specs/hand-off.tf", "specs/hand-off.tofu"] {
        assert!(project.read(file).contains("Only some instances of module.team.confluent_kafka_topic.all"));
    }
}

#[test]
fn a_type_that_has_no_kind_on_purpose_says_why() {
    let types = "tag tag_binding business_metadata business_metadata_binding catalog_entity_attributes schema_registry_dek \
        invitation rtce_topic flink_materialized_table flink_compute_pool_config provider_integration_setup \
        provider_integration_authorization tf_importer";
    let resources = types.split(' ').map(|name| resource(&format!("confluent_{name}"), "it", &[json!({ "id": "a" })]));
    let project = Project::empty();
    project.write("terraform.tfstate", tfstate(&Vec::from_iter(resources)));
    let run = project.run(&format!("{ADOPT} --dry-run -o json")).succeeds().says("the data catalog");
    assert_eq!(run.stdout.matches("it stays with Terraform: ").count(), 13, "{run}");
    assert_eq!(run.json()["hand_off"], json!([]));
}

#[test]
fn a_clusters_settings_are_adopted_and_go_back() {
    let project = Project::empty();
    let settings = json!({ "data": [{ "name": "log.retention.ms", "value": "604800000" }] });
    project.by_hand("POST", "/kafka/v3/clusters/lkc-a/broker-configs:alter", &settings);
    let attributes = json!({
        "id": "lkc-a", "config": { "log.retention.ms": "604800000" }, "kafka_cluster": [{ "id": "lkc-a" }],
        "rest_endpoint": "http://127.0.0.1:9", "credentials": [{ "key": "KEY", "secret": "private-value" }],
    });
    project.write("terraform.tfstate", tfstate(&[resource("confluent_kafka_cluster_config", "it", &[attributes])]));
    project
        .run(ADOPT)
        .succeeds()
        .says("adopted KafkaClusterConfig/cluster")
        .never_says("not carried")
        .changes_nothing();
    project.run("render").succeeds().says("log.retention.ms: 7d");
    project.assert_converged();
    (project.run("state forget * --import-blocks").succeeds())
        .says("to = confluent_kafka_cluster_config.cluster\n  id = \"lkc-a\"");
}

#[test]
fn a_value_that_terraform_hides_is_a_secret_under_any_key() {
    let config = json!({ "name": "sink", "connector.class": "A", "tenant": "private-value", "topics": "orders" });
    let hidden = json!([[
        { "type": "get_attr", "value": "config" },
        { "type": "index", "value": { "value": "tenant", "type": "string" } },
    ]]);
    let instance = json!({ "attributes": { "name": "sink", "config": config }, "sensitive_attributes": hidden });
    let project = Project::empty();
    project.write("terraform.tfstate", tfstate(&[resource("kafka-connect_connector", "sink", &[instance])]));
    project.run(&format!("{ADOPT} --dry-run")).succeeds().says("SINK_TENANT").never_says("SINK_TOPICS");
}
