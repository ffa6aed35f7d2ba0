//! What a broker's settings mean.

use crate::providers::kafka::topic_config::{self, MIN_IN_SYNC_KEY};
use crate::resource::Form;
use crate::secret::is_secret_name;
use crate::units::{parse_duration, parse_size};

/// Kafka's default for `message.max.bytes`.
const USUAL_MESSAGE_BYTES: &str = "1048588";

/// A reassignment sets these while it runs.
pub fn is_throttle(key: &str) -> bool {
    key.ends_with(".replication.throttled.rate") || key == "replica.alter.log.dirs.io.max.bytes.per.second"
}

/// Kafka defines it as a password.
pub fn is_sensitive(key: &str) -> bool {
    is_secret_name(key)
        || key.ends_with("ssl.keystore.certificate.chain")
        || key.ends_with("ssl.truststore.certificates")
}

pub fn form(key: &str) -> Form {
    match key.rsplit('.').next().unwrap_or_default() {
        "ms" => Form::Duration,
        "bytes" => Form::Size,
        _ if is_throttle(key) => Form::Size,
        "ratio" => Form::Decimal,
        "policy" => Form::Set(&Form::Text),
        // Text that is no boolean equals only itself.
        _ => Form::Boolean,
    }
}

/// The value as it is sent.
pub fn canonical(key: &str, value: &str) -> Result<String, String> {
    let value = value.trim();
    let has_unit = value.parse::<i64>().is_err() && value.starts_with(|first: char| first.is_ascii_digit());
    match form(key) {
        Form::Duration if has_unit => parse_duration(value).map(|period| period.as_millis().to_string()),
        Form::Size if has_unit => parse_size(value).map(|bytes| bytes.to_string()),
        _ => Ok(value.to_owned()),
    }
}

/// False if either is not known, or is no number.
fn is_raised(from: Option<&str>, to: Option<&str>) -> bool {
    let [from, to] = [from, to].map(|value| value?.parse::<i64>().ok());
    from.zip(to).is_some_and(|(from, to)| from <= to)
}

/// One that the cluster does not set is taken to be Kafka's default.
pub fn raises_minimum(from: Option<&str>, to: Option<&str>) -> bool {
    to.and_then(|to| to.parse::<u32>().ok()) > from.unwrap_or("1").parse().ok()
}

/// What speaks against a change. `None` is a value that comes from elsewhere, and is not known.
pub fn risk(key: &str, from: Option<&str>, to: Option<&str>) -> Option<String> {
    let risk = match (key, from, to) {
        ("log.retention.ms" | "log.retention.bytes", None, Some("-1")) => None,
        ("log.retention.ms" | "log.retention.bytes", None, _) => Some("records beyond this retention are deleted"),
        ("log.retention.ms" | "log.retention.bytes", Some(_), None) => {
            Some("retention falls back to a default, which may delete older records")
        }
        ("log.cleanup.policy", None, _) => Some("another policy may discard records"),
        ("log.retention.ms" | "log.retention.bytes" | "log.cleanup.policy", Some(from), _) => {
            topic_config::risk(key.trim_start_matches("log."), from, to)
        }
        ("unclean.leader.election.enable", _, Some(to)) if to.eq_ignore_ascii_case("true") => {
            Some("a replica that is behind may become the leader, which loses acknowledged records")
        }
        (MIN_IN_SYNC_KEY, ..) if raises_minimum(from, to) => {
            Some("writes with acks=all may be refused where fewer replicas are in sync")
        }
        ("message.max.bytes", _, _)
            if !is_raised(from.or(Some(USUAL_MESSAGE_BYTES)), to.or(Some(USUAL_MESSAGE_BYTES))) =>
        {
            Some("larger records are refused")
        }
        ("log.message.timestamp.before.max.ms" | "log.message.timestamp.after.max.ms", _, Some(_))
            if !is_raised(from, to) =>
        {
            Some("records whose timestamps are further off are refused")
        }
        (_, _, Some(_)) if key.starts_with("max.connection") && !is_raised(from, to) => {
            return Some("it limits connections, which may cut off clients, this connection among them".into());
        }
        _ if key.starts_with("listener") || key == "advertised.listeners" => {
            return Some("it changes a listener, which may cut off clients, this connection among them".into());
        }
        _ => None,
    };
    risk.map(|risk| format!("{risk}, in every topic that has no setting of its own"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tighter_limit_on_records_or_connections_is_a_risk() {
        for (key, from, to, is_risk) in [
            ("message.max.bytes", None, Some("1024"), true),
            ("message.max.bytes", None, Some("2097152"), false),
            ("message.max.bytes", Some("10485760"), None, true),
            ("log.message.timestamp.before.max.ms", None, Some("1000"), true),
            ("max.connections", None, Some("1"), true),
            ("max.connections.per.ip", Some("10"), Some("20"), false),
            ("max.connections.per.ip.overrides", None, Some("127.0.0.1:0"), true),
            ("max.connection.creation.rate", Some("10"), None, false),
        ] {
            assert_eq!(risk(key, from, to).is_some(), is_risk, "{key}: {from:?} to {to:?}");
        }
    }
}
