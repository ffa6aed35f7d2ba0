//! Subjects in the state of Confluent's Terraform provider.

use std::collections::BTreeMap;

use serde_json::json;

use super::adopt::spec;
use super::schema::Schema;
use super::spec::COMPATIBILITY;
use crate::providers::kafka::terraform::confluent::{Places, registry_variables};
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Released, Site, TerraformType, Unsupported,
};

const SCHEMA_TYPE: &str = "confluent_schema";

const CONFIG_TYPE: &str = "confluent_subject_config";

impl Convertible for Schema {
    const TYPES: &'static [TerraformType] = &[
        TerraformType {
            names: &[SCHEMA_TYPE],
            carried: &[
                "id",
                "subject_name",
                "format",
                "schema",
                "schema_reference.name",
                "schema_reference.subject_name",
                "schema_reference.version",
                "schema_registry_cluster.id",
                "rest_endpoint",
                "credentials.key",
                "credentials.secret",
            ],
            computed: &["version", "schema_identifier"],
            unsupported: &[
                Unsupported::vital(&["ruleset", "metadata"]),
                Unsupported::minor(&["hard_delete", "recreate_on_update", "skip_validation_during_plan"]),
            ],
        },
        TerraformType {
            names: &[CONFIG_TYPE],
            carried: &[
                "id",
                "subject_name",
                "compatibility_level",
                "schema_registry_cluster.id",
                "rest_endpoint",
                "credentials.key",
                "credentials.secret",
            ],
            computed: &[],
            unsupported: &[Unsupported::vital(&["alias", "compatibility_group"]), Unsupported::minor(&["normalize"])],
        },
    ];

    /// Terraform may hold several versions of a subject, and its level apart from them.
    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        let mut subjects: BTreeMap<_, Vec<&Instance>> = BTreeMap::new();
        for instance in instances.iter() {
            subjects.entry((registry_id(instance), instance.text("subject_name"))).or_default().push(instance);
        }
        let conversions = subjects.into_values().flat_map(|instances| match convert_subject(&instances, &places) {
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
        let schema = Import::new(SCHEMA_TYPE, format!("{subject}/latest")).through(registry_variables());
        let config = Import::new(CONFIG_TYPE, subject).through(registry_variables());
        Ok([schema].into_iter().chain(released.applied.contains_key(COMPATIBILITY).then_some(config)).collect())
    }
}

/// Only the instance's id is sure to name the registry.
fn registry_id(instance: &Instance) -> Option<&str> {
    Some(instance.text("id")?.split_once('/')?.0)
}

fn convert_subject(instances: &[&Instance], places: &Places) -> Result<(Site, Draft), String> {
    let schemas = instances.iter().filter(|instance| instance.resource_type == SCHEMA_TYPE);
    let latest = schemas.clone().max_by_key(|instance| instance.number("version"));
    let latest = latest.ok_or("a subject's settings are managed with its schema, and this state has none")?;
    let references = latest.get("schema_reference").as_array().into_iter().flatten().map(|reference| {
        json!({ "name": reference["name"], "subject": reference["subject_name"], "version": reference["version"] })
    });
    let level = instances.iter().find_map(|instance| instance.text("compatibility_level"));
    let spec = spec(latest.require("format")?, latest.require("schema")?, references.collect(), level);
    let mut draft = Draft::new(latest.require("subject_name")?, spec);
    instances.iter().for_each(|instance| draft.absorb(instance));
    schemas.filter(|earlier| earlier.address != latest.address).for_each(|earlier| draft.omit(earlier, "schema"));
    Ok((places.registry(registry_id(latest), latest), draft))
}
