//! Declared resources that an earlier run set out to delete, and that can still be seen.
//!
//! The delete may never have left, or may be under way. Until that is clear, neither an update nor a create can be planned.

use super::apply::Vigil;
use super::places::kinds_of;
use super::{Action, Engine, Plan, Subject};
use crate::resource::{Address, Health, Level, Phase};
use crate::state::Status;
use crate::yaml::Problem;

impl Engine<'_> {
    pub(super) fn may_be_going(&self, subject: &Subject) -> bool {
        let (Some(record), Some(live), Some(_)) = (&subject.record, subject.live(), subject.resource) else {
            return false;
        };
        let is_recent = |since| self.context.clock.since(since) < subject.kind.traits().settling_time;
        record.status == Status::Deleting && (record.deleting_since.is_some_and(is_recent) || live.going)
    }

    /// The resources that the plan calls unknown for this reason.
    pub fn deletes_in_doubt(&self, plan: &Plan) -> Vec<Address> {
        let in_doubt =
            plan.steps.iter().filter(|step| step.action == Action::Unknown && self.may_be_going(&step.subject));
        in_doubt.map(|step| step.subject.address.clone()).collect()
    }

    /// Returns once each has gone or stayed, or the wait policy has run out.
    pub async fn await_deletes(&self, addresses: &[Address]) -> Result<(), Vec<Problem>> {
        let (selection, clock) = (kinds_of(addresses.iter()), self.context.clock);
        let mut vigil = None;
        loop {
            let subjects = self.observe(&selection).await?;
            let mut awaited = subjects.iter().filter(|subject| addresses.contains(&subject.address));
            let Some(subject) = awaited.find(|subject| self.may_be_going(subject)) else { return Ok(()) };
            let vigil =
                vigil.get_or_insert_with(|| Vigil::begin(self.wait_policy(subject, Phase::Delete), clock.now()).0);
            match vigil.saw(&Health::new(Level::Pending, "still there"), clock.now()) {
                Ok(Some(window)) if self.context.sleep(window.latest).await.is_ok() => {}
                _ => return Ok(()),
            }
        }
    }
}
