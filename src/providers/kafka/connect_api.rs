//! What connectors need from a Kafka Connect service.

use std::collections::BTreeMap;

use async_trait::async_trait;

use crate::resource::Fault;

/// A whole config, with `name`, and with its secrets in clear.
pub type Config<'a> = BTreeMap<&'a str, &'a str>;

#[async_trait]
pub trait ConnectApi: Send + Sync {
    async fn list(&self) -> Result<BTreeMap<String, ConnectorInfo>, Fault>;

    /// Fails with `Cause::Refused` if the service finds the config invalid.
    async fn validate(&self, config: &Config<'_>) -> Result<(), Fault>;

    /// Fails with `Cause::Exists` if the name is taken. Returns whether `paused` was honoured.
    async fn create(
        &self,
        name: &str,
        config: &Config<'_>,
        offsets: Option<serde_json::Value>,
        paused: bool,
    ) -> Result<bool, Fault>;

    /// Replaces the whole config.
    async fn configure(&self, name: &str, config: &Config<'_>) -> Result<(), Fault>;

    async fn set_paused(&self, name: &str, paused: bool) -> Result<(), Fault>;

    async fn restart(&self, name: &str) -> Result<(), Fault>;

    async fn delete(&self, name: &str) -> Result<(), Fault>;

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
    pub status: Status,
    pub tasks: Vec<Status>,
}

#[derive(Clone)]
pub struct Status {
    pub state: String,
    pub trace: String,
}
