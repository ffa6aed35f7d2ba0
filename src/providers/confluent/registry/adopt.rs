//! Specs for subjects that exist already.

use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::client::SchemaRegistry;
use super::schema::Schema;
use super::spec::{COMPATIBILITY, REFERENCES, SCHEMA, Spec};
use crate::http::canonical_endpoint;
use crate::resource::{
    Adoptable, Change, Conversion, Draft, Import, Instance, Live, Placeholder, ProviderError, Released, Rewrite, Site,
    TerraformState,
};

const SCHEMA_TYPE: &str = "confluent_schema";
const CONFIG_TYPE: &str = "confluent_subject_config";

#[async_trait]
impl Adoptable for Schema {
    async fn discover(
        &self,
        registry: &SchemaRegistry,
        managed: &HashSet<String>,
    ) -> Result<Vec<Draft>, ProviderError> {
        let mut subjects = registry.all_latest().await?;
        subjects.retain(|name, _| !managed.contains(name) && !name.starts_with("_confluent"));
        let drafts = subjects.iter().map(|(name, latest)| async move {
            let (content, level) = (&latest.content, registry.level(name).await?);
            Ok(Draft::new(name, spec(&content.format, &content.schema, json!(content.references), level.as_deref())))
        });
        try_join_all(drafts.collect::<Vec<_>>()).await
    }

    /// Terraform may hold several versions of a subject, and its level apart from them.
    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        let mut subjects: BTreeMap<_, Vec<&Instance>> = BTreeMap::new();
        for instance in state.of_types(&[SCHEMA_TYPE, CONFIG_TYPE]) {
            subjects.entry((registry_id(instance), instance.text("subject_name"))).or_default().push(instance);
        }
        let conversions = subjects.into_values().flat_map(|instances| match convert_subject(&instances) {
            Ok(converted) => vec![Ok(converted)],
            Err(reason) => instances.iter().map(|instance| Err(instance.refused(&reason))).collect(),
        });
        conversions.collect()
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let ids = [Some(released.scope), released.connection.get("cluster_id").map(String::as_str)];
        let registry = ids.into_iter().flatten().find(|id| id.starts_with("lsrc-"));
        let registry = registry.ok_or("Terraform needs the registry's id: give it as the connection's `cluster_id`")?;
        let subject = format!("{registry}/{}", released.name);
        let schema = Import { resource_type: SCHEMA_TYPE, id: format!("{subject}/latest") };
        let config = Import { resource_type: CONFIG_TYPE, id: subject };
        Ok([schema].into_iter().chain(released.applied.contains_key(COMPATIBILITY).then_some(config)).collect())
    }

    /// Where the text is in a file of its own, only the level is written.
    fn rewrite(&self, spec: &Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let writable = changes.iter().filter(|change| spec.is_inline() || change.path == COMPATIBILITY);
        let rewrite = |Change { path, .. }: &Change| {
            let value = live.value(path).map_or(Value::Null, |value| match path.as_str() {
                SCHEMA => laid_out(value).into(),
                REFERENCES => serde_json::from_str(value).unwrap_or_default(),
                _ => value.into(),
            });
            Rewrite { path: path.clone(), value }
        };
        writable.map(rewrite).collect()
    }
}

fn laid_out(text: &str) -> String {
    serde_json::from_str::<Value>(text).map_or_else(|_| text.to_owned(), |document| format!("{document:#}\n"))
}

fn spec(format: &str, text: &str, references: Value, level: Option<&str>) -> Value {
    json!({
        "format": Some(format.to_ascii_lowercase()).filter(|format| format != "avro"),
        COMPATIBILITY: level.map(str::to_ascii_lowercase),
        REFERENCES: references,
        SCHEMA: laid_out(text),
    })
}

/// Only the instance's id is sure to name the registry.
fn registry_id(instance: &Instance) -> Option<&str> {
    Some(instance.text("id")?.split_once('/')?.0)
}

fn convert_subject(instances: &[&Instance]) -> Result<(Site, Draft), String> {
    let schemas = instances.iter().filter(|instance| instance.resource_type == SCHEMA_TYPE);
    let latest = schemas.max_by_key(|instance| instance.number("version"));
    let latest = latest.ok_or("a level is managed with its subject's schema, and this state has none")?;
    let references = latest.get("schema_reference").as_array().into_iter().flatten().map(|reference| {
        json!({ "name": reference["name"], "subject": reference["subject_name"], "version": reference["version"] })
    });
    let level = instances.iter().find_map(|instance| instance.text("compatibility_level"));
    let spec = spec(latest.require("format")?, latest.require("schema")?, references.collect(), level);
    let mut draft = Draft::new(latest.require("subject_name")?, spec);
    instances.iter().for_each(|instance| draft.absorb(instance));
    Ok((site(latest), draft))
}

fn site(instance: &Instance) -> Site {
    let endpoint = instance.text("rest_endpoint");
    let setting = || Placeholder::setting("SCHEMA_REGISTRY_REST_ENDPOINT", "https://registry.invalid");
    let credential = |path: &str| instance.text(path).map(|value| Placeholder::secret(Some(value)));
    Site {
        connection_type: "schema-registry",
        name: registry_id(instance).unwrap_or("registry").to_owned(),
        scope: endpoint.and_then(canonical_endpoint),
        spec: json!({
            "endpoint": endpoint.map_or_else(setting, Value::from),
            "cluster_id": registry_id(instance),
            "api_key": credential("credentials.key"),
            "api_secret": credential("credentials.secret"),
        }),
    }
}
