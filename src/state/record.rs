use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lifecycle::{Checkpoint, Lifecycle, Status, Transition};
use crate::address::Address;
use crate::resource::Applied;
use crate::selector::Labels;

/// What the state knows of one resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub address: Address,
    pub scope: String,
    /// The remote name.
    pub name: String,
    /// With the scope, its identity.
    pub key: String,
    lifecycle: Lifecycle,
    id: Option<String>,
    /// Written into the object by the create, to find it again after a lost reply.
    marker: Option<String>,
    pub protect: bool,
    /// It has a successor, and goes once nothing uses it.
    pub retired: bool,
    /// It was there before it was recorded, so another record may mean the same object.
    pub adopted: bool,
    /// Its document's, so that `--select` still finds it as an orphan.
    pub labels: Labels,
    pub file: String,
    /// The `generation` that it was made for.
    pub generation: u32,
    /// Its document was `exclusive`, so an entry set takes its principal's unclaimed entries with it.
    pub exclusive: bool,
    pub depends_on: Vec<Address>,
    pub applied: Applied,
    /// For each digest in `applied`, a quicker way to it for whoever has the state key.
    pub fingerprints: BTreeMap<String, String>,
    /// Fields that held a secret when they left the spec. The object may still hold it.
    pub former_secrets: BTreeSet<String>,
    /// Applied fields that the server accepted and does not return.
    pub unreturned: Vec<String>,
    /// Fields that the server was seen to add by itself, with their values unless those are secret.
    pub filled_in: Applied,
    /// While it is being deleted, and has no id: a digest of its settings, to tell a later object of its name.
    pub outline: Option<String>,
    pub outputs: BTreeMap<String, String>,
    pub sealed: BTreeMap<String, String>,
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
    /// For an object whose create is about to be sent.
    pub fn intent(address: Address, scope: &str, name: &str, key: &str, marker: Option<String>) -> Self {
        Self {
            address,
            scope: scope.to_owned(),
            name: name.to_owned(),
            key: key.to_owned(),
            lifecycle: Lifecycle::Creating { sent_at: None, operation: None },
            id: None,
            marker,
            protect: false,
            retired: false,
            adopted: false,
            labels: Labels::new(),
            file: String::new(),
            generation: 0,
            exclusive: false,
            depends_on: Vec::new(),
            applied: Applied::new(),
            fingerprints: BTreeMap::new(),
            former_secrets: BTreeSet::new(),
            unreturned: Vec::new(),
            filled_in: Applied::new(),
            outline: None,
            outputs: BTreeMap::new(),
            sealed: BTreeMap::new(),
        }
    }

    /// For an object that exists already.
    pub fn found(address: Address, scope: &str, name: &str, key: &str, id: Option<&str>) -> Self {
        let mut record = Self { adopted: true, ..Self::intent(address, scope, name, key, None) };
        record.learn_id(id);
        record.advance(Transition::Seen);
        record
    }

    pub fn advance(&mut self, transition: Transition) {
        self.lifecycle = std::mem::replace(&mut self.lifecycle, Lifecycle::Ready).after(transition);
        if self.status() != Status::Deleting {
            self.outline = None;
        }
    }

    pub fn learn_id(&mut self, id: Option<&str>) {
        self.id = id.map(String::from).or(self.id.take());
        self.marker.take_if(|_| self.id.is_some());
    }

    pub fn lifecycle(&self) -> &Lifecycle {
        &self.lifecycle
    }

    pub fn status(&self) -> Status {
        self.lifecycle.status()
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Until the id is known.
    pub fn marker(&self) -> Option<&str> {
        self.marker.as_deref().filter(|_| self.id.is_none())
    }

    pub fn operation(&self) -> Option<&Checkpoint> {
        self.lifecycle.operation()
    }

    /// What its unfinished operation has set on the server, and only takes away when it is followed to its end.
    pub fn leftovers(&self) -> Option<&str> {
        self.operation()?.get("leftovers")?.as_str()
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

/// A record as files hold it. Version 1 of the formats lacks `adopted`, `labels`, `file`, `generation`,
/// `exclusive`, `fingerprints`, `former_secrets`, `filled_in` and `outline`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'a> {
    address: Cow<'a, Address>,
    scope: Cow<'a, str>,
    status: Status,
    name: Cow<'a, str>,
    key: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    id: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    protect: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    retired: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    adopted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sent_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    deleting_since: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    marker: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checkpoint: Option<Cow<'a, Checkpoint>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    labels: Cow<'a, Labels>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    file: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    generation: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    exclusive: bool,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    depends_on: Cow<'a, [Address]>,
    #[serde(with = "as_object")]
    applied: Cow<'a, Applied>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    fingerprints: Cow<'a, BTreeMap<String, String>>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    former_secrets: Cow<'a, BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    unreturned: Cow<'a, [String]>,
    #[serde(default, skip_serializing_if = "Applied::is_empty", with = "as_object")]
    filled_in: Cow<'a, Applied>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    outline: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    outputs: Cow<'a, BTreeMap<String, String>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    sealed: Cow<'a, BTreeMap<String, String>>,
}

/// `LiteMap`'s own form would write an empty one as a list.
mod as_object {
    use super::{Applied, BTreeMap, Cow, Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(applied: &Applied, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(applied)
    }

    pub fn deserialize<'de, 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Cow<'a, Applied>, D::Error> {
        let sorted = BTreeMap::deserialize(deserializer)?;
        Ok(Cow::Owned(Applied::from_sorted_store_unchecked(sorted.into_iter().collect())))
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            address: Cow::Borrowed(&self.address),
            scope: Cow::Borrowed(&self.scope),
            status: self.status(),
            name: Cow::Borrowed(&self.name),
            key: Cow::Borrowed(&self.key),
            id: self.id.as_deref().map(Cow::Borrowed),
            protect: self.protect,
            retired: self.retired,
            adopted: self.adopted,
            sent_at: self.lifecycle.sent_at(),
            deleting_since: self.lifecycle.deleting_since(),
            marker: self.marker.as_deref().map(Cow::Borrowed),
            checkpoint: self.operation().map(Cow::Borrowed),
            labels: Cow::Borrowed(&self.labels),
            file: Cow::Borrowed(&self.file),
            generation: Some(self.generation).filter(|generation| *generation > 0),
            exclusive: self.exclusive,
            filled_in: Cow::Borrowed(&self.filled_in),
            outline: self.outline.as_deref().map(Cow::Borrowed),
            depends_on: Cow::Borrowed(&self.depends_on),
            applied: Cow::Borrowed(&self.applied),
            fingerprints: Cow::Borrowed(&self.fingerprints),
            former_secrets: Cow::Borrowed(&self.former_secrets),
            unreturned: Cow::Borrowed(&self.unreturned),
            outputs: Cow::Borrowed(&self.outputs),
            sealed: Cow::Borrowed(&self.sealed),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let (sent_at, operation) = (stored.sent_at, None);
        let lifecycle = match stored.status {
            Status::Creating => Lifecycle::Creating { sent_at, operation },
            Status::Created => Lifecycle::Created { sent_at, operation },
            Status::Updating => Lifecycle::Updating { operation },
            Status::Ready => Lifecycle::Ready,
            Status::Deleting => Lifecycle::Deleting { since: stored.deleting_since, operation },
        };
        Ok(Self {
            address: stored.address.into_owned(),
            scope: stored.scope.into_owned(),
            name: stored.name.into_owned(),
            key: stored.key.into_owned(),
            lifecycle: lifecycle.running(stored.checkpoint.map(Cow::into_owned)),
            id: stored.id.map(Cow::into_owned),
            marker: stored.marker.map(Cow::into_owned),
            protect: stored.protect,
            retired: stored.retired,
            adopted: stored.adopted,
            labels: stored.labels.into_owned(),
            file: stored.file.into_owned(),
            generation: stored.generation.unwrap_or_default(),
            exclusive: stored.exclusive,
            filled_in: stored.filled_in.into_owned(),
            outline: stored.outline.map(Cow::into_owned),
            depends_on: stored.depends_on.into_owned(),
            applied: stored.applied.into_owned(),
            fingerprints: stored.fingerprints.into_owned(),
            former_secrets: stored.former_secrets.into_owned(),
            unreturned: stored.unreturned.into_owned(),
            outputs: stored.outputs.into_owned(),
            sealed: stored.sealed.into_owned(),
        })
    }
}
