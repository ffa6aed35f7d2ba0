//! The registry's other types in Terraform's state, with the attributes that the provider writes.

use super::*;
use crate::adopt::terraform::{resource, tfstate};

const ADOPT: &str = "adopt --from-terraform terraform.tfstate --out specs/found";

fn instance(of_type: &str, id: &str, mut attributes: Value) -> Value {
    (attributes["id"], attributes["rest_endpoint"]) = (id.into(), format!("http://{HOST}").into());
    resource(&format!("confluent_{of_type}"), &id.replace(['/', ':', '.'], "_"), &[attributes])
}

/// The objects of these documents are adopted from these instances, just as they are. Returns the specs.
fn adopted(documents: &[&str], instances: impl FnOnce(&Project) -> Vec<Value>) -> (Project, String) {
    let project = declared(documents);
    project.run("apply --yes --adopt").succeeds();
    project.run("state forget *").succeeds();
    project.specs(&CONNECTION.replace("type: schema-registry,", "type: schema-registry, cluster_id: lsrc-1,"));
    project.write("terraform.tfstate", tfstate(&instances(&project)));
    project.run(ADOPT).succeeds().changes_nothing().never_says("skipped").never_says("not carried");
    project.assert_converged();
    let files = walkdir::WalkDir::new(project.path("specs/found")).into_iter().map(|entry| entry.unwrap().into_path());
    let specs = files.filter(|path| path.extension().is_some_and(|it| it == "yaml"));
    let specs = specs.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    (project, specs)
}

fn goes_back_as(project: &Project, blocks: &[(&str, &str)]) {
    let printed = project.run("state forget * --import-blocks").succeeds().stdout;
    for (to, id) in blocks {
        assert!(printed.contains(&format!("to = confluent_{to}\n  id = \"{id}\"")), "{to} {id}\n{printed}");
    }
}

#[test]
fn the_settings_and_the_mode_of_a_place_become_one_document() {
    let documents = "
{ kind: RegistryConfig, name: a, spec: { subject: order, compatibility_level: full, compatibility_group: major, mode: readonly } }
---
{ kind: RegistryConfig, name: b, spec: { context: team, compatibility_level: none } }
---
{ kind: Schema, name: order, spec: { schema: '\"int\"' } }";
    let (project, _) = adopted(&[documents], |_| {
        let config = json!({ "subject_name": "order", "compatibility_level": "FULL", "compatibility_group": "major", "alias": "", "normalize": false });
        vec![
            instance(
                "schema",
                "lsrc-1/order/latest",
                json!({ "subject_name": "order", "format": "AVRO", "schema": "\"int\"" }),
            ),
            instance("subject_config", "lsrc-1/order", config),
            instance(
                "subject_mode",
                "lsrc-1/order",
                json!({ "subject_name": "order", "mode": "READONLY", "force": false }),
            ),
            instance(
                "subject_config",
                "lsrc-1/:.team:",
                json!({ "subject_name": ":.team:", "compatibility_level": "NONE" }),
            ),
            instance("schema_registry_cluster_config", "lsrc-1", json!({ "compatibility_level": "BACKWARD" })),
            instance("schema_registry_cluster_mode", "lsrc-1", json!({ "mode": "READWRITE", "force": false })),
        ]
    });
    let applied = json!({ "subject": "order", "compatibility_level": "full", "compatibility_group": "major", "mode": "readonly" });
    assert_eq!(
        (project.records().len(), &project.record("RegistryConfig/order@registry").unwrap()["applied"]),
        (4, &applied)
    );
    let blocks = [
        ("subject_config.order", "lsrc-1/order"),
        ("subject_mode.order", "lsrc-1/order"),
        ("subject_config.team", "lsrc-1/:.team:"),
        ("schema_registry_cluster_config.registry", "lsrc-1"),
        ("schema_registry_cluster_mode.registry", "lsrc-1"),
    ];
    goes_back_as(&project, &blocks);
}

#[test]
fn rules_keep_their_live_order_and_a_reference_follows_what_terraform_depends_on() {
    let order = "
kind: Schema
name: order
spec:
  schema: '{ \"name\": \"Order\", \"type\": \"record\", \"fields\": [] }'
  metadata: { properties: { owner: shop, pager: private-value }, tags: { Order.id: [PII] }, sensitive: [pager] }
  ruleset: { domain_rules: [{ name: z, kind: condition, type: CEL, mode: write }, { name: a, kind: condition, type: CEL, mode: write }] }
";
    let (project, specs) = adopted(&[order, INVOICE, &INVOICE.replace("invoice", "pinned")], |project| {
        let schema = |name: &str, mut attributes: Value| {
            (attributes["subject_name"], attributes["schema"]) = (name.into(), latest(project, name)["schema"].take());
            (attributes["format"], attributes["version"]) = ("AVRO".into(), 1.into());
            instance("schema", &format!("lsrc-1/{name}/latest"), attributes)
        };
        let rule = |name: &str| json!({ "name": name, "kind": "CONDITION", "type": "CEL", "mode": "WRITE", "doc": "", "disabled": false, "params": {}, "tags": [] });
        let properties = json!({ "owner": "shop", "pager": "private-value", "confluent:version": "1" });
        let metadata = json!([{ "properties": properties, "tags": [{ "key": "Order.id", "value": ["PII"] }], "sensitive": ["pager"] }]);
        let ruleset = json!([{ "domain_rules": [rule("a"), rule("z")], "migration_rules": [] }]);
        let refers = json!({ "schema_reference": [{ "name": "Order", "subject_name": "order", "version": 1 }] });
        let mut follower = schema("invoice", refers.clone());
        follower["instances"][0]["dependencies"] = json!(["confluent_schema.lsrc-1_order_latest"]);
        let order = schema("order", json!({ "metadata": metadata, "ruleset": ruleset, "hard_delete": true }));
        vec![order, follower, schema("pinned", refers)]
    });
    assert!(!specs.contains("private-value") && specs.contains("hard_delete: true"), "{specs}");
    assert_eq!(specs.matches("$(Schema/order.version)").count(), 1, "{specs}");
    assert_eq!(project.record("Schema/order@registry").unwrap()["applied"]["ruleset.domain_rules"], r#"["z","a"]"#);
}

#[test]
fn keys_and_exporters_are_taken_over_with_a_key_or_under_oauth() {
    let documents = "
{ kind: SchemaKek, name: pii, spec: { kms_type: aws-kms, kms_key_id: key-1, properties: { KeyUsage: all } } }
---
kind: SchemaExporter
name: keyed
spec: { subjects: [a], state: paused, destination: { rest_endpoint: 'http://127.0.0.2:9', api_key: KEY, api_secret: $(secret.A) } }
---
kind: SchemaExporter
name: oauth
spec:
  subjects: [a]
  destination: { rest_endpoint: 'http://127.0.0.2:9' }
  config:
    bearer.auth.credentials.source: OAUTHBEARER
    bearer.auth.issuer.endpoint.url: http://127.0.0.1:9/token
    bearer.auth.client.id: client
    bearer.auth.client.secret: $(secret.B)
    bearer.auth.identity.pool.id: pool-1
    bearer.auth.logical.cluster: lsrc-2";
    let (project, specs) = adopted(&[documents], |_| {
        let exporter = |name: &str, status: &str, id: &str, credentials: Value| {
            let destination = json!([{ "id": id, "rest_endpoint": "http://127.0.0.2:9", "credentials": credentials }]);
            let attributes = json!({
                "name": name, "subjects": ["a"], "context_type": "AUTO", "context": ".", "subject_rename_format": "", "config": {},
                "status": status, "reset_on_update": false, "destination_schema_registry_cluster": destination,
            });
            instance("schema_exporter", &format!("lsrc-1/{name}"), attributes)
        };
        let kek = json!({
            "name": "pii", "kms_type": "aws-kms", "kms_key_id": "key-1", "properties": { "KeyUsage": "all" }, "doc": "",
            "shared": false, "hard_delete": true,
        });
        vec![
            instance("schema_registry_kek", "lsrc-1/pii", kek),
            exporter("keyed", "PAUSED", "", json!([{ "key": "KEY", "secret": "private-value" }])),
            exporter("oauth", "RUNNING", "lsrc-2", json!([])),
        ]
    });
    assert!(["http://127.0.0.1:9/token", "pool-1", "hard_delete: true"].iter().all(|it| specs.contains(it)), "{specs}");
    assert!(!["private-value", "unknown", ".invalid"].iter().any(|it| specs.contains(it)), "{specs}");
    goes_back_as(&project, &[("schema_registry_kek.pii", "lsrc-1/pii"), ("schema_exporter.keyed", "lsrc-1/keyed")]);
}
