//! What the steps of one run share: their records, their outputs and their outcomes.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::outcome::{Event, Outcome, Report, Standing};
use super::poller::Pollers;
use crate::address::Address;
use crate::engine::plan::{Plan, Step};
use crate::engine::request::Guards;
use crate::engine::runtime::Engine;
use crate::engine::values::Values;
use crate::gate::ForgetPermit;
use crate::resource::{Cause, Live, ProviderError};
use crate::state::{Edit, Record, StateError, Status, Writer};
use crate::sync::locked;

/// How many steps of one connection write at once. It bounds the memory of a large run, and is enough to keep the
/// connection busy while most of them wait for the state to be saved.
const MOST_WRITING: usize = 2500;

/// A record as it was last saved.
pub type Slot = Mutex<Option<Arc<Record>>>;

pub struct Run<'r, 'a> {
    pub engine: &'r Engine<'a>,
    pub steps: &'r [Step<'a>],
    pub guards: &'r Guards,
    pub planned_at: Duration,
    writer: &'r Writer,
    pub observer: &'r (dyn Fn(Event) + Sync),
    /// One for each step.
    pub records: Vec<Slot>,
    /// For each step, the object that a rotation has just retired.
    pub retired: Vec<Slot>,
    pub values: Mutex<Values>,
    pub pollers: Pollers,
    pub lanes: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    /// By connection, as far as the plan knew.
    scopes: HashMap<&'r str, &'r str>,
    /// By connection.
    writing: HashMap<&'r str, Semaphore>,
    state_error: OnceLock<StateError>,
    outcomes: Mutex<Vec<Outcome>>,
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn new(
        engine: &'r Engine<'a>,
        plan: &'r Plan<'a>,
        writer: &'r Writer,
        observer: &'r (dyn Fn(Event) + Sync),
    ) -> Self {
        let resources = || plan.steps.iter().map(|step| &step.resource);
        let connections: HashSet<_> = resources().map(|resource| resource.address.connection.as_str()).collect();
        Self {
            engine,
            steps: &plan.steps,
            guards: &plan.request.guards,
            planned_at: plan.made_at,
            writer,
            observer,
            records: resources().map(|resource| Mutex::new(resource.record.clone())).collect(),
            retired: resources().map(|_| Slot::default()).collect(),
            values: Mutex::new(engine.values()),
            pollers: Pollers::new(Arc::clone(&engine.context), Arc::clone(&engine.vault)),
            lanes: Mutex::default(),
            scopes: resources().filter_map(|resource| resource.connection.zip(resource.scope.as_deref())).collect(),
            writing: connections.into_iter().map(|name| (name, Semaphore::new(MOST_WRITING))).collect(),
            state_error: OnceLock::new(),
            outcomes: Mutex::new(Vec::with_capacity(plan.steps.iter().filter(|step| step.action.is_work()).count())),
        }
    }

    pub fn into_report(self) -> Report {
        let outcomes = std::mem::take(&mut *locked(&self.outcomes));
        Report { outcomes, state_error: self.state_error.into_inner() }
    }

    /// Waits until the step may begin to write. Its holder waits for no other step, so this cannot deadlock.
    pub async fn admit(&self, at: usize) -> Option<SemaphorePermit<'_>> {
        self.writing[self.steps[at].resource.address.connection.as_str()].acquire().await.ok()
    }

    pub fn now(&self) -> Duration {
        self.engine.context.clock.now()
    }

    /// Changes the record in a slot, if there is one, and returns once that is durable.
    pub async fn amend(&self, slot: &Slot, change: impl FnOnce(&mut Record)) -> Result<(), ProviderError> {
        let current = locked(slot).clone();
        match current.and_then(|record| Edit::revise(&record, change)) {
            Some((revised, edit)) => self.save(slot, Some(revised), vec![edit]).await,
            None => Ok(()),
        }
    }

    /// Drops the record in a slot, and puts `next` in its place.
    pub async fn forget(
        &self,
        slot: &Slot,
        permit: &ForgetPermit,
        next: Option<Arc<Record>>,
    ) -> Result<(), ProviderError> {
        let current = locked(slot).clone();
        let removal = current.map(|record| Edit::remove(&record, permit)).transpose();
        let removal = removal.map_err(|error| ProviderError::refused(error.to_string()))?;
        self.save(slot, next.clone(), removal.into_iter().chain(next.map(Edit::put)).collect()).await
    }

    /// Commits the edits that leave `next` in the slot. A failure stops the run.
    pub async fn save(&self, slot: &Slot, next: Option<Arc<Record>>, edits: Vec<Edit>) -> Result<(), ProviderError> {
        let saved = self.writer.commit(edits).await;
        *locked(slot) = next.clone();
        saved.map_err(|error| {
            self.engine.context.stop();
            let message = if next.as_ref().is_some_and(|next| next.status() == Status::Creating) {
                error.to_string()
            } else {
                let id = next.as_ref().and_then(|next| next.id()).map(|id| format!(" (its id is {id})"));
                format!("it was in flight{}, and its outcome is not saved: {error}", id.unwrap_or_default())
            };
            self.state_error.set(error).ok();
            ProviderError::new(Cause::StateFailed, message)
        })
    }

    /// Once it does not, an intent is better left as it is: the next run settles it.
    pub fn state_takes_writes(&self) -> bool {
        self.state_error.get().is_none()
    }

    /// Excuses 401 and 403 for a while, on the connections that a new key or grant can concern.
    pub fn note_new_access(&self, at: usize, scope: &str) {
        let resource = &self.steps[at].resource;
        let info = resource.info();
        for connection in self.engine.specs.connections.values().filter(|_| !info.access_lag.is_zero()) {
            let name = connection.name.as_str();
            let in_scope = name == resource.address.connection || self.scopes.get(name) == Some(&scope);
            let is_granted = info.issued_secrets.is_empty()
                && (in_scope || info.access_reaches.contains(&connection.connection_type.name()));
            if is_granted || connection.references.contains(&resource.address) {
                self.engine.context.access_changed(name, info.access_lag);
            }
        }
    }

    /// Makes a step's outputs known to its dependants.
    pub fn publish(&self, at: usize, live: Option<&Live>) {
        let resource = &self.steps[at].resource;
        if let Some(record) = locked(&self.records[at]).as_deref() {
            locked(&self.values).learn(&resource.address, &record.name, Some(record), live);
        } else if let (Some(desired), Some(live), true) = (&resource.desired, resource.live(), resource.is_external()) {
            locked(&self.values).learn(&resource.address, &desired.name, None, Some(live));
        }
    }

    pub fn start(&self, at: usize) -> Duration {
        let step = &self.steps[at];
        (self.observer)(Event::Started { address: &step.resource.address, action: step.action });
        self.now()
    }

    /// `result` holds the notes for the user.
    pub fn conclude(
        &self,
        at: usize,
        started: Duration,
        result: Result<Vec<String>, ProviderError>,
    ) -> Result<(), &'r Address> {
        let elapsed = self.now() - started;
        let standing = match result {
            Ok(notes) => return self.finish(at, Standing::Done, elapsed, notes),
            Err(error) if error.cause != Cause::Stopped => Standing::Failed(error.message),
            Err(_) if *locked(&self.records[at]) == self.steps[at].resource.record => {
                Standing::Skipped("the run was stopped".into())
            }
            Err(_) => {
                Standing::Interrupted("the run was stopped; it is recorded, and the next apply carries on".into())
            }
        };
        self.finish(at, standing, elapsed, Vec::new())
    }

    pub fn finish(
        &self,
        at: usize,
        standing: Standing,
        elapsed: Duration,
        notes: Vec<String>,
    ) -> Result<(), &'r Address> {
        let Step { resource, action, .. } = &self.steps[at];
        let result = if standing == Standing::Done { Ok(()) } else { Err(&resource.address) };
        let scope = locked(&self.records[at]).as_ref().map(|it| it.scope.clone()).or_else(|| resource.scope.clone());
        let outcome = Outcome { address: resource.address.clone(), scope, action: *action, standing, elapsed, notes };
        (self.observer)(Event::Finished(&outcome));
        locked(&self.outcomes).push(outcome);
        result
    }
}
