//! Deleting objects, revoking entries and dropping records, each with the gate's permit.

use std::sync::Arc;
use std::time::Duration;

use super::run::{Run, Slot};
use super::task::{Attempts, Task};
use crate::engine::entries::{Handover, as_recorded};
use crate::engine::plan::{Action, Removal, Step};
use crate::engine::resource_state::outline;
use crate::gate::{DeletePermit, Purpose};
use crate::resource::{Cause, Change, Health, Job, Level, Live, ProviderError};
use crate::state::{Record, Status, Transition};
use crate::sync::locked;
use crate::units::seconds;

/// A plan that is no older than this is as fresh as another read would be.
const FRESH_FOR: Duration = seconds(1);

impl Run<'_, '_> {
    /// Whether a declared resource has a predecessor to delete or entries to let go of.
    pub fn has_second_half(&self, at: usize) -> bool {
        let Step { action, removal, .. } = &self.steps[at];
        let drops_entries = removal.as_ref().is_some_and(|removal| removal.case.purpose == Purpose::Revoke);
        (action.is_work() || *action == Action::Unchanged) && (drops_entries || locked(&self.retired[at]).is_some())
    }

    /// Drops the record of a document that is external now, or of an orphan that is kept.
    pub async fn release(&self, at: usize) -> Result<Vec<String>, ProviderError> {
        let step = &self.steps[at];
        self.engine.context.may_write().await?;
        let permit = step.forget_permit().ok_or_else(not_permitted)?;
        self.forget(&Slot::new(step.resource.released().cloned()), permit, None).await?;
        Ok(vec!["its record is dropped".into()])
    }

    /// Returns the notes for the user.
    pub async fn remove(&self, at: usize) -> Result<Vec<String>, ProviderError> {
        let step = &self.steps[at];
        self.engine.context.may_write().await?;
        if let Some(permit) = step.forget_permit() {
            let slot = step.resource.former.clone().map(|former| Slot::new(Some(former)));
            return self.forget(slot.as_ref().unwrap_or(&self.records[at]), permit, None).await.map(|()| Vec::new());
        }
        let permit = step.delete_permit().ok_or_else(not_permitted)?;
        let task = self.task(at).await?;
        if step.resource.info().is_entry_set() {
            return task.deleting(task.record).revoke(step, permit).await;
        }
        let slot = if step.action == Action::Delete { task.record } else { &self.retired[at] };
        task.deleting(slot).erase(step, permit).await.map(|()| Vec::new())
    }

    /// Whether some record has the entry by now.
    fn is_recorded(&self, scope: &str, path: &str) -> bool {
        let has_it = |record: &Arc<Record>| record.scope == scope && record.applied.contains_key(path);
        self.records.iter().any(|slot| locked(slot).as_ref().is_some_and(has_it))
    }

    /// Whether the entry is in good hands without the record that lets go of it.
    fn is_handed_over(&self, Handover { path, keepers }: &Handover) -> bool {
        let has_it = |at: usize| locked(&self.records[at]).as_ref().is_some_and(|it| it.applied.contains_key(path));
        keepers.iter().any(|keeper| self.steps[*keeper].resource.is_external() || has_it(*keeper))
    }
}

fn not_permitted() -> ProviderError {
    ProviderError::outdated("the plan holds no leave to remove it")
}

impl Task<'_, '_> {
    /// Deletes the object and then its record.
    async fn erase(&self, step: &Step<'_>, permit: &DeletePermit) -> Result<(), ProviderError> {
        let Some(record) = self.current() else { return Ok(()) };
        let mut live = step.resource.live().cloned();
        if self.resume().await? || (live.is_none() && record.lifecycle().sent_at().is_some()) {
            live = self.look_until_settled().await?;
        }
        if let Some(seen) = live.clone().filter(|_| step.action == Action::Delete) {
            live = self.as_reviewed(seen, step).await?;
        }
        let is_grant = self.info().grants_access && record.id().is_some();
        match live.or_else(|| is_grant.then(|| Arc::new(as_recorded(&record)))) {
            Some(live) => {
                self.delete(live, &[], permit).await?;
                self.run.forget(self.record, permit.answered(), None).await
            }
            None => self.run.forget(self.record, &self.confirm_gone().await?, None).await,
        }
    }

    /// The object as it is now, unless it is gone. Refuses if the grounds on which its delete was approved have changed.
    pub async fn as_reviewed(&self, live: Arc<Live>, step: &Step<'_>) -> Result<Option<Arc<Live>>, ProviderError> {
        let Some(Removal { contents, hazards, .. }) = step.removal.as_deref() else { return Err(not_permitted()) };
        if step.resource.live().is_some() && self.run.now() < self.run.planned_at + FRESH_FOR {
            return Ok(Some(live));
        }
        let Some(live) = self.look().await? else { return Ok(None) };
        let cascade = self.resource.kind.cascade(&self.clients, &self.query().target(), &live).await?;
        let arrival = cascade.objects.iter().find(|object| !contents.contains(&(object.kind, object.id.clone())));
        let news = arrival.map(|object| format!("it holds the {} {}", object.kind, object.name));
        let refusal = cascade.refusal.or_else(|| live.undeletable.clone());
        match news.or_else(|| cascade.hazards.difference(hazards).next().cloned()).or(refusal) {
            Some(news) => Err(ProviderError::outdated(&format!("it is kept: {news}, which the plan did not show"))),
            None => Ok(Some(live)),
        }
    }

    /// Revokes the entries that the permit names, and lets go of those that another record has by now.
    async fn revoke(&self, step: &Step<'_>, permit: &DeletePermit) -> Result<Vec<String>, ProviderError> {
        let before = self.current();
        // An output that the plan did not know may have brought an entry back into the spec.
        let declared = step.resource.document.filter(|_| step.action != Action::Delete);
        let desired = declared.and_then(|document| document.desire(&*locked(&self.run.values)).ok());
        let is_wanted = |path: &String| desired.as_ref().is_some_and(|desired| desired.fields.contains_key(path));
        let is_own = |path: &String| before.as_ref().is_some_and(|record| record.applied.contains_key(path));
        let is_free = |path: &String| is_own(path) || !self.run.is_recorded(&self.scope, path);
        let mut dropped: Vec<_> = permit.entries().iter().filter(|path| !is_wanted(path) && is_free(path)).collect();
        // An unclaimed entry is recorded first, so that it is read back, and a kill does not leave it behind.
        if !dropped.iter().all(|path| is_own(path)) {
            self.amend(|record| dropped.iter().for_each(|path| _ = record.applied.entry((*path).clone()).or_default()))
                .await?;
        }

        let revocations: Vec<_> = dropped.iter().map(|path| Change::new(*path, None, None)).collect();
        let live = step.resource.live().cloned().unwrap_or_default();
        match step.action {
            _ if revocations.is_empty() => {}
            Action::Delete => self.delete(live, &revocations, permit).await?,
            _ => {
                self.try_delete(live, &revocations, permit).await.map_err(|(error, _)| error)?;
                self.await_gone(&revocations).await?;
            }
        }
        let (handed, kept): (Vec<_>, Vec<_>) = step.handovers().iter().partition(|it| self.run.is_handed_over(it));
        if step.action == Action::Delete && kept.is_empty() {
            return self.run.forget(self.record, permit.answered(), None).await.map(|()| Vec::new());
        }
        dropped.extend(handed.iter().map(|handover| &handover.path).filter(|path| !is_wanted(path)));
        self.amend(|record| {
            dropped.iter().for_each(|path| drop(record.applied.remove(*path)));
            before.iter().for_each(|before| record.advance(Transition::Unchanged(before.lifecycle().clone())));
        })
        .await?;
        let note = |Handover { path, keepers }: &Handover| {
            format!("`{path}` stays recorded here until {} is applied", self.run.steps[keepers[0]].resource.address)
        };
        Ok(kept.into_iter().map(note).collect())
    }

    /// Deletes the object, and leaves its record as `deleting`.
    pub async fn delete(
        &self,
        live: Arc<Live>,
        entries: &[Change],
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let before = self.current().map(|record| record.lifecycle().clone());
        self.amend(|record| {
            record.learn_id(live.id.as_deref().filter(|_| record.id().is_none()));
            record.advance(Transition::DeleteSent(jiff::Timestamp::now()));
            record.outline = outline(self.info(), &live);
        })
        .await?;
        match (self.try_delete(live, entries, permit).await, before) {
            (Ok(()), _) => self.await_gone(entries).await,
            (Err((error, false)), Some(before)) if self.run.state_takes_writes() => {
                self.advance(Transition::Unchanged(before)).await.and(Err(error))
            }
            (Err((error, _)), _) => Err(error),
        }
    }

    /// An error comes with whether the server may have acted.
    async fn try_delete(
        &self,
        mut live: Arc<Live>,
        entries: &[Change],
        permit: &DeletePermit,
    ) -> Result<(), (ProviderError, bool)> {
        let mut attempts = Attempts::new(self);
        loop {
            let query = self.query();
            let job = Job { target: query.target(), changes: entries, host: self };
            let Err(error) = self.resource.kind.delete(&self.clients, &live, &job, permit).await else { return Ok(()) };
            // Some servers deny a delete of what is gone, as it may be by now.
            if error.cause == Cause::Denied && attempts.in_doubt() {
                return Ok(());
            }
            let looked = async {
                attempts.after(error).await?;
                match self.look().await? {
                    None => self.look_again().await,
                    found => Ok(found),
                }
            };
            match looked.await.map_err(|error| (error, attempts.in_doubt()))? {
                Some(still_there) => live = still_there,
                // A grant is revoked until the server says so itself.
                None if self.info().grants_access => {}
                None => return Ok(()),
            }
            // The settling time counts from the last attempt.
            if self.current().is_some_and(|record| record.status() == Status::Deleting) {
                let sending = self.advance(Transition::DeleteSent(jiff::Timestamp::now()));
                sending.await.map_err(|error| (error, attempts.in_doubt()))?;
            }
        }
    }

    async fn await_gone(&self, entries: &[Change]) -> Result<(), ProviderError> {
        let remains = |live: &&Live| entries.is_empty() || entries.iter().any(|it| live.fields.contains_key(&it.path));
        let health = |live: Option<&Live>| match live.filter(remains) {
            Some(live) => Health { message: live.health.message.clone(), ..Health::new(Level::Pending, "still there") },
            None => Health::default(),
        };
        self.watch(self.prompt_policy(), health).await.map(drop)
    }
}
