use std::any::Any;
use std::collections::BTreeSet;

use super::diff::Fields;
use crate::secret::{KNOWN_AFTER_APPLY, Text};

pub type AnySpec = dyn Any + Send + Sync;

/// A spec with its expressions filled in, as far as their values are known.
pub struct Desired {
    /// The remote name.
    pub name: String,
    /// For showing. `known_key` is for telling objects apart.
    pub key: String,
    pub fields: Fields,
    pub spec: Box<AnySpec>,
    /// The families and keys of the other objects that it declares within itself, as a network does its subnets.
    pub inline: Vec<(&'static str, String)>,
    /// What is set on the object and not declared is reset.
    pub exclusive: bool,
    unknown: Option<Box<Unknown>>,
}

/// What waits for an output, besides the fields that are `Text::Unknown`.
struct Unknown {
    key: bool,
    paths: BTreeSet<String>,
}

impl Desired {
    pub fn new(name: &str, key: String, fields: Fields, spec: Box<AnySpec>) -> Self {
        fields.iter().for_each(|(path, value)| value.remember_if_secret(path));
        Self { name: name.to_owned(), key, fields, spec, inline: Vec::new(), exclusive: false, unknown: None }
    }

    pub fn with_inline(self, inline: Vec<(&'static str, String)>) -> Self {
        Self { inline, ..self }
    }

    /// Marks as unknown all that differs in `other`, which is the same spec under another placeholder.
    /// A kind may thus build keys and fields from plain strings, in any way that it likes.
    pub fn unknown_where_unlike(mut self, other: &Self) -> Self {
        let mut paths = BTreeSet::new();
        for (path, value) in &mut self.fields {
            match (other.fields.get(path), value.plain()) {
                (None, _) => drop(paths.insert(path.clone())),
                (Some(theirs), Some(text)) if theirs.plain() != Some(text) => {
                    let legible = if text.contains(KNOWN_AFTER_APPLY) { text } else { KNOWN_AFTER_APPLY };
                    *value = Text::Unknown(legible.to_owned());
                }
                _ => {}
            }
        }
        Self { unknown: Some(Box::new(Unknown { key: self.key != other.key, paths })), ..self }
    }

    pub fn known_key(&self) -> Option<&str> {
        (!self.unknown.as_ref().is_some_and(|unknown| unknown.key)).then_some(&self.key)
    }

    /// False for an entry that names something which is still to be made.
    pub fn knows_path(&self, path: &str) -> bool {
        !self.unknown.as_ref().is_some_and(|unknown| unknown.paths.contains(path))
    }

    /// Whether it waits for another resource's output.
    pub fn is_incomplete(&self) -> bool {
        self.unknown.is_some() || self.fields.values().any(Text::is_unknown)
    }
}
