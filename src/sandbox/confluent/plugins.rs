//! How connector configs are validated. Any class is accepted; a few have required keys.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub type Config = BTreeMap<String, String>;

pub const MASK: &str = "****************";

/// This differs from the client's own test on purpose, so that some keys are secret only by the server's word.
pub fn is_password(key: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "password",
        "passphrase",
        "secret",
        "token",
        "credentials.config",
        "credentials.json",
        "jaas.config",
        "keyfile",
        "private.key",
        "account.key",
        "secret.access.key",
        "user.info",
    ];
    ENDINGS.iter().any(|ending| key.ends_with(ending)) || matches!(key, "kafka.api.key" | "aws.access.key.id")
}

/// Each key with what is wrong with it.
pub fn errors(config: &Config) -> BTreeMap<&str, String> {
    let mut errors = BTreeMap::new();
    let class = config.get("connector.class").map_or("", String::as_str);
    let required: &[&str] = if class == "DatagenSource" { &["kafka.topic"] } else { &[] };
    for key in ["name", "connector.class"].iter().chain(required).filter(|key| !config.contains_key(**key)) {
        errors.insert(*key, format!("\"{key}\" is required"));
    }
    let given = |key: &str| config.get(key).map(|value| value.trim()).filter(|value| !value.is_empty());
    if class.to_lowercase().contains("sink") {
        let dead_letters = given("errors.deadletterqueue.topic.name");
        let objection = match (given("topics"), given("topics.regex")) {
            (None, None) => Some("Must configure one of topics or topics.regex"),
            (Some(_), Some(_)) => Some("Only one of topics and topics.regex may be set"),
            (Some(topics), None) if topics.split(',').any(|topic| Some(topic.trim()) == dead_letters) => {
                Some("The dead letter queue cannot be one of the topics that are read")
            }
            _ => None,
        };
        errors.extend(objection.map(|objection| ("topics", objection.to_owned())));
    }
    if given("errors.tolerance").is_some_and(|word| !matches!(word.to_lowercase().as_str(), "none" | "all")) {
        errors.insert("errors.tolerance", "String must be one of: none, all".to_owned());
    }
    if let Some(count) =
        config.get("tasks.max").filter(|count| !count.trim().parse::<u32>().is_ok_and(|count| count > 0))
    {
        errors.insert(
            "tasks.max",
            format!("Invalid value {count} for configuration tasks.max: Value must be at least 1"),
        );
    }
    errors.extend(
        config
            .iter()
            .filter(|(_, value)| *value == MASK)
            .map(|(key, _)| (key.as_str(), "A masked value cannot be set".to_owned())),
    );
    errors
}

/// The reply to a validation, which is a 200 even when the config is invalid.
pub fn validation(class: &str, config: &Config) -> Value {
    let errors = errors(config);
    let keys: std::collections::BTreeSet<_> = config.keys().map(String::as_str).chain(errors.keys().copied()).collect();
    let configs = keys.into_iter().map(|key| {
        let value = config.get(key).map(|value| if is_password(key) { MASK } else { value });
        json!({
            "definition": { "name": key, "type": if is_password(key) { "PASSWORD" } else { "STRING" } },
            "value": { "name": key, "value": value, "recommended_values": [], "errors": Vec::from_iter(errors.get(key)), "visible": true },
            "metadata": {},
        })
    });
    json!({ "name": class, "groups": [], "error_count": errors.len(), "configs": configs.collect::<Vec<_>>() })
}
