//! The spec of a table's kind: how it is decoded, checked, and described to editors.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use ipnet::IpNet;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, json};

use super::row::{Count, bytes};
use super::{Layout, Row, Type, archive};
use crate::resource::{FieldError, Fields};
use crate::secret::{KNOWN_AFTER_APPLY, Text};
use crate::words::listed;
use crate::yaml::FilePath;

/// What is declared, by the rows' keys.
#[derive(Default)]
pub struct Spec {
    pub values: BTreeMap<&'static str, Value>,
    pub secrets: BTreeMap<&'static str, Text>,
}

impl Spec {
    pub fn has(&self, key: &str) -> bool {
        self.values.contains_key(key) || self.secrets.contains_key(key)
    }

    pub fn get(&self, key: &str) -> &Value {
        self.values.get(key).unwrap_or(&Value::Null)
    }

    pub fn path(&self, key: &str) -> Option<&Path> {
        self.get(key).as_str().map(Path::new)
    }

    /// The items of a list, or the one text.
    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        let value = self.get(key);
        value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
    }

    pub fn fields(&self, table: &dyn Layout) -> Fields {
        let field = |row: &Row| match self.secrets.get(row.key) {
            Some(secret) => Some(secret.concealed()),
            None if row.of == Type::Archive => archive::digest(self.path(row.key)?).ok().map(Text::from),
            None => {
                let value = self.values.get(row.key).filter(|value| **value != "")?;
                // As it will read back.
                Some(row.shown(row.read(&row.written(value)).as_ref().unwrap_or(value)).into())
            }
        };
        let (maps, others): (Vec<&Row>, Vec<&Row>) =
            table.every_row().into_iter().partition(|row| row.of == Type::OpenMap);
        let entries = maps.into_iter().flat_map(|row| {
            let entries = self.get(row.key).as_object().into_iter().flatten();
            entries.map(move |(key, value)| (format!("{}.{key}", row.key), value.as_str().unwrap_or_default().into()))
        });
        others.into_iter().filter_map(|row| Some((row.key.to_owned(), field(row)?))).chain(entries).collect()
    }

    /// The blocks among the variants that are given.
    pub fn variants(&self, table: &dyn Layout) -> BTreeSet<(&'static str, &'static str)> {
        table.rows().iter().filter(|row| self.has(row.key)).filter_map(|row| table.variant_of(row)).collect()
    }

    pub fn check(&self, table: &dyn Layout) -> Vec<FieldError> {
        let mut errors: Vec<_> = table.every_row().into_iter().filter_map(|row| self.mistake(table, row)).collect();
        let (blocks, given) = (Vec::from_iter(table.variants().iter().map(|(key, _)| *key)), self.variants(table));
        if !blocks.is_empty() && given.len() != 1 {
            let message = format!("{} needs exactly one of `{}`", table.noun(), blocks.join("`, `"));
            errors.push(FieldError::new(given.last().map_or("", |(key, _)| key), message));
        }
        errors.extend(table.mistakes(self));
        errors
    }

    fn mistake(&self, table: &dyn Layout, row: &Row) -> Option<FieldError> {
        let Row { key, limits: (least, most), .. } = *row;
        let whose = format!("the `{key}` of {}", table.noun());
        let known = || self.texts(key).filter(|text| !text.contains(KNOWN_AFTER_APPLY));
        let outside = |length: usize, unit: &str| match length {
            _ if (least..=most).contains(&length) => None,
            _ if least == most => Some(format!("{whose} has exactly {most} {unit}")),
            0 if least == 1 => Some(format!("`{key}` cannot be empty")),
            _ if length < least => Some(format!("{whose} has at least {least} {unit}")),
            _ => Some(format!("{whose} has at most {most} {unit}")),
        };
        let limit = match self.values.get(key)? {
            Value::Number(size) => {
                (size.as_u64() < Some(least as u64)).then(|| format!("`{key}` must be {least} or more"))
            }
            Value::Array(items) => outside(items.len(), "items"),
            Value::Object(entries) => outside(entries.len(), "entries"),
            _ => known().find_map(|text| outside(text.chars().count(), "characters")),
        };
        let malformed = known().find_map(|text| match row.of {
            _ if text.trim().is_empty() => {
                (row.required || row.count == Count::Set).then(|| format!("`{key}` cannot be empty"))
            }
            _ if row.count == Count::Set && text.contains(',') => {
                Some(format!("`{text}` has a comma; give each of `{key}` as an item of its own"))
            }
            Type::Size => bytes(text).err(),
            Type::Archive => archive::digest(Path::new(text)).err(),
            Type::Cidr => {
                text.parse::<IpNet>().is_err().then(|| format!("`{text}` is not a range such as 10.1.0.0/16"))
            }
            Type::Crn => (!text.starts_with("crn://")).then(|| format!("`{key}` is a CRN, which begins with crn://")),
            _ => None,
        });
        malformed.or(limit).map(|message| FieldError::new(key, message))
    }
}

/// The keys that a map may have, by the block that it is. The spec itself is the empty one.
pub type Keys = BTreeMap<&'static str, Vec<&'static str>>;

fn split(row: &Row) -> (&'static str, &'static str) {
    row.key.split_once('.').unwrap_or(("", row.key))
}

pub fn keys(table: &dyn Layout) -> Keys {
    let mut keys = Keys::from([("", Vec::new())]);
    for (block, key) in table.rows().iter().map(split) {
        if !keys.contains_key(block) {
            keys.entry("").or_default().push(block);
        }
        keys.entry(block).or_default().push(key);
    }
    keys
}

/// Decodes the spec, or one block of it.
#[derive(Clone, Copy)]
pub struct Block {
    pub table: &'static dyn Layout,
    pub keys: &'static Keys,
    pub name: &'static str,
}

impl<'de> DeserializeSeed<'de> for Block {
    type Value = Spec;

    fn deserialize<D: Deserializer<'de>>(self, decoder: D) -> Result<Spec, D::Error> {
        decoder.deserialize_struct("Spec", &self.keys[self.name], self)
    }
}

impl<'de> Visitor<'de> for Block {
    type Value = Spec;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Spec, M::Error> {
        let rows = || self.table.rows().iter().filter(|row| split(row).0 == self.name);
        let mut spec = Spec::default();
        while let Some(key) = map.next_key::<String>()? {
            let block = self.keys.keys().find(|block| self.name.is_empty() && !key.is_empty() && **block == key);
            match (rows().find(|row| split(row).1 == key), block) {
                (Some(row), _) if row.of == Type::Secret => {
                    spec.secrets.extend(map.next_value::<Option<Text>>()?.map(|secret| (row.key, secret)));
                }
                (Some(row), _) if row.required => drop(spec.values.insert(row.key, map.next_value_seed(*row)?)),
                (Some(row), _) => spec.values.extend(map.next_value_seed(Maybe(*row))?.map(|value| (row.key, value))),
                (None, Some(name)) => {
                    let inner = map.next_value_seed(Maybe(Self { name, ..self }))?.unwrap_or_default();
                    spec.values.extend(inner.values);
                    spec.secrets.extend(inner.secrets);
                }
                (None, None) => drop(map.next_value::<de::IgnoredAny>()?),
            }
        }
        // A required field makes its block required too.
        let is_due = |row: &&Row| match split(row).0 {
            block if block == self.name => true,
            _ => self.name.is_empty() && !self.table.may_omit_block(row),
        };
        match self.table.rows().iter().filter(is_due).find(|row| row.required && !spec.has(row.key)) {
            Some(row) if split(row).0 == self.name => Err(de::Error::missing_field(split(row).1)),
            Some(row) => Err(de::Error::missing_field(split(row).0)),
            None => Ok(spec),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Row {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, decoder: D) -> Result<Value, D::Error> {
        match self.of {
            _ if self.count == Count::Set => decoder.deserialize_seq(self),
            Type::Word(words) => decoder.deserialize_enum("Word", words, self),
            Type::Integer => u32::deserialize(decoder).map(Value::from),
            Type::Archive => FilePath::deserialize(decoder).map(|path| path.0.to_string_lossy().into()),
            Type::Boolean => bool::deserialize(decoder).map(Value::from),
            Type::Map | Type::OpenMap => BTreeMap::<String, String>::deserialize(decoder).map(|map| json!(map)),
            _ => String::deserialize(decoder).map(Value::from),
        }
    }
}

impl<'de> Visitor<'de> for Row {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a value of `{}`", self.key)
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<Value, S::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(Self { count: Count::One, ..self })? {
            items.extend((!items.contains(&item)).then_some(item));
        }
        Ok(items.into())
    }

    fn visit_enum<E: EnumAccess<'de>>(self, word: E) -> Result<Value, E::Error> {
        Ok(word.variant::<String>()?.0.into())
    }
}

/// A key without a value counts as left out.
struct Maybe<S>(S);

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Maybe<S> {
    type Value = Option<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, decoder: D) -> Result<Self::Value, D::Error> {
        decoder.deserialize_option(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Maybe<S> {
    type Value = Option<S::Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, decoder: D) -> Result<Self::Value, D::Error> {
        self.0.deserialize(decoder).map(Some)
    }
}

/// A parent needs no words of its own.
fn described(row: &Row) -> String {
    match row.parent {
        Some(kind) if row.about.is_empty() && row.count == Count::Set => {
            format!("The names or ids of `{kind}` resources.")
        }
        Some(kind) if row.about.is_empty() => {
            let article = if kind.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" };
            format!("The name of {article} `{kind}`, or its id.")
        }
        _ => row.about.to_owned(),
    }
}

/// What the manual and editors say of a row: its own words, and then its limit, default and risk.
fn description(row: &Row) -> Option<String> {
    let unit = if row.count == Count::Set || row.of == Type::Map { "items" } else { "characters" };
    let facts = [
        match row.limits {
            (_, usize::MAX) => None,
            (least, most) if least == most => Some(format!("It has exactly {most} {unit}.")),
            (_, most) => Some(format!("It has at most {most} {unit}.")),
        },
        row.default.filter(|default| !default.is_empty()).map(|default| format!("The default is `{default}`.")),
        row.risk.map(|risk| format!("The plan marks a change as a risk: {risk}.")),
    ];
    let about = Some(described(row)).filter(|about| !about.is_empty())?;
    Some(Vec::from_iter([about].into_iter().chain(facts.into_iter().flatten())).join(" "))
}

fn require(map: &mut Value, key: &str) {
    let mut keys = map["required"].as_array().cloned().unwrap_or_default();
    keys.extend((!keys.contains(&key.into())).then(|| key.into()));
    map["required"] = keys.into();
}

pub fn json_schema(table: &dyn Layout) -> Value {
    let mut schema = json!({ "type": "object", "properties": {} });
    for row in table.rows() {
        let mut own = match row.of {
            Type::Word(words) => json!({ "type": "string", "enum": words }),
            Type::Integer => json!({ "type": "integer", "minimum": 0 }),
            Type::Boolean => json!({ "type": "boolean" }),
            Type::Map | Type::OpenMap => json!({ "type": "object", "additionalProperties": { "type": "string" } }),
            _ => json!({ "type": "string" }),
        };
        if row.count == Count::Set {
            own = json!({ "type": "array", "items": own });
        }
        if !row.required {
            own["type"] = json!([own["type"], "null"]);
        }
        if let Some(description) = description(row) {
            own["description"] = description.into();
        }
        let (block, key) = split(row);
        if row.required && !block.is_empty() && !table.may_omit_block(row) {
            require(&mut schema, block);
        }
        let map = if block.is_empty() { &mut schema } else { &mut schema["properties"][block] };
        map["type"] = "object".into();
        map["properties"][key] = own;
        if row.required {
            require(map, key);
        }
    }
    let blocks = listed(table.variants().iter().map(|(key, _)| *key), "and");
    let choice = (table.variants().len() > 1).then(|| format!("Give exactly one of the blocks {blocks}."));
    let remarks = Vec::from_iter(choice.into_iter().chain(table.remark()));
    if !remarks.is_empty() {
        schema["description"] = remarks.join(" ").into();
    }
    schema
}
