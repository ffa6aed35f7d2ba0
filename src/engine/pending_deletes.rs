//! Declared resources that an earlier run set out to delete, and that can still be seen.
//!
//! The delete may never have left, or may be under way. Until that is clear, neither an update nor a create can be planned.

use super::apply::Waiter;
use super::scopes::kinds_of;
use super::{Action, Engine, Plan, ResourceState};
use crate::resource::{Address, Health, Level, Live, Phase};
use crate::state::{Record, Status};
use crate::yaml::Diagnostic;

/// Its record and its object, if its delete was begun and it is still declared.
fn half_deleted<'s>(subject: &'s ResourceState) -> Option<(&'s Record, &'s Live)> {
    let record = subject.record.as_deref().filter(|record| record.status == Status::Deleting)?;
    subject.resource.and(Some((record, subject.live()?)))
}

impl Plan<'_> {
    /// The resources that the plan calls unknown for this reason, even if the doubt has passed since.
    pub fn deletes_in_doubt(&self) -> Vec<Address> {
        let in_doubt =
            self.steps.iter().filter(|step| step.action == Action::Unknown && half_deleted(&step.subject).is_some());
        in_doubt.map(|step| step.subject.address.clone()).collect()
    }
}

impl Engine<'_> {
    pub(super) fn may_be_going(&self, subject: &ResourceState) -> bool {
        let is_recent = |since| self.context.clock.since(since) < subject.kind.info().settling_time;
        half_deleted(subject).is_some_and(|(record, live)| live.going || record.deleting_since.is_some_and(is_recent))
    }

    /// Returns once each has gone or stayed, or the wait policy has run out.
    pub async fn await_deletes(&self, addresses: &[Address]) -> Result<(), Vec<Diagnostic>> {
        let (selection, clock) = (kinds_of(addresses.iter()), self.context.clock);
        let mut waiter = None;
        loop {
            let subjects = self.observe(&selection).await?;
            let mut awaited = subjects.iter().filter(|subject| addresses.contains(&subject.address));
            let Some(subject) = awaited.find(|subject| self.may_be_going(subject)) else { return Ok(()) };
            let waiter =
                waiter.get_or_insert_with(|| Waiter::begin(self.wait_policy(subject, Phase::Delete), clock.now()).0);
            match waiter.saw(&Health::new(Level::Pending, "still there"), clock.now()) {
                Ok(Some(window)) if self.context.sleep(window.latest).await.is_ok() => {}
                _ => return Ok(()),
            }
        }
    }
}
