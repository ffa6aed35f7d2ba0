//! Tables that say where each key of a spec is in Rancher's object. They serve the diff, the writes and adoption alike.

use serde_json::{Map, Value, json};

use super::json::{at, put, put_under};
use crate::resource::{Change, Fields, Live, LiveValue};

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Text,
    Flag,
    Number,
    /// A number in a spec, and a duration such as `5m0s` in Rancher.
    Seconds,
    /// A number, or a percentage as text.
    Amount,
    /// Compared whole. The keys of its items are in snake case in a spec, and in camel case in Rancher.
    List,
    /// Compared whole, and written with Rancher's own keys.
    Document,
    /// Each of its keys is a field.
    Map,
}

pub struct Row {
    pub path: &'static str,
    /// The keys that lead to it in Rancher's object, joined by dots.
    at: &'static str,
    pub shape: Shape,
    /// A change of it restarts or replaces machines.
    pub disrupts: bool,
}

pub const fn row(path: &'static str, at: &'static str, shape: Shape) -> Row {
    Row { path, at, shape, disrupts: false }
}

impl Row {
    pub const fn disruptive(self) -> Self {
        Self { disrupts: true, ..self }
    }
}

/// A spec is given to it as JSON.
#[derive(Clone, Copy)]
pub struct Table(pub &'static [Row]);

impl Table {
    /// The row of a field, and the key if it is in a map.
    pub fn find(self, path: &str) -> Option<(&'static Row, Option<&str>)> {
        self.0.iter().find_map(|row| match path.strip_prefix(row.path)? {
            "" => Some((row, None)),
            rest => Some((row, Some(rest.strip_prefix('.').filter(|_| row.shape == Shape::Map)?))),
        })
    }

    /// A spec of the values that `value_of` gives, without those that only say "unset".
    pub fn spec(self, value_of: &dyn Fn(&Row) -> Value) -> Value {
        let mut spec = json!({});
        for row in self.0 {
            let value = value_of(row);
            if !row.shape.is_unset(&row.shape.text(&value)) {
                put(&mut spec, row.path, value);
            }
        }
        spec
    }

    /// The spec that declares the object.
    pub fn read(self, object: &Value) -> Value {
        self.spec(&|row| row.shape.read(at(object, row.at)))
    }

    pub fn fields(self, prefix: &str, spec: &Value) -> Fields {
        let entries = self.0.iter().flat_map(|row| entries(row, at(spec, row.path)));
        entries.map(|(path, text)| (format!("{prefix}{path}"), text.into())).collect()
    }

    pub fn observe(self, prefix: &str, object: &Value, live: &mut Live) {
        for row in self.0 {
            let value = row.shape.read(at(object, row.at));
            let value = if value.is_null() { row.shape.unset() } else { value };
            for (path, text) in entries(row, &value) {
                let is_unset = row.shape != Shape::Map && row.shape.is_unset(&text);
                let seen = if is_unset { LiveValue::Inherited(text) } else { LiveValue::Set(text) };
                live.fields.insert(format!("{prefix}{path}"), seen);
            }
        }
    }

    /// Gives a Kubernetes object the spec's value at `path`, or removes what is there if the spec has none.
    pub fn edit(self, object: &mut Value, spec: &Value, path: &str) {
        let Some((row, key)) = self.find(path) else { return };
        let declared = key.into_iter().fold(at(spec, row.path), |map, key| &map[key]);
        put_under(object, &Vec::from_iter(row.at.split('.').chain(key)), row.shape.written(declared));
    }

    /// Adds the changes to a request to `/v3`, which leaves alone whatever is absent or null.
    pub fn merge(self, body: &mut Value, spec: &Value, changes: &[Change]) {
        for (row, _) in changes.iter().filter_map(|change| self.find(&change.path)) {
            let declared = row.shape.written(at(spec, row.path));
            put(body, row.at, if declared.is_null() { row.shape.unset() } else { declared });
        }
    }
}

impl Shape {
    /// Rancher leaves these values out.
    fn unset(self) -> Value {
        match self {
            Self::Text | Self::Amount => json!(""),
            Self::Flag => json!(false),
            Self::Number | Self::Seconds => json!(0),
            Self::List => json!([]),
            Self::Document | Self::Map => json!({}),
        }
    }

    fn is_unset(self, text: &str) -> bool {
        text.is_empty() || text == self.text(&self.unset())
    }

    /// Equal values have the same text.
    fn text(self, value: &Value) -> String {
        match significant(value, self == Self::Document) {
            Value::Null if self == Self::Map && value.is_object() => "{}".into(),
            Value::Null if self == Self::Map && value.is_array() => "[]".into(),
            Value::Null => String::new(),
            Value::String(text) => text,
            mut other => {
                other.sort_all_objects();
                other.to_string()
            }
        }
    }

    fn read(self, value: &Value) -> Value {
        match (self, value) {
            (Self::Seconds, Value::String(text)) => {
                text.parse().ok().map(|it: jiff::SignedDuration| it.as_secs()).into()
            }
            (Self::List, Value::Array(items)) => items.iter().map(|item| with_keys(item, snake_case)).collect(),
            _ => value.clone(),
        }
    }

    fn written(self, value: &Value) -> Value {
        match (self, value) {
            (Self::Seconds, Value::Number(count)) => format!("{count}s").into(),
            (Self::Amount, Value::String(text)) => text.parse::<u32>().map_or_else(|_| value.clone(), Value::from),
            (Self::List, Value::Array(items)) => items.iter().map(|item| with_keys(item, camel_case)).collect(),
            _ => value.clone(),
        }
    }
}

fn entries(row: &Row, value: &Value) -> Vec<(String, String)> {
    let text = |value: &Value| row.shape.text(&row.shape.read(&row.shape.written(value)));
    match (row.shape, value) {
        (_, Value::Null) => Vec::new(),
        (Shape::Map, map) => {
            let given = map.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| (format!("{}.{key}", row.path), text(value))).collect()
        }
        _ => vec![(row.path.to_owned(), text(value))],
    }
}

/// A field's text as a spec writes it.
pub fn spell(text: &str) -> Value {
    let typed = serde_json::from_str::<Value>(text).ok();
    let typed =
        typed.filter(|it| !it.is_string() && !it.is_null() && serde_json::to_string(it).is_ok_and(|it| it == text));
    typed.unwrap_or_else(|| Some(text).filter(|text| !text.is_empty()).into())
}

/// Without empty collections, and if asked without the members that are false or blank.
fn significant(value: &Value, drops_zeros: bool) -> Value {
    match value {
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => items.iter().map(|item| significant(item, drops_zeros)).collect(),
        Value::Object(members) => {
            let is_zero = |value: &Value| value.is_null() || (drops_zeros && (*value == false || *value == ""));
            let members = members.iter().map(|(key, value)| (key.clone(), significant(value, drops_zeros)));
            let kept: Map<_, _> = members.filter(|(_, value)| !is_zero(value)).collect();
            Some(kept).filter(|kept| !kept.is_empty()).into()
        }
        other => other.clone(),
    }
}

/// `/v3` adds `type` to every nested object.
fn with_keys(item: &Value, rename: fn(&str) -> String) -> Value {
    let Some(members) = item.as_object() else { return item.clone() };
    let is_set = |value: &Value| !significant(value, false).is_null() && *value != "";
    let kept = members.iter().filter(|(key, value)| *key != "type" && is_set(value));
    kept.map(|(key, value)| (rename(key), value.clone())).collect()
}

pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &if word == "urls" { "URLs".to_owned() } else { capitalized(word) })
}

fn snake_case(name: &str) -> String {
    let spelt = |letter: char| match letter.is_ascii_uppercase() {
        true => format!("_{}", letter.to_ascii_lowercase()),
        false => letter.to_string(),
    };
    name.replace("URLs", "Urls").chars().map(spelt).collect()
}

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: Table = Table(&[
        row("wait", "spec.timeout", Shape::Seconds),
        row("surge", "spec.rolling.maxSurge", Shape::Amount),
        row("rules", "rules", Shape::List),
        row("labels", "metadata.labels", Shape::Map),
    ]);

    #[test]
    fn what_is_written_reads_back_as_declared_in_ranchers_spelling_too() {
        let rules = json!([{ "api_groups": [""], "non_resource_urls": ["/a"], "resource_names": [] }]);
        let spec = json!({ "wait": 3900, "surge": "1", "rules": rules, "labels": { "a.b/c": "d" } });
        let (declared, mut object) = (TABLE.fields("", &spec), json!({}));
        declared.keys().for_each(|path| TABLE.edit(&mut object, &spec, path));
        assert_eq!(object["spec"], json!({ "timeout": "3900s", "rolling": { "maxSurge": 1 } }));
        assert_eq!(object["rules"], json!([{ "apiGroups": [""], "nonResourceURLs": ["/a"] }]));

        (object["spec"]["timeout"], object["rules"][0]["type"]) = ("1h5m0s".into(), "policyRule".into());
        let mut live = Live::default();
        TABLE.observe("", &object, &mut live);
        declared.iter().for_each(|(path, value)| assert_eq!(live.value(path), value.plain(), "{path}"));

        declared.keys().for_each(|path| TABLE.edit(&mut object, &json!({}), path));
        assert_eq!(object, json!({}));
    }
}
