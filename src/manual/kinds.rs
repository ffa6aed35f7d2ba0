//! The entry of each kind and connection type: its fields, and what `KindInfo` says of it.

use schemars::JsonSchema;
use serde_json::{Value, json};

use super::fields::{self, Field};
use super::{Section, terraform};
use crate::resource::{KindInfo, Registry, Settings};
use crate::spec::{json_schema, schema_generator, setting_schemas};
use crate::words::listed;

pub fn sections(registry: &Registry, undescribed: &mut Vec<String>) -> Vec<Section> {
    let generator = &mut schema_generator();
    let mut section = |name: &str, schema: Value, facts: &dyn Fn(&[Field]) -> Vec<String>| {
        let fields = fields::of(&schema);
        let bare = fields.iter().filter(|field| field.description.is_empty() && !field.is_block);
        undescribed.extend(bare.map(|field| format!("`{}` of {name}", field.path)));
        let own = schema["description"].as_str().map(|text| text.replace('\n', " "));
        let facts = Vec::from_iter(own.into_iter().chain(facts(&fields)).map(|fact| format!("- {fact}\n"))).concat();
        let gap = if facts.is_empty() { "" } else { "\n" };
        Section { name: name.to_owned(), text: format!("{}{gap}{facts}", fields::table(&fields)) }
    };
    let mut sections = Vec::new();
    for kind in &registry.kinds {
        let facts = |fields: &[Field]| facts(kind.info(), fields, registry);
        sections.push(section(kind.info().name, kind.schema(generator).to_value(), &facts));
    }
    for connection in &registry.connection_types {
        sections.push(section(connection.name(), connection.schema(generator).to_value(), &|_| Vec::new()));
    }
    sections.push(section("Connection", Settings::json_schema(generator).to_value(), &|_| Vec::new()));
    for (kind, schema) in setting_schemas(registry, generator) {
        sections.push(section(kind, schema.to_value(), &|_| Vec::new()));
    }
    let mut envelope = json_schema(registry);
    // The fields of a wait policy are listed under `WaitPolicy`.
    envelope["properties"]["wait"]["anyOf"][1] = json!({ "type": "object", "properties": {} });
    sections.push(section("envelope", envelope, &|_| Vec::new()));
    sections
}

fn facts(info: &KindInfo, fields: &[Field], registry: &Registry) -> Vec<String> {
    let secrets = info.fetched_secrets.iter().chain(info.issued_secrets).chain(&info.generated_secret);
    let secrets = Vec::from_iter(secrets.copied());
    let outputs = ["name"].iter().chain(info.outputs).copied().filter(|output| !secrets.contains(output));
    let facts = [
        replacing(info, fields),
        info.holds_data.then(|| "Deleting or replacing it needs `--allow-data-loss`.".to_owned()),
        naming("output", outputs.collect()),
        naming("secret output", secrets),
        Some(format!("It uses a connection of type {}.", listed(info.connections.iter().copied(), "or"))),
        naming("Terraform type", terraform::types_of(registry, info.name)),
    ];
    facts.into_iter().flatten().collect()
}

fn naming(noun: &str, names: Vec<&str>) -> Option<String> {
    let verb = if names.len() == 1 { " is" } else { "s are" };
    (!names.is_empty()).then(|| format!("Its {noun}{verb} {}.", listed(names, "and")))
}

/// Which changes only a replace can make.
fn replacing(info: &KindInfo, fields: &[Field]) -> Option<String> {
    let leaves = fields.iter().filter(|field| !field.is_block).map(|field| field.path.as_str());
    let (fixed, free): (Vec<_>, Vec<_>) = leaves.partition(|path| info.is_immutable(path));
    // A kind may also compare things that are no field of its spec, such as a binding's whole scope.
    let is_in_spec = |path: &&str| fields.iter().any(|field| path.split('.').next() == Some(&field.path));
    let mut paths = Vec::new();
    for path in info.immutable.iter().copied().filter(|path| *path == "name" || is_in_spec(path)) {
        paths.extend((!paths.contains(&path)).then_some(path));
    }
    let which = match free.len() {
        _ if paths.is_empty() => return None,
        0 if fixed.len() > 1 => "any of these fields".to_owned(),
        count if count > 0 && count + 2 < fixed.len() => format!("any of these fields but {}", listed(free, "and")),
        _ => return Some(format!("Changing {} replaces it, which needs `--replace`.", listed(paths, "or"))),
    };
    let name = if paths.contains(&"name") { "its name or " } else { "" };
    Some(format!("Changing {name}{which} replaces it, which needs `--replace`."))
}
