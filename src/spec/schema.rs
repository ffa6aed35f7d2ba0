//! A JSON Schema of spec documents, for editors.

use std::collections::BTreeSet;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::document::{CONNECTION, OVERLAY, REMOVED, RULE, SETTING_KINDS, WAIT_POLICY};
use crate::resource::{KindInfo, Registry, Settings, WaitOverrides};

pub fn schema_generator() -> SchemaGenerator {
    SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator()
}

pub fn json_schema(registry: &Registry) -> Value {
    let generator = &mut schema_generator();
    let mut cases = Vec::new();
    for kind in &registry.kinds {
        let name =
            json!({ "name": { "type": "string", "description": "The remote name, if it is not the document's." } });
        let schema = warning_of_replaces(kind.schema(generator), kind.info());
        cases.push(case(&json!({ "kind": { "const": kind.info().name } }), spec(schema, &name)));
    }
    for connection_type in &registry.connection_types {
        let type_name = json!({ "type": { "const": connection_type.name() } });
        let mut shared = properties::<Settings>(generator);
        shared["type"] = type_name["type"].clone();
        let test =
            json!({ "kind": { "const": CONNECTION }, "spec": { "properties": type_name, "required": ["type"] } });
        cases.push(case(&test, spec(connection_type.schema(generator), &shared)));
    }
    for (kind, schema) in setting_schemas(registry, generator) {
        cases.push(case(&json!({ "kind": { "const": kind } }), spec(schema, &json!({}))));
    }

    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A reconcile spec document",
        "type": "object",
        "required": ["kind", "name"],
        "additionalProperties": false,
        "properties": envelope(registry, generator),
        "allOf": cases,
    })
}

/// The top-level keys of a document.
fn envelope(registry: &Registry, generator: &mut SchemaGenerator) -> Value {
    let or_expression = |schema: Value| json!({ "anyOf": [schema, expression()] });
    let text = json!({ "type": "string" });
    let names = json!({ "type": ["string", "array"], "items": text });
    let flag = or_expression(json!({ "type": "boolean" }));
    let texts =
        or_expression(json!({ "type": "object", "additionalProperties": { "type": ["string", "number", "boolean"] } }));
    let keys = [
        (
            "kind",
            json!({ "type": "string", "enum": Vec::from_iter(registry.kind_names().chain(SETTING_KINDS)) }),
            "The document's type, such as `KafkaTopic`.",
        ),
        (
            "name",
            json!({ "type": ["string", "number"] }),
            "The resource's name. It is also the object's name on the server, unless `spec.name` gives another.",
        ),
        ("spec", json!({}), "The resource's settings, which depend on its kind."),
        (
            "connection",
            text.clone(),
            "The connection to use. You need it only when several connections could serve the kind.",
        ),
        (
            "depends_on",
            names.clone(),
            "The addresses of resources that must be applied before this one and deleted after it. You need not list \
             a resource that the spec already refers to, whether in an expression or as its parent.",
        ),
        (
            "wait",
            json!({ "anyOf": [text, spec(WaitOverrides::json_schema(generator), &json!({}))] }),
            "How to wait for the resource. Give the name of a `WaitPolicy`, a policy's fields, or `none`.",
        ),
        (
            "protect",
            flag.clone(),
            "With `true`, no flag can delete or replace the object. The protection is saved in the state, even if the \
             rest of the apply fails, and it stays there after you remove the key or the whole document. To lift it, \
             apply `protect: false`.",
        ),
        (
            "previously",
            names.clone(),
            "The resource's earlier addresses. Use it to rename an ACL document, or a resource whose id the server \
             chose. You get a warning where it can have no effect.",
        ),
        (
            "external",
            json!({ "type": "boolean" }),
            "With `true`, something else manages the object, and `reconcile` only reads it for its outputs. If the \
             state has a record of it, the next apply drops the record and keeps the object.",
        ),
        (
            "for_each",
            or_expression(json!({ "type": ["object", "array"] })),
            "The document declares one resource for each of these items. The items of a list must be scalars, and \
             each is its own key.",
        ),
        (
            "preset",
            names,
            "The `Preset` documents whose `spec` supplies defaults. Maps are merged. For any other value, the \
             document wins over its presets, and a later preset wins over an earlier one.",
        ),
        ("labels", texts.clone(), "Keys and values of your own, for `--select`, overlays and rules."),
        ("waive", texts, "The rules that this resource need not pass, with a reason for each."),
        (
            "allow_restart",
            flag.clone(),
            "With `true`, a change to this resource may restart a server, as if you had passed `--allow-restart`.",
        ),
        (
            "exclusive",
            flag,
            "With `true`, any setting on the object that the spec does not declare counts as drift, and `apply` \
             resets it.",
        ),
        (
            "generation",
            or_expression(json!({ "type": "integer", "minimum": 0 })),
            "Each time you raise this number, the next apply rotates an `ApiKey` or the password of a `KafkaUser`. \
             The default is 0.",
        ),
    ];
    let described = |(key, mut schema, description): (&str, Value, &str)| {
        schema["description"] = description.into();
        (key.to_owned(), schema)
    };
    keys.into_iter().map(described).collect()
}

/// The specs of the documents that are neither resources nor connections.
pub fn setting_schemas(registry: &Registry, generator: &mut SchemaGenerator) -> [(&'static str, Schema); 4] {
    let mut policy = WaitOverrides::json_schema(generator).to_value();
    policy["properties"]["applies_to"] = json!({
        "type": "array",
        "items": { "enum": Vec::from_iter(registry.kind_names()) },
        "description": "The kinds whose resources all use this policy.",
    });
    [
        (WAIT_POLICY, policy.try_into().unwrap_or_default()),
        (RULE, super::rule::Spec::json_schema(generator)),
        (OVERLAY, super::overlay::Spec::json_schema(generator)),
        (REMOVED, super::removed::Spec::json_schema(generator)),
    ]
}

fn warning_of_replaces(mut schema: Schema, info: &KindInfo) -> Schema {
    for path in BTreeSet::from_iter(info.immutable) {
        let pointer = format!("/properties/{}/description", path.replace('.', "/properties/"));
        if let Some(Value::String(description)) = schema.pointer_mut(&pointer) {
            description.push_str(" Changing it replaces the resource.");
        }
    }
    schema
}

fn properties<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
    T::json_schema(generator).to_value()["properties"].take()
}

fn case(test: &Value, spec: Value) -> Value {
    let keys: Vec<_> = test.as_object().into_iter().flatten().map(|(key, _)| key).collect();
    json!({ "if": { "properties": test, "required": keys }, "then": { "properties": { "spec": spec } } })
}

fn spec(schema: Schema, more_properties: &Value) -> Value {
    let mut schema = schema.to_value();
    for (key, property) in more_properties.as_object().into_iter().flatten() {
        schema["properties"][key] = property.clone();
    }
    loosen(schema)
}

fn expression() -> Value {
    json!({ "type": "string", "pattern": "\\$\\(" })
}

/// Fits a derived schema to what the loader accepts: any value may be an expression, a preset
/// may supply any key, enums ignore case, and unknown keys are errors.
fn loosen(mut schema: Value) -> Value {
    let Some(fields) = schema.as_object_mut() else { return schema };
    fields.remove("required");
    let description = fields.remove("description");
    if let Some(Value::Object(properties)) = fields.get_mut("properties") {
        properties.values_mut().for_each(|property| *property = loosen(property.take()));
        fields.insert("additionalProperties".into(), false.into());
    }
    for key in ["items", "additionalProperties"] {
        if let Some(inner) = fields.get_mut(key) {
            *inner = loosen(inner.take());
        }
    }
    let is_text = fields.get("type").is_some_and(|types| types.to_string().contains("string"));
    let alternative = match (fields.contains_key("enum") || fields.contains_key("oneOf"), is_text) {
        (true, _) => json!({ "type": "string" }),
        (false, true) => json!({ "type": ["number", "boolean"] }),
        (false, false) => expression(),
    };
    let mut loose = json!({ "anyOf": [schema, alternative] });
    if let Some(description) = description {
        loose["description"] = description;
    }
    loose
}
