//! The table of a spec's fields, from its JSON Schema.

use serde_json::Value;

use crate::words::listed;

/// A longer list, such as that of all kinds, is left to the description.
const MOST_CHOICES: usize = 20;

pub struct Field {
    /// Such as `source.api_key` or `rules[].name`.
    pub path: String,
    /// It only groups other fields.
    pub is_block: bool,
    pub description: String,
    of: String,
    required: String,
    /// What the schema adds, after the description's first sentence.
    remark: Option<String>,
}

pub fn of(schema: &Value) -> Vec<Field> {
    let mut walk = Walk::default();
    walk.block(schema, "", "Yes");
    walk.fields
}

pub fn table(fields: &[Field]) -> String {
    let rows = fields.iter().filter(|field| !field.description.is_empty()).map(|field| {
        let mut description = field.description.replace('\n', " ");
        if let Some(remark) = &field.remark {
            let first_sentence = description.find(". ").map_or(description.len(), |at| at + 1);
            description.insert_str(first_sentence, &format!(" {remark}"));
        }
        vec![format!("`{}`", field.path), field.of.clone(), field.required.clone(), description]
    });
    super::table(&["Field", "Type", "Required", "Description"], rows)
}

#[derive(Default)]
struct Walk<'s> {
    fields: Vec<Field>,
    /// The blocks that are listed already, by their paths.
    seen: Vec<(String, &'s Value)>,
}

impl<'s> Walk<'s> {
    /// `when` says when the required fields of this block have to be given.
    fn block(&mut self, block: &'s Value, prefix: &str, when: &str) {
        for (key, schema) in block["properties"].as_object().into_iter().flatten() {
            let path = format!("{prefix}{key}");
            let is_required = items(&block["required"]).any(|required| required == key);
            let inner = inner_block(schema);
            let twin = inner.and_then(|(inner, _)| self.seen.iter().find(|(_, it)| **it == inner["properties"]));
            let twin = twin.map(|(path, _)| format!("It takes the same fields as `{path}`."));
            let description = schema["description"].as_str().unwrap_or_default();
            let inner = inner.filter(|_| twin.is_none() || description.is_empty());
            self.fields.push(Field {
                path: path.clone(),
                is_block: inner.is_some_and(|(_, step)| step == "."),
                description: description.to_owned(),
                of: type_of(schema),
                required: if is_required { when } else { "No" }.to_owned(),
                remark: twin.or_else(|| choices(schema)),
            });
            if let Some((inner, step)) = inner {
                let when = if is_required { when.to_owned() } else { format!("With `{path}`") };
                self.seen.push((path.clone(), &inner["properties"]));
                self.block(inner, &format!("{path}{step}"), &when);
            }
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The schema itself, and all that it offers as alternatives.
fn alternatives(schema: &Value) -> Vec<&Value> {
    let inner = items(&schema["anyOf"]).chain(items(&schema["oneOf"])).flat_map(alternatives);
    [schema].into_iter().chain(inner).collect()
}

/// The block that a field is, or that its list or map holds, and how a path goes on into it.
fn inner_block(schema: &Value) -> Option<(&Value, &'static str)> {
    let alternatives = alternatives(schema).into_iter();
    let mut places =
        alternatives.flat_map(|it| [(it, "."), (&it["items"], "[]."), (&it["additionalProperties"], ".NAME.")]);
    places.find(|(it, _)| it["properties"].is_object())
}

fn type_of(schema: &Value) -> String {
    let mut words = Vec::new();
    for it in alternatives(schema) {
        let types = Vec::from_iter(items(&it["type"]).chain([&it["type"]]).filter_map(Value::as_str));
        // Any scalar is taken for a text, so the other scalar types say nothing beside `string`.
        let is_text = types.first() == Some(&"string");
        for word in types.into_iter().filter_map(|word| match word {
            "array" => Some("list"),
            "object" if it["properties"].is_object() => Some("block"),
            "object" => Some("map"),
            // The editors' schema offers an expression beside each type.
            "string" if it["pattern"] == r"\$\(" => None,
            "string" if it["examples"].is_array() => Some("duration"),
            "string" if is_text => Some("string"),
            "integer" | "number" | "boolean" if !is_text => Some(word),
            _ => None,
        }) {
            words.extend((!words.contains(&word)).then_some(word));
        }
    }
    if words.is_empty() { "any".to_owned() } else { words.join(" or ") }
}

fn choices(schema: &Value) -> Option<String> {
    let words = |schema| {
        let values = alternatives(schema).into_iter().flat_map(|it| items(&it["enum"]).chain([&it["const"]]));
        let values = Vec::from_iter(values.filter_map(Value::as_str));
        (1..=MOST_CHOICES).contains(&values.len()).then(|| listed(values, "or"))
    };
    let of_items = || words(&schema["items"]).map(|words| format!("Each item is {words}."));
    words(schema).map(|words| format!("It is {words}.")).or_else(of_items)
}

#[test]
fn nested_fields_are_listed_with_what_they_need() {
    let rule = serde_json::json!({ "type": "object", "required": ["mode"], "properties": {
        "mode": { "type": "string", "enum": ["on", "off"], "description": "The mode." },
        "bare": { "type": ["integer", "null"] },
    } });
    let list = serde_json::json!({ "type": "array", "items": rule, "description": "A | B." });
    let fields = of(&serde_json::json!({ "required": ["later"], "properties": { "rules": list, "later": list } }));
    let undescribed = fields.iter().filter(|field| field.description.is_empty()).map(|field| &field.path);
    assert_eq!(Vec::from_iter(undescribed), ["rules[].bare"]);
    assert_eq!(
        Vec::from_iter(table(&fields).lines().skip(2)),
        [
            "| `rules` | list | No | A \\| B. |",
            "| `rules[].mode` | string | With `rules` | The mode. It is `on` or `off`. |",
            "| `later` | list | Yes | A \\| B. It takes the same fields as `rules`. |",
        ]
    );
}
