use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::digest;
use crate::providers::kafka::quota::{KafkaQuota, LIMITS, PARTS, fields_of};
use crate::providers::kafka::quota_admin::{DEFAULT, Entity, Limits};
use crate::resource::{Adoptable, Draft, ProviderError};

#[async_trait]
impl Adoptable for KafkaQuota {
    const NEEDS_FURTHER_RIGHT: bool = true;

    async fn discover(&self, admin: &Self::Client, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        if !admin.has_quotas().await? {
            return Ok(Vec::new());
        }
        Ok(admin.quotas(false).await?.iter().filter_map(|(entity, limits)| draft(entity, limits)).collect())
    }
}

/// `None` if no spec can say it.
pub fn draft(entity: &Entity, limits: &Limits) -> Option<Draft> {
    let is_known = |(word, name): (&String, &Option<String>)| {
        PARTS.iter().any(|(_, known)| known == word) && name.as_deref() != Some(DEFAULT)
    };
    if !entity.iter().all(is_known) || !LIMITS.iter().any(|(_, key)| limits.contains_key(*key)) {
        return None;
    }
    let words = PARTS.iter().filter_map(|(_, word)| {
        Some(match entity.get(*word)? {
            None => format!("default-{word}"),
            Some(name) if *word == "user" => label(name),
            Some(name) => format!("{word}-{}", label(name)),
        })
    });
    let name = Vec::from_iter(words).join("-");
    let spec: Map<_, _> =
        fields_of(entity, limits).map(|(path, value)| (path.to_owned(), Value::from(value))).collect();
    Some(Draft::new(name, spec.into()))
}

/// The words of a user, a client id or an address. One that has none is known by its digest.
fn label(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let words: Vec<_> = words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { digest::short(name)[..8].to_owned() } else { words.join("-") }
}
