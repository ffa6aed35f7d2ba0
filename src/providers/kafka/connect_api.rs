//! What connectors need from a Kafka Connect service.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::connect_masks::is_mask;
use super::connect_offsets::ConnectOffsets;
use crate::gate::DeletePermit;
use crate::resource::ProviderError;
use crate::secret::{is_secret, note_password};

/// A whole config, with `name`, and with its secrets in clear.
pub type Config<'a> = BTreeMap<&'a str, &'a str>;

/// Where offsets cannot be part of a create, the connector is made stopped and with this key, which
/// goes once it has started at them. A later run thus knows an unfinished create from a user's stop.
pub const AWAITS_OFFSETS: &str = "reconcile.awaits.offsets";

#[async_trait]
pub trait ConnectApi: ConnectOffsets {
    async fn list(&self) -> Result<BTreeMap<String, ConnectorInfo>, ProviderError>;

    /// Asks for one connector by a route that does not depend on the list. Its id and its status stay unknown.
    async fn find(&self, name: &str) -> Result<Option<ConnectorInfo>, ProviderError>;

    /// The keys that the config's plugin defines as passwords. None if the service does not say.
    async fn password_keys(&self, config: &Config<'_>) -> BTreeSet<String>;

    /// Fails with `Cause::Refused` if the service finds the config invalid.
    async fn validate(&self, config: &Config<'_>) -> Result<(), ProviderError>;

    /// Fails with `Cause::Refused` if a create would go wrong for what a validation of its config does not see.
    async fn admits(&self, name: &str, with_offsets: bool) -> Result<(), ProviderError>;

    /// Fails with `Cause::Exists` if the name is taken. Returns whether `state` was honoured.
    async fn create(
        &self,
        name: &str,
        config: &Config<'_>,
        offsets: Option<serde_json::Value>,
        state: RunState,
    ) -> Result<bool, ProviderError>;

    /// Gives a stopped connector its offsets, and then its state.
    async fn start_at(&self, _name: &str, _offsets: serde_json::Value, _: RunState) -> Result<(), ProviderError> {
        Err(ProviderError::refused("this service takes offsets only when a connector is created"))
    }

    /// Replaces the whole config.
    async fn configure(&self, name: &str, config: &Config<'_>) -> Result<(), ProviderError>;

    /// Whether `patch` is worth trying.
    fn patches(&self) -> bool {
        false
    }

    /// Sets and removes these keys, and leaves the others.
    async fn patch(&self, _name: &str, _keys: &BTreeMap<&str, Option<&str>>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("this service takes only a whole config"))
    }

    /// Fails with `Cause::Refused` if the service cannot stop a connector.
    async fn admits_stop(&self) -> Result<(), ProviderError>;

    async fn set_state(&self, name: &str, state: RunState) -> Result<(), ProviderError>;

    /// Whether the service restarts what has failed.
    fn heals(&self) -> bool {
        false
    }

    async fn restart(&self, name: &str) -> Result<(), ProviderError>;

    async fn delete(&self, name: &str, _: &DeletePermit) -> Result<(), ProviderError>;

    /// Whether the service adds this key by itself, so that it must not be sent back.
    fn adds_key(&self, _key: &str) -> bool {
        false
    }

    /// Whether it may add keys that `adds_key` does not know.
    fn may_add_other_keys(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Running,
    Paused,
    Stopped,
}

impl RunState {
    /// From the server's word. One that is starting or has failed counts as running.
    pub fn of(state: &str) -> Self {
        match state {
            "PAUSED" => Self::Paused,
            "STOPPED" => Self::Stopped,
            _ => Self::Running,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Stopped => "stopped",
        }
    }

    /// The last segment of the route that leads to it.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Running => "resume",
            Self::Paused => "pause",
            Self::Stopped => "stop",
        }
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
    /// What the service should have told of it, and did not.
    pub lacks: Option<&'static str>,
}

impl ConnectorInfo {
    pub fn without_masks(mut self) -> Self {
        for (key, value) in &mut self.config {
            value.take_if(|text| is_mask(key, text, self.password_keys.contains(key)));
        }
        self
    }

    pub fn is_secret(&self, key: &str, value: &str) -> bool {
        if self.password_keys.contains(key) {
            note_password(key, value);
        }
        is_secret(&format!("config.{key}"), value)
    }
}

#[derive(Clone)]
pub struct Status {
    pub state: String,
    pub trace: String,
}
