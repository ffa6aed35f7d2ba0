//! Topics, ACLs and connectors in any number, as specs and as a Terraform configuration.

use serde_json::{Value, json};

use crate::site::Site;
use crate::terraform::Terraform;
use crate::{Options, Outcome};

pub const RETENTION: &str = "1209600000";
const OPERATIONS: [&str; 3] = ["READ", "WRITE", "DESCRIBE"];

/// Each grant is one principal's three ACL entries on one topic.
#[derive(Clone, Copy, Default)]
pub struct Estate {
    pub topics: usize,
    pub grants: usize,
    pub connectors: usize,
    /// What each connector has for a password, with `{n}` for its number.
    pub password: Option<&'static str>,
}

fn connector_config() -> Value {
    json!({
        "connector.class": "DatagenSource",
        "kafka.auth.mode": "SERVICE_ACCOUNT",
        "kafka.service.account.id": "sa-0",
        "kafka.topic": "topic-0",
        "output.data.format": "JSON",
        "quickstart": "ORDERS",
        "tasks.max": "1",
    })
}

impl Estate {
    /// One document for each resource, as people write them.
    pub fn declare(self, site: &Site) -> Outcome {
        let access = format!("endpoint: '{}', cluster_id: lkc-bench, api_key: key, api_secret: secret", site.url);
        let mut documents = vec![
            format!("kind: Connection\nname: main\nspec: {{ type: kafka-rest, {access} }}"),
            format!(
                "kind: Connection\nname: connect\nspec: {{ type: confluent-connect, environment: env-bench, {access} }}"
            ),
        ];
        documents.extend((0..self.topics).map(|n| {
            format!(
                "kind: KafkaTopic\nname: topic-{n}\nspec:\n  partitions: 3\n  config:\n    retention.ms: {RETENTION}"
            )
        }));
        documents.extend((0..self.grants).map(|n| {
            let rule = format!("{{ resource: topic, name: topic-{n}, operations: {OPERATIONS:?} }}");
            format!("kind: KafkaAcl\nname: grant-{n}\nspec:\n  principal: User:sa-{n}\n  rules:\n    - {rule}")
        }));
        documents.extend((0..self.connectors).map(|n| {
            let mut config = connector_config();
            if let Some(password) = self.password {
                config["connection.password"] = password.replace("{n}", &n.to_string()).into();
            }
            format!("kind: Connector\nname: connector-{n}\nspec:\n  config: {config}")
        }));
        site.write("specs/estate.yaml", &documents.join("\n---\n"))
    }

    pub fn terraform(self, options: &Options, site: &Site) -> Outcome<Option<Terraform>> {
        if options.confluent_provider.is_none() {
            return Ok(None);
        }
        let (url, config) = (&site.url, connector_config());
        let mut blocks = vec![format!(
            r#"
terraform {{
  required_providers {{
    confluent = {{ source = "confluentinc/confluent" }}
  }}
}}
provider "confluent" {{
  endpoint            = "{url}"
  cloud_api_key       = "key"
  cloud_api_secret    = "secret"
  kafka_id            = "lkc-bench"
  kafka_rest_endpoint = "{url}"
  kafka_api_key       = "key"
  kafka_api_secret    = "secret"
}}"#
        )];
        // A block for each object, since Terraform's time grows with the square of a `count`.
        blocks.extend((0..self.topics).map(|n| {
            format!(
                r#"
resource "confluent_kafka_topic" "topic_{n}" {{
  topic_name       = "topic-{n}"
  partitions_count = 3
  config           = {{ "retention.ms" = "{RETENTION}" }}
}}"#
            )
        }));
        let entries = (0..self.grants).flat_map(|n| OPERATIONS.map(|operation| (n, operation)));
        blocks.extend(entries.map(|(n, operation)| {
            format!(
                r#"
resource "confluent_kafka_acl" "{operation}_{n}" {{
  resource_type = "TOPIC"
  resource_name = "topic-{n}"
  pattern_type  = "LITERAL"
  principal     = "User:sa-{n}"
  host          = "*"
  operation     = "{operation}"
  permission    = "ALLOW"
}}"#
            )
        }));
        blocks.extend((0..self.connectors).map(|n| {
            format!(
                r#"
resource "confluent_connector" "connector_{n}" {{
  environment {{ id = "env-bench" }}
  kafka_cluster {{ id = "lkc-bench" }}
  config_nonsensitive = merge({config}, {{ name = "connector-{n}" }})
}}"#
            )
        }));
        Terraform::configure(options, site, &blocks.concat())
    }

    /// A Terraform state with just enough in it to find each object. Terraform saves its whole state after each
    /// create or import, so those would take far longer than the plans that are measured.
    pub fn terraform_state(self) -> Value {
        let resource = |of: &str, name: String, version: u8, attributes: Value| {
            json!({
                "mode": "managed",
                "type": of,
                "name": name,
                "provider": r#"provider["registry.terraform.io/confluentinc/confluent"]"#,
                "instances": [{ "schema_version": version, "attributes": attributes }],
            })
        };
        let topics = (0..self.topics).map(|n| {
            let attributes = json!({ "id": format!("lkc-bench/topic-{n}"), "topic_name": format!("topic-{n}") });
            resource("confluent_kafka_topic", format!("topic_{n}"), 2, attributes)
        });
        let entries =
            (0..self.grants).flat_map(|n| OPERATIONS.map(|operation| (n, operation))).map(|(n, operation)| {
                let attributes = json!({
                    "id": format!("lkc-bench/TOPIC#topic-{n}#LITERAL#User:sa-{n}#*#{operation}#ALLOW"),
                    "resource_type": "TOPIC",
                    "resource_name": format!("topic-{n}"),
                    "pattern_type": "LITERAL",
                    "principal": format!("User:sa-{n}"),
                    "host": "*",
                    "operation": operation,
                    "permission": "ALLOW",
                });
                resource("confluent_kafka_acl", format!("{operation}_{n}"), 2, attributes)
            });
        let connectors = (0..self.connectors).map(|n| {
            let attributes = json!({
                "id": "lcc-unread",
                "environment": [{ "id": "env-bench" }],
                "kafka_cluster": [{ "id": "lkc-bench" }],
                "config_nonsensitive": { "name": format!("connector-{n}") },
                "config_sensitive": {},
            });
            resource("confluent_connector", format!("connector_{n}"), 0, attributes)
        });
        let resources: Value = topics.chain(entries).chain(connectors).collect();
        json!({ "version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "bench", "resources": resources })
    }
}
