//! Avro's rules for reading data that was written under another schema.

use serde_json::Value;

const PRIMITIVES: [&str; 8] = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"];
const PROMOTIONS: [(&str, &[&str]); 5] = [
    ("int", &["long", "float", "double"]),
    ("long", &["float", "double"]),
    ("float", &["double"]),
    ("string", &["bytes"]),
    ("bytes", &["string"]),
];

/// With `{"type": "int"}` as `"int"`, and keys in a fixed order.
pub fn tidied(schema: Value) -> Value {
    match schema {
        Value::Array(items) => items.into_iter().map(tidied).collect(),
        Value::Object(object) if object.len() == 1 && object.get("type").is_some_and(Value::is_string) => {
            object["type"].clone()
        }
        Value::Object(object) => {
            let nested = |key: &str| matches!(key, "type" | "fields" | "items" | "values");
            let mut entries: Vec<_> = object.into_iter().collect();
            entries.sort_by_key(|(key, _)| (!matches!(key.as_str(), "type" | "name"), key.clone()));
            entries
                .into_iter()
                .map(|(key, value)| if nested(&key) { (key, tidied(value)) } else { (key, value) })
                .collect()
        }
        other => other,
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn type_of(schema: &Value) -> &str {
    schema.as_str().or(schema["type"].as_str()).unwrap_or_default()
}

fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The name of a named type, whether it is defined here or only used.
fn name_of(schema: &Value) -> Option<&str> {
    match type_of(schema) {
        "record" | "enum" | "fixed" => schema["name"].as_str(),
        "array" | "map" | "" => None,
        other => Some(other).filter(|other| !PRIMITIVES.contains(other)),
    }
    .map(unqualified)
}

/// Checks that each type is known. `names` starts as those that references bring.
pub fn validate(schema: &Value, names: &mut Vec<String>) -> Result<(), String> {
    if let Value::Array(branches) = schema {
        return branches.iter().try_for_each(|branch| validate(branch, names));
    }
    match type_of(schema) {
        "" => Err(format!("No type: {schema}")),
        "array" => validate(&schema["items"], names),
        "map" => validate(&schema["values"], names),
        kind @ ("record" | "enum" | "fixed") => {
            names.push(name_of(schema).ok_or_else(|| format!("No name in schema: {schema}"))?.to_owned());
            if kind == "record" && !schema["fields"].is_array() {
                return Err(format!("Record has no fields: {schema}"));
            }
            items(&schema["fields"]).iter().try_for_each(|field| validate(&field["type"], names))
        }
        name if PRIMITIVES.contains(&name) || names.iter().any(|known| unqualified(known) == unqualified(name)) => {
            Ok(())
        }
        name => Err(format!("Undefined name: \"{name}\"")),
    }
}

fn answers_to(reader: &Value, name: &Value) -> bool {
    let mut names = items(&reader["aliases"]).iter().chain([&reader["name"]]);
    names.any(|own| own.as_str().map(unqualified) == name.as_str().map(unqualified))
}

/// The first reason why `reader` cannot read what `writer` wrote. A type that is only used is compared by name.
pub fn obstacle(reader: &Value, writer: &Value, path: &str) -> Option<String> {
    let problem =
        |kind: &str, what: String| Some(format!("{{errorType:'{kind}', description:'{what} (path '{path}/')'}}"));
    if let Value::Array(branches) = writer {
        return branches.iter().find_map(|branch| obstacle(reader, branch, path));
    }
    let (read, written) = (type_of(reader), type_of(writer));
    if let Value::Array(branches) = reader {
        let fits = branches.iter().any(|branch| obstacle(branch, writer, path).is_none());
        return problem("MISSING_UNION_BRANCH", format!("The union cannot hold {written}")).filter(|_| !fits);
    }
    match (read, written) {
        ("record", "record") | ("enum", "enum") | ("fixed", "fixed") if !answers_to(reader, &writer["name"]) => {
            problem("NAME_MISMATCH", format!("The name {} has changed", writer["name"]))
        }
        ("record", "record") => items(&reader["fields"]).iter().enumerate().find_map(|(at, field)| {
            match items(&writer["fields"]).iter().find(|other| answers_to(field, &other["name"])) {
                Some(other) => obstacle(&field["type"], &other["type"], &format!("{path}/fields/{at}/type")),
                None if field.get("default").is_some() => None,
                None => problem(
                    "READER_FIELD_MISSING_DEFAULT_VALUE",
                    format!("The field {} has no default value and is missing in the other schema", field["name"]),
                ),
            }
        }),
        ("enum", "enum") => {
            let lost = items(&writer["symbols"]).iter().find(|symbol| !items(&reader["symbols"]).contains(symbol))?;
            problem("MISSING_ENUM_SYMBOLS", format!("The symbol {lost} is missing"))
                .filter(|_| reader.get("default").is_none())
        }
        ("fixed", "fixed") if reader["size"] != writer["size"] => {
            problem("FIXED_SIZE_MISMATCH", "The size has changed".into())
        }
        ("array", "array") => obstacle(&reader["items"], &writer["items"], &format!("{path}/items")),
        ("map", "map") => obstacle(&reader["values"], &writer["values"], &format!("{path}/values")),
        _ if read == written || name_of(reader).is_some_and(|name| name_of(writer) == Some(name)) => None,
        _ if PROMOTIONS.iter().any(|(from, to)| *from == written && to.contains(&read)) => None,
        _ => problem("TYPE_MISMATCH", format!("{written} cannot be read as {read}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn resolution_follows_the_specification() {
        let record = |fields: Value| json!({ "type": "record", "name": "R", "fields": fields });
        let id = record(json!([{ "name": "id", "type": "int" }]));
        let colours = |symbols: Value| json!({ "type": "enum", "name": "Colour", "symbols": symbols });
        for (reader, writer, expected) in [
            (json!("long"), json!("int"), None),
            (json!("int"), json!("long"), Some("TYPE_MISMATCH")),
            (json!(["null", "string"]), json!("string"), None),
            (json!("string"), json!(["null", "string"]), Some("TYPE_MISMATCH")),
            (json!(["null", "int"]), json!("string"), Some("MISSING_UNION_BRANCH")),
            (record(json!([])), id.clone(), None),
            (id.clone(), record(json!([])), Some("READER_FIELD_MISSING_DEFAULT_VALUE")),
            (record(json!([{ "name": "key", "aliases": ["id"], "type": "long" }])), id.clone(), None),
            (record(json!([{ "name": "note", "type": "string", "default": "" }])), id.clone(), None),
            (json!({ "type": "record", "name": "S", "fields": [] }), id.clone(), Some("NAME_MISMATCH")),
            (json!("acme.R"), id, None),
            (colours(json!(["RED"])), colours(json!(["RED", "BLUE"])), Some("MISSING_ENUM_SYMBOLS")),
        ] {
            let found = obstacle(&reader, &writer, "");
            assert_eq!(found.as_deref().and_then(|text| text.split('\'').nth(1)), expected, "{reader} from {writer}");
        }
    }
}
