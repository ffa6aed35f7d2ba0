use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Map, Value, json};

use super::internal_topics::InternalTopics;
use crate::providers::kafka::admin::{Topic, TopicQuery};
use crate::providers::kafka::topic::{KafkaTopic, has_uneven_replicas};
use crate::providers::kafka::topic_config::{canonical, is_set_by_the_cluster};
use crate::resource::{Adoptable, Change, Draft, Live, LiveValue, ProviderError, Rewrite};
use crate::units::{exact_duration, exact_size};

#[async_trait]
impl Adoptable for KafkaTopic {
    async fn discover(&self, admin: &Self::Client, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let all = admin.list_topics().await?;
        let internal = InternalTopics::among(&all);
        let (mut names, mut left_out) = (Vec::new(), Vec::new());
        for name in all.iter().filter(|name| !managed.contains(*name)) {
            match internal.keeper(name) {
                Some(keeper) => left_out.push(Draft::left_out(name, keeper)),
                None => names.push(name),
            }
        }
        if names.is_empty() {
            return Ok(left_out);
        }
        let queries = names.iter().map(|name| TopicQuery { name, ..TopicQuery::default() });
        let topics = admin.describe_topics(&queries.collect::<Vec<_>>()).await?;
        // Confluent Cloud allows one replication factor, so it goes unsaid there.
        let moves = if admin.is_confluent_cloud() { None } else { Some(admin.moves().await.unwrap_or_default()) };
        let factor = |name: &str, topic: &Topic| {
            let moving = moves.as_ref()?.get(name);
            Some(moving.map_or(topic.replication_factor, |moving| moving.after.min(topic.replication_factor)))
        };
        let drafts =
            names.iter().zip(topics).map(|(name, topic)| Ok(topic?.map(|it| draft(name, &it, factor(name, &it)))));
        drafts.filter_map(Result::transpose).chain(left_out.into_iter().map(Ok)).collect()
    }

    /// A declared value is set on the topic, so one that is only inherited leaves the spec.
    fn rewrite(&self, _: &Self::Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let rewrite = |Change { path, desired, .. }: &Change| {
            let value = match live.fields.get(path) {
                Some(_) if path == "replication_factor" && has_uneven_replicas(live) => return None,
                Some(LiveValue::Set(value)) => spelled(path, value).into(),
                Some(LiveValue::Inherited(value)) if Some(value) == desired.as_ref() => return None,
                Some(LiveValue::Inherited(_)) | None => Value::Null,
                Some(LiveValue::Hidden | LiveValue::Secret(_)) => return None,
            };
            Some(Rewrite { path: path.clone(), value })
        };
        changes.iter().filter_map(rewrite).collect()
    }
}

fn draft(name: &str, topic: &Topic, replication_factor: Option<u32>) -> Draft {
    let overrides = topic.configs.iter().filter(|(_, config)| config.overridden);
    let spec = json!({
        "partitions": topic.partitions,
        "replication_factor": replication_factor,
        "config": config(overrides.filter_map(|(key, config)| Some((key.as_str(), config.value.as_deref()?)))),
    });
    Draft::new(name, spec)
}

pub fn config<'a>(entries: impl Iterator<Item = (&'a str, &'a str)>) -> Map<String, Value> {
    let chosen = entries.filter(|(key, value)| !is_set_by_the_cluster(key, value));
    chosen.map(|(key, value)| (key.to_owned(), spelled(key, value).into())).collect()
}

/// With a unit, where that is shorter than the number and reads back as it.
pub fn spelled(key: &str, value: &str) -> String {
    let with_unit = value.parse().ok().and_then(|count| match key.rsplit('.').next() {
        Some("ms") => Some(exact_duration(count)),
        Some("bytes") => Some(exact_size(count)),
        _ => None,
    });
    with_unit
        .filter(|text| text.len() <= value.len() && canonical(key, text).as_deref() == Ok(value))
        .unwrap_or_else(|| value.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_get_a_unit_only_where_it_helps() {
        for (key, value, written) in [
            ("retention.ms", "604800000", "7d"),
            ("retention.ms", "-1", "-1"),
            ("retention.ms", "1234", "1234"),
            ("retention.ms", "9223372036854775807", "9223372036854775807"),
            ("retention.ms", "864000000000000000", "864000000000000000"),
            ("segment.bytes", "104857600", "100MiB"),
            ("min.insync.replicas", "1000", "1000"),
        ] {
            assert_eq!(spelled(key, value), written);
        }
    }
}
