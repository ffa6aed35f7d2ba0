use litemap::LiteMap;

use super::{Live, Target};
use crate::secret::{MASK, Text};

/// Values by their paths, in order. A resource has a few, and the smallest tree would have room for eleven.
pub type ByPath<T> = LiteMap<String, T>;

/// The declared fields of a resource: a path such as `config.retention.ms`, and a canonical value.
pub type Fields = ByPath<Text>;

/// The fields that a record owns, as last applied. A secret is a digest. `None` is a field
/// whose value is in doubt because a write may not have finished.
pub type Applied = ByPath<Option<String>>;

/// Marks an applied value as the digest of a secret.
pub const DIGEST_PREFIX: &str = "argon2id:";

/// Follows `DIGEST_PREFIX` for a secret that was not at hand when its object was adopted.
pub const NEVER_APPLIED: &str = "never-applied";

/// An entry of an entry set is all in its path; this is the value of every one.
pub const PRESENT: &str = "present";

/// One field that differs. Neither value is ever a secret.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub live: Option<String>,
    /// `None` resets or removes the field.
    pub desired: Option<String>,
    /// The live value is not the one that was last applied.
    pub drift: bool,
    pub effect: Effect,
    /// `desired` is only a placeholder for an output.
    pub unknown: bool,
    /// It is one entry of a set, and its path says all.
    pub is_entry: bool,
}

impl Change {
    pub fn new(path: impl Into<String>, live: Option<&str>, desired: Option<&str>) -> Self {
        Self {
            path: path.into(),
            live: live.map(String::from),
            desired: desired.map(String::from),
            drift: false,
            effect: Effect::Plain,
            unknown: false,
            is_entry: false,
        }
    }

    /// The desired value, if it is known already.
    pub fn known(&self) -> Option<&str> {
        self.desired.as_deref().filter(|_| !self.unknown)
    }

    /// Why a reviewer should look at it first.
    pub fn risk(&self) -> Option<&str> {
        match &self.effect {
            Effect::Risk(risk) | Effect::Loss(risk) => Some(risk),
            Effect::Restart => Some("it restarts"),
            Effect::Plain | Effect::Replace(_) | Effect::Refused(_) => None,
        }
    }
}

/// What making a change costs. The text says why.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Plain,
    /// Needs no flag, and is shown first.
    Risk(String),
    /// Needs `--allow-restart`.
    Restart,
    /// It destroys a part of the object, and needs `--allow-data-loss`.
    Loss(String),
    /// Needs `--replace`.
    Replace(String),
    /// No flag allows it.
    Refused(String),
}

#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
}

impl Diff {
    /// For a server that lists every secret that is set, if only masked: one that it does not list is a change.
    pub fn add_unset_secrets<S>(&mut self, target: &Target<'_, S>, live: &Live) {
        for (path, _) in target.declared.iter().filter(|(_, value)| matches!(value, Text::Secret(_))) {
            if !live.fields.contains_key(path) && self.changes.iter().all(|change| change.path != *path) {
                self.changes.push(Change { drift: target.recorded, ..Change::new(path, None, Some(MASK)) });
            }
        }
    }
}
