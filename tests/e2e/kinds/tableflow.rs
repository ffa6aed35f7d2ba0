use serde_json::{Value, json};

use crate::adopt::terraform::{resource, tfstate};
use crate::harness::Project;
use crate::harness::conformance::{Case, conformance};

pub const TOPICS: &str = "/tableflow/v1/tableflow-topics";
const CATALOGS: &str = "/tableflow/v1/catalog-integrations";
pub const PLACE: &str = "environment=env-a&spec.kafka_cluster=lkc-a";

const TABLEFLOW: &str = "
kind: Connection
name: lake
spec: { type: confluent-tableflow, endpoint: 'http://127.0.0.1:9', environment: env-a, cluster_id: lkc-a }
";

const TOPIC: &str = "
kind: TableflowTopic
name: orders
spec: { byob_aws: { bucket_name: lake, provider_integration: cspi-1 }, retention_ms: 14d, table_formats: [iceberg, delta] }
";

const CATALOG: &str = "
kind: CatalogIntegration
name: unity
spec:
  unity: { workspace_endpoint: 'https://unity.invalid', catalog_name: shop, client_id: app, client_secret: $(secret.FIRST), custom_schema: raw }
";

fn applied(documents: &[&str]) -> Project {
    let project = Project::with(&[&[TABLEFLOW], documents].concat().join("\n---\n"));
    project.apply();
    project
}

fn listed(project: &Project, collection: &str) -> Vec<Value> {
    project.get(&format!("{collection}?{PLACE}"))["data"].as_array().unwrap().clone()
}

pub fn placed(mut spec: Value) -> Value {
    (spec["environment"], spec["kafka_cluster"]) = (json!({ "id": "env-a" }), json!({ "id": "lkc-a" }));
    json!({ "spec": spec })
}

conformance!(
    topic,
    Case {
        base: TABLEFLOW,
        document: TOPIC,
        address: "TableflowTopic/orders@lake",
        update: Some(("14d", "21d")),
        drift: Some(|project| {
            project.by_hand("PATCH", &format!("{TOPICS}/orders"), &placed(json!({ "table_formats": ["DELTA"] })));
        }),
        reads: "*/tableflow-topics*",
        count: |project| listed(project, TOPICS).len(),
    }
);

conformance!(
    catalog,
    Case {
        base: TABLEFLOW,
        document: CATALOG,
        address: "CatalogIntegration/unity@lake",
        update: Some(("FIRST", "SECOND")),
        drift: Some(|project| {
            let spec = json!({ "config": { "kind": "Unity", "catalog_name": "other" } });
            project.by_hand("PATCH", &format!("{CATALOGS}/tci-000001"), &placed(spec));
        }),
        reads: "*/catalog-integrations*",
        count: |project| listed(project, CATALOGS).len(),
    }
);

#[test]
fn its_key_its_cluster_and_its_role_can_come_from_the_same_apply() {
    let control = "
kind: Connection
name: cloud
spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9' }
---
kind: KafkaCluster
name: main
spec: { environment: env-a, type: basic, cloud: aws, region: eu-west-1 }
---
kind: ProviderIntegration
name: role
spec: { environment: env-a, aws: { customer_role_arn: arn } }
---
kind: ApiKey
name: lake
spec: { owner: sa-1, resource: { id: tableflow } }
";
    let project = Project::with(&[control, TABLEFLOW, &TOPIC.replace("cspi-1", "role")].join("\n---\n"));
    project.change("lkc-a", "$(KafkaCluster/main.id), api_key: $(ApiKey/lake.id), api_secret: $(ApiKey/lake.secret)");
    project.run("apply --yes --wait timeout=24h").succeeds();
    project.assert_converged();
    let topic = project.get(&format!("{TOPICS}/orders?environment=env-a&spec.kafka_cluster=lkc-000001"));
    assert_eq!(topic["spec"]["storage"]["provider_integration_id"], "cspi-000001");
    let deletes = project.run("destroy --yes --allow-data-loss *").succeeds().writes();
    assert_eq!((deletes.len(), &deletes[0]), (4, &format!("DELETE {TOPICS}/orders")));
}

#[test]
fn other_storage_takes_both_guards() {
    let project = applied(&[TOPIC]);
    project.change("byob_aws: { bucket_name: lake, provider_integration: cspi-1 }, ", "");
    project.run("apply --yes").exits(1).says("`storage` cannot be changed in place").changes_nothing();
    project.run("apply --yes --replace *").exits(1).says("--allow-data-loss").changes_nothing();
    project.run("apply --yes --replace * --allow-data-loss *").succeeds();
    assert_eq!(listed(&project, TOPICS)[0]["spec"]["storage"]["kind"], "Managed");
    project.assert_converged();
}

#[test]
fn what_loses_data_or_readers_is_a_risk() {
    let project = applied(&[TOPIC]);
    let less = "retention_ms: 2d, data_retention_ms: 90d, table_formats: [delta], error_handling: { mode: skip }";
    project.change("retention_ms: 14d, table_formats: [iceberg, delta]", less);
    (project.apply().says("older snapshots expire").says("older data is deleted"))
        .says("readers lose the table")
        .says("dropped without a trace");
    assert_eq!(listed(&project, TOPICS)[0]["spec"]["config"]["data_retention_ms"], "7776000000");
    project.change("90d, table_formats: [delta]", "91d, table_formats: [delta, iceberg]");
    project.change("mode: skip", "mode: log, log_target: errors");
    project.apply().never_says("older").never_says("readers").never_says("dropped");
    project.assert_converged();
}

#[test]
fn mistakes_are_found_offline() {
    for (document, from, to, message) in [
        (TOPIC, "14d", "1h", "a duration of at least 1d"),
        (TOPIC, "retention_ms: 14d", "data_retention_ms: soon", "a duration of at least 30d"),
        (TOPIC, "[iceberg, delta]", "[]", "needs a format"),
        (TOPIC, "retention_ms: 14d", "error_handling: { mode: skip, log_target: a }", "goes with `mode: log`"),
        (CATALOG, "catalog_name: shop", "catalog_name: ''", "`unity.catalog_name` cannot be empty"),
        (CATALOG, "spec:", "spec:\n  aws_glue: { provider_integration: cspi-1 }", "exactly one of"),
    ] {
        let project = Project::with(&format!("{TABLEFLOW}\n---\n{}", document.replace(from, to)));
        project.run_direct("validate").exits(1).says(message);
    }
}

#[test]
fn pending_is_done_unless_the_wait_says_otherwise() {
    let scenario = "{ speed: 1000, scripts: [{ resource: '*', states: [{ state: PENDING }] }] }";
    let project = Project::with(&format!("{TABLEFLOW}\n---\n{TOPIC}"));
    project.fork().run_under(scenario, "apply --yes").succeeds();
    project.change("name: orders", "name: orders\nwait: { also_ready: [], timeout: 1m }");
    project.run_under(scenario, "apply --yes").exits(1).says("timed out");
}

#[test]
fn a_suspended_topic_is_resumed_only_on_request() {
    let project = applied(&[TOPIC]);
    let scenario =
        "scripts: [{ resource: TableflowTopic/orders, on: now, states: [{ state: SUSPENDED, message: Bad record }] }]";
    project.run_under(scenario, "apply --yes").succeeds().says("is now SUSPENDED: Bad record").changes_nothing();
    assert_eq!(project.run("apply --yes --restart-failed").succeeds().writes(), [format!("PATCH {TOPICS}/orders")]);
    assert_eq!(listed(&project, TOPICS)[0]["spec"]["suspended"], false);
}

#[test]
fn a_catalog_is_renamed_and_emptied_in_place_and_replaced_by_another_sort() {
    let project = applied(&[CATALOG]);
    project.change(", custom_schema: raw }", " }\n  name: renamed");
    assert_eq!(project.apply().writes(), [format!("PATCH {CATALOGS}/tci-000001")]);
    let spec = &listed(&project, CATALOGS)[0]["spec"];
    assert_eq!((&spec["display_name"], spec["config"].get("custom_schema")), (&json!("renamed"), None));
    project.change("  unity: {", "  aws_glue: { provider_integration: cspi-1 } # {");
    project.run("apply --yes").exits(1).says("--replace").changes_nothing();
    project.run("apply --yes --replace *").succeeds();
    project.assert_converged();
}

#[test]
fn terraforms_instances_are_adopted_and_can_be_given_back() {
    let project = applied(&[TOPIC, CATALOG]);
    project.run("state forget *").succeeds();
    project.specs(TABLEFLOW);
    let at_place = |mut attributes: Value| {
        (attributes["environment"], attributes["kafka_cluster"]) =
            (json!([{ "id": "env-a" }]), json!([{ "id": "lkc-a" }]));
        attributes["credentials"] = json!([{ "key": "KEY", "secret": "their-secret" }]);
        attributes
    };
    let topic = at_place(json!({
        "id": "orders", "display_name": "orders", "retention_ms": "1209600000", "table_formats": ["DELTA", "ICEBERG"],
        "byob_aws": [{ "bucket_name": "lake", "bucket_region": "eu-west-1", "provider_integration_id": "cspi-1" }],
        "managed_storage": [], "error_handling": [{ "mode": "SUSPEND", "log_target": "" }], "record_failure_strategy": "SUSPEND",
        "enable_compaction": true, "table_path": "s3://simulated/orders", "write_mode": "APPEND",
    }));
    let catalog = at_place(json!({
        "id": "tci-000001", "display_name": "unity", "aws_glue": [], "snowflake": [], "unity": [{
            "workspace_endpoint": "https://unity.invalid", "catalog_name": "shop", "client_id": "an-app",
            "client_secret": "their-secret", "custom_schema": "raw",
        }],
    }));
    let resources = [
        resource("confluent_tableflow_topic", "a", &[topic]),
        resource("confluent_catalog_integration", "b", &[catalog]),
    ];
    project.write("terraform.tfstate", tfstate(&resources));
    let run = project.run("adopt --from-terraform terraform.tfstate -o json").succeeds().changes_nothing();
    let report = run.never_says("their-secret").json();
    let whole = |it: &&Value| it["result"] == "adopted" && it["not_carried"] == json!([]) && it["copied"] == json!([]);
    assert_eq!(report["resources"].as_array().unwrap().iter().filter(whole).count(), 2, "{report:#}");
    project.assert_converged();
    (project.run("state forget * --import-blocks").succeeds())
        .says("id = \"env-a/lkc-a/orders\"")
        .says("id = \"env-a/lkc-a/tci-000001\"");
}
