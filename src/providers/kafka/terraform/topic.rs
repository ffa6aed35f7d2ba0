use serde_json::json;

use super::site::{brokers, confluent_cluster, is_confluent};
use crate::providers::kafka::adopt::topic::config;
use crate::providers::kafka::topic::KafkaTopic;
use crate::resource::{Conversion, Convertible, Draft, Import, Released, TerraformState};

impl Convertible for KafkaTopic {
    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        state.convert_each(&["confluent_kafka_topic", "confluentcloud_kafka_topic", "kafka_topic"], |instance| {
            let (site, name, partitions) = match instance.resource_type.as_str() {
                "kafka_topic" => (brokers(), "name", "partitions"),
                _ => (confluent_cluster(instance)?, "topic_name", "partitions_count"),
            };
            let spec = json!({
                "partitions": instance.number(partitions),
                "replication_factor": instance.number("replication_factor").filter(|factor| *factor > 0),
                "config": config(instance.map("config")),
            });
            Ok((site, Draft::new(instance.require(name)?, spec)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![match is_confluent(released) {
            true => {
                Import { resource_type: "confluent_kafka_topic", id: format!("{}/{}", released.scope, released.name) }
            }
            false => Import { resource_type: "kafka_topic", id: released.name.to_owned() },
        }])
    }
}
