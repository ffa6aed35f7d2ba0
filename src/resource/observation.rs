use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{ByPath, ProviderError};
use crate::secret::{Text, redact};

/// The answer to "does it exist?". Only a trustworthy reply means absent.
#[derive(Clone, Debug)]
pub enum Observation {
    Present(Arc<Live>),
    Absent,
    Unknown(ProviderError),
}

impl Observation {
    pub fn live(&self) -> Option<&Arc<Live>> {
        match self {
            Self::Present(live) => Some(live),
            _ => None,
        }
    }
}

impl From<Option<Live>> for Observation {
    fn from(live: Option<Live>) -> Self {
        live.map_or(Self::Absent, |live| Self::Present(Arc::new(live)))
    }
}

impl From<Result<Option<Live>, ProviderError>> for Observation {
    fn from(read: Result<Option<Live>, ProviderError>) -> Self {
        read.map_or_else(Self::Unknown, Self::from)
    }
}

/// An object as the server reports it.
#[derive(Debug, Default)]
pub struct Live {
    /// The id that the server picked, if it picks one. Also the output `id`.
    pub id: Option<String>,
    /// It has no id, and the kind can still tell that it is not what the record stands for.
    pub is_another: bool,
    /// By the same paths, and in the same canonical form, as `Kind::fields`.
    pub fields: ByPath<LiveValue>,
    /// The fields that the server or another program set, and that are therefore never an undeclared setting.
    pub automatic: BTreeSet<String>,
    /// The server may add further fields, which only a read after a write of all of them tells apart.
    pub fills_in: bool,
    pub outputs: BTreeMap<String, String>,
    pub health: Health,
    /// Counts of what is amiss, by name. With any, an object that is ready is shown as degraded.
    pub symptoms: BTreeMap<&'static str, usize>,
    /// The server says that it is being deleted.
    pub going: bool,
    /// A command was cut short, and left it as it is. `status` does not call that ready.
    pub left_halfway: bool,
    /// Why the server would refuse to delete it, and how to lift that.
    pub undeletable: Option<String>,
    /// Live facts that the plan mentions although they call for no change.
    pub notes: Vec<String>,
    /// Whatever else the kind wants to have at hand for a write.
    pub detail: Option<Box<dyn Any + Send + Sync>>,
}

impl Live {
    pub fn set(&mut self, path: impl Into<String>, value: impl Into<String>) {
        self.fields.insert(path.into(), LiveValue::Set(value.into()));
    }

    /// Marks the keys of a map that were not set by a person.
    pub fn mark_automatic(&mut self, map: &str, is_automatic: impl Fn(&str) -> bool) {
        let key = |path: &'_ String| path.strip_prefix(map)?.strip_prefix('.').map(&is_automatic);
        self.automatic.extend(self.fields.keys().filter(|path| key(path) == Some(true)).cloned());
    }

    /// The value in force, unless it is a secret.
    pub fn value(&self, path: &str) -> Option<&str> {
        match self.fields.get(path)? {
            LiveValue::Set(value) | LiveValue::Inherited(value) => Some(value),
            LiveValue::Secret(_) | LiveValue::Hidden => None,
        }
    }

    pub fn detail<T: Any>(&self) -> Option<&T> {
        self.detail.as_ref()?.downcast_ref()
    }
}

/// One field of a live object.
#[derive(Clone, Debug)]
pub enum LiveValue {
    Set(String),
    /// A default that is in force. It satisfies a spec, and there is nothing to reset.
    Inherited(String),
    /// A secret that the server returns in clear. It is compared, and never shown.
    Secret(Text),
    /// The server masks it or never returns it, so it is compared with what was last applied.
    Hidden,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Health {
    pub level: Level,
    /// The server's word, such as `PROVISIONING`. `also_ready` is matched against it.
    pub state: String,
    /// The server's explanation.
    pub message: Option<String>,
    /// The server never mends such a failure by itself.
    pub lasting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Ready,
    Pending,
    Failed,
}

impl Health {
    pub fn new(level: Level, state: impl Into<String>) -> Self {
        Self { level, state: state.into(), message: None, lasting: false }
    }

    pub fn saying(self, message: impl AsRef<str>) -> Self {
        let message = redact(message.as_ref().trim());
        Self { message: (!message.is_empty()).then_some(message), ..self }
    }
}

impl Default for Health {
    fn default() -> Self {
        Self::new(Level::Ready, "ready")
    }
}

impl std::fmt::Display for Health {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.state)?;
        self.message.iter().try_for_each(|message| write!(f, ": {message}"))
    }
}
