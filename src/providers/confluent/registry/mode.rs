//! The mode of a subject, of a context and of the registry.

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::{NO_SUBJECT, SchemaRegistry, unless};
use super::subject::{self, REGISTRY};
use crate::resource::{Cause, ProviderError};

const NO_MODE: &str = "40409";
pub const USUAL_MODE: &str = "READWRITE";

#[derive(Deserialize)]
struct Mode {
    mode: String,
}

pub fn is_read_only(mode: &str) -> bool {
    mode.to_ascii_uppercase().starts_with("READONLY")
}

impl SchemaRegistry {
    /// The mode in force, unless it is the usual one. Not every registry or credential can tell.
    pub async fn unusual_mode(&self, place: &str) -> Result<Option<String>, ProviderError> {
        let request = self.about(Method::GET, "mode", place);
        let request = if place == REGISTRY { request } else { request.query("defaultToGlobal", "true") };
        match request.once().send().await.and_then(|reply| reply.json::<Mode>()) {
            Err(error) if error.cause == Cause::Stopped => Err(error),
            answer => Ok(answer.ok().map(|it| it.mode).filter(|mode| mode != USUAL_MODE)),
        }
    }

    /// The one that is set at this very place. The registry itself always has one.
    pub async fn own_mode(&self, place: &str) -> Result<Option<String>, ProviderError> {
        let reply = unless(&[NO_SUBJECT, NO_MODE], self.about(Method::GET, "mode", place).send().await)?;
        reply.map(|reply| Ok(reply.json::<Mode>()?.mode)).transpose()
    }

    pub async fn set_mode(&self, place: &str, mode: &str, force: bool) -> Result<(), ProviderError> {
        let request = self.about(Method::PUT, "mode", place).query("force", &force.to_string());
        let reply = request.json(&json!({ "mode": mode })).send().await?;
        if reply.json::<Mode>()?.mode == mode { Ok(()) } else { Err(reply.unexpected("has another mode")) }
    }

    pub async fn clear_mode(&self, place: &str) -> Result<(), ProviderError> {
        if place == REGISTRY {
            return self.set_mode(place, USUAL_MODE, false).await;
        }
        let reply = unless(&[NO_SUBJECT, NO_MODE], self.about(Method::DELETE, "mode", place).send().await)?;
        reply.map_or(Ok(()), |reply| reply.json::<Mode>().map(drop))
    }

    /// Whether the registry would want `force` for the mode `IMPORT` at this place.
    pub async fn has_schemas(&self, place: &str) -> Result<bool, ProviderError> {
        if subject::context_name(place).is_none() {
            return Ok(!self.numbers(place, false).await?.is_empty());
        }
        Ok(self.subjects().await?.iter().any(|name| place == REGISTRY || name.starts_with(place)))
    }
}
