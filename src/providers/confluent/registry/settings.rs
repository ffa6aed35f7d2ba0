//! The settings of a subject, of a context and of the registry.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::client::{Contract, NO_SUBJECT, SchemaRegistry, unless};
use super::subject::REGISTRY;
use crate::resource::ProviderError;
use crate::sync::locked;

const NO_SETTINGS: &str = "40408";
/// The level of a registry whose properties name no other.
pub const BUILT_IN_LEVEL: &str = "BACKWARD";
pub const UNCHECKED: &str = "NONE";
/// What a write calls the level.
pub const LEVEL_KEY: &str = "compatibility";

#[derive(Default, Deserialize)]
pub struct Settings {
    /// Among other settings, the server's default is reported where no level is set.
    #[serde(rename = "compatibilityLevel")]
    pub level: Option<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Settings {
    pub fn other(&self, key: &str) -> Option<&Value> {
        self.others.get(key)
    }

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
        let reply = self.about(Method::GET, "config", subject).send().await;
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
        self.put_settings(subject, Map::from_iter([(LEVEL_KEY.into(), level.into())])).await
    }

    /// Null removes a setting. The reply has the request's values, and may have the others too.
    async fn put_settings(&self, place: &str, settings: Map<String, Value>) -> Result<(), ProviderError> {
        let reply = self.about(Method::PUT, "config", place).json(&json!(settings)).send().await?;
        let echo: Map<String, Value> = reply.json()?;
        match settings.iter().find(|(key, value)| echo.get(*key).unwrap_or(&Value::Null) != *value) {
            Some((key, _)) => Err(reply.unexpected(&format!("has another `{key}`"))),
            None => Ok(()),
        }
    }

    /// `settings` are the subject's, freshly read.
    pub async fn clear_level(&self, subject: &str, settings: &Settings) -> Result<(), ProviderError> {
        self.remove_settings(subject, Map::from_iter([(LEVEL_KEY.into(), Value::Null)]), settings).await
    }

    /// Null removes a setting, and whatever is not named stays.
    pub async fn alter_settings(&self, place: &str, changes: Map<String, Value>) -> Result<(), ProviderError> {
        if changes.is_empty() {
            return Ok(());
        }
        match changes.values().any(Value::is_null) {
            true => self.remove_settings(place, changes, &self.settings(place).await?).await,
            false => self.put_settings(place, changes).await,
        }
    }

    /// A delete takes all settings, rule sets included. Without one, the place would not follow the level above it again.
    async fn remove_settings(
        &self,
        place: &str,
        changes: Map<String, Value>,
        now: &Settings,
    ) -> Result<(), ProviderError> {
        let drops_level = changes.get(LEVEL_KEY).is_some_and(Value::is_null);
        let keeps_level = !drops_level && (now.chosen_level().is_some() || self.is_level_declared(place));
        let keeps_others = now.others.iter().any(|(key, value)| !value.is_null() && !changes.contains_key(key));
        let keeps_some = keeps_level || keeps_others || changes.values().any(|value| !value.is_null());
        match keeps_some {
            true => self.put_settings(place, changes).await?,
            false if now.level.is_none() && !now.has_others() => return Ok(()),
            false => self.delete_settings(place).await?,
        }
        if let Some(level) = now.level.as_ref().filter(|_| drops_level && (keeps_some || place == REGISTRY)) {
            locked(&self.cleared).insert(place.to_owned(), level.clone());
        }
        Ok(())
    }

    async fn delete_settings(&self, place: &str) -> Result<(), ProviderError> {
        let reply = self.about(Method::DELETE, "config", place).send().await;
        let Some(reply) = unless(&[NO_SUBJECT, NO_SETTINGS], reply)? else { return Ok(()) };
        // Registries answer with a level, or with the settings.
        match reply.json()? {
            Value::String(_) => Ok(()),
            Value::Object(settings) if !settings.is_empty() => Ok(()),
            _ => Err(reply.unexpected("names no level")),
        }
    }

    /// Keeps one kind from removing, in passing, the level that a document of the other kind declares.
    pub fn note_declared_level(&self, subject: &str) {
        locked(&self.declared_levels).insert(subject.to_owned());
    }

    pub fn is_level_declared(&self, subject: &str) -> bool {
        locked(&self.declared_levels).contains(subject)
    }

    /// Whether `level` is only the default that is reported in place of a level that this run has cleared.
    pub async fn is_default_after_clearing(&self, subject: &str, level: &str) -> Result<bool, ProviderError> {
        let Some(cleared) = locked(&self.cleared).get(subject).cloned() else { return Ok(false) };
        if level != cleared || level == BUILT_IN_LEVEL {
            return Ok(true);
        }
        let global: Settings = self.http.request(Method::GET, &["config"]).send().await?.json()?;
        Ok(global.level.as_deref() == Some(level))
    }
}
