//! Creating, so that no failure leaves an object unrecorded or makes two.

use std::sync::Arc;

use super::task::{Attempts, Task};
use crate::engine::adopt::{blank_record, note_live};
use crate::engine::compare::{applied, everything};
use crate::resource::{Cause, Change, Created, Desired, Host, Identity, Job, Live, ProviderError};
use crate::secret::random_bytes;
use crate::state::{Edit, Record, Status};
use crate::sync::locked;

fn fresh_marker() -> String {
    format!("{:016x}", u64::from_le_bytes(random_bytes()))
}

impl Task<'_, '_> {
    /// `changes` are the fields that do not exist yet.
    pub async fn create(&self, desired: &Desired, changes: &[Change]) -> Result<(), ProviderError> {
        let earlier = self.current();
        self.save(Some(self.intent(desired))).await?;
        self.send_create(changes, earlier).await
    }

    /// Makes a successor, and leaves the current object retired for the end of the run.
    pub async fn rotate(
        &self,
        desired: &Desired,
        retired: &std::sync::Mutex<Option<Arc<Record>>>,
    ) -> Result<(), ProviderError> {
        let earlier = self.current();
        let predecessor = earlier.as_deref().map(|record| Arc::new(Record { retired: true, ..record.clone() }));
        self.run
            .save(self.record, Some(self.intent(desired)), predecessor.clone().map(Edit::Put).into_iter().collect())
            .await?;
        self.send_create(&everything(desired, false), earlier).await?;
        *locked(retired) = predecessor;
        Ok(())
    }

    fn intent(&self, desired: &Desired) -> Record {
        let mut intent = blank_record(self.subject, desired, &self.scope, Status::Creating);
        intent.applied = applied(desired, None, &self.run.engine.vault);
        intent.sent_at = Some(jiff::Timestamp::now());
        let open = self.current().filter(|record| record.status == Status::Creating);
        // What an earlier attempt may have set stays owned.
        for path in open.iter().flat_map(|record| record.applied.keys()) {
            intent.applied.entry(path.clone()).or_default();
        }
        if self.info().identity == Identity::Id {
            intent.marker = Some(open.and_then(|record| record.marker.clone()).unwrap_or_else(fresh_marker));
        }
        intent
    }

    async fn send_create(&self, changes: &[Change], earlier: Option<Arc<Record>>) -> Result<(), ProviderError> {
        let info = self.info();
        let ours =
            earlier.as_ref().is_some_and(|record| info.identity != Identity::Id || record.status == Status::Creating);
        let replacing = earlier.as_ref().is_some_and(|record| record.status == Status::Deleting);
        let mut attempts = Attempts::new(self);
        let error = loop {
            let query = self.query();
            let error = match self
                .subject
                .kind
                .create(&self.clients, &Job { target: query.target(), changes, host: self })
                .await
            {
                Ok(made) => return self.created(made).await,
                // The object that it replaces is still on its way out.
                Err(error) if error.cause == Cause::Exists && replacing && !attempts.in_doubt() => {
                    error.because(Cause::Busy)
                }
                Err(error) if error.cause == Cause::Exists && (ours || attempts.in_doubt()) => {
                    return self.claim_existing().await;
                }
                Err(error) if error.cause == Cause::Exists => {
                    error.advising("someone else has made it, so take it in with `reconcile adopt`")
                }
                Err(error) => error,
            };
            let begun =
                self.current().is_some_and(|record| record.status != Status::Creating || record.checkpoint.is_some());
            if begun {
                // The object exists, and what a later step of the create left undone is now an update.
                return if matches!(error.cause, Cause::OutcomeUnknown | Cause::Busy) {
                    self.complete_create().await
                } else {
                    Err(error)
                };
            }
            let ambiguous = error.cause == Cause::OutcomeUnknown;
            if ambiguous {
                self.note_sending().await?;
            }
            if let Err(error) = attempts.after(error).await {
                break error;
            }
            if ambiguous && self.recover().await? {
                return self.complete_create().await;
            }
            self.note_sending().await?;
        };
        if !attempts.in_doubt() && !self.state_has_failed() {
            self.save(earlier.map(Arc::unwrap_or_clone)).await?;
        }
        Err(error)
    }

    /// The settling time counts from the last attempt.
    async fn note_sending(&self) -> Result<(), ProviderError> {
        self.amend(|record| record.sent_at = Some(jiff::Timestamp::now())).await
    }

    /// After a lost reply: whether the object is there and usable.
    async fn recover(&self) -> Result<bool, ProviderError> {
        // Where the server refuses a duplicate, sending again is itself a safe way to find out.
        let found =
            if self.info().identity == Identity::Id { self.look_until_settled().await? } else { self.look().await? };
        match found {
            Some(live) if !self.info().issued_secrets.is_empty() => self.discard(&live).await.map(|()| false),
            Some(live) => self.amend(|record| note_live(record, &live)).await.map(|()| true),
            None => Ok(false),
        }
    }

    /// Deletes an object whose secret never arrived, and leaves a fresh intent in its place.
    pub async fn discard(&self, live: &Arc<Live>) -> Result<(), ProviderError> {
        let record = self.current();
        let doomed =
            record.as_deref().map(|record| Arc::new(Record { id: live.id.clone(), retired: true, ..record.clone() }));
        // Under a new marker, a stale read of the old object cannot pass for the new one.
        let marker = Some(fresh_marker());
        let intent = record.map(|record| Record {
            marker,
            sent_at: Some(jiff::Timestamp::now()),
            ..Arc::unwrap_or_clone(record)
        });
        self.run.save(self.record, intent, doomed.clone().map(Edit::Put).into_iter().collect()).await?;
        let slot = std::sync::Mutex::new(doomed);
        let task = self.deleting(&slot);
        task.delete(Arc::clone(live), &[]).await?;
        task.save(None).await
    }

    /// The server says that it exists, and an attempt of ours explains that.
    async fn claim_existing(&self) -> Result<(), ProviderError> {
        if self.info().identity == Identity::Id && !self.recover().await? {
            return Err(ProviderError::refused(
                "the server says that it exists, but it cannot be found; take it in with `reconcile adopt`",
            ));
        }
        self.created(Created::default()).await?;
        self.complete_create().await
    }

    async fn complete_create(&self) -> Result<(), ProviderError> {
        match self.look_until_settled().await? {
            Some(live) => self.update(live).await.map(drop),
            None => Ok(()),
        }
    }
}
