//! The settings of a Confluent Cloud topic.

use std::collections::BTreeMap;

use serde_json::json;

use super::kafka_rest::Cluster;
use super::self_managed;

pub const NO_LIMIT: &str = "9223372036854775807";

/// Overrides that Confluent Cloud puts on every topic.
pub const SERVER_OVERRIDES: [(&str, &str); 1] = [("confluent.topic.type", "standard")];

pub enum Rule {
    ReadOnly,
    Between(i64, i64),
    OneOf(&'static [&'static str]),
    Ratio,
    Any,
}

pub struct Setting {
    name: &'static str,
    default: &'static str,
    /// The broker's setting that it inherits from, if the server names one.
    synonym: &'static str,
    rule: Rule,
}

pub const fn setting(name: &'static str, default: &'static str, synonym: &'static str, rule: Rule) -> Setting {
    Setting { name, default, synonym, rule }
}

pub const fn at_least(least: i64) -> Rule {
    Rule::Between(least, i64::MAX)
}

/// Set for the whole broker: `is_default` is false although nobody chose them for the topic.
const STATIC: [&str; 4] = ["max.message.bytes", "message.format.version", "min.insync.replicas", "segment.bytes"];

const SETTINGS: [Setting; 30] = [
    setting(
        "cleanup.policy",
        "delete",
        "log.cleanup.policy",
        Rule::OneOf(&["delete", "compact", "compact,delete", "delete,compact"]),
    ),
    setting("compression.type", "producer", "compression.type", Rule::ReadOnly),
    setting("confluent.schema.validation.context.name", "default", "", Rule::Any),
    setting("confluent.topic.type", "standard", "", Rule::OneOf(&[])),
    setting("delete.retention.ms", "86400000", "log.cleaner.delete.retention.ms", Rule::Between(0, 60_566_400_000)),
    setting("file.delete.delay.ms", "60000", "log.segment.delete.delay.ms", Rule::ReadOnly),
    setting("flush.messages", NO_LIMIT, "log.flush.interval.messages", Rule::ReadOnly),
    setting("flush.ms", NO_LIMIT, "", Rule::ReadOnly),
    setting("follower.replication.throttled.replicas", "", "", Rule::ReadOnly),
    setting("index.interval.bytes", "4096", "log.index.interval.bytes", Rule::ReadOnly),
    setting("leader.replication.throttled.replicas", "", "", Rule::ReadOnly),
    setting("max.compaction.lag.ms", NO_LIMIT, "log.cleaner.max.compaction.lag.ms", at_least(1)),
    setting("max.message.bytes", "2097164", "message.max.bytes", Rule::Between(0, i32::MAX as i64)),
    setting("message.downconversion.enable", "true", "log.message.downconversion.enable", Rule::ReadOnly),
    setting("message.format.version", "2.3-IV1", "log.message.format.version", Rule::ReadOnly),
    setting("message.timestamp.after.max.ms", NO_LIMIT, "", at_least(0)),
    setting("message.timestamp.before.max.ms", NO_LIMIT, "", at_least(0)),
    setting("message.timestamp.difference.max.ms", NO_LIMIT, "log.message.timestamp.difference.max.ms", at_least(0)),
    setting(
        "message.timestamp.type",
        "CreateTime",
        "log.message.timestamp.type",
        Rule::OneOf(&["CreateTime", "LogAppendTime"]),
    ),
    setting("min.cleanable.dirty.ratio", "0.5", "log.cleaner.min.cleanable.ratio", Rule::ReadOnly),
    setting("min.compaction.lag.ms", "0", "log.cleaner.min.compaction.lag.ms", at_least(0)),
    setting("min.insync.replicas", "2", "min.insync.replicas", Rule::Between(1, i32::MAX as i64)),
    setting("preallocate", "false", "log.preallocate", Rule::ReadOnly),
    setting("retention.bytes", "-1", "log.retention.bytes", at_least(i64::MIN)),
    setting("retention.ms", "604800000", "", at_least(-1)),
    setting("segment.bytes", "104857600", "log.segment.bytes", Rule::Between(52_428_800, i32::MAX as i64)),
    setting("segment.index.bytes", "10485760", "log.index.size.max.bytes", Rule::ReadOnly),
    setting("segment.jitter.ms", "0", "", Rule::ReadOnly),
    setting("segment.ms", "604800000", "", at_least(1)),
    setting("unclean.leader.election.enable", "false", "unclean.leader.election.enable", Rule::ReadOnly),
];

fn settings(cluster: &Cluster) -> &'static [Setting] {
    if self_managed::is(cluster) { self_managed::SETTINGS } else { &SETTINGS }
}

pub fn is_known(cluster: &Cluster, name: &str) -> bool {
    settings(cluster).iter().any(|setting| setting.name == name)
}

/// A create passes over such a key in silence.
pub fn is_fixed(cluster: &Cluster, name: &str) -> bool {
    settings(cluster).iter().any(|it| it.name == name && matches!(it.rule, Rule::ReadOnly | Rule::OneOf([])))
}

/// The broker's objection to values that are valid one by one.
pub fn conflict(overrides: &BTreeMap<String, String>) -> Option<String> {
    let lag = |name: &str| overrides.get(name)?.trim().parse::<i64>().ok();
    let (least, most) = (lag("min.compaction.lag.ms")?, lag("max.compaction.lag.ms")?);
    (least > most).then(|| {
        format!("conflict topic config setting min.compaction.lag.ms ({least}) > max.compaction.lag.ms ({most})")
    })
}

/// The broker's objection to a value, if it has one.
pub fn objection(cluster: &Cluster, name: &str, value: &str) -> Option<String> {
    let Some(setting) = settings(cluster).iter().find(|setting| setting.name == name) else {
        return Some(format!("Unknown topic config name: {name}"));
    };
    let reason = match setting.rule {
        Rule::Any => return None,
        Rule::ReadOnly | Rule::OneOf([]) => return Some(format!("Config property '{name}' cannot be changed")),
        Rule::OneOf(choices) => (!choices.contains(&value.replace(' ', "").as_str()))
            .then(|| format!("String must be one of: {}", choices.join(", "))),
        Rule::Ratio => (!value.trim().parse().is_ok_and(|ratio: f64| (0.0..=1.0).contains(&ratio)))
            .then(|| "Value must be between 0 and 1".to_owned()),
        Rule::Between(least, most) => match value.trim().parse::<i64>() {
            Err(_) => Some("Not a number of type LONG".to_owned()),
            Ok(number) if number < least => Some(format!("Value must be at least {least}")),
            Ok(number) => (number > most).then(|| format!("Value must be no more than {most}")),
        },
    };
    reason.map(|reason| format!("Invalid value {value} for configuration {name}: {reason}"))
}

/// One JSON row for each setting. Written by hand, since a large cluster has hundreds of thousands.
pub fn rows(cluster: &Cluster, topic: &str, overrides: &BTreeMap<String, String>) -> Vec<String> {
    let escaped = |text: &str| json!(text).to_string().trim_matches('"').to_owned();
    let (url, id) = (escaped(&cluster.url("topics")), escaped(cluster.id));
    let row = |Setting { name, default, synonym, rule }: &Setting| {
        let inherited =
            if STATIC.contains(name) && !self_managed::is(cluster) { "STATIC_BROKER_CONFIG" } else { "DEFAULT_CONFIG" };
        let own = overrides.get(*name).map(|value| json!(value).to_string());
        let source = if own.is_some() { "DYNAMIC_TOPIC_CONFIG" } else { inherited };
        let chain = [
            own.as_ref().map(|value| format!(r#"{{"name":"{name}","value":{value},"source":"{source}"}}"#)),
            (!synonym.is_empty())
                .then(|| format!(r#"{{"name":"{synonym}","value":"{default}","source":"{inherited}"}}"#)),
        ];
        format!(
            concat!(
                r#"{{"kind":"KafkaTopicConfig","metadata":{{"self":"{url}/{topic}/configs/{name}","#,
                r#""resource_name":"crn:///kafka={id}/topic={topic}/config={name}"}},"cluster_id":"{id}","name":"{name}","#,
                r#""value":{value},"is_read_only":{read_only},"is_sensitive":false,"source":"{source}","#,
                r#""synonyms":[{synonyms}],"topic_name":"{topic}","is_default":{is_default}}}"#,
            ),
            url = url,
            topic = topic,
            name = name,
            id = id,
            value = own.unwrap_or_else(|| format!(r#""{default}""#)),
            read_only = matches!(rule, Rule::ReadOnly),
            source = source,
            synonyms = chain.into_iter().flatten().collect::<Vec<_>>().join(","),
            is_default = source == "DEFAULT_CONFIG",
        )
    };
    settings(cluster).iter().map(row).collect()
}
