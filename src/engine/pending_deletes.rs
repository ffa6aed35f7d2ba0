//! Declared resources that an earlier run set out to delete, and that can still be seen.
//!
//! The delete may never have left, or may be under way. Until that is clear, neither an update nor a create can be planned.

use super::plan::{Action, Plan, Step};
use super::request::{Request, Selection};
use super::runtime::Engine;
use super::wait::Waiter;
use crate::address::Address;
use crate::resource::{Health, Level, Phase};
use crate::yaml::Diagnostic;

impl<'a> Engine<'a> {
    /// A plan that is made again once such deletes have settled. `waiting_for` is told of each.
    pub async fn settled_plan(
        &self,
        request: &Request,
        waiting_for: impl Fn(&Address),
    ) -> Result<Plan<'a>, Vec<Diagnostic>> {
        let began = self.context.clock.moment();
        let plan = self.plan(request).await?;
        let is_pending = |step: &&Step| match step.action {
            Action::Unknown => step.resource.is_half_deleted(),
            Action::Unchanged | Action::Update | Action::Wait => step.resource.may_be_going_late(began),
            _ => false,
        };
        let pending: Vec<_> = plan.steps.iter().filter(is_pending).map(|step| step.resource.address.clone()).collect();
        if pending.is_empty() || request.guards.destroy || self.context.is_stopped() {
            return Ok(plan);
        }
        pending.iter().for_each(waiting_for);
        self.await_deletes(&pending).await?;
        self.plan(request).await
    }

    /// Returns once each has gone or stayed, or the wait policy has run out.
    async fn await_deletes(&self, addresses: &[Address]) -> Result<(), Vec<Diagnostic>> {
        let (selection, clock) = (Selection::kinds_of(addresses.iter()), self.context.clock);
        let mut waiter = None;
        loop {
            // A read is as old as its start.
            let now = clock.moment();
            let resources = self.observe(&selection).await?;
            let mut awaited = resources.iter().filter(|resource| addresses.contains(&resource.address));
            let Some(resource) = awaited.find(|it| it.may_be_going(now) || it.may_be_going_late(now)) else {
                return Ok(());
            };
            let policy = || self.waits().policy(resource, Phase::Delete);
            let waiter = waiter.get_or_insert_with(|| Waiter::begin(policy(), clock.now()).0);
            match waiter.saw(&Health::new(Level::Pending, "still there"), clock.now()) {
                Ok(Some(window)) if self.context.sleep(window.latest).await.is_ok() => {}
                _ => return Ok(()),
            }
        }
    }
}
