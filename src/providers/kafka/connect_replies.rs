//! The replies that Kafka Connect and Confluent's managed service have in common.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::connect_api::{ConnectorInfo, Status};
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
struct ValidatedKey {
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
        }
    }
}

impl From<Info> for Expansion {
    fn from(info: Info) -> Self {
        Self { id: None, info, status: None }
    }
}

impl Validation {
    pub fn verdict(self) -> Result<(), ProviderError> {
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
