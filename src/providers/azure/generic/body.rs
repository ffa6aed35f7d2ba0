//! A declared body: its fields, and how it is laid over a live object.
//!
//! A list whose items have names is owned item by item, under paths such as `subnets[data].name`. Any other list is
//! one value.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

pub use crate::providers::body::Body;
use crate::resource::ProviderError;
use crate::secret::Text;

/// The keys by which the items of a list go. Diagnostic settings use the last two.
pub const LABELS: [&str; 3] = ["name", "category", "categoryGroup"];

pub struct Leaf {
    pub path: String,
    /// Its path in the spec, where items go by their positions.
    pub written_at: String,
    pub value: Text,
}

/// Turns a text of the spec, which may be secret or unknown, into the string that a request carries.
pub type Fill = fn(&Text) -> Result<&str, ProviderError>;

impl Body {
    /// Azure ignores the case of keys.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    fn label(&self) -> Option<String> {
        match LABELS.iter().find_map(|key| self.get(key))? {
            Self::Literal(Value::Number(number)) => Some(number.to_string()),
            other => other.text()?.plain().map(String::from),
        }
    }

    /// The items of a list with their names, if each has one of its own.
    pub fn labelled(&self) -> Option<Vec<(String, &Self)>> {
        let Self::List(items) = self else { return None };
        let items: Vec<_> = items.iter().map(|item| Some((item.label()?, item))).collect::<Option<_>>()?;
        let distinct: HashSet<_> = items.iter().map(|(label, _)| label.to_lowercase()).collect();
        (!items.is_empty() && distinct.len() == items.len()).then_some(items)
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.add_leaves("body".into(), "body".into(), &mut leaves);
        leaves
    }

    fn add_leaves(&self, path: String, written_at: String, leaves: &mut Vec<Leaf>) {
        match (self, self.labelled()) {
            (Self::Map(entries), _) => {
                for (key, value) in entries {
                    value.add_leaves(format!("{path}.{key}"), format!("{written_at}.{key}"), leaves);
                }
            }
            (_, Some(items)) => {
                for (at, (label, item)) in items.into_iter().enumerate() {
                    item.add_leaves(format!("{path}[{label}]"), format!("{written_at}.{at}"), leaves);
                }
            }
            (Self::Text(text), _) => leaves.push(Leaf { path, written_at, value: text.clone() }),
            _ => leaves.push(Leaf { path, written_at, value: self.as_json_text() }),
        }
    }

    /// It is secret or unknown if any part is.
    fn as_json_text(&self) -> Text {
        let enclosed = |open: &str, parts: Vec<Text>, close: &str| {
            let separated = parts.into_iter().flat_map(|part| [Text::from(","), part]).skip(1);
            Text::join(&Vec::from_iter([Text::from(open)].into_iter().chain(separated).chain([Text::from(close)])))
        };
        match self {
            Self::Literal(value) => value.to_string().into(),
            Self::Text(Text::Plain(text)) => json!(text).to_string().into(),
            Self::Text(text) => enclosed("\"", vec![text.clone()], "\""),
            Self::List(items) => enclosed("[", items.iter().map(Self::as_json_text).collect(), "]"),
            Self::Map(entries) => {
                let entry = |(key, value): &(String, Self)| {
                    enclosed(&format!("{}:", json!(key)), vec![value.as_json_text()], "")
                };
                enclosed("{", entries.iter().map(entry).collect(), "}")
            }
        }
    }

    /// Sets what is declared, and keeps all else: other keys, and the items of other names.
    pub fn lay_over(&self, object: &mut Value, fill: Fill) -> Result<(), ProviderError> {
        *object = match (self, self.labelled(), object.take()) {
            (Self::Map(entries), _, earlier) => {
                let mut map = if let Value::Object(map) = earlier { map } else { Map::new() };
                for (key, value) in entries {
                    let key = map.keys().find(|other| other.eq_ignore_ascii_case(key)).unwrap_or(key).clone();
                    match value {
                        Self::Literal(Value::Null) => drop(map.shift_remove(&key)),
                        _ => value.lay_over(map.entry(key).or_insert(Value::Null), fill)?,
                    }
                }
                map.into()
            }
            (_, Some(declared), earlier) => {
                let mut items = if let Value::Array(items) = earlier { items } else { Vec::new() };
                for (label, item) in declared {
                    let is_it = |it: &Value| label_of(it).is_some_and(|(_, other)| other == label.to_lowercase());
                    let at = items.iter().position(is_it).unwrap_or(items.len());
                    items.resize(items.len().max(at + 1), Value::Null);
                    item.lay_over(&mut items[at], fill)?;
                }
                items.into()
            }
            (Self::List(declared), ..) => {
                let mut items = vec![Value::Null; declared.len()];
                declared.iter().zip(&mut items).try_for_each(|(item, place)| item.lay_over(place, fill))?;
                items.into()
            }
            // Azure knows better than YAML whether `443` is text.
            (Self::Literal(value), _, Value::String(_)) => value.to_string().into(),
            (Self::Literal(value), ..) => value.clone(),
            (Self::Text(text), ..) => fill(text)?.into(),
        };
        Ok(())
    }
}

/// The key that names a live item, and that name in lower case.
pub fn label_of(item: &Value) -> Option<(&'static str, String)> {
    LABELS.into_iter().find_map(|key| match &item[key] {
        Value::String(label) => Some((key, label.to_lowercase())),
        Value::Number(label) => Some((key, label.to_string())),
        _ => None,
    })
}

/// Takes these paths, which are in lower case, out of a live object. An item goes with its name, and a map with its
/// last key. True if the value at `path` itself has to go.
pub fn take_out(value: &mut Value, path: &str, dropped: &HashSet<String>) -> bool {
    match value {
        _ if dropped.contains(path) => true,
        Value::Object(map) if !map.is_empty() => {
            map.retain(|key, value| !take_out(value, &format!("{path}.{}", key.to_lowercase()), dropped));
            map.is_empty()
        }
        Value::Array(items) => {
            items.retain_mut(|item| {
                let Some((key, label)) = label_of(item) else { return true };
                let path = format!("{path}[{label}]");
                !dropped.contains(&format!("{path}.{}", key.to_lowercase())) && !take_out(item, &path, dropped)
            });
            false
        }
        _ => false,
    }
}
