//! Subjects in the state of Confluent's Terraform provider.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::adopt::spec;
use super::schema::Schema;
use super::spec::COMPATIBILITY;
use crate::http::canonical_endpoint;
use crate::resource::{Conversion, Convertible, Draft, Import, Instance, Placeholder, Released, Site, TerraformState};

const SCHEMA_TYPE: &str = "confluent_schema";

const CONFIG_TYPE: &str = "confluent_subject_config";

impl Convertible for Schema {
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
