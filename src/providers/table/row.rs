//! One field of a table, and the forms of its value: in a spec, in a plan and on the wire.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::resource::Form;
use crate::units::{exact_size, parse_size};

#[derive(Clone, Copy)]
pub struct Row {
    /// In the spec: a key, or a block and a key with a dot between them.
    pub key: &'static str,
    /// For the manual and for editors.
    pub about: &'static str,
    pub of: Type,
    pub count: Count,
    pub at: Option<&'static str>,
    pub terraform: Option<&'static str>,
    pub codec: Option<Codec>,
    pub required: bool,
    pub fixed: bool,
    pub resettable: bool,
    pub repeated: bool,
    pub default: Option<&'static str>,
    /// The least and the most characters of a text, or items of a list.
    pub limits: (usize, usize),
    pub risk: Option<&'static str>,
    /// The kind whose name it takes in place of an id.
    pub parent: Option<&'static str>,
    pub relation: Relation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Text,
    /// The server ignores its letter case.
    Caseless,
    /// One of these, which the server has in capitals.
    Word(&'static [&'static str]),
    Integer,
    Boolean,
    /// Bytes, which the server has as text.
    Size,
    Cidr,
    /// A CRN, in which `adopt` turns ids into references.
    Crn,
    /// The server never returns it.
    Secret,
    /// A file that is uploaded. Its field is its digest.
    Archive,
    /// Texts by texts.
    Map,
    /// Texts by texts, to which others may add. Each entry is a field of its own, such as `tags.team`.
    OpenMap,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    One,
    /// A list whose order means nothing.
    Set,
}

/// What becomes of the object when the parent that a row names is deleted.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// Nothing that is worth a search.
    Loose,
    /// It would stop working, wherever it is.
    Uses,
    /// It goes too, or keeps the parent from going.
    Within,
}

/// For a value whose shape on the wire is not the spec's. `read` is given Terraform's values too.
#[derive(Clone, Copy)]
pub struct Codec {
    pub write: fn(&Value) -> Value,
    pub read: fn(&Value) -> Value,
}

impl Codec {
    pub const LOWER_CASE: Self = Self { write: lower_case, read: lower_case };
    pub const UPPER_CASE: Self = Self { write: |value| each_text(value, str::to_uppercase), read: lower_case };
    /// Ids, each in an object of its own.
    pub const REFERENCES: Self = Self {
        write: |ids| items(ids).map(|id| json!({ "id": id })).collect(),
        read: |references| items(references).map(|it| it.get("id").unwrap_or(it).clone()).collect(),
    };
    const SIZE: Self = Self {
        write: |size| each_text(size, |text| bytes(text).map_or_else(|_| text.to_owned(), |bytes| bytes.to_string())),
        read: |size| each_text(size, exact),
    };
}

impl Row {
    pub const fn new(key: &'static str, of: Type, about: &'static str) -> Self {
        Self {
            key,
            about,
            of,
            count: Count::One,
            at: None,
            terraform: None,
            codec: match of {
                Type::Word(_) => Some(Codec::UPPER_CASE),
                Type::Size => Some(Codec::SIZE),
                _ => None,
            },
            required: false,
            fixed: false,
            resettable: false,
            repeated: false,
            default: None,
            limits: (0, usize::MAX),
            risk: None,
            parent: None,
            relation: Relation::Loose,
        }
    }

    pub const fn text(key: &'static str, about: &'static str) -> Self {
        Self::new(key, Type::Text, about)
    }

    /// A text that has to be given, and cannot change.
    pub const fn given(key: &'static str, about: &'static str) -> Self {
        Self::text(key, about).required().fixed()
    }

    /// Takes the name of a resource of that kind, or an id.
    pub const fn parent(key: &'static str, kind: &'static str, about: &'static str) -> Self {
        Self { parent: Some(kind), ..Self::text(key, about) }
    }

    /// A parent without which the object stops working.
    pub const fn uses(key: &'static str, kind: &'static str, about: &'static str) -> Self {
        Self { relation: Relation::Uses, ..Self::parent(key, kind, about).required() }
    }

    /// The parent that the object lies in. Of several such rows, the innermost comes last.
    pub const fn within(key: &'static str, kind: &'static str) -> Self {
        Self { relation: Relation::Within, ..Self::parent(key, kind, "").required().fixed() }
    }

    pub const fn meaning(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    /// Its JSON pointer, from the table's root or its variant, where that does not follow from the key.
    pub const fn at(self, pointer: &'static str) -> Self {
        Self { at: Some(pointer), ..self }
    }

    /// Terraform's attribute, where that does not follow from the key.
    pub const fn terraform(self, attribute: &'static str) -> Self {
        Self { terraform: Some(attribute), ..self }
    }

    pub const fn set(self) -> Self {
        Self { count: Count::Set, ..self }
    }

    pub const fn through(self, codec: Codec) -> Self {
        Self { codec: Some(codec), ..self }
    }

    /// The server has its words as the spec does.
    pub const fn verbatim(self) -> Self {
        Self { codec: None, ..self }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Only a replace changes it.
    pub const fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }

    /// When it leaves the spec it is emptied, or given its default.
    pub const fn resettable(self) -> Self {
        Self { resettable: true, ..self }
    }

    /// Every update carries it, though it cannot change.
    pub const fn repeated(self) -> Self {
        Self { repeated: true, ..self }
    }

    /// What a create sends unless it is given, and what the server means by leaving it out.
    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub const fn limited(self, least: usize, most: usize) -> Self {
        Self { limits: (least, most), ..self }
    }

    /// Why a reviewer should look at a change of it first.
    pub const fn risky(self, risk: &'static str) -> Self {
        Self { risk: Some(risk), ..self }
    }

    /// A single parent is an object with an id, on the wire and in Terraform.
    pub fn if_reference(&self, suffix: &'static str) -> &'static str {
        if self.parent.is_some() && self.count == Count::One { suffix } else { "" }
    }

    pub fn attribute(&self) -> String {
        self.terraform.map_or_else(|| format!("{}{}", self.key, self.if_reference(".id")), String::from)
    }

    pub fn form(&self) -> Form {
        match (self.count, self.of) {
            (Count::Set, Type::Caseless | Type::Word(_)) => Form::Set(&Form::Caseless),
            (Count::Set, _) => Form::Set(&Form::Text),
            (_, Type::Caseless | Type::Word(_)) => Form::Caseless,
            (_, Type::Integer) => Form::Integer,
            (_, Type::Boolean) => Form::Boolean,
            (_, Type::Size) => Form::Size,
            (_, Type::OpenMap) => Form::Text,
            (_, Type::Map) => Form::Json,
            (_, Type::Text | Type::Cidr | Type::Crn | Type::Secret | Type::Archive) => Form::Text,
        }
    }

    /// A spec's value as plans and records have it.
    pub fn shown(&self, value: &Value) -> String {
        match value {
            Value::String(text) if self.of == Type::Size => exact(text),
            Value::String(text) => text.clone(),
            Value::Array(_) => {
                Vec::from_iter(items(value).filter_map(Value::as_str).collect::<BTreeSet<_>>()).join(", ")
            }
            other => self.form().canonical(&other.to_string()).into_owned(),
        }
    }

    /// The reverse of `shown`.
    pub fn spelt(&self, text: &str) -> Option<Value> {
        match (self.count, self.of) {
            (Count::Set, _) => Some(text.split(", ").filter(|item| !item.is_empty()).collect()),
            (_, Type::Integer | Type::Boolean | Type::Map) => text.parse().ok(),
            (_, Type::Secret | Type::Archive) => None,
            _ => Some(text.into()),
        }
    }

    pub fn written(&self, value: &Value) -> Value {
        self.codec.map_or_else(|| value.clone(), |codec| (codec.write)(value))
    }

    /// The server's or Terraform's value as a spec has it, unless it is empty, which for both means "not set".
    pub fn read(&self, value: &Value) -> Option<Value> {
        let value = self.codec.map_or_else(|| value.clone(), |codec| (codec.read)(value));
        (![json!(null), json!(""), json!([]), json!({})].contains(&value)).then_some(value)
    }
}

pub fn bytes(size: &str) -> Result<u64, String> {
    size.trim().parse().or_else(|_| parse_size(size))
}

fn exact(size: &str) -> String {
    bytes(size).map_or_else(|_| size.to_owned(), exact_size)
}

/// The items of a list. Any other value has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn lower_case(value: &Value) -> Value {
    each_text(value, str::to_lowercase)
}

fn each_text(value: &Value, change: fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| each_text(item, change)).collect(),
        other => other.clone(),
    }
}
