//! What connectors need from a Kafka Connect service.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;

use crate::gate::DeletePermit;
use crate::resource::ProviderError;
use crate::secret::is_secret_name;

/// A whole config, with `name`, and with its secrets in clear.
pub type Config<'a> = BTreeMap<&'a str, &'a str>;

/// Where offsets cannot be part of a create, the connector is made stopped and with this key, which
/// goes once it has started at them. A later run thus knows an unfinished create from a user's stop.
pub const AWAITS_OFFSETS: &str = "reconcile.awaits.offsets";

#[async_trait]
pub trait ConnectApi: Send + Sync {
    async fn list(&self) -> Result<BTreeMap<String, ConnectorInfo>, ProviderError>;

    /// Fails with `Cause::Refused` if the service finds the config invalid.
    async fn validate(&self, config: &Config<'_>) -> Result<(), ProviderError>;

    /// Fails with `Cause::Exists` if the name is taken. Returns whether `paused` was honoured.
    async fn create(
        &self,
        name: &str,
        config: &Config<'_>,
        offsets: Option<serde_json::Value>,
        paused: bool,
    ) -> Result<bool, ProviderError>;

    /// Gives a stopped connector its offsets, and starts it.
    async fn start_at(&self, _name: &str, _offsets: serde_json::Value, _paused: bool) -> Result<(), ProviderError> {
        Err(ProviderError::refused("this service takes offsets only when a connector is created"))
    }

    /// Replaces the whole config.
    async fn configure(&self, name: &str, config: &Config<'_>) -> Result<(), ProviderError>;

    async fn set_paused(&self, name: &str, paused: bool) -> Result<(), ProviderError>;

    async fn restart(&self, name: &str) -> Result<(), ProviderError>;

    async fn delete(&self, name: &str, _: &DeletePermit) -> Result<(), ProviderError>;

    /// Whether the service adds this key by itself, so that it must not be sent back.
    fn adds_key(&self, _key: &str) -> bool {
        false
    }
}

#[derive(Clone)]
pub struct ConnectorInfo {
    pub id: Option<String>,
    /// `None` is a value that the service masks.
    pub config: BTreeMap<String, Option<String>>,
    /// The keys that its plugin defines as passwords, where the service returns those in clear.
    pub password_keys: BTreeSet<String>,
    pub status: Status,
    pub tasks: Vec<Status>,
}

impl ConnectorInfo {
    pub fn is_secret(&self, key: &str, value: &str) -> bool {
        self.password_keys.contains(key) || looks_secret(key, value)
    }
}

/// Confluent Cloud returns a row of stars in place of a secret.
pub fn is_mask(value: &str) -> bool {
    value.len() > 3 && value.bytes().all(|byte| byte == b'*')
}

/// A client's key in PEM form may come under any prefix, such as `producer.override.`.
pub fn looks_secret(key: &str, value: &str) -> bool {
    is_secret_name(key) || embeds_password(value) || value.contains("PRIVATE KEY-----")
}

/// As `mongodb://app:hunter2@db` and `jdbc:postgresql://db/app?password=hunter2` do.
fn embeds_password(value: &str) -> bool {
    let authority = value.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let user = authority.and_then(|authority| authority.rsplit_once('@'));
    user.is_some_and(|(user, _)| user.contains(':')) || value.to_ascii_lowercase().contains("password=")
}

#[derive(Clone)]
pub struct Status {
    pub state: String,
    pub trace: String,
}
