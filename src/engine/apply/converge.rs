//! Brings one declared resource to its spec, and waits until it reads back that way.

use std::sync::Arc;

use super::Run;
use super::task::{Attempts, Task};
use crate::engine::adopt::{note_envelope, note_live};
use crate::engine::compare::{applied, compare, everything, missing_secret};
use crate::engine::connections::Prepared;
use crate::engine::{Action, Step};
use crate::resource::{Change, Desired, Effect, Health, Identity, Job, Level, Live, LiveValue, Phase, ProviderError};
use crate::spec::Wait;
use crate::state::{Record, Status};
use crate::sync::locked;
use crate::yaml::Diagnostic;

fn first_problem(problems: Vec<Diagnostic>) -> ProviderError {
    let describe = |problem: &Diagnostic| {
        problem.span.as_ref().map_or(problem.message.clone(), |span| format!("{} ({span})", problem.message))
    };
    ProviderError::refused(problems.first().map(describe).unwrap_or_default())
}

impl<'a> Run<'_, 'a> {
    /// The step's task, with its spec and its connection completed from the outputs of this run.
    pub async fn task(&self, at: usize) -> Result<Task<'_, 'a>, ProviderError> {
        let subject = &self.steps[at].subject;
        let (mut desired, mut place) = (subject.desired.clone(), subject.clients.clone().zip(subject.scope.clone()));
        let declared = subject.resource.filter(|_| !self.guards.destroy);
        if let Some(resource) = declared.filter(|resource| !resource.references.is_empty() || place.is_none()) {
            let prepared = {
                let values = locked(&self.values);
                desired = Some(resource.desire(&*values).map_err(first_problem)?);
                Prepared::new(&self.engine.specs.connections[&subject.address.connection], &values)
                    .map_err(first_problem)?
            };
            place = Some(self.engine.connections.open(&prepared).await?);
        }
        let (clients, scope) = place.ok_or_else(|| ProviderError::refused("no connection reaches it"))?;
        if locked(&self.records[at]).as_ref().is_some_and(|record| record.scope != scope) {
            return Err(ProviderError::refused(format!("its connection now leads to {scope}; run apply again")));
        }
        Ok(Task { run: self, subject, clients, scope, desired, record: &self.records[at] })
    }

    /// Returns the notes of the object as it was last seen.
    pub async fn converge(&self, at: usize) -> Result<Vec<String>, ProviderError> {
        let step = &self.steps[at];
        self.engine.context.may_write().await?;
        let task = self.task(at).await?;
        let desired = task.desired.clone().filter(|desired| !desired.is_incomplete());
        let desired = desired
            .ok_or_else(|| ProviderError::refused("an output that it uses is still unknown; run apply again"))?;

        let planned_in_full = step.subject.observation.is_some()
            && step.subject.desired.as_ref().is_some_and(|planned| !planned.is_incomplete());
        let resumed = task.resume().await?;
        let live = if resumed || !planned_in_full { task.look().await? } else { step.subject.live().cloned() };
        let wrote = task.write(step, &desired, live.clone(), &self.retired[at]).await?;
        if !task.info().access_lag.is_zero() {
            self.engine.context.access_changed(task.info().access_lag);
        }

        let settled = !wrote && task.current().is_some_and(|record| record.status == Status::Ready);
        let live = match step.subject.resource.map(|resource| &resource.wait) {
            _ if settled => live,
            Some(Wait::Never) => task.finish_unseen(&desired).await?,
            _ => task.await_goal(&desired).await?,
        };
        if let Some(live) = live.as_ref().filter(|_| settled) {
            task.amend(|record| self.bring_up_to_date(record, at, &desired, live)).await?;
        }
        self.publish(at, live.as_deref());
        Ok(live.map_or_else(Vec::new, |live| live.notes.clone()))
    }

    /// Saves what changed about a resource that itself needs no change: its address, its order, its outputs.
    pub async fn tidy_record(&self, at: usize) -> Result<(), ProviderError> {
        let subject = &self.steps[at].subject;
        if let (Some(record), Some(desired)) = (&subject.record, &subject.desired) {
            let mut record = Record::clone(record);
            match subject.live() {
                Some(live) => self.bring_up_to_date(&mut record, at, desired, live),
                None => note_envelope(&mut record, subject),
            }
            self.save(&self.records[at], Some(record), Vec::new()).await?;
        }
        self.publish(at, subject.live().map(Arc::as_ref));
        Ok(())
    }

    fn bring_up_to_date(&self, record: &mut Record, at: usize, desired: &Desired, live: &Live) {
        let subject = &self.steps[at].subject;
        note_envelope(record, subject);
        note_live(record, live);
        record.sent_at = None;
        self.note_applied(record, subject.kind.info().identity, desired);
        if record.status != Status::Ready
            && self.engine.wait_policy(subject, Phase::Update).level(&live.health) == Level::Ready
        {
            mark_ready(record, subject.kind.info().loose_fields, live);
        }
    }

    /// Entries that left the spec stay owned until the second half of the run revokes them.
    fn note_applied(&self, record: &mut Record, identity: Identity, desired: &Desired) {
        let declared = applied(desired, Some(record), &self.engine.vault);
        record.applied.retain(|_, _| identity == Identity::Entries);
        record.applied.extend(declared);
        record.unreturned.retain(|path| desired.fields.contains_key(path));
        (record.name, record.key) = (desired.name.clone(), desired.key.clone());
    }
}

fn mark_ready(record: &mut Record, loose_fields: bool, live: &Live) {
    (record.status, record.sent_at, record.deleting_since) = (Status::Ready, None, None);
    if loose_fields {
        record.unreturned = record.applied.keys().filter(|path| !live.fields.contains_key(*path)).cloned().collect();
    }
}

impl Task<'_, '_> {
    /// Sends whatever the step calls for. False if that was nothing.
    async fn write(
        &self,
        step: &Step<'_>,
        desired: &Desired,
        mut live: Option<Arc<Live>>,
        retired: &std::sync::Mutex<Option<Arc<Record>>>,
    ) -> Result<bool, ProviderError> {
        let info = self.info();
        let status = self.current().map(|record| record.status);
        if let Some(reason) =
            missing_secret(desired).filter(|_| matches!(step.action, Action::Create | Action::Replace))
        {
            return Err(ProviderError::refused(reason));
        }
        let may_appear =
            status == Some(Status::Created) || (status == Some(Status::Creating) && info.identity == Identity::Id);
        if live.is_none() && may_appear {
            live = self.look_until_settled().await?;
        }
        let never_made = matches!(status, None | Some(Status::Creating | Status::Deleting));
        match (step.action, live) {
            (Action::Create | Action::Replace, None) => {}
            (Action::Wait, None) if never_made || info.remade_if_gone => {}
            (_, None) => return Err(ProviderError::refused("it has vanished since the plan was made; plan again")),
            (Action::Replace, Some(_)) if info.rotates || info.successor_first => {
                return self.rotate(desired, retired).await.map(|()| true);
            }
            (Action::Replace, Some(live)) => self.deleting(self.record).delete(live, &[]).await?,
            (_, Some(live)) if self.subject.lost_its_secret() => self.discard(&live).await?,
            (Action::Create, Some(live)) if status.is_none() && info.identity == Identity::Entries => {
                return self.create(desired, &self.changes_for(&live)).await.map(|()| true);
            }
            (Action::Create, Some(_)) if status.is_none() => {
                return Err(ProviderError::refused(
                    "it exists already, and is not in the state; take it in with `reconcile adopt`",
                ));
            }
            (_, Some(live)) => return self.change(step, desired, live).await,
        }
        self.create(desired, &everything(desired, false)).await.map(|()| true)
    }

    async fn change(&self, step: &Step<'_>, desired: &Desired, live: Arc<Live>) -> Result<bool, ProviderError> {
        let changes = self.changes_for(&live);
        match self.current() {
            None => {
                self.save(Some(self.run.engine.adoption_record(self.subject, desired, &self.scope, &live, &changes)))
                    .await?
            }
            Some(record)
                if record.status == Status::Ready && self.subject.observation.is_none() && !changes.is_empty() =>
            {
                return Err(ProviderError::refused(
                    "it could not be read for the plan, and differs from its spec; run apply again to review that",
                ));
            }
            Some(_) => self.amend(|record| note_live(record, &live)).await?,
        }
        let updated = self.update(live).await?;
        if step.restart {
            self.amend(mark_updating).await?;
            self.subject.kind.restart(&self.clients, &self.query().target()).await?;
        }
        Ok(updated || step.restart)
    }

    /// What a write must change now. Entries are revoked in the second half of the run.
    fn changes_for(&self, live: &Live) -> Vec<Change> {
        let mut changes = compare(self.subject.kind, &self.query(), live, &self.run.engine.vault).changes;
        changes.retain(|change| change.desired.is_some() || self.info().identity != Identity::Entries);
        changes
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
                mark_updating(record);
                record.applied.extend(changes.iter().map(|change| (change.path.clone(), None)));
            })
            .await?;
            let query = self.query();
            let job = Job { target: query.target(), changes: &changes, host: self };
            let Err(error) = self.subject.kind.update(&self.clients, &live, &job).await else { break };
            if let Err(error) = attempts.after(error).await {
                if !attempts.in_doubt() {
                    self.amend(|record| {
                        record.status = if record.checkpoint.is_none() { before.status } else { record.status }
                    })
                    .await?;
                }
                return Err(error);
            }
            live = self
                .look()
                .await?
                .ok_or_else(|| ProviderError::refused("it vanished while it was being updated; plan again"))?;
            changes = self.changes_for(&live);
        }
        // A reset stays owned until it has been read back, where reading can show it.
        let verifiable =
            |path: &str| !self.info().loose_fields && matches!(live.fields.get(path), Some(LiveValue::Set(_)));
        let resets = changes.iter().filter(|change| change.desired.is_none() && verifiable(&change.path));
        self.amend(|record| {
            self.run.note_applied(record, self.info().identity, desired);
            record.applied.extend(resets.map(|change| (change.path.clone(), None)));
        })
        .await?;
        Ok(true)
    }

    /// Outputs and later reads can reveal changes that the guards never saw.
    fn refuse_unreviewed(&self, changes: &[Change], before: &Record) -> Result<(), ProviderError> {
        let may_restart = self.run.guards.allow_restart || before.status == Status::Created;
        changes.iter().try_for_each(|change| match &change.effect {
            Effect::Replace(reason) | Effect::Refused(reason) => {
                Err(ProviderError::refused(reason).advising("plan again"))
            }
            Effect::Restart if !may_restart => {
                Err(ProviderError::refused(format!("changing `{}` restarts it; pass --allow-restart", change.path)))
            }
            _ => Ok(()),
        })
    }

    /// Under `wait: none` the write is taken at its word.
    async fn finish_unseen(&self, desired: &Desired) -> Result<Option<Arc<Live>>, ProviderError> {
        self.amend(|record| {
            note_envelope(record, self.subject);
            self.run.note_applied(record, self.info().identity, desired);
        })
        .await?;
        Ok(None)
    }

    /// Success means that it was read back, matches its spec, and is healthy.
    async fn await_goal(&self, desired: &Desired) -> Result<Option<Arc<Live>>, ProviderError> {
        self.amend(|record| note_envelope(record, self.subject)).await?;
        let policy = self.policy();
        let judge = |live: Option<&Live>| {
            let Some(live) = live else { return Health::new(Level::Pending, "not visible yet") };
            let level = policy.level(&live.health);
            match self.changes_for(live).first().filter(|_| level == Level::Ready) {
                Some(Change { path, live, desired, .. }) => {
                    let (live, desired) = (live.as_deref().unwrap_or("unset"), desired.as_deref().unwrap_or("unset"));
                    Health::new(Level::Pending, "not as declared")
                        .saying(format!("`{path}` reads {live}, not {desired}"))
                }
                None => Health { level, ..live.health.clone() },
            }
        };
        let live = self.watch(policy.clone(), judge).await?;
        if let Some(live) = &live {
            self.amend(|record| {
                note_live(record, live);
                self.run.note_applied(record, self.info().identity, desired);
                mark_ready(record, self.info().loose_fields, live);
            })
            .await?;
        }
        Ok(live)
    }
}

/// One that has never been ready keeps waiting as a new one.
fn mark_updating(record: &mut Record) {
    if record.status != Status::Created {
        record.status = Status::Updating;
    }
}
