//! Brings one declared resource to its spec, and waits until it reads back that way.

use std::sync::Arc;

use tokio::sync::SemaphorePermit;

use super::run::{Run, Slot};
use super::task::{Attempts, Task};
use crate::engine::diff::{compare_resetting, everything, missing_secret, put_in_doubt, undeclared};
use crate::engine::entries::without_revocations;
use crate::engine::plan::{Action, Step};
use crate::engine::records::{note_applied, note_envelope, note_filled_in, note_live, note_ready};
use crate::resource::{
    Change, Desired, Effect, Health, Identity, Job, Level, Live, LiveValue, Phase, ProviderError, Target,
};
use crate::spec::Wait;
use crate::state::{Record, Status, Transition};

impl Run<'_, '_> {
    /// Returns the notes of the object as it was last seen.
    ///
    /// Thousands of steps are under way at once, so each phase is boxed, and takes room only while it lasts.
    pub async fn converge(
        &self,
        at: usize,
        admission: Option<SemaphorePermit<'_>>,
    ) -> Result<Vec<String>, ProviderError> {
        let step @ Step { resource, .. } = &self.steps[at];
        self.engine.context.may_write().await?;
        let task = Box::pin(self.task(at)).await?;
        let desired = task.desired.clone().filter(|desired| !desired.is_incomplete());
        let desired = desired
            .ok_or_else(|| ProviderError::refused("an output that it uses is still unknown; run apply again"))?;

        let planned_in_full =
            resource.observation.is_some() && resource.desired.as_ref().is_some_and(|it| !it.is_incomplete());
        let resumed = Box::pin(task.resume()).await?;
        let live = if resumed || !planned_in_full { Box::pin(task.look()).await? } else { resource.live().cloned() };
        let wrote = Box::pin(task.write(step, &desired, live.clone(), &self.retired[at])).await?;
        drop(admission);
        self.note_new_access(at, &task.scope);

        let settled = !wrote && task.current().is_some_and(|record| record.status() == Status::Ready);
        let live = match resource.document.map(|document| &document.wait) {
            _ if settled => live,
            Some(Wait::Never) => task.finish_unseen(&desired).await?,
            _ => Box::pin(task.await_goal(&desired)).await?,
        };
        if let Some(live) = live.as_ref().filter(|_| settled) {
            task.amend(|record| self.bring_up_to_date(record, at, &desired, live)).await?;
        }
        let resets = |change: &Change| change.desired.is_none() && resource.info().is_in_open_map(&change.path);
        let wrote_all = matches!(step.action, Action::Create | Action::Replace)
            || (desired.exclusive && step.changes.iter().any(resets));
        if let Some(live) = live.as_ref().filter(|live| wrote && wrote_all && live.fills_in) {
            let query = task.query();
            task.amend(|record| note_filled_in(record, resource.info(), &query, live)).await?;
        }
        self.publish(at, live.as_deref());
        Ok(live.map_or_else(Vec::new, |live| live.notes.clone()))
    }

    /// Saves what changed about a resource that itself needs no change: its address, its order, its outputs.
    pub async fn tidy_record(&self, at: usize) -> Result<(), ProviderError> {
        let resource = &self.steps[at].resource;
        let tidy = |record: &mut Record| match (&resource.desired, resource.live()) {
            (Some(desired), Some(live)) => self.bring_up_to_date(record, at, desired, live),
            _ => note_envelope(record, resource),
        };
        self.amend(&self.records[at], tidy).await?;
        self.publish(at, resource.live().map(Arc::as_ref));
        Ok(())
    }

    fn bring_up_to_date(&self, record: &mut Record, at: usize, desired: &Desired, live: &Live) {
        let resource = &self.steps[at].resource;
        note_envelope(record, resource);
        note_live(record, live);
        record.advance(Transition::Settled);
        note_applied(record, resource.info(), desired, &self.engine.vault);
        let is_ready = || self.engine.waits().policy(resource, Phase::Update).level(&live.health) == Level::Ready;
        if record.status() != Status::Ready && is_ready() {
            note_ready(record, resource.info(), live);
        }
    }
}

impl Task<'_, '_> {
    /// Sends whatever the step calls for. False if that was nothing.
    async fn write(
        &self,
        step: &Step<'_>,
        desired: &Desired,
        mut live: Option<Arc<Live>>,
        retired: &Slot,
    ) -> Result<bool, ProviderError> {
        let info = self.info();
        let status = self.current().map(|record| record.status());
        if let Some(reason) =
            missing_secret(desired).filter(|_| matches!(step.action, Action::Create | Action::Replace))
        {
            return Err(ProviderError::refused(reason));
        }
        let may_appear =
            status == Some(Status::Created) || (status == Some(Status::Creating) && info.identity == Identity::Id);
        if live.is_none() && may_appear {
            live = Box::pin(self.look_until_settled()).await?;
        }
        let never_made = matches!(status, None | Some(Status::Creating | Status::Deleting));
        let mut deleted = None;
        match (step.action, live, step.delete_permit()) {
            (Action::Create | Action::Replace, None, _) => {}
            (Action::Wait, None, _) if never_made || info.remade_if_gone => {}
            (_, None, _) if info.is_entry_set() => {}
            (_, None, _) => return Err(ProviderError::outdated("it has vanished since the plan was made")),
            (Action::Replace, Some(_), None) => {
                return Err(ProviderError::outdated("it had vanished when the plan was made, and is back"));
            }
            (Action::Replace, Some(_), Some(_)) if info.rotates || info.successor_first => {
                return Box::pin(self.rotate(desired, retired)).await.map(|()| true);
            }
            (Action::Replace, Some(live), Some(permit)) => {
                let deleting = self.deleting(self.record);
                if let Some(live) = Box::pin(deleting.as_reviewed(live, step)).await? {
                    Box::pin(deleting.delete(live, &[], permit)).await?;
                    deleted = Some(permit.answered());
                }
            }
            (_, Some(live), _) if self.resource.lost_its_secret() => Box::pin(self.discard(&live)).await?,
            (Action::Create, Some(live), _) if status.is_none() && info.is_entry_set() => {
                return self.create(desired, &self.changes_for(&live), None).await.map(|()| true);
            }
            (Action::Create, Some(_), _) if status.is_none() => {
                return Err(ProviderError::refused(
                    "it exists already, and is not in the state; take it in with `reconcile adopt`",
                ));
            }
            (_, Some(live), _) => return Box::pin(self.change(step, desired, live)).await,
        }
        self.create(desired, &everything(info, desired, false), deleted).await.map(|()| true)
    }

    async fn change(&self, step: &Step<'_>, desired: &Desired, live: Arc<Live>) -> Result<bool, ProviderError> {
        let changes = self.changes_for(&live);
        match self.current() {
            None => self.adopt(step, desired, &live, &changes).await?,
            Some(record)
                if record.status() == Status::Ready && self.resource.observation.is_none() && !changes.is_empty() =>
            {
                return Err(ProviderError::refused(
                    "it could not be read for the plan, and differs from its spec; run apply again to review that",
                ));
            }
            Some(_) => self.amend(|record| note_live(record, &live)).await?,
        }
        let updated = match step.renews_secret() && self.run.guards.may_replace(self.resource) {
            true => self.renew_secret(desired, live).await?,
            false => self.update(live).await?,
        };
        if step.restart {
            self.advance(Transition::UpdateSent).await?;
            self.resource.kind.restart(&self.clients, &self.query().target()).await?;
        }
        Ok(updated || step.restart)
    }

    async fn adopt(
        &self,
        step: &Step<'_>,
        desired: &Desired,
        live: &Live,
        changes: &[Change],
    ) -> Result<(), ProviderError> {
        let record = Arc::new(self.run.engine.adoption_record(self.resource, desired, &self.scope, live, changes));
        let Some(permit) = step.forget_permit() else { return self.put(record, None).await };
        *crate::sync::locked(self.record) = self.resource.former.clone();
        self.run.forget(self.record, permit, Some(record)).await
    }

    /// What a write must change now. An undeclared setting is reset only if the plan showed it.
    fn changes_for(&self, live: &Live) -> Vec<Change> {
        let query = self.query();
        let planned = self.resource.live().filter(|_| query.target().exclusive);
        self.differences(live, &planned.map_or_else(Vec::new, |planned| undeclared(self.info(), &query, planned)))
    }

    fn differences(&self, live: &Live, resets: &[&str]) -> Vec<Change> {
        let diff = compare_resetting(self.resource.kind, &self.query(), live, &self.run.engine.vault, resets);
        without_revocations(diff.changes)
    }

    fn note_applied(&self, record: &mut Record, desired: &Desired) {
        note_applied(record, self.info(), desired, &self.run.engine.vault);
    }

    /// False if nothing differed.
    pub async fn update(&self, mut live: Arc<Live>) -> Result<bool, ProviderError> {
        let (Some(desired), Some(before)) = (&self.desired, self.current()) else { return Ok(false) };
        let mut changes = self.changes_for(&live);
        if changes.is_empty() {
            return Ok(false);
        }
        let mut attempts = Attempts::new(self);
        while !changes.is_empty() {
            self.refuse_unreviewed(&changes, &before)?;
            // Old and new fields are owned together, so that a kill leaves none without an owner.
            self.amend(|record| {
                record.advance(Transition::UpdateSent);
                changes.iter().for_each(|it| put_in_doubt(&mut record.applied, &it.path, desired.fields.get(&it.path)));
            })
            .await?;
            let (query, secrets) = (self.query(), &self.secrets_to_send());
            let job = Job { target: Target { secrets, ..query.target() }, changes: &changes, host: self };
            let Err(error) = self.resource.kind.update(&self.clients, &live, &job).await else { break };
            if let Err(error) = attempts.after(error).await {
                if !attempts.in_doubt() {
                    self.advance(Transition::Unchanged(before.lifecycle().clone())).await?;
                }
                return Err(error);
            }
            live =
                self.look().await?.ok_or_else(|| ProviderError::outdated("it vanished while it was being updated"))?;
            changes = self.changes_for(&live);
        }
        // A reset stays owned until it has been read back, where reading can show it.
        let verifiable =
            |path: &str| !self.info().loose_fields && matches!(live.fields.get(path), Some(LiveValue::Set(_)));
        let resets = changes.iter().filter(|change| change.desired.is_none() && verifiable(&change.path));
        self.amend(|record| {
            let resets: Vec<_> =
                resets.filter_map(|it| Some((it.path.clone(), record.applied.remove(&it.path)?))).collect();
            self.note_applied(record, desired);
            record.applied.extend(resets);
            if changes.iter().any(|change| Some(change.path.as_str()) == self.info().generated_secret) {
                self.note_secret_sent(record);
            }
        })
        .await?;
        Ok(true)
    }

    /// Outputs and later reads can reveal changes that the guards never saw.
    fn refuse_unreviewed(&self, changes: &[Change], before: &Record) -> Result<(), ProviderError> {
        if let Some(reason) = self.run.guards.forbidden_loss(self.resource, changes) {
            return Err(ProviderError::refused(reason));
        }
        let may_restart = self.run.guards.may_restart(self.resource) || before.status() == Status::Created;
        let is_unseen = |path: &str| {
            let was_planned = |live: &Arc<Live>| self.differences(live, &[]).iter().any(|change| change.path == path);
            self.info().steering.iter().any(|it| it.0 == path) && !self.resource.live().is_some_and(was_planned)
        };
        changes.iter().try_for_each(|change| match &change.effect {
            Effect::Replace(reason) | Effect::Refused(reason) => Err(ProviderError::outdated(reason)),
            Effect::Restart if !may_restart => {
                Err(ProviderError::refused(format!("changing `{}` restarts it; pass --allow-restart", change.path)))
            }
            _ if is_unseen(&change.path) => {
                Err(ProviderError::outdated(&format!("its `{}` differs, which the plan did not show", change.path)))
            }
            _ => Ok(()),
        })
    }

    /// Under `wait: none` the write is taken at its word.
    async fn finish_unseen(&self, desired: &Desired) -> Result<Option<Arc<Live>>, ProviderError> {
        self.amend(|record| {
            note_envelope(record, self.resource);
            self.note_applied(record, desired);
        })
        .await?;
        Ok(None)
    }

    /// Success means that it was read back, matches its spec, and is healthy.
    async fn await_goal(&self, desired: &Desired) -> Result<Option<Arc<Live>>, ProviderError> {
        self.amend(|record| note_envelope(record, self.resource)).await?;
        let policy = self.policy();
        let health = |live: Option<&Live>| {
            let Some(live) = live else { return Health::new(Level::Pending, "not visible yet") };
            let level = policy.level(&live.health);
            match self.differences(live, &[]).first().filter(|_| level == Level::Ready) {
                Some(Change { path, live, desired, .. }) => {
                    let (live, desired) = (live.as_deref().unwrap_or("unset"), desired.as_deref().unwrap_or("unset"));
                    Health::new(Level::Pending, "not as declared")
                        .saying(format!("`{path}` reads {live}, not {desired}"))
                }
                None => Health { level, ..live.health.clone() },
            }
        };
        let live = self.watch(policy.clone(), health).await?;
        if let Some(live) = &live {
            self.amend(|record| {
                note_live(record, live);
                self.note_applied(record, desired);
                note_ready(record, self.info(), live);
            })
            .await?;
        }
        Ok(live)
    }
}
