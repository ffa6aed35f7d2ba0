//! Creating, so that no failure leaves an object unrecorded or makes two.

use std::sync::Arc;

use super::run::Slot;
use super::task::{Attempts, Task};
use crate::engine::diff::{applied, everything, put_in_doubt};
use crate::engine::generated;
use crate::engine::records::{inherit_envelope, note_live};
use crate::gate::{Decision, ForgetPermit, Purpose, Reading};
use crate::resource::{Cause, Change, Created, Desired, Host, Identity, Job, Live, ProviderError, Target};
use crate::secret::random_bytes;
use crate::state::{Edit, Record, Status, Transition};
use crate::sync::locked;

impl Task<'_, '_> {
    /// `changes` are the fields that do not exist yet. `deleted` is the proof that a replace has made room.
    pub async fn create(
        &self,
        desired: &Desired,
        changes: &[Change],
        deleted: Option<&ForgetPermit>,
    ) -> Result<(), ProviderError> {
        let earlier = self.current();
        match (&earlier, deleted) {
            // Entries that have left the spec, and what an earlier attempt may have set, stay owned.
            (Some(earlier), _) if earlier.status() == Status::Creating || self.info().is_entry_set() => {
                self.amend(|record| self.note_intent(record, desired)).await?;
            }
            (Some(_), Some(permit)) => self.run.forget(self.record, permit, Some(self.intent(desired))).await?,
            (Some(_), None) => {
                self.run.forget(self.record, &Box::pin(self.confirm_gone()).await?, Some(self.intent(desired))).await?
            }
            (None, _) => self.put(self.intent(desired), None).await?,
        }
        self.send_create(changes, earlier).await
    }

    /// Makes a successor, and leaves the current object retired for the end of the run.
    pub async fn rotate(&self, desired: &Desired, retired: &Slot) -> Result<(), ProviderError> {
        let earlier = self.current();
        let (predecessor, retirement) =
            earlier.as_ref().and_then(|it| Edit::revise(it, |it| it.retired = true)).unzip();
        self.put(self.intent(desired), retirement).await?;
        self.send_create(&everything(self.info(), desired, false), earlier).await?;
        *locked(retired) = predecessor;
        Ok(())
    }

    fn intent(&self, desired: &Desired) -> Arc<Record> {
        let marker =
            (self.info().identity == Identity::Id).then(|| format!("{:016x}", u64::from_le_bytes(random_bytes())));
        let mut intent =
            Record::intent(self.resource.address.clone(), &self.scope, &desired.name, &desired.key, marker);
        self.note_intent(&mut intent, desired);
        Arc::new(intent)
    }

    fn note_intent(&self, record: &mut Record, desired: &Desired) {
        inherit_envelope(record, self.resource);
        (record.name, record.key) = (desired.name.clone(), desired.key.clone());
        let earlier: Vec<_> = record.applied.keys().filter(|_| !self.info().is_entry_set()).cloned().collect();
        earlier.iter().for_each(|path| put_in_doubt(&mut record.applied, path, None));
        record.applied.extend(applied(desired, None, &self.run.engine.vault));
        if let Some(path) = generated::path(self.info(), desired) {
            generated::seal_next(record, path, &self.run.engine.vault);
        }
        record.advance(Transition::CreateSent(jiff::Timestamp::now()));
    }

    /// What follows a failure is boxed, so that the usual create holds no room for it.
    async fn send_create(&self, changes: &[Change], earlier: Option<Arc<Record>>) -> Result<(), ProviderError> {
        let status = earlier.as_ref().map(|record| record.status());
        let ours = status.is_some_and(|status| self.info().identity != Identity::Id || status == Status::Creating);
        let mut attempts = Attempts::new(self);
        let error = loop {
            let (query, secrets) = (self.query(), &self.secrets_to_send());
            let job = Job { target: Target { secrets, ..query.target() }, changes, host: self };
            let error = match self.resource.kind.create(&self.clients, &job).await {
                Ok(created) => {
                    self.created(created).await?;
                    return self.amend(|record| self.note_secret_sent(record)).await;
                }
                Err(error) if error.cause != Cause::Exists => error,
                // The object that it replaces is still on its way out.
                Err(error) if status == Some(Status::Deleting) && !attempts.in_doubt() => error.because(Cause::Busy),
                Err(_) if attempts.in_doubt() || (ours && !Box::pin(self.is_anothers(earlier.as_deref())).await?) => {
                    return Box::pin(self.claim_existing()).await;
                }
                Err(error) => error.advising("someone else has made it, so take it in with `reconcile adopt`"),
            };
            let unanswered = |record: &Record| record.status() == Status::Creating && record.operation().is_none();
            if !self.info().is_entry_set() && !self.current().is_some_and(|record| unanswered(&record)) {
                // The object exists, and what a later step of the create left undone is now an update.
                return match error.cause {
                    Cause::OutcomeUnknown | Cause::Busy => Box::pin(self.complete_create()).await,
                    _ => Err(error),
                };
            }
            let in_doubt = error.cause == Cause::OutcomeUnknown;
            if in_doubt {
                self.note_sending().await?;
            }
            if let Err(error) = attempts.after(error).await {
                break error;
            }
            if in_doubt && Box::pin(self.recover()).await? {
                return Box::pin(self.complete_create()).await;
            }
            self.note_sending().await?;
        };
        let reading = if attempts.in_doubt() { Reading::Settling } else { Reading::NeverCreated };
        if let Some(Decision::Forget(permit)) = self.ask_gate(Purpose::Withdraw, reading)
            && self.run.state_takes_writes()
        {
            self.run.forget(self.record, &permit, earlier).await?;
        }
        Err(error)
    }

    /// The settling time counts from the last attempt.
    async fn note_sending(&self) -> Result<(), ProviderError> {
        self.advance(Transition::CreateSent(jiff::Timestamp::now())).await
    }

    /// Whether what stands under the name of a vanished object is not that object, come back into view.
    async fn is_anothers(&self, vanished: Option<&Record>) -> Result<bool, ProviderError> {
        let Some(id) = vanished.and_then(Record::id).filter(|_| !self.info().derived_id) else { return Ok(false) };
        Ok(self.look_until_settled().await?.is_none_or(|live| self.info().tells_apart(Some(id), live.id.as_deref())))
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
        let permitted = (self.ask_gate(Purpose::Discard, Reading::Present), self.current(), &self.desired);
        let (Some(Decision::Delete(permit)), Some(record), Some(desired)) = permitted else {
            return Err(ProviderError::outdated("its secret never arrived, and it cannot be deleted"));
        };
        let retire = |record: &mut Record| {
            record.learn_id(live.id.as_deref());
            record.retired = true;
        };
        let (useless, retirement) = Edit::revise(&record, retire).unzip();
        // Under a new marker, a stale read of the old object cannot pass for the new one.
        self.put(self.intent(desired), retirement).await?;
        let slot = Slot::new(useless);
        self.deleting(&slot).delete(Arc::clone(live), &[], &permit).await?;
        self.run.forget(&slot, permit.answered(), None).await
    }

    /// The server says that it exists, and an attempt of ours explains that.
    async fn claim_existing(&self) -> Result<(), ProviderError> {
        if self.info().identity == Identity::Id && !self.recover().await? {
            return Err(ProviderError::refused(
                "the server says that it exists, but it cannot be found; take it in with `reconcile adopt`",
            ));
        }
        self.amend(|record| self.doubt_given_secret(record)).await?;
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
