//! A served sandbox that holds what a state of Confluent's provider says.

use serde_json::{Value, json};

use crate::harness::{Project, Run, Server};

/// Stands for the sandbox's address in a state.
pub const ENDPOINT: &str = "http://127.0.0.1:18080";
const AT_ONCE: &str = "--wait stable_for=0s --wait interval=20ms --wait max_interval=50ms";

/// Parents come first.
const TYPES: [&str; 13] = [
    "environment",
    "kafka_cluster",
    "service_account",
    "role_binding",
    "api_key",
    "kafka_client_quota",
    "kafka_topic",
    "kafka_acl",
    "schema",
    "subject_config",
    "connector",
    "cluster_link",
    "kafka_mirror_topic",
];

/// A project with the state as `terraform.tfstate`, and a Cloud connection to the sandbox as its only spec.
pub struct Made {
    pub project: Project,
    pub server: Server,
}

impl Made {
    /// The sandbox numbers its objects, so those of each type are made in the order of their ids.
    pub fn from(state: &str) -> Self {
        let project = Project::empty();
        let server = project.serve("speed: 100000");
        let state = state.replace(ENDPOINT, &server.url);
        project.write("terraform.tfstate", &state);
        project.specs(&format!(
            "kind: Connection\nname: cloud\nspec: {{ type: confluent-cloud, endpoint: '{}' }}\n",
            server.url
        ));
        project.set_env("CONFLUENT_CLOUD_API_KEY", "OPERATOR");
        project.set_env("CONFLUENT_CLOUD_API_SECRET", "the-operators-secret");
        project.set_env("RECONCILE_STATE_KEY", project.run_direct("state keygen").stdout.trim());
        let state: Value = serde_json::from_str(&state).unwrap();
        for name in TYPES {
            let resources = state["resources"].as_array().unwrap().iter();
            let resources = resources.filter(|it| it["mode"] == "managed" && it["type"] == format!("confluent_{name}"));
            let mut instances: Vec<_> =
                resources.flat_map(|it| it["instances"].as_array().unwrap()).map(|it| &it["attributes"]).collect();
            instances.sort_by_key(|attributes| attributes["id"].as_str());
            for attributes in instances {
                let (method, target, body) = request(name, attributes);
                let (status, reply) = server.call(method, &target, &body);
                assert!(status < 300, "{method} {target}: {status} {reply}");
                assert!(!reply["id"].is_string() || name == "connector" || reply["id"] == attributes["id"], "{reply}");
            }
        }
        project.take_traffic("served.jsonl");
        Self { project, server }
    }

    pub fn run(&self, arguments: &str) -> Run {
        let waits = if arguments.contains("--yes") { AT_ONCE } else { "" };
        let run = self.project.run_direct(&format!("{arguments} {waits}")).never_says("the-operators-secret");
        Run { traffic: self.project.take_traffic("served.jsonl"), ..run }
    }

    /// The text of every spec file.
    pub fn specs(&self) -> String {
        let files = super::files(&self.project).into_iter();
        let specs = files.filter(|(path, _)| path.starts_with("specs/") && path.ends_with(".yaml"));
        specs.map(|(_, content)| String::from_utf8(content).unwrap()).collect::<Vec<_>>().join("---\n")
    }

    pub fn list(&self, collection: &str) -> Vec<Value> {
        self.server.call("GET", &format!("{collection}?page_size=100"), &Value::Null).1["data"]
            .as_array()
            .unwrap()
            .clone()
    }
}

fn request(name: &str, it: &Value) -> (&'static str, String, Value) {
    let text = |pointer: &str| it.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let kafka = |cluster: &str, route: &str| format!("/kafka/v3/clusters/{cluster}/{route}");
    let own_cluster = text("/id").split('/').next().unwrap();
    let pairs = |map: &Value| -> Vec<_> {
        map.as_object().into_iter().flatten().map(|(name, value)| json!({ "name": name, "value": value })).collect()
    };
    let (target, body) = match name {
        "environment" => {
            let governance = json!({ "package": text("/stream_governance/0/package") });
            (
                "/org/v2/environments".into(),
                json!({ "display_name": it["display_name"], "stream_governance_config": governance }),
            )
        }
        "kafka_cluster" => {
            let config = match it["dedicated"][0]["cku"].as_u64() {
                Some(cku) => json!({ "kind": "Dedicated", "cku": cku }),
                None => json!({ "kind": "Standard" }),
            };
            let spec = json!({
                "display_name": it["display_name"], "availability": it["availability"], "cloud": it["cloud"],
                "region": it["region"], "environment": it["environment"][0], "config": config,
            });
            ("/cmk/v2/clusters".into(), json!({ "spec": spec }))
        }
        "service_account" => (
            "/iam/v2/service-accounts".into(),
            json!({ "display_name": it["display_name"], "description": text("/description") }),
        ),
        "role_binding" => {
            let body =
                json!({ "principal": it["principal"], "role_name": it["role_name"], "crn_pattern": it["crn_pattern"] });
            ("/iam/v2/role-bindings".into(), body)
        }
        "api_key" => {
            let mut spec = json!({ "display_name": it["display_name"], "description": text("/description"), "owner": { "id": text("/owner/0/id") } });
            if let Some(opened) = it["managed_resource"].get(0) {
                spec["resource"] = json!({ "id": opened["id"], "environment": opened["environment"][0]["id"] });
            }
            ("/iam/v2/api-keys".into(), json!({ "spec": spec }))
        }
        "kafka_client_quota" => {
            let principals: Vec<_> =
                it["principals"].as_array().unwrap().iter().map(|id| json!({ "id": id })).collect();
            let spec = json!({
                "display_name": it["display_name"], "description": it["description"], "throughput": it["throughput"][0],
                "principals": principals, "cluster": it["kafka_cluster"][0], "environment": it["environment"][0],
            });
            ("/kafka-quotas/v1/client-quotas".into(), json!({ "spec": spec }))
        }
        "kafka_topic" => {
            let mut configs = pairs(&it["config"]);
            configs.retain(|config| config["name"] != "confluent.schema.validation.context.name");
            let body = json!({ "topic_name": it["topic_name"], "partitions_count": it["partitions_count"], "configs": configs });
            (kafka(own_cluster, "topics"), body)
        }
        "kafka_acl" => {
            let fields =
                ["resource_type", "resource_name", "pattern_type", "principal", "host", "operation", "permission"];
            (kafka(own_cluster, "acls"), fields.into_iter().map(|field| (field, it[field].clone())).collect())
        }
        "schema" => {
            let references = it["schema_reference"].as_array().into_iter().flatten();
            let references: Vec<_> = references
                .map(|to| json!({ "name": to["name"], "subject": to["subject_name"], "version": to["version"] }))
                .collect();
            let body = json!({ "schemaType": it["format"], "schema": it["schema"], "references": references });
            (format!("/subjects/{}/versions", text("/subject_name")), body)
        }
        "subject_config" => {
            return (
                "PUT",
                format!("/config/{}", text("/subject_name")),
                json!({ "compatibility": it["compatibility_level"] }),
            );
        }
        "connector" => {
            let maps = ["config_nonsensitive", "config_sensitive"].map(|map| it[map].as_object().unwrap().clone());
            let config: Value = maps.into_iter().flatten().collect();
            let (environment, cluster) = (text("/environment/0/id"), text("/kafka_cluster/0/id"));
            let target = format!("/connect/v1/environments/{environment}/clusters/{cluster}/connectors");
            (target, json!({ "name": config["name"], "config": config }))
        }
        "cluster_link" => {
            let source = |field: &str| text(&format!("/source_kafka_cluster/0/{field}"));
            let module = "org.apache.kafka.common.security.plain.PlainLoginModule";
            let settings = json!({
                "link.mode": "DESTINATION", "connection.mode": "OUTBOUND", "bootstrap.servers": source("bootstrap_endpoint"),
                "security.protocol": "SASL_SSL", "sasl.mechanism": "PLAIN",
                "sasl.jaas.config": format!("{module} required username={:?} password={:?};", source("credentials/0/key"), source("credentials/0/secret")),
            });
            let configs = [pairs(&settings), pairs(&it["config"])].concat();
            let body = json!({ "source_cluster_id": source("id"), "configs": configs });
            (kafka(own_cluster, &format!("links?link_name={}", text("/link_name"))), body)
        }
        _ => {
            let route = format!("links/{}/mirrors", text("/cluster_link/0/link_name"));
            (kafka(own_cluster, &route), json!({ "source_topic_name": text("/source_kafka_topic/0/topic_name") }))
        }
    };
    ("POST", target, body)
}
