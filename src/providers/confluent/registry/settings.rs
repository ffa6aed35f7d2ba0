//! A subject's settings, of which the specs own only the compatibility level, and its mode.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::client::{Contract, NO_SUBJECT, SchemaRegistry, unless};
use crate::resource::{Cause, ProviderError};
use crate::sync::locked;

const NO_SETTINGS: &str = "40408";
/// The level of a registry whose properties name no other.
const BUILT_IN_LEVEL: &str = "BACKWARD";
pub const UNCHECKED: &str = "NONE";

#[derive(Default, Deserialize)]
pub struct Settings {
    /// Among other settings, the server's default is reported where no level is set.
    #[serde(rename = "compatibilityLevel")]
    pub level: Option<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
struct NewLevel {
    compatibility: Option<String>,
}

#[derive(Deserialize)]
struct Mode {
    mode: String,
}

impl Settings {
    pub fn has_others(&self) -> bool {
        self.others.values().any(|value| !value.is_null())
    }

    /// Why nothing may be written under the subject's name, if the registry would send it to another subject.
    pub fn redirection(&self) -> Option<String> {
        let target = self.others.get("alias")?.as_str().filter(|target| !target.is_empty())?;
        Some(format!("the subject is an alias, and every write to it reaches `{target}`"))
    }

    /// The level that somebody must have set on the subject.
    pub fn chosen_level(&self) -> Option<&str> {
        self.level.as_deref().filter(|level| *level != BUILT_IN_LEVEL || !self.has_others())
    }

    /// What tells the `compatibilityGroup` of a version that follows `latest`. A check, unlike a write, inherits nothing.
    pub fn contract_after(&self, latest: &Contract) -> Contract {
        let layers =
            [self.others.get("defaultMetadata"), latest.metadata.as_ref(), self.others.get("overrideMetadata")];
        let properties = layers.into_iter().flatten().filter_map(|metadata| metadata["properties"].as_object());
        let properties: Map<_, _> = properties.flat_map(Map::clone).collect();
        Contract { metadata: (!properties.is_empty()).then(|| json!({ "properties": properties })), rules: None }
    }
}

/// A credential may have rights to a subject and none to its settings.
pub fn unless_denied(settings: Result<Settings, ProviderError>) -> Result<Settings, ProviderError> {
    settings.or_else(|error| if error.status == Some(403) { Ok(Settings::default()) } else { Err(error) })
}

impl SchemaRegistry {
    /// Those on the subject itself.
    pub async fn settings(&self, subject: &str) -> Result<Settings, ProviderError> {
        let reply = self.http.request(Method::GET, &["config", subject]).send().await;
        let Some(reply) = unless(&[NO_SUBJECT, NO_SETTINGS], reply)? else { return Ok(Settings::default()) };
        let settings: Settings = reply.json()?;
        if settings.level.is_none() && !settings.has_others() {
            return Err(reply.unexpected("holds no setting"));
        }
        Ok(settings)
    }

    /// The subject's, or else those of its context or of the registry.
    pub async fn settings_in_force(&self, subject: &str) -> Result<Settings, ProviderError> {
        let request = self.http.request(Method::GET, &["config", subject]).query("defaultToGlobal", "true");
        unless(&[NO_SUBJECT, NO_SETTINGS], request.send().await)?
            .map_or_else(|| Ok(Settings::default()), |it| it.json())
    }

    pub async fn set_level(&self, subject: &str, level: &str) -> Result<(), ProviderError> {
        self.put_level(subject, Some(level)).await
    }

    async fn put_level(&self, subject: &str, level: Option<&str>) -> Result<(), ProviderError> {
        let request = self.http.request(Method::PUT, &["config", subject]).json(&json!({ "compatibility": level }));
        let reply = request.send().await?;
        let is_set = reply.json::<NewLevel>()?.compatibility.as_deref() == level;
        if is_set { Ok(()) } else { Err(reply.unexpected("has another level")) }
    }

    /// `settings` are the subject's, freshly read. A delete would take all of them, rule sets included.
    pub async fn clear_level(&self, subject: &str, settings: &Settings) -> Result<(), ProviderError> {
        let Some(level) = &settings.level else { return Ok(()) };
        if settings.has_others() {
            self.put_level(subject, None).await?;
            locked(&self.cleared).insert(subject.to_owned(), level.clone());
            return Ok(());
        }
        let reply = self.http.request(Method::DELETE, &["config", subject]).send().await;
        let Some(reply) = unless(&[NO_SUBJECT, NO_SETTINGS], reply)? else { return Ok(()) };
        // Registries answer with a level, or with the settings.
        match reply.json()? {
            Value::String(_) => Ok(()),
            Value::Object(settings) if !settings.is_empty() => Ok(()),
            _ => Err(reply.unexpected("names no level")),
        }
    }

    /// Whether `level` is only the default that is reported in place of a level that this run has cleared.
    pub async fn stands_in(&self, subject: &str, level: &str) -> Result<bool, ProviderError> {
        let Some(cleared) = locked(&self.cleared).get(subject).cloned() else { return Ok(false) };
        if level != cleared || level == BUILT_IN_LEVEL {
            return Ok(true);
        }
        let global: Settings = self.http.request(Method::GET, &["config"]).send().await?.json()?;
        Ok(global.level.as_deref() == Some(level))
    }

    /// The subject's mode, unless it is the usual one. Not every registry or credential can tell.
    pub async fn unusual_mode(&self, subject: &str) -> Result<Option<String>, ProviderError> {
        let request = self.http.request(Method::GET, &["mode", subject]).query("defaultToGlobal", "true");
        match request.once().send().await.and_then(|reply| reply.json::<Mode>()) {
            Err(error) if error.cause == Cause::Stopped => Err(error),
            answer => Ok(answer.ok().map(|it| it.mode).filter(|mode| mode != "READWRITE")),
        }
    }
}

pub fn is_read_only(mode: &str) -> bool {
    mode.starts_with("READONLY")
}
