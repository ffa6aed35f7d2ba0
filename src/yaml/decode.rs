//! Nodes to typed values, reporting every mistake and not just the first.
//!
//! Serde stops at an error, so the decoder notes it, sets the node aside and starts again.
//! Structs refuse unknown keys and enums ignore letter case without any attribute.
//! `flatten`, `tag` and `untagged` would lose positions and are not supported.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::SeqDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::{Diagnostic, Entry, Node, Part, Reference, Value};
use crate::paths::with_slashes;
use crate::secret::{Gap, KNOWN_AFTER_APPLY, Text};

const MOST_PROBLEMS: usize = 100;

/// Names a type that takes any data. A string with a secret or an output comes as a newtype, to be read as `Text`.
pub const FREE_FORM: &str = "$reconcile::FreeForm";

/// Supplies what a template leaves open.
pub trait Lookup {
    fn secret(&self, name: &str) -> Text;
    /// `None` while the output does not exist.
    fn output(&self, reference: &Reference) -> Option<Text>;

    /// What a plain string holds in the place of an output that does not exist.
    fn placeholder(&self) -> &'static str {
        KNOWN_AFTER_APPLY
    }

    /// Whether the node is a string that needs an output which does not exist.
    fn lacks_output_for(&self, node: &Node) -> bool {
        let lacks = |part: &Part| matches!(part, Part::Output(reference) if self.output(reference).is_none());
        matches!(&node.value, Value::Template(parts) if parts.iter().any(lacks))
    }
}

/// The same values with another placeholder. Whatever comes out differently under it is not known yet.
pub struct OtherPlaceholder<'a>(pub &'a dyn Lookup);

impl Lookup for OtherPlaceholder<'_> {
    fn secret(&self, name: &str) -> Text {
        self.0.secret(name)
    }

    fn output(&self, reference: &Reference) -> Option<Text> {
        self.0.output(reference)
    }

    fn placeholder(&self) -> &'static str {
        "(known later)"
    }
}

/// Knows no secret and no output.
pub struct Offline;

impl Lookup for Offline {
    fn secret(&self, _: &str) -> Text {
        Text::Withheld(Gap::Later)
    }

    fn output(&self, _: &Reference) -> Option<Text> {
        None
    }
}

/// A path in a spec. A relative one starts at the folder of the file that names it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename = "$reconcile::FilePath")]
#[schemars(rename = "FilePath", inline)]
pub struct FilePath(pub PathBuf);

/// Text that may also be written as a list, whose items are joined with commas.
#[derive(Deserialize)]
#[serde(rename = "$reconcile::OrList")]
pub struct OrList<T>(pub T);

impl<T> JsonSchema for OrList<T> {
    fn schema_name() -> Cow<'static, str> {
        "TextOrList".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" } })
    }
}

pub fn decode<T: DeserializeOwned>(node: &Node) -> Result<T, Vec<Diagnostic>> {
    decode_with(node, &Offline, &[])
}

/// `other_keys` were taken out of the top-level map already, and serve only as suggestions.
pub fn decode_with<T: DeserializeOwned>(
    node: &Node,
    lookup: &dyn Lookup,
    other_keys: &[&str],
) -> Result<T, Vec<Diagnostic>> {
    decode_seed(PhantomData, node, lookup, other_keys)
}

/// As `decode_with`, for a shape that is data and not a type.
pub fn decode_seed<T, S: for<'de> DeserializeSeed<'de, Value = T> + Copy>(
    seed: S,
    node: &Node,
    lookup: &dyn Lookup,
    other_keys: &[&str],
) -> Result<T, Vec<Diagnostic>> {
    let pass = Pass { lookup, root: node, other_keys, set_aside: RefCell::default(), problems: RefCell::default() };
    loop {
        let mistake = match (Decoder { node, pass: &pass }).run(|decoder| seed.deserialize(decoder)) {
            Ok(value) if pass.set_aside.borrow().is_empty() => return Ok(value),
            Ok(_) => break,
            Err(mistake) => mistake,
        };
        let culprit = mistake.node.unwrap_or(identity(node));
        pass.problems.borrow_mut().extend(mistake.problem.map(|problem| *problem));
        let progressed = pass.set_aside.borrow_mut().insert(culprit);
        if culprit == identity(node) || !progressed || pass.problems.borrow().len() >= MOST_PROBLEMS {
            break;
        }
    }
    Err(pass.problems.into_inner())
}

fn identity(node: &Node) -> usize {
    std::ptr::from_ref(node).addr()
}

struct Pass<'a> {
    lookup: &'a dyn Lookup,
    root: &'a Node,
    other_keys: &'a [&'a str],
    set_aside: RefCell<HashSet<usize>>,
    problems: RefCell<Vec<Diagnostic>>,
}

impl Pass<'_> {
    fn keeps(&self, node: &Node) -> bool {
        !self.set_aside.borrow().contains(&identity(node))
    }
}

#[derive(Debug, Default, thiserror::Error)]
#[error("invalid value")]
struct Mistake {
    /// `None` when the mistake follows from one that has been reported.
    problem: Option<Box<Diagnostic>>,
    missing_key: Option<&'static str>,
    node: Option<usize>,
}

impl From<Diagnostic> for Mistake {
    fn from(problem: Diagnostic) -> Self {
        Self { problem: Some(Box::new(problem)), ..Self::default() }
    }
}

impl de::Error for Mistake {
    fn custom<T: Display>(message: T) -> Self {
        Diagnostic::general(message.to_string()).into()
    }

    fn missing_field(key: &'static str) -> Self {
        Self { missing_key: Some(key), ..Self::custom(format!("`{key}` is missing here")) }
    }
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    node: &'a Node,
    pass: &'a Pass<'a>,
}

impl<'a> Decoder<'a> {
    /// Pins a mistake that has no place yet to this node.
    fn run<T>(self, decode: impl FnOnce(Self) -> Result<T, Mistake>) -> Result<T, Mistake> {
        let result = if matches!(self.node.value, Value::Broken) { Err(Mistake::default()) } else { decode(self) };
        result.map_err(|mut mistake| {
            if mistake.node.is_none() {
                mistake.node = Some(identity(self.node));
                if let Some(problem) = &mut mistake.problem {
                    problem.place(&self.node.span);
                }
            }
            mistake
        })
    }

    fn expected(self, what: &str) -> Mistake {
        let problem = Diagnostic::general(format!("expected {what}, found {}", self.node.describe()));
        match self.node.value {
            Value::Null => {
                problem.help("give it a value or remove it; inside { } or [ ], quote a value that has a comma")
            }
            _ => problem,
        }
        .into()
    }

    fn text(self, what: &str) -> Result<Text, Mistake> {
        let complete = |part: &Part| match part {
            Part::Literal(text) => Text::Plain(text.clone()),
            Part::Secret(name) => self.pass.lookup.secret(name),
            Part::Output(reference) => self.pass.lookup.output(reference).unwrap_or_else(|| match reference.secret {
                true => Text::Withheld(Gap::Later),
                false => Text::Unknown(self.pass.lookup.placeholder().into()),
            }),
        };
        match &self.node.value {
            Value::Scalar(text) => Ok(Text::Plain(text.clone())),
            Value::Template(parts) => Ok(Text::join(&parts.iter().map(complete).collect::<Vec<_>>())),
            _ => Err(self.expected(what)),
        }
    }

    fn is_quoted(self) -> bool {
        self.node.span.source.text[self.node.span.range()].starts_with(['"', '\''])
    }

    /// A number with a fraction, if that keeps its text.
    fn decimal(self) -> Option<f64> {
        let text = self.node.as_str().filter(|text| text.contains('.') && !self.is_quoted())?;
        text.parse().ok().filter(|number: &f64| number.to_string() == text)
    }

    fn joined(self) -> Result<Node, Mistake> {
        let mut parts = Vec::new();
        for (at, item) in self.node.items().iter().enumerate() {
            parts.extend((at > 0).then(|| Part::Literal(",".into())));
            match &item.value {
                Value::Scalar(text) => parts.push(Part::Literal(text.clone())),
                Value::Template(more) => parts.extend(more.iter().cloned()),
                Value::Broken => return Err(Mistake::default()),
                _ => return Err(Diagnostic::at(&item.span, format!("expected text, found {}", item.describe())).into()),
            }
        }
        Ok(Node::new(&self.node.span, Value::Template(parts)))
    }

    fn string(self) -> Result<String, Mistake> {
        match self.text("text")? {
            Text::Plain(text) | Text::Unknown(text) => Ok(text),
            _ => Err(Diagnostic::general("this field is shown and stored, so it cannot hold a secret")
                .help("use $(env.NAME) or $(var.NAME) for a value that is no secret")
                .into()),
        }
    }

    fn parsed<T: std::str::FromStr>(self, what: &str) -> Result<T, Mistake> {
        self.node
            .as_str()
            .and_then(|text| text.trim().to_ascii_lowercase().parse().ok())
            .ok_or_else(|| self.expected(what))
    }

    fn entries(self) -> Result<&'a [Entry], Mistake> {
        match &self.node.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(self.expected("a map of keys and values")),
        }
    }

    fn children<I>(self, items: I) -> Children<'a, I> {
        Children { items, value: None, pass: self.pass }
    }

    fn known_keys(self, fields: &'static [&'static str]) -> impl Iterator<Item = &'a str> {
        let others = if std::ptr::eq(self.node, self.pass.root) { self.pass.other_keys } else { &[] };
        fields.iter().chain(others).copied()
    }
}

macro_rules! numbers {
    ($what:literal, $visit:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
            visitor.$visit(self.parsed($what)?).map_err(|_: Mistake| self.expected("a smaller number"))
        }
    )*};
}

impl<'de> Deserializer<'de> for Decoder<'_> {
    type Error = Mistake;

    numbers!("a whole number, 0 or more", visit_u64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    numbers!("a whole number", visit_i64: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    numbers!("a number", visit_f64: deserialize_f32 deserialize_f64);

    serde::forward_to_deserialize_any! { char bytes byte_buf unit unit_struct tuple tuple_struct identifier }

    /// Free-form data: a scalar is a number or a boolean if that keeps its text and it is not quoted.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let quoted = self.is_quoted();
        match &self.node.value {
            Value::Null | Value::Broken => visitor.visit_unit(),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
            Value::Scalar(_) | Value::Template(_) => match self.node.to_json() {
                typed if !quoted && !typed.is_string() => typed.deserialize_any(visitor).map_err(de::Error::custom),
                _ => self.deserialize_string(visitor),
            },
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_bool(self.parsed("true or false")?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_string(self.string()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if matches!(self.node.value, Value::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Mistake> {
        match name {
            Text::DECODER_TOKEN => {
                visitor.visit_seq(SeqDeserializer::new(self.text("a value")?.to_decoder_pair().into_iter()))
            }
            "$reconcile::FilePath" => {
                let folder = self.node.span.source.path.parent().unwrap_or(Path::new(""));
                visitor.visit_newtype_struct(
                    with_slashes(&folder.join(self.string()?)).to_string_lossy().into_owned().into_deserializer(),
                )
            }
            "$reconcile::OrList" if matches!(self.node.value, Value::List(_)) => {
                visitor.visit_newtype_struct(Decoder { node: &self.joined()?, pass: self.pass })
            }
            FREE_FORM if !matches!(self.node.value, Value::Template(_)) => match self.decimal() {
                Some(number) => visitor.visit_f64(number),
                None => self.deserialize_any(visitor),
            },
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let Value::List(items) = &self.node.value else { return Err(self.expected("a list, such as [a, b]")) };
        visitor.visit_seq(self.children(items.iter().filter(|item| self.pass.keeps(item))))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_map(self.children(self.entries()?.iter().filter(|entry| self.pass.keeps(&entry.node))))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let entries = self.entries()?;
        for entry in entries.iter().filter(|entry| !fields.contains(&entry.key.as_str())) {
            if self.pass.set_aside.borrow_mut().insert(identity(&entry.node)) {
                let problem = Diagnostic::at(&entry.key_span, format!("unknown key `{}`", entry.key));
                self.pass.problems.borrow_mut().push(problem.suggesting(&entry.key, self.known_keys(fields)));
            }
        }
        self.deserialize_map(visitor).map_err(|mistake| {
            // A key that was set aside, or misspelt, has been reported once already.
            let meant = |entry: &Entry| super::suggest(&entry.key, self.known_keys(fields));
            match mistake.missing_key {
                Some(key) if mistake.node.is_none() && entries.iter().any(|entry| meant(entry) == Some(key)) => {
                    Mistake::default()
                }
                _ => mistake,
            }
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let typed = self.node.as_str().ok_or_else(|| self.expected(&format!("one of {}", variants.join(", "))))?;
        let letters = |word: &str| word.trim().replace(['_', '-'], "").to_ascii_lowercase();
        match variants.iter().find(|variant| letters(variant) == letters(typed)) {
            Some(variant) => visitor.visit_enum(variant.into_deserializer()),
            None => Err(Diagnostic::general(format!("unknown value `{typed}`"))
                .suggesting(typed, variants.iter().copied())
                .into()),
        }
    }
}

struct Children<'a, I> {
    items: I,
    value: Option<&'a Node>,
    pass: &'a Pass<'a>,
}

impl<'de, 'a, I: Iterator<Item = &'a Node>> de::SeqAccess<'de> for Children<'a, I> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mistake> {
        self.items.next().map(|node| Decoder { node, pass: self.pass }.run(|item| seed.deserialize(item))).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        self.items.size_hint().1
    }
}

impl<'de, 'a, I: Iterator<Item = &'a Entry>> de::MapAccess<'de> for Children<'a, I> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mistake> {
        let Some(entry) = self.items.next() else { return Ok(None) };
        self.value = Some(&entry.node);
        seed.deserialize(entry.key.as_str().into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mistake> {
        let node = self.value.take().ok_or_else(Mistake::default)?;
        Decoder { node, pass: self.pass }.run(|value| seed.deserialize(value))
    }
}
