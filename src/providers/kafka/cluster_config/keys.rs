//! What a broker's settings mean.

use crate::providers::kafka::topic_config;
use crate::resource::Form;
use crate::secret::is_secret_name;
use crate::units::{parse_duration, parse_size};

/// Since Kafka 4.1 the controller sets this for the cluster, and refuses to remove it.
pub const MIN_IN_SYNC: &str = "min.insync.replicas";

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
        (MIN_IN_SYNC, _, Some(to)) if to.parse::<u32>().ok() > from.unwrap_or("1").parse().ok() => {
            Some("writes with acks=all may be refused where fewer replicas are in sync")
        }
        _ if key.starts_with("listener") || key == "advertised.listeners" => {
            return Some("it changes a listener, which may cut off clients, this connection among them".into());
        }
        _ => None,
    };
    risk.map(|risk| format!("{risk}, in every topic that has no setting of its own"))
}
