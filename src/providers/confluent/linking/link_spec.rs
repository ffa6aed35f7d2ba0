//! A `ClusterLink` document, and the link configs that it stands for.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::resource::{Change, FieldError, Fields, Form, ProviderError};
use crate::secret::{Text, is_secret};
use crate::units::{parse_duration, parse_size};

pub const CLUSTER_ID: &str = "source.cluster_id";
pub const SERVERS: &str = "source.bootstrap_servers";
pub const API_KEY: &str = "source.api_key";
pub const API_SECRET: &str = "source.api_secret";
pub const PREFIX: &str = "config.cluster.link.prefix";

pub const SERVERS_KEY: &str = "bootstrap.servers";
pub const JAAS_KEY: &str = "sasl.jaas.config";
pub const LINK_MODE_KEY: &str = "link.mode";
/// Sent with a create unless `config` says otherwise.
pub const MODES: [(&str, &str); 2] = [(LINK_MODE_KEY, "DESTINATION"), ("connection.mode", "OUTBOUND")];
/// Sent with an API key unless `config` says otherwise.
pub const KEY_SECURITY: [(&str, &str); 2] = [("security.protocol", "SASL_SSL"), ("sasl.mechanism", "PLAIN")];

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The cluster that it copies from. The connection names the one that it copies to.
    source: Source,
    /// Such as `consumer.offset.sync.enable`. Keys that end in `.ms` take durations.
    #[serde(default)]
    config: BTreeMap<String, Text>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "LinkSource")]
struct Source {
    /// Such as `lkc-abc123`.
    cluster_id: String,
    /// `host:port`, or several with commas.
    bootstrap_servers: Option<String>,
    /// A key of the source cluster.
    api_key: Option<Text>,
    api_secret: Option<Text>,
}

pub fn canonical_servers(servers: &str) -> String {
    let addresses = servers.split(',').filter_map(|server| server.trim().rsplit("://").next());
    addresses.collect::<Vec<_>>().join(",")
}

pub fn form(key: &str) -> Form {
    match key.rsplit('.').next().unwrap_or(key) {
        "ms" => Form::Duration,
        "bytes" => Form::Size,
        "enable" | "paused" => Form::Boolean,
        "filters" => Form::Json,
        "include" => Form::Set(&Form::Text),
        "protocols" | "suites" => Form::List(&Form::Text),
        "fetchers" | "threshold" | "seconds" => Form::Integer,
        "factor" | "jitter" => Form::Decimal,
        _ if key.ends_with(".mode") || key.ends_with("security.protocol") => {
            Form::Own(|name| name.trim().to_ascii_uppercase())
        }
        _ => Form::Text,
    }
}

/// The value as the server takes it.
pub fn canonical_value(key: &str, value: &str) -> String {
    match form(key) {
        Form::Json => serde_json::from_str::<Value>(value).map_or_else(|_| value.into(), |filters| filters.to_string()),
        // Kafka trims every value that it reads.
        Form::Text | Form::Set(_) | Form::List(_) => value.trim().into(),
        form => form.canonical(value).into_owned(),
    }
}

fn mistake(key: &str, value: &str) -> Option<String> {
    match form(key) {
        _ if value.trim().parse::<i64>().is_ok() => None,
        Form::Duration => parse_duration(value.trim()).err(),
        Form::Size => parse_size(value.trim()).err(),
        _ => None,
    }
}

impl Spec {
    fn link_mode(&self) -> Option<String> {
        Some(canonical_value(LINK_MODE_KEY, self.config.get(LINK_MODE_KEY)?.plain()?))
    }

    /// The configs that it stands for without naming them.
    pub fn implied(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let security = KEY_SECURITY.into_iter().filter(|_| self.source.api_key.is_some());
        MODES.into_iter().chain(security).filter(|(key, _)| !self.config.contains_key(*key))
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let Source { cluster_id, bootstrap_servers, api_key, api_secret } = &self.source;
        let inbound =
            self.config.get("connection.mode").is_some_and(|mode| mode.shown().eq_ignore_ascii_case("inbound"));
        let rules = [
            (bootstrap_servers.is_none() && !inbound, "source", "`source` needs `bootstrap_servers`"),
            (api_key.is_some() != api_secret.is_some(), "source", "give both `api_key` and `api_secret`, or neither"),
            (
                self.config.contains_key(SERVERS_KEY),
                "config.bootstrap.servers",
                "give it as `source.bootstrap_servers`",
            ),
            (
                api_key.is_some() && self.config.contains_key(JAAS_KEY),
                "config.sasl.jaas.config",
                "give this or `source.api_key`, not both",
            ),
            (
                self.link_mode().as_deref() == Some("SOURCE"),
                "config.link.mode",
                "the source's half of a source-initiated link is not supported",
            ),
        ];
        let broken = rules.into_iter().filter(|rule| rule.0).map(|(_, path, message)| FieldError::new(path, message));
        let values = self
            .config
            .iter()
            .filter_map(|(key, value)| Some(FieldError::new(format!("config.{key}"), mistake(key, value.plain()?)?)));
        broken.chain(values).chain(FieldError::if_blank(CLUSTER_ID, cluster_id)).collect()
    }

    pub fn fields(&self) -> Fields {
        let Source { cluster_id, bootstrap_servers, api_key, api_secret } = &self.source;
        let source = [
            (CLUSTER_ID, Some(cluster_id.as_str().into())),
            (SERVERS, bootstrap_servers.as_deref().map(|servers| canonical_servers(servers).into())),
            (API_KEY, api_key.clone()),
            (API_SECRET, api_secret.as_ref().map(Text::concealed)),
        ];
        let config = self.config.iter().map(|(key, value)| {
            let path = format!("config.{key}");
            let value = match value.plain() {
                Some(plain) if !is_secret(&path, plain) => canonical_value(key, plain).into(),
                _ => value.clone(),
            };
            (path, value)
        });
        source.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?))).chain(config).collect()
    }

    /// The link configs that give these fields their declared values. `None` resets one.
    fn configs<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<BTreeMap<&'p str, Option<String>>, ProviderError> {
        let fields = self.fields();
        let value = |path: &str| fields.get(path).map(Text::reveal).transpose();
        let mut configs = BTreeMap::new();
        for path in paths {
            if let Some(key) = path.strip_prefix("config.").or((path == SERVERS).then_some(SERVERS_KEY)) {
                let slot: &mut Option<String> = configs.entry(key).or_default();
                let implied = self.implied().find(|(other, _)| *other == key).map(|(_, usual)| usual);
                *slot = value(path)?.or(implied).map(String::from).or(slot.take());
            } else if let (API_KEY | API_SECRET, Some(key), Some(secret)) = (path, value(API_KEY)?, value(API_SECRET)?)
            {
                let module = "org.apache.kafka.common.security.plain.PlainLoginModule";
                let jaas = format!("{module} required username={} password={};", json!(key), json!(secret));
                configs.insert(JAAS_KEY, Some(jaas));
                for (key, usual) in KEY_SECURITY.into_iter().filter(|(key, _)| !self.config.contains_key(*key)) {
                    configs.insert(key, Some(usual.to_owned()));
                }
            }
        }
        Ok(configs)
    }

    pub fn alterations<'c>(&self, changes: &'c [Change]) -> Result<Vec<(&'c str, Option<String>)>, ProviderError> {
        Ok(self.configs(changes.iter().map(|change| change.path.as_str()))?.into_iter().collect())
    }

    /// The body of a create.
    pub fn creation(&self) -> Result<Value, ProviderError> {
        let fields = self.fields();
        let mut configs = self.configs(fields.keys().map(String::as_str))?;
        for (key, usual) in MODES {
            configs.entry(key).or_insert_with(|| Some(usual.to_owned()));
        }
        let configs: Vec<_> = configs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let both_ways = self.link_mode().as_deref() == Some("BIDIRECTIONAL");
        let peer = if both_ways { "remote_cluster_id" } else { "source_cluster_id" };
        Ok(json!({ peer: self.source.cluster_id, "configs": configs }))
    }
}
