//! What a topic's config values mean.

use crate::resource::Form;
use crate::units::{parse_duration, parse_size};

pub const CLEANUP_POLICY: &str = "cleanup.policy";

pub fn form(key: &str) -> Form {
    match key.rsplit('.').next() {
        _ if key == CLEANUP_POLICY => Form::Set(&Form::Caseless),
        _ if key.ends_with(".throttled.replicas") => Form::List(&Form::Text),
        Some("ms") => Form::Duration,
        Some("bytes") => Form::Size,
        Some("ratio") => Form::Decimal,
        Some("replicas" | "messages" | "level") => Form::Integer,
        _ => Form::Text,
    }
}

/// The value as Kafka reports it.
pub fn canonical(key: &str, value: &str) -> Result<String, String> {
    let value = value.trim();
    let (is_duration, is_size) = (key.ends_with(".ms"), key.ends_with(".bytes"));
    match value.parse::<i64>() {
        Ok(number) if is_duration || is_size => Ok(number.to_string()),
        _ if is_duration => parse_duration(value).map(|duration| duration.as_millis().to_string()),
        _ if is_size => parse_size(value).map(|bytes| bytes.to_string()),
        _ if key == CLEANUP_POLICY => {
            let policies: std::collections::BTreeSet<_> =
                value.split(',').map(|policy| policy.trim().to_ascii_lowercase()).collect();
            Ok(Vec::from_iter(policies).join(","))
        }
        // Kafka reads this as a double, and prints `0.50` as `0.5`.
        _ if key.ends_with(".ratio") => {
            Ok(value.parse::<f64>().map_or_else(|_| value.to_owned(), |ratio| ratio.to_string()))
        }
        _ if ["true", "false"].iter().any(|flag| value.eq_ignore_ascii_case(flag)) => Ok(value.to_ascii_lowercase()),
        _ => Ok(value.to_owned()),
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
            ("preallocate", "True", "true"),
            ("message.format.version", "1.10", "1.10"),
        ] {
            assert_eq!(canonical(key, typed).as_deref(), Ok(reported));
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
