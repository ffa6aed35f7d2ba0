//! The topic settings that Confluent Cloud fixes. It accepts them in a create, and drops them.

use std::collections::HashMap;

use serde::Deserialize;

use super::KafkaRest;
use crate::providers::kafka::admin::KafkaAdmin;
use crate::providers::kafka::topic_config::form;
use crate::resource::{Cause, ProviderError};

/// Every type of cluster lets these be set, so the server need not be asked.
const EDITABLE: [&str; 15] = [
    "cleanup.policy",
    "confluent.schema.validation.context.name",
    "delete.retention.ms",
    "max.compaction.lag.ms",
    "max.message.bytes",
    "message.timestamp.after.max.ms",
    "message.timestamp.before.max.ms",
    "message.timestamp.difference.max.ms",
    "message.timestamp.type",
    "min.compaction.lag.ms",
    "min.insync.replicas",
    "retention.bytes",
    "retention.ms",
    "segment.bytes",
    "segment.ms",
];
/// Fixed, though the server does not mark it.
const UNMARKED: &str = "confluent.topic.type";

/// The value of each key that cannot be set.
pub type FixedSettings = HashMap<String, Option<String>>;

#[derive(Deserialize)]
struct DefaultRow {
    name: String,
    value: Option<String>,
    is_read_only: bool,
}

impl KafkaRest {
    /// Refuses a value that the topic could never have. If the server does not say which those are, the write decides.
    pub(super) async fn refuse_read_only(&self, topic: &str, configs: &[(&str, &str)]) -> Result<(), ProviderError> {
        if !self.is_confluent_cloud() || configs.iter().all(|(key, _)| EDITABLE.contains(key)) {
            return Ok(());
        }
        let fixed = self.fixed_settings.get_or_try_init(|| Box::pin(self.read_fixed_settings(topic))).await?;
        let refusals = configs.iter().filter_map(|(key, value)| match fixed.get(*key)? {
            Some(only) if form(key).same(only, value) => None,
            Some(only) if !only.is_empty() => {
                Some(format!("`{key}` is read-only on this cluster, which keeps it at {only}"))
            }
            _ => Some(format!("`{key}` is read-only on this cluster")),
        });
        match Vec::from_iter(refusals).join("; ") {
            refusals if refusals.is_empty() => Ok(()),
            refusals => Err(ProviderError::refused(refusals).advising("take it out of `config`")),
        }
    }

    async fn read_fixed_settings(&self, topic: &str) -> Result<FixedSettings, ProviderError> {
        let rows: Vec<DefaultRow> = match self.rows(&["topics", topic, "default-configs"]).await {
            Err(error) if matches!(error.cause, Cause::Refused | Cause::Denied) => Vec::new(),
            rows => rows?,
        };
        let fixed = rows.into_iter().filter(|row| row.is_read_only || row.name == UNMARKED);
        Ok(fixed.map(|row| (row.name, row.value)).collect())
    }
}
