//! Runs a plan. Everything that makes or changes goes first, each step as soon as its
//! dependencies are done; deletes and revocations follow, in reverse order of dependency.

mod converge;
mod create;
mod poller;
mod removal_order;
mod remove;
mod task;
mod wait;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures::stream::{FuturesUnordered, StreamExt};
use tokio::sync::SetOnce;

use self::poller::Pollers;
use self::removal_order::RemovalOrder;
pub(super) use self::wait::Waiter;
use super::values::Values;
use super::{Action, Engine, Guards, Plan, Step};
use crate::resource::{Address, Cause, Health, Identity, ProviderError};
use crate::state::{Record, StateError, Writer};
use crate::sync::locked;

/// What a run reports as it goes.
pub enum Event<'a> {
    Started { address: &'a Address, action: Action },
    Waiting { address: &'a Address, health: &'a Health, left: Duration },
    Finished(&'a Outcome),
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub address: Address,
    pub scope: Option<String>,
    pub action: Action,
    pub standing: Standing,
    pub elapsed: Duration,
    /// What the user should know or do about an object that was made or changed.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    Done,
    Failed(String),
    Skipped(String),
    Interrupted(String),
}

pub struct Report {
    pub outcomes: Vec<Outcome>,
    /// Set if the run stopped because the state could not be written.
    pub state_error: Option<StateError>,
}

struct Run<'r, 'a> {
    engine: &'r Engine<'a>,
    steps: &'r [Step<'a>],
    guards: &'r Guards,
    writer: &'r Writer,
    observer: &'r (dyn Fn(Event) + Sync),
    /// For each step, its record as last saved.
    records: Vec<Mutex<Option<Arc<Record>>>>,
    /// For each step, the object that a rotation has just retired.
    retired: Vec<Mutex<Option<Arc<Record>>>>,
    values: Mutex<Values>,
    pollers: Pollers,
    lanes: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    state_error: OnceLock<StateError>,
    outcomes: Mutex<Vec<Outcome>>,
}

/// A step's success, or the address whose failure stopped it.
type Signal = SetOnce<Result<(), Address>>;

async fn all_of<F: Future<Output = ()>>(work: impl Iterator<Item = F>) {
    work.collect::<FuturesUnordered<_>>().collect::<()>().await;
}

impl<'a> Engine<'a> {
    pub async fn apply(
        &self,
        plan: &Plan<'a>,
        guards: &Guards,
        writer: &Writer,
        observer: &(dyn Fn(Event) + Sync),
    ) -> Report {
        let steps = plan.steps.as_slice();
        let remade = |address: &Address| self.specs.position(address).is_some_and(|at| steps[at].action.is_work());
        for connection in self.specs.connections.values().filter(|connection| connection.references.iter().any(remade))
        {
            self.connections.forget(&connection.name);
        }
        let run = Run {
            engine: self,
            steps,
            guards,
            writer,
            observer,
            records: steps.iter().map(|step| Mutex::new(step.subject.record.clone())).collect(),
            retired: steps.iter().map(|_| Mutex::default()).collect(),
            values: Mutex::new(Values::new(self)),
            pollers: Pollers::new(Arc::clone(&self.context), Arc::clone(&self.vault)),
            lanes: Mutex::default(),
            state_error: OnceLock::new(),
            outcomes: Mutex::default(),
        };
        self.context.allow_writes();

        let made: Vec<Signal> = steps.iter().map(|_| SetOnce::new()).collect();
        all_of((0..steps.len()).map(async |at| drop(made[at].set(run.make(at, &made).await)))).await;

        let unfinished: HashSet<usize> = (0..steps.len()).filter(|at| made[*at].get() != Some(&Ok(()))).collect();
        let order = RemovalOrder::new(steps, &unfinished);
        let removed: Vec<Signal> = steps.iter().map(|_| SetOnce::new()).collect();
        all_of((0..steps.len()).map(async |at| {
            let result = if unfinished.contains(&at) { Ok(()) } else { run.take_away(at, &order, &removed).await };
            removed[at].set(result).ok();
        }))
        .await;

        let outcomes = std::mem::take(&mut *locked(&run.outcomes));
        Report { outcomes, state_error: run.state_error.into_inner() }
    }
}

impl Run<'_, '_> {
    /// The first half of a step: what it creates, changes or waits for.
    async fn make(&self, at: usize, made: &[Signal]) -> Result<(), Address> {
        let step = &self.steps[at];
        let subject = &step.subject;
        if step.action == Action::Unknown {
            return self.finish(
                at,
                Standing::Skipped(step.reason.clone().unwrap_or_default()),
                Duration::ZERO,
                Vec::new(),
            );
        }
        let Some(resource) = subject.resource.filter(|_| !self.guards.destroy) else { return Ok(()) };
        if step.action == Action::Excluded {
            self.publish(at, None);
            return Ok(());
        }
        for dependency in step.prerequisites(resource).iter().filter_map(|address| self.engine.specs.position(address))
        {
            if let Err(culprit) = made[dependency].wait().await {
                if step.action.is_work() {
                    let reason = format!("it depends on {culprit}, which was not applied");
                    self.finish(at, Standing::Skipped(reason), Duration::ZERO, Vec::new()).ok();
                }
                return Err(culprit.clone());
            }
        }
        if step.action == Action::Unchanged {
            return self.tidy_record(at).await.map_err(|_| subject.address.clone());
        }
        let started = self.start(at);
        // Boxed, so that a plan of mostly unchanged resources holds no room for their work.
        match async { Box::pin(self.converge(at)).await }.await {
            Ok(_) if self.has_second_half(at) && step.action.is_work() => Ok(()),
            result => self.conclude(at, started, result),
        }
    }

    /// The second half: what it deletes or revokes.
    async fn take_away(&self, at: usize, order: &RemovalOrder, removed: &[Signal]) -> Result<(), Address> {
        let step = &self.steps[at];
        if step.action != Action::Delete && !self.has_second_half(at) {
            return Ok(());
        }
        let mut obstacle = order.obstacle(at).cloned();
        for earlier in order.before(at) {
            obstacle = obstacle.or(removed[earlier].wait().await.clone().err());
        }
        if !step.action.is_work() {
            return if obstacle.is_some() {
                Ok(())
            } else {
                Box::pin(self.remove(at)).await.map_err(|_| step.subject.address.clone())
            };
        }
        if let Some(culprit) = obstacle {
            let reason = format!("nothing is deleted or revoked for it, as {culprit} was not applied");
            return self.finish(at, Standing::Skipped(reason), Duration::ZERO, Vec::new());
        }
        let started = if step.action == Action::Delete { self.start(at) } else { self.engine.context.clock.now() };
        let result = Box::pin(self.remove(at)).await;
        self.conclude(at, started, result.map(|()| Vec::new()))
    }

    /// Whether a declared resource has a predecessor to delete or entries to let go of.
    fn has_second_half(&self, at: usize) -> bool {
        let Step { subject, action, .. } = &self.steps[at];
        let declared = subject.resource.is_some() && (action.is_work() || *action == Action::Unchanged);
        let has_surplus = || subject.kind.info().identity == Identity::Entries && !self.surplus_entries(at).is_empty();
        declared && (locked(&self.retired[at]).is_some() || has_surplus())
    }

    fn start(&self, at: usize) -> Duration {
        let step = &self.steps[at];
        (self.observer)(Event::Started { address: &step.subject.address, action: step.action });
        self.engine.context.clock.now()
    }

    fn conclude(
        &self,
        at: usize,
        started: Duration,
        result: Result<Vec<String>, ProviderError>,
    ) -> Result<(), Address> {
        let elapsed = self.engine.context.clock.now() - started;
        let standing = match result {
            Ok(notes) => return self.finish(at, Standing::Done, elapsed, notes),
            Err(error) if error.cause != Cause::Stopped => Standing::Failed(error.message),
            Err(_) if *locked(&self.records[at]) == self.steps[at].subject.record => {
                Standing::Skipped("the run was stopped".into())
            }
            Err(_) => {
                Standing::Interrupted("the run was stopped; it is recorded, and the next apply carries on".into())
            }
        };
        self.finish(at, standing, elapsed, Vec::new())
    }

    fn finish(&self, at: usize, standing: Standing, elapsed: Duration, notes: Vec<String>) -> Result<(), Address> {
        let Step { subject, action, .. } = &self.steps[at];
        let result = if standing == Standing::Done { Ok(()) } else { Err(subject.address.clone()) };
        let scope =
            locked(&self.records[at]).as_ref().map(|record| record.scope.clone()).or_else(|| subject.scope.clone());
        let outcome = Outcome { address: subject.address.clone(), scope, action: *action, standing, elapsed, notes };
        (self.observer)(Event::Finished(&outcome));
        locked(&self.outcomes).push(outcome);
        result
    }

    /// Makes a step's outputs known to its dependants.
    fn publish(&self, at: usize, live: Option<&crate::resource::Live>) {
        let subject = &self.steps[at].subject;
        if let Some(record) = locked(&self.records[at]).as_deref() {
            locked(&self.values).learn(&subject.address, &record.name, Some(record), live);
        } else if let Some((desired, live)) =
            subject.desired.as_ref().zip(subject.live()).filter(|_| subject.is_external())
        {
            locked(&self.values).learn(&subject.address, &desired.name, None, Some(live));
        }
    }
}
