//! Runs an approved plan. A step has two halves: what it makes or changes, and what it deletes or revokes.
//! Each half starts as soon as the halves that it has to follow are done, and waits for nothing else.

mod converge;
mod create;
mod outcome;
mod poller;
mod removal_order;
mod remove;
mod renew;
mod run;
mod task;
mod write_order;

use std::time::Duration;

use futures::stream::{FuturesUnordered, StreamExt};
pub use outcome::{Event, Outcome, Report, Standing};
use tokio::sync::SetOnce;

use self::removal_order::RemovalOrder;
use self::run::Run;
use self::write_order::WriteOrder;
use super::approval::ApprovedPlan;
use super::plan::Action;
use super::runtime::Engine;
use crate::address::Address;
use crate::resource::ProviderError;
use crate::state::Writer;

/// A half's success, or the address whose failure stopped it.
type Signal<'r> = SetOnce<Result<(), &'r Address>>;

struct Halves<'r> {
    writes: WriteOrder,
    order: RemovalOrder,
    made: Vec<Signal<'r>>,
    removed: Vec<Signal<'r>>,
}

impl<'a> Engine<'a> {
    pub async fn apply(
        &self,
        plan: &ApprovedPlan<'_, 'a>,
        writer: &Writer,
        observer: &(dyn Fn(Event) + Sync),
    ) -> Report {
        let steps = plan.plan().steps.as_slice();
        let remade = |address: &Address| self.specs.position(address).is_some_and(|at| steps[at].action.is_work());
        for connection in self.specs.connections.values().filter(|it| it.references.iter().any(remade)) {
            self.connections.forget(&connection.name);
        }
        let run = Run::new(self, plan.plan(), writer, observer);
        self.context.allow_writes();

        let signals = || steps.iter().map(|_| SetOnce::new()).collect();
        let halves = Halves {
            writes: WriteOrder::new(self.specs, steps),
            order: RemovalOrder::new(steps),
            made: signals(),
            removed: signals(),
        };
        halves.writes.overtaken.iter().for_each(|at| run.publish(*at, steps[*at].resource.live().map(AsRef::as_ref)));
        let both_halves = async |at: usize| {
            let made = run.make(at, &halves).await;
            halves.made[at].set(made).ok();
            let removed = if made.is_ok() { run.take_away(at, &halves).await } else { Ok(()) };
            halves.removed[at].set(removed).ok();
        };
        (0..steps.len()).map(both_halves).collect::<FuturesUnordered<_>>().collect::<()>().await;
        run.into_report()
    }
}

/// The work is boxed throughout, so that the steps which wait or change nothing hold no room for it.
impl<'r> Run<'r, '_> {
    async fn make(&self, at: usize, halves: &Halves<'r>) -> Result<(), &'r Address> {
        let step = &self.steps[at];
        let resource = &step.resource;
        let declared = resource.document.filter(|_| !self.guards.destroy);
        // Protection must not hang on the success of anything else.
        if declared.is_some_and(|document| document.protect == Some(true)) && resource.selected {
            let protected = Box::pin(self.amend(&self.records[at], |record| record.protect = true)).await;
            protected.or_else(|error| self.conclude(at, self.now(), Err(error)))?;
        }
        if step.action == Action::Unknown {
            if resource.is_external() && step.forget_permit().is_some() {
                Box::pin(self.release(at))
                    .await
                    .map(drop)
                    .or_else(|error| self.conclude(at, self.now(), Err(error)))?;
            }
            return self.skip(at, step.reason.clone().unwrap_or_default());
        }
        if (resource.is_let_go() && step.action != Action::Orphan) || step.action == Action::Excluded {
            self.publish(at, None);
            return if step.action.is_work() {
                self.conclude(at, self.start(at), Box::pin(self.release(at)).await)
            } else {
                Ok(())
            };
        }
        if declared.is_none() {
            return Ok(());
        }
        for earlier in halves.writes.just_before(at) {
            halves.made[earlier].wait().await;
        }
        for dependency in halves.writes.dependencies(at) {
            if let Err(culprit) = halves.made[dependency].wait().await {
                if step.action.is_work() {
                    self.hold_back(at, format!("it depends on {culprit}, which was not applied")).ok();
                }
                return Err(culprit);
            }
        }
        if let Some(culprit) = halves.writes.outranking(at).find_map(|it| halves.made[it].get()?.as_ref().err()) {
            return self.hold_back(at, format!("the server takes it only after {culprit}, which was not applied"));
        }
        if step.action == Action::Unchanged {
            return Box::pin(self.tidy_record(at)).await.map_err(|_| &resource.address);
        }
        let admission = self.admit(at).await;
        let started = self.start(at);
        match Box::pin(self.converge(at, admission)).await {
            Ok(_) if self.has_second_half(at) => Ok(()),
            result => self.conclude(at, started, result),
        }
    }

    async fn take_away(&self, at: usize, halves: &Halves<'r>) -> Result<(), &'r Address> {
        let step = &self.steps[at];
        if step.action != Action::Delete && !self.has_second_half(at) {
            return Ok(());
        }
        let obstacle = Box::pin(self.obstacle(at, halves)).await;
        if !step.action.is_work() {
            return match obstacle {
                Some(_) => Ok(()),
                None => Box::pin(self.remove(at)).await.map(drop).map_err(|_| &step.resource.address),
            };
        }
        if let Some(culprit) = obstacle {
            return self.hold_back(at, format!("nothing is deleted or revoked for it, as {culprit} was not applied"));
        }
        let _admission = self.admit(at).await;
        let started = if step.action == Action::Delete { self.start(at) } else { self.now() };
        self.conclude(at, started, Box::pin(self.remove(at)).await)
    }

    /// Waits for all that goes before a removal, and names a resource that may still need what it would take away.
    async fn obstacle(&self, at: usize, Halves { order, made, removed, .. }: &Halves<'r>) -> Option<&'r Address> {
        if let Some(user) = order.left_out_user(at) {
            return Some(&self.steps[user].resource.address);
        }
        for earlier in order.made_before(at) {
            if made[earlier].wait().await.is_err() {
                return Some(&self.steps[earlier].resource.address);
            }
        }
        for earlier in order.removed_before(at) {
            if let Err(culprit) = removed[earlier].wait().await {
                return Some(culprit);
            }
        }
        // An entry whose keeper fails merely stays in this record.
        for keeper in self.steps[at].handovers().iter().flat_map(|handover| &handover.keepers) {
            made[*keeper].wait().await;
        }
        None
    }

    /// Skips a step for want of another. In a stopped run that is the same story for thousands, and is told as one.
    fn hold_back(&self, at: usize, reason: String) -> Result<(), &'r Address> {
        self.skip(at, if self.engine.context.is_stopped() { ProviderError::stopped().message } else { reason })
    }

    fn skip(&self, at: usize, reason: String) -> Result<(), &'r Address> {
        self.finish(at, Standing::Skipped(reason), Duration::ZERO, Vec::new())
    }
}
