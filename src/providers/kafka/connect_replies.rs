//! The replies that Kafka Connect and Confluent's managed service have in common.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::connect_api::{ConnectorInfo, Status};
use crate::http::Reply;
use crate::resource::{Cause, ProviderError};

#[derive(Deserialize)]
pub struct Expansion {
    id: Option<Id>,
    info: Info,
    status: Option<StatusReply>,
}

#[derive(Deserialize)]
struct Id {
    id: Option<String>,
}

#[derive(Deserialize)]
pub struct Info {
    name: Option<String>,
    config: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
struct StatusReply {
    connector: Option<State>,
    tasks: Option<Vec<State>>,
}

#[derive(Default, Deserialize)]
struct State {
    state: Option<String>,
    trace: Option<String>,
    msg: Option<String>,
}

#[derive(Deserialize)]
pub struct Validation {
    error_count: Option<u32>,
    configs: Option<Vec<ValidatedKey>>,
}

#[derive(Deserialize)]
pub struct KeyDefinition {
    name: Option<String>,
    r#type: Option<String>,
}

#[derive(Deserialize)]
struct ValidatedKey {
    definition: Option<KeyDefinition>,
    value: Option<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    name: Option<String>,
    errors: Option<Vec<String>>,
}

impl From<State> for Status {
    fn from(State { state, trace, msg }: State) -> Self {
        Self { state: state.unwrap_or_else(|| "NONE".into()), trace: trace.or(msg).unwrap_or_default() }
    }
}

impl From<Expansion> for ConnectorInfo {
    fn from(Expansion { id, info, status }: Expansion) -> Self {
        let lacks = (!info.has_class()).then_some("config");
        let config = info.config.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            (key, Some(text))
        });
        let StatusReply { connector, tasks } = status.unwrap_or_default();
        Self {
            id: id.and_then(|id| id.id),
            config: config.collect(),
            password_keys: BTreeSet::new(),
            status: connector.unwrap_or_default().into(),
            tasks: tasks.into_iter().flatten().map(Status::from).collect(),
            lacks,
        }
    }
}

impl From<Info> for Expansion {
    fn from(info: Info) -> Self {
        Self { id: None, info, status: None }
    }
}

impl Info {
    fn has_class(&self) -> bool {
        self.config.get("connector.class").is_some_and(Value::is_string)
    }

    /// The reply to a read of this connector.
    pub fn read(reply: &Reply, name: &str) -> Result<ConnectorInfo, ProviderError> {
        Ok(Expansion::from(Self::of(reply, name, Cause::Unreachable)?).into())
    }

    /// A create and an update answer with the connector. Anything else may come from a proxy that passed nothing on.
    pub fn written(reply: &Reply, name: &str) -> Result<(), ProviderError> {
        Self::of(reply, name, Cause::OutcomeUnknown).map(drop)
    }

    fn of(reply: &Reply, name: &str, cause: Cause) -> Result<Self, ProviderError> {
        let info: Self = reply.json()?;
        // A worker trims the name that it is given.
        let is_meant = info.has_class() && info.name.as_deref().map(str::trim) == Some(name.trim());
        if is_meant { Ok(info) } else { Err(unexpected(cause, "does not describe the connector")) }
    }
}

pub fn unexpected(cause: Cause, how: &str) -> ProviderError {
    ProviderError::new(cause, format!("the server's reply {how}")).advising("check the endpoint")
}

/// For a write that the service answers with 202, or with no body.
pub fn accepted(reply: Reply) -> Result<(), ProviderError> {
    let as_usual = reply.status == 202 || reply.body.trim_ascii().is_empty();
    if as_usual { Ok(()) } else { Err(unexpected(Cause::OutcomeUnknown, "does not say that it took the request")) }
}

pub fn password_keys(definitions: impl IntoIterator<Item = KeyDefinition>) -> BTreeSet<String> {
    definitions.into_iter().filter(|key| key.r#type.as_deref() == Some("PASSWORD")).filter_map(|key| key.name).collect()
}

impl Validation {
    pub fn password_keys(self) -> BTreeSet<String> {
        password_keys(self.configs.into_iter().flatten().filter_map(|key| key.definition))
    }

    pub fn verdict(self) -> Result<(), ProviderError> {
        if self.error_count.is_none() && self.configs.is_none() {
            return Err(unexpected(Cause::Unreachable, "holds no verdict"));
        }
        let findings = self.configs.into_iter().flatten().filter_map(|key| key.value);
        let errors = findings.flat_map(|Finding { name, errors }| {
            errors.into_iter().flatten().map(move |error| format!("{}: {error}", name.as_deref().unwrap_or("config")))
        });
        match (errors.collect::<Vec<_>>(), self.error_count.unwrap_or(0)) {
            (errors, 0) if errors.is_empty() => Ok(()),
            (errors, count) if errors.is_empty() => {
                Err(ProviderError::refused(format!("its config has {count} errors")))
            }
            (errors, _) => Err(ProviderError::refused(errors.join("; "))),
        }
    }
}

/// An unknown class is answered with a 500, although nothing was done.
pub fn unknown_class_is_refusal(error: ProviderError) -> ProviderError {
    if error.message.contains("Failed to find any class") { error.because(Cause::Refused) } else { error }
}
