//! Deleting objects and revoking entries.

use std::sync::{Arc, Mutex};

use super::Run;
use super::task::{Attempts, Task};
use crate::engine::Action;
use crate::resource::{Cause, Change, Health, Identity, Job, Level, Live, ProviderError};
use crate::state::{Record, Status};
use crate::sync::locked;

impl Run<'_, '_> {
    /// The entries that a declared resource owns and no longer declares.
    pub fn surplus_entries(&self, at: usize) -> Vec<String> {
        let subject = &self.steps[at].subject;
        let (Some(record), Some(resource)) = (locked(&self.records[at]).clone(), subject.resource) else {
            return Vec::new();
        };
        let Ok(desired) = resource.desire(&*locked(&self.values)) else { return Vec::new() };
        record.applied.keys().filter(|path| !desired.fields.contains_key(*path)).cloned().collect()
    }

    pub async fn remove(&self, at: usize) -> Result<(), ProviderError> {
        let step = &self.steps[at];
        self.engine.context.may_write().await?;
        let task = self.task(at).await?;
        if step.action == Action::Delete {
            return task.deleting(task.record).erase(step.subject.live().cloned(), &step.changes).await;
        }
        if locked(&self.retired[at]).is_some() {
            return task.deleting(&self.retired[at]).erase(step.subject.live().cloned(), &[]).await;
        }
        let surplus = self.surplus_entries(at);
        let revoked: Vec<_> = step
            .changes
            .iter()
            .filter(|change| change.desired.is_none() && surplus.contains(&change.path))
            .cloned()
            .collect();
        if !revoked.is_empty() {
            task.deleting(task.record).send_delete(step.subject.live().cloned().unwrap_or_default(), &revoked).await?;
        }
        task.amend(|record| record.applied.retain(|path, _| !surplus.contains(path))).await
    }
}

impl<'t, 'a> Task<'t, 'a> {
    /// A task for the object in `record`, which the spec does not describe.
    pub fn deleting<'s>(&'s self, record: &'s Mutex<Option<Arc<Record>>>) -> Task<'s, 'a> {
        Task {
            run: self.run,
            subject: self.subject,
            clients: Arc::clone(&self.clients),
            scope: self.scope.clone(),
            desired: None,
            record,
        }
    }

    /// Deletes the object and then its record.
    async fn erase(&self, mut live: Option<Arc<Live>>, entries: &[Change]) -> Result<(), ProviderError> {
        let mut entries = entries.to_vec();
        if self.resume().await? || (live.is_none() && self.current().is_some_and(|record| record.sent_at.is_some())) {
            live = self.look_until_settled().await?;
            if self.info().identity == Identity::Entries && live.is_some() && entries.is_empty() {
                return Err(ProviderError::refused(
                    "its entries have appeared since the plan was made; run the command again",
                ));
            }
        }
        entries.retain(|change| change.desired.is_none());
        if let Some(live) = live {
            self.delete(live, &entries).await?;
        }
        self.save(None).await
    }

    /// Deletes the object, and leaves its record as `deleting`.
    pub async fn delete(&self, live: Arc<Live>, entries: &[Change]) -> Result<(), ProviderError> {
        let before = self.current();
        self.amend(|record| {
            record.id = record.id.take().or_else(|| live.id.clone());
            (record.status, record.sent_at) = (Status::Deleting, None);
            record.deleting_since = Some(jiff::Timestamp::now());
        })
        .await?;
        match self.try_delete(live, entries).await {
            Err((error, _)) if self.state_has_failed() => Err(error),
            Err((error, false)) if self.current().is_some_and(|record| record.checkpoint.is_none()) => {
                self.save(before.map(Arc::unwrap_or_clone)).await.and(Err(error))
            }
            Err((error, _)) => Err(error),
            Ok(()) => self.await_gone(entries).await,
        }
    }

    async fn send_delete(&self, live: Arc<Live>, entries: &[Change]) -> Result<(), ProviderError> {
        self.try_delete(live, entries).await.map_err(|(error, _)| error)?;
        self.await_gone(entries).await
    }

    /// An error comes with whether the server may have acted.
    async fn try_delete(&self, mut live: Arc<Live>, entries: &[Change]) -> Result<(), (ProviderError, bool)> {
        let mut attempts = Attempts::new(self);
        loop {
            let query = self.query();
            let job = Job { target: query.target(), changes: entries, host: self };
            let Err(error) = self.subject.kind.delete(&self.clients, &live, &job).await else { return Ok(()) };
            // Some servers deny a delete of what is gone, as it may be by now.
            if error.cause == Cause::Denied && attempts.in_doubt() {
                return Ok(());
            }
            let looked = async {
                attempts.after(error).await?;
                self.look().await
            };
            match looked.await.map_err(|error| (error, attempts.in_doubt()))? {
                Some(still_there) => live = still_there,
                None => return Ok(()),
            }
        }
    }

    async fn await_gone(&self, entries: &[Change]) -> Result<(), ProviderError> {
        let remains = |live: &&Live| {
            self.info().identity != Identity::Entries
                || entries.iter().any(|entry| live.fields.contains_key(&entry.path))
        };
        let judge = |live: Option<&Live>| match live.filter(remains) {
            Some(live) => Health { message: live.health.message.clone(), ..Health::new(Level::Pending, "still there") },
            None => Health::default(),
        };
        self.watch(self.prompt_policy(), judge).await.map(drop)
    }
}
