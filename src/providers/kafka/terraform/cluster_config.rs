use serde_json::{Map, Value, json};

use super::confluent::{Places, kafka_variables};
use super::is_confluent;
use crate::providers::kafka::cluster_config::{CLUSTER, KafkaClusterConfig};
use crate::resource::{Adoptable, Conversion, Convertible, Draft, Import, Instances, Released, TerraformType};

const CONFLUENT_TYPE: &str = "confluent_kafka_cluster_config";

impl Convertible for KafkaClusterConfig {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[CONFLUENT_TYPE],
        carried: &["id", "config", "kafka_cluster.id", "rest_endpoint", "credentials.key", "credentials.secret"],
        computed: &[],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let entry = |(key, value): (&str, &str)| (key.to_owned(), self.spell(key, value).unwrap_or_default());
            let config: Map<String, Value> = instance.map("config").map(entry).collect();
            let site = places.kafka_rest(instance.require("id")?, instance, "");
            Ok((site, Draft::new(CLUSTER, json!({ "config": config }))))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        if !is_confluent(released) || released.key != CLUSTER {
            return Err("Terraform has a type only for the settings of a whole cluster in Confluent Cloud".into());
        }
        Ok(vec![Import::new(CONFLUENT_TYPE, released.scope).through(kafka_variables("IMPORT_KAFKA"))])
    }
}
