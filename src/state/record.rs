use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::resource::{Address, Applied};

/// What the state knows of one resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub address: Address,
    pub scope: String,
    pub status: Status,
    /// The remote name.
    pub name: String,
    /// With the scope, its identity.
    pub key: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub protect: bool,
    /// It has a successor, and goes once nothing uses it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
    /// When the create was last sent. Dropped once the object has been seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_at: Option<Timestamp>,
    /// When its status became `deleting`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleting_since: Option<Timestamp>,
    /// Written into the object by the create, to find it again after a lost reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marker: Option<String>,
    /// An operation that the server is still running.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<serde_json::Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<Address>,
    pub applied: Applied,
    /// Applied fields that the server accepted and does not return.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreturned: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sealed: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// An intent: a create may have been sent, and its outcome is not known.
    Creating,
    /// It exists, and has not been seen ready.
    Created,
    /// An update may have been sent, and it has not been seen ready since.
    Updating,
    Ready,
    /// A delete may have been sent.
    Deleting,
}

/// Tells records apart, and orders the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordKey {
    kind: String,
    key: String,
    scope: String,
    /// Two objects may share a natural key, as an API key and its successor do.
    id: Option<String>,
}

impl Record {
    pub fn new(address: Address, scope: &str, name: &str, key: &str, status: Status) -> Self {
        Self {
            address,
            scope: scope.to_owned(),
            status,
            name: name.to_owned(),
            key: key.to_owned(),
            id: None,
            protect: false,
            retired: false,
            sent_at: None,
            deleting_since: None,
            marker: None,
            checkpoint: None,
            depends_on: Vec::new(),
            applied: Applied::new(),
            unreturned: Vec::new(),
            outputs: BTreeMap::new(),
            sealed: BTreeMap::new(),
        }
    }

    pub fn record_key(&self) -> RecordKey {
        let id = self.id.clone().or_else(|| self.marker.clone());
        RecordKey { kind: self.address.kind.clone(), key: self.key.clone(), scope: self.scope.clone(), id }
    }
}

impl RecordKey {
    /// What the records of one object, its intent and its predecessor have in common. It sorts just before them.
    pub fn identity(&self) -> Self {
        Self { id: None, ..self.clone() }
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Creating => "creating",
            Self::Created => "created",
            Self::Updating => "updating",
            Self::Ready => "ready",
            Self::Deleting => "deleting",
        }
    }
}
