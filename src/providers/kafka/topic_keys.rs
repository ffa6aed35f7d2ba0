//! The settings that Apache Kafka defines for a topic, and the values that each takes.

use crate::resource::Form;
use crate::yaml::suggest;

#[derive(Clone, Copy)]
pub enum Values {
    /// The least and the most.
    Whole(i64, i64),
    /// From 0 to 1.
    Ratio,
    Flag,
    /// Letter case counts.
    OneOf(&'static [&'static str]),
    /// Any of `compact` and `delete`.
    Policies,
    /// `*`, or pairs of a partition and a broker.
    Replicas,
    Any,
}

use Values::{Any, Flag, OneOf, Policies, Ratio, Replicas, Whole};

const INT: i64 = i32::MAX as i64;
const LONG: i64 = i64::MAX;

/// Those of Kafka 4.1, in order, with the three that 4.0 removed. A test holds them against a real broker.
const KEYS: &[(&str, Values)] = &[
    ("cleanup.policy", Policies),
    ("compression.gzip.level", Whole(-1, 9)),
    ("compression.lz4.level", Whole(1, 17)),
    ("compression.type", OneOf(&["uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"])),
    ("compression.zstd.level", Whole(-131_072, 22)),
    ("delete.retention.ms", Whole(0, LONG)),
    ("file.delete.delay.ms", Whole(0, LONG)),
    ("flush.messages", Whole(1, LONG)),
    ("flush.ms", Whole(0, LONG)),
    ("follower.replication.throttled.replicas", Replicas),
    ("index.interval.bytes", Whole(0, INT)),
    ("leader.replication.throttled.replicas", Replicas),
    ("local.retention.bytes", Whole(-2, LONG)),
    ("local.retention.ms", Whole(-2, LONG)),
    ("max.compaction.lag.ms", Whole(1, LONG)),
    ("max.message.bytes", Whole(0, INT)),
    ("message.downconversion.enable", Flag),
    ("message.format.version", Any),
    ("message.timestamp.after.max.ms", Whole(0, LONG)),
    ("message.timestamp.before.max.ms", Whole(0, LONG)),
    ("message.timestamp.difference.max.ms", Whole(0, LONG)),
    ("message.timestamp.type", OneOf(&["CreateTime", "LogAppendTime"])),
    ("min.cleanable.dirty.ratio", Ratio),
    ("min.compaction.lag.ms", Whole(0, LONG)),
    ("min.insync.replicas", Whole(1, INT)),
    ("preallocate", Flag),
    ("remote.log.copy.disable", Flag),
    ("remote.log.delete.on.disable", Flag),
    ("remote.storage.enable", Flag),
    ("retention.bytes", Whole(i64::MIN, LONG)),
    ("retention.ms", Whole(-1, LONG)),
    ("segment.bytes", Whole(1 << 20, INT)),
    ("segment.index.bytes", Whole(4, INT)),
    ("segment.jitter.ms", Whole(0, LONG)),
    ("segment.ms", Whole(1, LONG)),
    ("unclean.leader.election.enable", Flag),
];

/// How the keys begin that other brokers add.
const VENDORS: [&str; 6] = [
    "confluent.",
    "redpanda.",
    "retention.local.target.",
    "initial.retention.local.target.",
    "write.caching",
    "flush.bytes",
];

/// A key that Kafka does not define is judged by its unit.
pub fn values(key: &str) -> Values {
    known(key).unwrap_or(if key.ends_with(".ms") || key.ends_with(".bytes") { Whole(i64::MIN, LONG) } else { Any })
}

fn known(key: &str) -> Option<Values> {
    KEYS.binary_search_by_key(&key, |(name, _)| name).ok().map(|at| KEYS[at].1)
}

pub fn form(key: &str) -> Form {
    match values(key) {
        Whole(..) if key.ends_with(".ms") => Form::Duration,
        Whole(..) if key.ends_with(".bytes") => Form::Size,
        Whole(..) => Form::Integer,
        Ratio => Form::Decimal,
        Policies => Form::Set(&Form::Caseless),
        Replicas => Form::Set(&Form::Text),
        OneOf(_) => Form::Text,
        // Text that is no boolean equals only itself.
        Flag | Any => Form::Boolean,
    }
}

/// Why Kafka would refuse this canonical value. Only the cluster can tell for sure.
pub fn doubt(key: &str, value: &str) -> Option<String> {
    let Some(values) = known(key) else {
        let meant = suggest(key, KEYS.iter().map(|(name, _)| *name));
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        let is_a_vendors = VENDORS.iter().any(|start| key.starts_with(start));
        return (!is_a_vendors).then(|| format!("Kafka has no topic setting `{key}`{hint}"));
    };
    let mut items = value.split(',').filter(|item| !item.is_empty());
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_pair = |item: &str| item.split_once(':').is_some_and(|(one, other)| is_number(one) && is_number(other));
    let takes = match values {
        Whole(least, most) if !value.parse().is_ok_and(|number| (least..=most).contains(&number)) => match most {
            LONG if least == i64::MIN => "a whole number".to_owned(),
            LONG => format!("a whole number, {least} or more"),
            _ => format!("a whole number from {least} to {most}"),
        },
        Ratio if !value.parse().is_ok_and(|ratio| (0.0..=1.0).contains(&ratio)) => "a number from 0 to 1".into(),
        Flag if value.parse::<bool>().is_err() => "true or false".into(),
        OneOf(words) if !words.contains(&value) => format!("one of {}", words.join(", ")),
        Policies if !items.all(|item| matches!(item, "compact" | "delete")) => "compact, delete or both".into(),
        Replicas if value != "*" && !items.all(is_pair) => {
            "`*`, or pairs of a partition and a broker such as 0:1".into()
        }
        _ => return None,
    };
    Some(format!("for `{key}`, Kafka takes {takes}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keys_are_in_order() {
        assert!(KEYS.is_sorted_by_key(|(name, _)| name));
    }

    #[test]
    fn only_what_kafka_would_refuse_is_doubted() {
        for (key, good, bad) in [
            ("cleanup.policy", "compact,delete", "compacted"),
            ("compression.type", "zstd", "ZSTD"),
            ("retention.ms", "-1", "-2"),
            ("segment.bytes", "2147483647", "2147483648"),
            ("min.insync.replicas", "1", "two"),
            ("min.cleanable.dirty.ratio", "1", "NaN"),
            ("preallocate", "true", "yes"),
            ("leader.replication.throttled.replicas", "0:1,1:1", "0:1,*"),
        ] {
            assert_eq!((doubt(key, good), doubt(key, bad).is_some()), (None, true), "{key}");
        }
        assert_eq!(doubt("confluent.value.schema.validation", "true"), None);
        assert!(doubt("retension.ms", "1").unwrap().ends_with("did you mean `retention.ms`?"));
    }
}
