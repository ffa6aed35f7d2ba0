//! What a provider implements for each kind of resource.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedMutexGuard;

use super::{Applied, Cause, Change, Diff, Fault, Fields, Live, Phase, Sight, WaitPolicy};
use crate::secret::Text;
use crate::units::minutes;

/// A kind says what its objects are and how to read and write them. The engine does the rest:
/// the diff, the guards, intents, recovery after a lost reply, and waiting.
#[async_trait]
pub trait Kind: Send + Sync + 'static {
    type Spec: DeserializeOwned + JsonSchema + Send + Sync + 'static;
    /// One of the clients that a connection puts into its `Link`.
    type Client: ?Sized + Send + Sync + 'static;

    const TRAITS: Traits;

    /// Offline checks beyond the spec's types. The path `name` means the remote name.
    fn check(&self, _name: &str, _spec: &Self::Spec) -> Vec<Flaw> {
        Vec::new()
    }

    /// What tells the object from others in its scope. Where the server picks ids, its natural key.
    fn key(&self, name: &str, _spec: &Self::Spec) -> String {
        name.to_owned()
    }

    /// The declared fields, in the canonical form that `observe` also uses.
    fn fields(&self, name: &str, spec: &Self::Spec) -> Fields;

    /// Reads many objects in few requests: one sight for each target, in order.
    ///
    /// Find a target by its `id` if it has one, else by its `marker`, else by its `key`.
    /// Waits poll this too, so a readiness probe belongs in the health that it reports.
    async fn observe(&self, client: &Self::Client, targets: &[Target<'_, Self::Spec>]) -> Result<Vec<Sight>, Fault>;

    /// Marks what each change costs, and drops those that are none. Pure.
    fn review(&self, _target: &Target<'_, Self::Spec>, _live: &Live, _diff: &mut Diff) {}

    /// Asks the server whether it would accept these writes: one verdict for each, in order.
    async fn preflight(&self, _client: &Self::Client, proposals: &[Proposal<'_, Self::Spec>]) -> Vec<Verdict> {
        vec![Verdict::Accepted; proposals.len()]
    }

    /// Sends the create once, and never repeats a request whose outcome is unknown.
    async fn create(&self, client: &Self::Client, spec: &Self::Spec, job: &Job<'_, Self::Spec>) -> Result<Made, Fault>;

    async fn update(
        &self,
        client: &Self::Client,
        spec: &Self::Spec,
        live: &Live,
        job: &Job<'_, Self::Spec>,
    ) -> Result<(), Fault>;

    /// Succeeds, too, if the object is gone already.
    async fn delete(&self, client: &Self::Client, live: &Live, job: &Job<'_, Self::Spec>) -> Result<(), Fault>;

    /// Restarts a failed object. Called only for kinds that are `restartable`.
    async fn restart(&self, _client: &Self::Client, _target: &Target<'_, Self::Spec>) -> Result<(), Fault> {
        Err(Fault::refused("this kind cannot be restarted"))
    }

    /// Polls the operation behind a checkpoint that was given to `Host::follow`.
    async fn progress(&self, _client: &Self::Client, _checkpoint: &serde_json::Value) -> Result<Progress, Fault> {
        Ok(Progress::Done)
    }

    /// What deleting the object would take with it.
    async fn cascade(
        &self,
        _client: &Self::Client,
        _target: &Target<'_, Self::Spec>,
        _live: &Live,
    ) -> Result<Cascade, Fault> {
        Ok(Cascade::default())
    }

    /// A secret output that the server gives on request, and that is therefore not stored.
    async fn fetch_secret(
        &self,
        _client: &Self::Client,
        _target: &Target<'_, Self::Spec>,
        output: &str,
    ) -> Result<Text, Fault> {
        Err(Fault::refused(format!("the server gave `{output}` only once, and the state does not hold it")))
    }

    fn wait_policy(&self, _spec: Option<&Self::Spec>, _phase: Phase) -> WaitPolicy {
        WaitPolicy::default()
    }
}

/// The fixed facts about a kind. Start from `Traits::new`.
#[derive(Debug)]
pub struct Traits {
    pub name: &'static str,
    /// Kinds of one family share their keys: a mirror and a topic of one name are one object.
    pub family: &'static str,
    /// The connection types that can serve it.
    pub connections: &'static [&'static str],
    pub naming: Naming,
    /// Deleting it needs `--allow-data-loss`.
    pub holds_data: bool,
    /// As an orphan it is warned of.
    pub grants_access: bool,
    /// If it vanishes, that is drift, and it is made again without `--replace`.
    pub remade_if_gone: bool,
    /// `--replace` always replaces it, by making the new one before it deletes the old.
    pub rotates: bool,
    /// A replace makes the new one before it deletes the old, so that nothing lapses in between.
    pub successor_first: bool,
    pub restartable: bool,
    /// Paths, or parents of paths, that only a replace can change.
    pub immutable: &'static [&'static str],
    /// Paths, or parents of paths, that are reset when they leave the spec. Others are let be.
    pub resettable: &'static [&'static str],
    /// The server may accept a field and never return it, or put back one that was removed.
    pub loose_fields: bool,
    pub parents: &'static [Parent],
    /// The top-level parent fields in which an undeclared name is no id, but the name of one managed elsewhere.
    pub looked_up: &'static [&'static str],
    /// Besides `name`, which every kind has.
    pub outputs: &'static [&'static str],
    /// Paths whose change makes a new version, with outputs that are known only after the apply.
    pub versioned: &'static [&'static str],
    /// `preflight` is also given specs that wait for an output, to say that they were not checked.
    pub preflights_incomplete: bool,
    /// A path and a value that it is brought to even while what it depends on is down, such as a failover.
    pub urgent: &'static [(&'static str, &'static str)],
    /// Secret outputs that `fetch_secret` reads on request.
    pub fetched_secrets: &'static [&'static str],
    /// Secret outputs that only the reply to a create holds. They are sealed into the state.
    pub issued_secrets: &'static [&'static str],
    /// How long after a create the object may still read as absent.
    pub settling_time: Duration,
    /// How long after a write other calls may still be denied for want of it.
    pub access_lag: Duration,
}

impl Traits {
    pub const fn new(name: &'static str, connections: &'static [&'static str]) -> Self {
        Self {
            name,
            family: name,
            connections,
            naming: Naming::Chosen,
            holds_data: false,
            grants_access: false,
            remade_if_gone: false,
            rotates: false,
            successor_first: false,
            restartable: false,
            immutable: &[],
            resettable: &[],
            loose_fields: false,
            parents: &[],
            looked_up: &[],
            outputs: &[],
            versioned: &[],
            preflights_incomplete: false,
            urgent: &[],
            fetched_secrets: &[],
            issued_secrets: &[],
            settling_time: minutes(1),
            access_lag: Duration::ZERO,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// The key names the object, and the server refuses a second one.
    Chosen,
    /// The server picks an id, and a repeated create may make a duplicate.
    Assigned,
    /// There is no object, only entries: each field is one, and documents may share it.
    Entries,
}

/// A field that takes the name of a resource in the specs, or the id of one managed elsewhere.
/// A name is replaced by that resource's output, so the kind only ever sees ids.
#[derive(Debug)]
pub struct Parent {
    /// The keys that lead to it, joined by dots. It may hold a list.
    pub path: &'static str,
    pub kind: &'static str,
    pub output: &'static str,
}

/// A mistake in a spec, at a dotted path.
pub struct Flaw {
    pub path: String,
    pub message: String,
}

impl Flaw {
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    pub fn if_blank(path: &str, value: &str) -> Option<Self> {
        value.trim().is_empty().then(|| Self::new(path, format!("`{path}` cannot be empty")))
    }
}

/// An object to read or write: what the specs and the state say about it.
pub struct Target<'a, S: ?Sized> {
    /// The remote name.
    pub name: &'a str,
    /// The name in its recorded address, for messages that tell the user what to type.
    pub label: Option<&'a str>,
    pub key: &'a str,
    /// `None` once the resource has left the specs.
    pub spec: Option<&'a S>,
    pub id: Option<&'a str>,
    /// The mark of a create whose id is not known yet. An `Assigned` kind writes it into the object.
    pub marker: Option<&'a str>,
    /// Whether the state has a record of it.
    pub recorded: bool,
    /// Whether it has been seen ready since its last write, so that a probe can be spared.
    pub proven: bool,
    /// Whether its delete has been sent. Some servers withdraw the right to read along with the object.
    pub deleting: bool,
    pub declared: &'a Fields,
    pub applied: &'a Applied,
    /// The outputs in its record.
    pub outputs: &'a BTreeMap<String, String>,
    /// For a probe: its `issued_secrets`, given to `observe` until it is `proven`.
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
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Accepted,
    Refused(String),
    NotChecked(String),
}

impl From<Result<(), Fault>> for Verdict {
    fn from(answer: Result<(), Fault>) -> Self {
        match answer {
            Ok(()) => Self::Accepted,
            Err(fault) if fault.cause == Cause::Refused => Self::Refused(fault.message),
            Err(fault) => Self::NotChecked(fault.message),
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
    async fn created(&self, made: Made) -> Result<(), Fault>;

    /// Saves the checkpoint, and polls `Kind::progress` under the wait policy until the operation
    /// ends. A run that is killed meanwhile resumes it.
    async fn follow(&self, checkpoint: serde_json::Value) -> Result<(), Fault>;

    /// Waits for, then holds, the one turn to write to whatever `lane` names.
    async fn exclusive(&self, lane: &str) -> OwnedMutexGuard<()>;
}

/// What the reply to a create holds.
#[derive(Debug, Default)]
pub struct Made {
    pub id: Option<String>,
    pub secrets: BTreeMap<String, Text>,
}

#[derive(Debug)]
pub enum Progress {
    Running(String),
    Done,
    /// It is over. The cause says whether the write is worth sending again.
    Failed(Fault),
}

#[derive(Clone, Debug, Default)]
pub struct Cascade {
    /// Objects that go too, in the same scope or in one of `scopes`. Each must be deleted by the same plan.
    pub objects: Vec<Casualty>,
    /// By an object's id, the other ids or keys that it may be recorded under.
    pub aliases: BTreeMap<String, Vec<String>>,
    /// Scopes that cease to exist, such as a cluster's id.
    pub scopes: Vec<String>,
    /// What the reviewer should know, such as the number of records in a topic.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Casualty {
    pub kind: &'static str,
    /// Its id or its key.
    pub id: String,
    /// What people call it.
    pub name: String,
}
