use super::brokers;
use crate::providers::kafka::adopt::quota::draft;
use crate::providers::kafka::quota::{KafkaQuota, LIMITS};
use crate::providers::kafka::quota_admin::{Entity, Limits};
use crate::resource::{Conversion, Convertible, Import, Instances, Released, TerraformType};

impl Convertible for KafkaQuota {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["kafka_quota"],
        carried: &["entity_type", "entity_name", "config"],
        computed: &["id"],
        unsupported: &[],
    }];

    /// An entity without a name is the default.
    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        instances.convert_each(|instance| {
            let name = instance.text("entity_name").map(String::from);
            let entity = Entity::from([(instance.require("entity_type")?.to_owned(), name)]);
            let config = || instance.get("config").as_object().into_iter().flatten();
            let limits: Limits = config()
                .filter_map(|(key, value)| {
                    Some((key.clone(), value.as_f64().or_else(|| value.as_str()?.parse().ok())?))
                })
                .collect();
            let mut draft = draft(&entity, &limits).ok_or("it has no entity or no limit that a KafkaQuota can say")?;
            for (key, _) in config().filter(|(key, _)| LIMITS.iter().all(|(_, known)| known != key)) {
                draft.omit(instance, format!("config.{key}"));
            }
            Ok((brokers(instance), draft))
        })
    }

    fn imports(&self, _: &Released<'_>) -> Result<Vec<Import>, String> {
        Err("Mongey's `kafka_quota` has no importer; declare it, and Terraform's create sets the same limits".into())
    }
}
