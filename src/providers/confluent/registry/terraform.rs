//! Subjects in the state of Confluent's Terraform provider, and what the registry's types have in common.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value, json};

use super::adopt::spec;
use super::client::Contract;
use super::hard_delete::HARD_DELETE;
use super::reading::VERSION;
use super::schema::Schema;
use super::spec::COMPATIBILITY;
use crate::providers::kafka::terraform::confluent::{Places, registry_variables};
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Kind, Output, Released, Site, TerraformState,
    TerraformType, Unsupported,
};

const SCHEMA_TYPE: &str = "confluent_schema";
pub const SUBJECT_CONFIG: &str = "confluent_subject_config";

/// By registry and subject.
type Subjects<'a> = BTreeMap<(Option<&'a str>, Option<&'a str>), Vec<&'a Instance>>;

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
                "metadata.properties",
                "metadata.tags",
                "metadata.sensitive",
                "ruleset.domain_rules",
                "ruleset.migration_rules",
                "ruleset.encoding_rules",
                HARD_DELETE,
                "schema_registry_cluster.id",
                "rest_endpoint",
                "credentials.key",
                "credentials.secret",
            ],
            computed: &["version", "schema_identifier"],
            unsupported: &[Unsupported::minor(&["recreate_on_update", "skip_validation_during_plan"])],
        },
        TerraformType {
            names: &[SUBJECT_CONFIG],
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
            unsupported: &[],
        },
    ];

    /// Terraform may hold several versions of a subject, and its level apart from them.
    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let (places, mut subjects) = (Places::of(instances.state), Subjects::new());
        for instance in instances.state.managed(SCHEMA_TYPE).chain(levels_of_schemas(instances.state)) {
            subjects.entry(subject_of(instance)).or_default().push(instance);
        }
        let conversions =
            subjects.values().flat_map(|instances| match convert_subject(instances, &subjects, &places) {
                Ok(converted) => vec![Ok(converted)],
                Err(reason) => instances.iter().map(|instance| Err(instance.refused(&reason))).collect(),
            });
        conversions.collect()
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let schema = import(SCHEMA_TYPE, released, Some(&format!("{}/latest", released.name)))?;
        let config = import(SUBJECT_CONFIG, released, Some(released.name))?;
        Ok([schema].into_iter().chain(released.applied.contains_key(COMPATIBILITY).then_some(config)).collect())
    }
}

/// The block for what the registry has under `name`, or for the registry itself.
pub fn import(resource_type: &'static str, released: &Released<'_>, name: Option<&str>) -> Result<Import, String> {
    let ids = [Some(released.scope), released.connection.get("cluster_id").map(String::as_str)];
    let registry = ids.into_iter().flatten().find(|id| id.starts_with("lsrc-"));
    let registry = registry.ok_or("Terraform needs the registry's id: give it as the connection's `cluster_id`")?;
    let id = name.map_or_else(|| registry.to_owned(), |name| format!("{registry}/{name}"));
    Ok(Import::new(resource_type, id).through(registry_variables()))
}

/// Only the instance's id is sure to name the registry.
pub fn registry_id(instance: &Instance) -> Option<&str> {
    instance.text("id")?.split('/').next()
}

fn subject_of(instance: &Instance) -> (Option<&str>, Option<&str>) {
    (registry_id(instance), instance.text("subject_name"))
}

/// The configs that set nothing but the level of a subject whose schema the state has. They go into its `Schema`.
pub fn levels_of_schemas(state: &TerraformState) -> impl Iterator<Item = &Instance> {
    let subjects: HashSet<_> = state.managed(SCHEMA_TYPE).map(subject_of).collect();
    state.managed(SUBJECT_CONFIG).filter(move |config| {
        let has_more =
            config.text("alias").or(config.text("compatibility_group")).is_some() || config.is_on("normalize");
        !has_more && subjects.contains(&subject_of(config))
    })
}

fn schemas<'i>(instances: &[&'i Instance]) -> impl Iterator<Item = &'i Instance> {
    instances.iter().copied().filter(|instance| instance.resource_type == SCHEMA_TYPE)
}

fn latest<'i>(instances: &[&'i Instance]) -> Option<&'i Instance> {
    schemas(instances).max_by_key(|instance| instance.number(VERSION))
}

fn convert_subject(instances: &[&Instance], all: &Subjects, places: &Places) -> Result<(Site, Draft), String> {
    let latest = latest(instances).ok_or("Terraform's state has no schema for it")?;
    let references = latest.get("schema_reference").as_array().into_iter().flatten().map(|reference| {
        json!({ "name": reference["name"], "subject": reference["subject_name"], "version": version(reference, latest, all) })
    });
    let level = instances.iter().find_map(|instance| instance.text("compatibility_level"));
    let mut spec = spec(latest.require("format")?, latest.require("schema")?, references.collect(), level);
    contract(latest).write_into(&mut spec);
    // A delete takes every version, so it is permanent only if Terraform's is for each.
    let is_hard = schemas(instances).all(|instance| instance.is_on(HARD_DELETE));
    spec[HARD_DELETE] = json!(is_hard.then_some(true));
    let mut draft = Draft::new(latest.require("subject_name")?, spec);
    draft.outputs.extend(latest.number(VERSION).map(|number| (VERSION.to_owned(), number.to_string())));
    instances.iter().for_each(|instance| draft.absorb(instance));
    schemas(instances).filter(|it| it.address != latest.address).for_each(|earlier| draft.omit(earlier, "schema"));
    schemas(instances).filter(|it| !is_hard && it.is_on(HARD_DELETE)).for_each(|it| draft.omit(it, HARD_DELETE));
    Ok((places.registry(registry_id(latest), latest), draft))
}

/// A reference follows a schema that Terraform evolves in place and applies first, and whose version it has.
fn version(reference: &Value, holder: &Instance, all: &Subjects) -> Value {
    let (subject, number) = (reference["subject_name"].as_str(), &reference[VERSION]);
    let is_followed = |other: &&Instance| {
        holder.dependencies.contains(&other.block) && !other.is_on("recreate_on_update") && other.get(VERSION) == number
    };
    match subject.zip(all.get(&(registry_id(holder), subject)).and_then(|it| latest(it)).filter(is_followed)) {
        Some((subject, _)) => {
            Output::identifying(Schema::INFO.name, "name", subject).sibling(VERSION, &number.to_string()).into()
        }
        None => number.clone(),
    }
}

fn contract(schema: &Instance) -> Contract {
    let tags = schema.get("metadata.tags").as_array().into_iter().flatten();
    let tags: Map<_, _> = tags.filter_map(|it| Some((it["key"].as_str()?.to_owned(), it["value"].clone()))).collect();
    let [properties, sensitive] = ["metadata.properties", "metadata.sensitive"].map(|path| schema.get(path));
    let metadata = json!({ "properties": properties, "tags": tags, "sensitive": sensitive });
    Contract { metadata: Some(metadata), rules: Some(schema.get("ruleset")[0].clone()) }
}
