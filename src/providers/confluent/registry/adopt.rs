//! Specs for subjects that exist already.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::client::{SchemaRegistry, Version, lacks_route};
use super::contract::{PROPERTIES, RULESET};
use super::reading::Subject;
use super::schema::Schema;
use super::spec::{COMPATIBILITY, FORMAT, REFERENCES, SCHEMA, Spec};
use super::subject;
use crate::resource::{Adoptable, Change, Draft, Live, ProviderError, Rewrite};

#[async_trait]
impl Adoptable for Schema {
    async fn discover(
        &self,
        registry: &SchemaRegistry,
        managed: &HashSet<String>,
    ) -> Result<Vec<Draft>, ProviderError> {
        let mut subjects = match registry.all_latest(true).await {
            Err(error) if lacks_route(&error) => one_by_one(registry).await?,
            subjects => subjects?,
        };
        subjects.retain(|name, _| !managed.contains(name) && !subject::is_internal(name));
        let drafts = subjects.iter().map(|(name, latest)| async move {
            let (content, settings) = (&latest.content, registry.settings(name).await?);
            let mut spec = spec(&content.format, &content.schema, json!(content.references), settings.level.as_deref());
            latest.contract.write_into(&mut spec);
            // An alias hides the versions that are listed under its name.
            Ok::<_, ProviderError>(settings.redirection().is_none().then(|| Draft::new(name, spec)))
        });
        Ok(try_join_all(drafts.collect::<Vec<_>>()).await?.into_iter().flatten().collect())
    }

    /// A text that is in a file of its own is not written.
    fn rewrite(&self, spec: &Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let paths = changes.iter().map(|change| change.path.as_str());
        let (of_rules, paths): (BTreeSet<_>, BTreeSet<_>) = paths.partition(|path| path.starts_with(RULESET));
        let writable =
            paths.into_iter().filter(|path| spec.is_inline() || ![FORMAT, SCHEMA, REFERENCES].contains(path));
        let rewrite = |path: &str| {
            let value = live.value(path).map_or(Value::Null, |value| match path {
                SCHEMA => laid_out(value).into(),
                FORMAT | COMPATIBILITY => value.into(),
                _ if path.starts_with(PROPERTIES) => value.into(),
                _ => serde_json::from_str(value).unwrap_or_default(),
            });
            (path.to_owned(), value)
        };
        let rules = live.detail::<Subject>().into_iter().flat_map(|it| spec.ruleset.as_live(&it.contract, &of_rules));
        writable.map(rewrite).chain(rules).map(|(path, value)| Rewrite { path, value }).collect()
    }
}

async fn one_by_one(registry: &SchemaRegistry) -> Result<BTreeMap<String, Version>, ProviderError> {
    let names = registry.subjects().await?;
    let versions = try_join_all(names.iter().map(|name| registry.latest(name)).collect::<Vec<_>>()).await?;
    Ok(versions.into_iter().flatten().map(|version| (version.subject.clone(), version)).collect())
}

fn laid_out(text: &str) -> String {
    serde_json::from_str::<Value>(text).map_or_else(|_| text.to_owned(), |document| format!("{document:#}\n"))
}

pub fn spec(format: &str, text: &str, references: Value, level: Option<&str>) -> Value {
    json!({
        "format": Some(format.to_ascii_lowercase()).filter(|format| format != "avro"),
        COMPATIBILITY: level.map(str::to_ascii_lowercase),
        REFERENCES: references,
        SCHEMA: laid_out(text),
    })
}
