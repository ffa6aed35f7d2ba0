//! Specs for settings that exist already.

use std::collections::{BTreeSet, HashSet};

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Map, Value};

use super::spec::{LEVEL, place_field};
use super::{FORMS, RegistryConfig, describe};
use crate::providers::confluent::registry::client::{SchemaRegistry, unless_unserved};
use crate::providers::confluent::registry::subject::{self, REGISTRY};
use crate::resource::{Adoptable, Draft, Form, LiveValue, ProviderError};

#[async_trait]
impl Adoptable for RegistryConfig {
    const NEEDS_FURTHER_RIGHT: bool = true;

    /// The registry has no list of settings, so those of a subject without a schema are not found.
    async fn discover(
        &self,
        registry: &SchemaRegistry,
        managed: &HashSet<String>,
    ) -> Result<Vec<Draft>, ProviderError> {
        let mut places = BTreeSet::from_iter(registry.subjects().await?);
        places.retain(|name| !subject::is_internal(name));
        places.extend(registry.contexts().await?.iter().map(|context| format!(":{context}:")).chain([REGISTRY.into()]));
        let drafts = places.iter().filter(|place| !managed.contains(*place)).map(|place| found(registry, place));
        Ok(try_join_all(drafts.collect::<Vec<_>>()).await?.into_iter().flatten().collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        Some(spelled(path, value))
    }
}

fn spelled(path: &str, value: &str) -> Value {
    if matches!(Form::at(FORMS, path), Some(Form::Boolean)) { (value == "true").into() } else { value.into() }
}

async fn found(registry: &SchemaRegistry, place: &str) -> Result<Option<Draft>, ProviderError> {
    let settings = registry.settings(place).await?;
    let mode = unless_unserved(registry.own_mode(place).await)?;
    // A subject's level is found with its schema, unless an alias hides that.
    let has_schema = subject::context_name(place).is_none() && settings.redirection().is_none();
    let live = describe(place, &settings, mode.as_deref());
    let chosen = live.fields.iter().filter_map(|(path, seen)| match seen {
        LiveValue::Set(value) if path != LEVEL || !has_schema => Some((path.clone(), spelled(path, value))),
        _ => None,
    });
    let spec: Map<_, _> = chosen.collect();
    Ok((spec.len() > usize::from(place != REGISTRY)).then(|| draft(place, spec)))
}

pub fn draft(place: &str, settings: Map<String, Value>) -> Draft {
    let field = place_field(place);
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let name = field.map_or("registry", |(_, name)| name).replace(|letter| !is_plain(letter), "-");
    let spec = field.map(|(path, name)| (path.to_owned(), name.into())).into_iter().chain(settings);
    Draft::new(name.trim_matches(['.', '-']), Map::from_iter(spec).into())
}
