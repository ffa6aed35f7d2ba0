//! What a topic's config values mean.

pub use super::topic_keys::form;
use super::topic_keys::{Values, values};
use crate::units::{parse_duration, parse_size};

pub const CLEANUP_POLICY: &str = "cleanup.policy";
/// A key of topics and of brokers alike.
pub const MIN_IN_SYNC_KEY: &str = "min.insync.replicas";

/// The value as it is sent, which is also how Kafka reports it.
pub fn canonical(key: &str, value: &str) -> Result<String, String> {
    let value = value.trim();
    if key.contains(char::is_control) || value.contains(char::is_control) {
        return Err("a topic's setting cannot hold a control character".into());
    }
    if key.len().max(value.len()) > i16::MAX as usize {
        return Err("a topic's setting cannot be longer than 32767 bytes".into());
    }
    let is_whole = value.parse::<i64>().is_ok();
    // Java reads spellings such as `0.5d`, and reports another.
    let not_a_number = || Err(format!("`{value}` is not a number that `{key}` takes; write it in plain digits"));
    match values(key) {
        Values::Whole(..) if !is_whole && key.ends_with(".ms") => {
            parse_duration(value).map(|it| it.as_millis().to_string())
        }
        Values::Whole(..) if !is_whole && key.ends_with(".bytes") => parse_size(value).map(|bytes| bytes.to_string()),
        Values::Whole(..) if !is_whole && value.contains(char::is_numeric) => not_a_number(),
        Values::Ratio if value.parse::<f64>().is_err() && value.contains(char::is_numeric) => not_a_number(),
        _ => Ok(form(key).canonical(value).into_owned()),
    }
}

/// How going from one value to another can discard records. `to` is `None` for a default that is not known.
pub fn risk(key: &str, from: &str, to: Option<&str>) -> Option<&'static str> {
    // A negative retention is no limit.
    let limit = |value: &str| value.parse::<u64>().unwrap_or(u64::MAX);
    let gains = |policy: &str| !from.contains(policy) && to.unwrap_or("delete").contains(policy);
    match key {
        "retention.ms" | "retention.bytes" => match to {
            Some(to) => (limit(to) < limit(from)).then_some("retention is cut, so older records are deleted"),
            None => Some("retention falls back to the cluster's default, which may delete older records"),
        },
        CLEANUP_POLICY if gains("compact") => Some("compaction discards all but the last record of each key"),
        CLEANUP_POLICY if gains("delete") => Some("records older than the retention are deleted from then on"),
        _ => None,
    }
}

/// Confluent Cloud overrides two keys on every topic, and a reassignment sets throttles while it runs.
pub fn is_set_by_the_cluster(key: &str, value: &str) -> bool {
    matches!((key, value), ("confluent.topic.type", _) | ("confluent.schema.validation.context.name", "default"))
        || key.ends_with(".replication.throttled.replicas")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (key, typed, reported) in [
            ("retention.ms", "7d", "604800000"),
            ("retention.ms", "-1", "-1"),
            ("max.compaction.lag.ms", "9223372036854775807", "9223372036854775807"),
            ("segment.bytes", "100MiB", "104857600"),
            ("cleanup.policy", "Delete, compact", "compact,delete"),
            ("min.cleanable.dirty.ratio", "0.50", "0.5"),
            ("min.insync.replicas", "+01", "1"),
            ("leader.replication.throttled.replicas", "0:1, 1:1,", "0:1,1:1"),
            ("preallocate", "True", "true"),
            ("message.format.version", "1.10", "1.10"),
        ] {
            assert_eq!(canonical(key, typed).as_deref(), Ok(reported));
        }
    }

    #[test]
    fn a_spelling_that_only_java_reads_is_refused() {
        for (key, typed) in
            [("min.cleanable.dirty.ratio", "0.5d"), ("flush.messages", "٣"), ("preallocate", "\u{1}true")]
        {
            assert!(canonical(key, typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn only_changes_that_discard_records_are_risks() {
        assert!(risk("retention.ms", "-1", Some("1000")).is_some());
        assert!(risk("retention.bytes", "2000", Some("1000")).is_some());
        assert!(risk("cleanup.policy", "compact", Some("compact,delete")).is_some());
        assert!(risk("cleanup.policy", "compact", None).is_some());
        assert!(risk("retention.ms", "1000", Some("-1")).is_none());
        assert!(risk("cleanup.policy", "compact,delete", Some("compact")).is_none());
    }
}
