//! What the engine hands to a kind's methods, and what they hand back.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use tokio::sync::OwnedMutexGuard;

use super::{Applied, Cause, Change, Fields, Live, ProviderError};
use crate::address::Address;
use crate::secret::Text;

/// An object to read or write: what the specs and the state say about it.
pub struct Target<'a, S: ?Sized> {
    /// The remote name.
    pub name: &'a str,
    /// The name in its recorded address, for messages that tell the user what to type.
    pub label: Option<&'a str>,
    pub key: &'a str,
    /// `None` once the resource has left the specs.
    pub spec: Option<&'a S>,
    /// False while the spec holds placeholders for outputs that do not exist yet.
    pub complete: bool,
    pub id: Option<&'a str>,
    /// The mark of a create whose id is not known yet. A kind that is identified by id writes it into the object.
    pub marker: Option<&'a str>,
    /// Whether the state has a record of it.
    pub recorded: bool,
    /// Whether it has been seen ready since its last write, so that a probe can be spared.
    pub proven: bool,
    /// Whether its delete has been sent. Some servers withdraw the right to read along with the object.
    pub deleting: bool,
    /// An earlier read lacked it, and its record hangs on this one. Ask by another route or another server, if there is one.
    pub confirming: bool,
    /// What is set on the object and not declared is reset.
    pub exclusive: bool,
    /// Such settings have to be read, even where that takes a request of its own.
    pub whole: bool,
    pub declared: &'a Fields,
    pub applied: &'a Applied,
    /// The outputs in its record.
    pub outputs: &'a BTreeMap<String, String>,
    /// For a probe: its `issued_secrets`, given to `observe` until it is `proven`. For a write: its `generated_secret`.
    pub secrets: &'a BTreeMap<String, Text>,
}

impl<'a, S: ?Sized> Target<'a, S> {
    /// The paths that are declared or were last applied.
    pub fn paths(&self) -> BTreeSet<&'a str> {
        self.declared.keys().chain(self.applied.keys()).map(String::as_str).collect()
    }
}

/// A write that the plan intends.
pub struct Proposal<'a, S: ?Sized> {
    pub target: Target<'a, S>,
    pub spec: &'a S,
    /// `None` for a create.
    pub live: Option<&'a Live>,
    pub changes: &'a [Change],
    /// The resources whose outputs it uses. They tell which neighbour a parent is, while its id is unknown.
    pub uses: &'a [Address],
    /// All that the plan knows in its scope, itself included, for limits that several objects share.
    pub neighbours: &'a [Neighbour<'a>],
}

/// A resource of any kind, as it is now and as the plan leaves it.
pub struct Neighbour<'a> {
    pub address: &'a Address,
    pub id: Option<&'a str>,
    pub live: Option<&'a Live>,
    /// The resources whose outputs it uses.
    pub uses: &'a [Address],
    /// Its declared fields, whatever the plan does about it.
    pub declared: Option<&'a Fields>,
    /// It is external, or left out by the selection, so nothing may touch it.
    pub spared: bool,
    /// Its declared fields, if the plan writes it.
    pub written: Option<&'a Fields>,
    /// What that write changes, resets included.
    pub changes: &'a [Change],
    /// The plan deletes it, which happens after the writes.
    pub goes: bool,
}

/// A place in a queue of writes that the server takes only one at a time, or only in a certain order.
///
/// The writes of one queue in one scope run in turn, from the lowest rank, and a failure stops all higher ranks.
/// A rank outweighs a direct dependency on an object that exists, so a child can shrink before its parent.
pub struct Turn {
    pub queue: String,
    pub rank: i8,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Accepted,
    /// It is accepted, and will not do all that the spec says. The plan warns of this.
    Caveat(String),
    Refused(String),
    NotChecked(String),
    /// The server might take it, but it cannot work as things stand.
    Blocked(String),
    /// What the change at `path` costs, which only the server could tell, and the verdict on the write.
    Weighed {
        path: &'static str,
        risk: String,
        notes: Vec<String>,
        verdict: Box<Verdict>,
    },
}

impl From<Result<(), ProviderError>> for Verdict {
    fn from(answer: Result<(), ProviderError>) -> Self {
        match answer {
            Ok(()) => Self::Accepted,
            Err(error) if error.cause == Cause::Refused => Self::Refused(error.message),
            Err(error) => Self::NotChecked(error.message),
        }
    }
}

/// One write.
pub struct Job<'a, S: ?Sized> {
    pub target: Target<'a, S>,
    /// The fields to change. For `Entries`, exactly those to add or remove.
    pub changes: &'a [Change],
    pub host: &'a dyn Host,
}

/// What the engine offers to a write that takes several steps.
#[async_trait]
pub trait Host: Send + Sync {
    /// Records that the object exists, ahead of further steps of a create.
    async fn created(&self, created: Created) -> Result<(), ProviderError>;

    /// Saves the checkpoint ahead of the requests that begin an operation. `follow` must come next, however they end.
    ///
    /// If `Kind::progress` clears up after the operation, the text under the key `leftovers` says what would stay without it.
    async fn save_checkpoint(&self, checkpoint: serde_json::Value) -> Result<(), ProviderError>;

    /// Saves the checkpoint, and polls `Kind::progress` under the wait policy until the operation
    /// ends. A run that is killed meanwhile resumes it.
    async fn follow(&self, checkpoint: serde_json::Value) -> Result<(), ProviderError>;

    /// Waits for, then holds, the one turn to write to whatever `lane` names.
    async fn exclusive(&self, lane: &str) -> OwnedMutexGuard<()>;
}

/// What the reply to a create holds.
#[derive(Debug, Default)]
pub struct Created {
    pub id: Option<String>,
    pub secrets: BTreeMap<String, Text>,
}

#[derive(Clone, Debug)]
pub enum Progress {
    Running(String),
    Done,
    /// It is over. The cause says whether the write is worth sending again.
    Failed(ProviderError),
}

#[derive(Clone, Debug, Default)]
pub struct Cascade {
    /// Objects that go too, in the same scope or in one of `scopes`. Each must be deleted by the same plan.
    pub objects: Vec<Dependent>,
    /// Objects in the same scope that need it. The same plan must delete each, or change the field that holds its id.
    pub users: Vec<Dependent>,
    /// By an object's id, the other ids or keys that it may be recorded under.
    pub aliases: BTreeMap<String, Vec<String>>,
    /// How the keys of all objects inside it begin. Those that the specs or the state know must go too, listed or not.
    pub inner_keys: Option<String>,
    /// Scopes that cease to exist, such as a cluster's id.
    pub scopes: Vec<String>,
    /// Scopes that stay, in which objects of other connections may run on it. `Adoptable::at_stake` finds those.
    pub serves: Vec<String>,
    /// What the reviewer should know, such as the number of records in a topic.
    pub notes: Vec<String>,
    /// What in those notes speaks against the delete, in words that stay the same while it does: "it holds records".
    /// A delete is refused if one has come up since it was reviewed.
    pub hazards: BTreeSet<String>,
    /// It was seen to hold no data, and to have no reader.
    pub unused: bool,
    /// As `Live::undeletable`, where finding that out takes requests of its own.
    pub refusal: Option<String>,
}

/// By the id of an object, why it is not deleted.
pub type Refusals = BTreeMap<String, String>;

#[derive(Clone, Debug)]
pub struct Dependent {
    pub kind: &'static str,
    /// Its id or its key.
    pub id: String,
    /// What people call it.
    pub name: String,
}
