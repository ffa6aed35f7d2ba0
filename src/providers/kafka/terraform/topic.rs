use serde_json::json;

use super::confluent::{Places, kafka_variables};
use super::{brokers, is_confluent};
use crate::providers::kafka::adopt::topic::config;
use crate::providers::kafka::topic::KafkaTopic;
use crate::resource::{Conversion, Convertible, Draft, Import, Instances, Released, TerraformType, Unsupported};

const CONFLUENT_TYPE: &str = "confluent_kafka_topic";
const MONGEY_TYPE: &str = "kafka_topic";

impl Convertible for KafkaTopic {
    const TYPES: &'static [TerraformType] = &[
        TerraformType {
            names: &[CONFLUENT_TYPE, "confluentcloud_kafka_topic"],
            carried: &[
                "id",
                "topic_name",
                "partitions_count",
                "config",
                "kafka_cluster.id",
                "rest_endpoint",
                "http_endpoint",
                "credentials.key",
                "credentials.secret",
            ],
            computed: &[],
            unsupported: &[],
        },
        TerraformType {
            names: &[MONGEY_TYPE],
            carried: &["name", "partitions", "replication_factor", "config"],
            computed: &["id"],
            unsupported: &[Unsupported::TIMEOUTS],
        },
    ];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let (site, name, partitions) = match instance.resource_type.as_str() {
                MONGEY_TYPE => (brokers(instance), "name", "partitions"),
                _ => (places.cluster_of(instance)?, "topic_name", "partitions_count"),
            };
            let config = config(instance.map("config"));
            let spec = json!({
                "partitions": instance.number(partitions),
                "replication_factor": instance.number("replication_factor").filter(|factor| *factor > 0),
                "config": config,
            });
            let mut draft = Draft::new(instance.require(name)?, spec);
            for (key, value) in instance.map("config").filter(|(key, _)| !config.contains_key(*key)) {
                if !is_on_every_topic(key, value) {
                    draft.omit(instance, format!("config.{key}"));
                }
            }
            Ok((site, draft))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![match is_confluent(released) {
            true => Import::new(CONFLUENT_TYPE, format!("{}/{}", released.scope, released.name))
                .through(kafka_variables("IMPORT_KAFKA")),
            false => Import::new(MONGEY_TYPE, released.name),
        }])
    }
}

fn is_on_every_topic(key: &str, value: &str) -> bool {
    matches!(
        (key, value),
        ("confluent.topic.type", "standard") | ("confluent.schema.validation.context.name", "default")
    )
}
