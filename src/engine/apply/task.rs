//! One step at work: its record, its reads and its waits.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::OwnedMutexGuard;

use super::outcome::Event;
use super::run::{Run, Slot};
use crate::engine::connections::Prepared;
use crate::engine::resource_state::{LONGEST_HOLD_UP, Query, ResourceState};
use crate::engine::wait::{Waiter, Window};
use crate::gate::{self, Case, Decision, Flags, ForgetPermit, Purpose, Reading};
use crate::resource::{
    Cause, Clients, Created, Desired, Health, Host, KindInfo, Level, Live, Observation, Phase, Progress, ProviderError,
    WaitPolicy,
};
use crate::state::{Edit, Record, Status, Transition};
use crate::sync::locked;
use crate::yaml::Diagnostic;

pub struct Task<'t, 'a> {
    pub run: &'t Run<'t, 'a>,
    pub resource: &'t ResourceState<'a>,
    pub clients: Arc<Clients>,
    pub scope: String,
    /// `None` while deleting.
    pub desired: Option<Arc<Desired>>,
    pub record: &'t Slot,
}

impl<'a> Run<'_, 'a> {
    /// The step's task, with its spec and its connection completed from the outputs of this run.
    pub async fn task(&self, at: usize) -> Result<Task<'_, 'a>, ProviderError> {
        let resource = &self.steps[at].resource;
        let (mut desired, mut place) =
            (resource.desired.clone(), self.engine.clients(resource).zip(resource.scope.clone()));
        let declared = resource.document.filter(|_| !self.guards.destroy);
        if let Some(document) = declared.filter(|document| !document.references.is_empty() || place.is_none()) {
            let prepared = {
                let values = locked(&self.values);
                desired = Some(document.desire(&*values).map_err(first_problem)?);
                Prepared::new(&self.engine.specs.connections[&resource.address.connection], &values)
                    .map_err(first_problem)?
            };
            place = Some(self.engine.connections.open(&prepared).await?);
        }
        let (clients, scope) = place.ok_or_else(|| ProviderError::refused("no connection reaches it"))?;
        if locked(&self.records[at]).as_ref().is_some_and(|record| !crate::scope::is_within(&scope, &record.scope)) {
            return Err(ProviderError::new(
                Cause::Outdated,
                format!("its connection now leads to {scope}; run apply again"),
            ));
        }
        Ok(Task { run: self, resource, clients, scope, desired, record: &self.records[at] })
    }
}

fn first_problem(problems: Vec<Diagnostic>) -> ProviderError {
    let describe = |Diagnostic { message, span, .. }: &Diagnostic| {
        span.as_ref().map_or(message.clone(), |span| format!("{message} ({span})"))
    };
    ProviderError::refused(problems.first().map(describe).unwrap_or_default())
}

impl<'a> Task<'_, 'a> {
    /// A task for the object in `record`, which the spec does not describe.
    pub fn deleting<'s>(&'s self, record: &'s Slot) -> Task<'s, 'a> {
        let (clients, scope) = (Arc::clone(&self.clients), self.scope.clone());
        Task { run: self.run, resource: self.resource, clients, scope, desired: None, record }
    }

    pub fn info(&self) -> &'static KindInfo {
        self.resource.info()
    }

    pub fn current(&self) -> Option<Arc<Record>> {
        locked(self.record).clone()
    }

    pub fn query(&self) -> Query {
        Query::new(self.desired.clone(), self.current())
    }

    /// Saves a new record, together with the edit that sets the current one aside.
    pub async fn put(&self, record: Arc<Record>, retirement: Option<Edit>) -> Result<(), ProviderError> {
        let edits = retirement.into_iter().chain([Edit::put(Arc::clone(&record))]).collect();
        self.run.save(self.record, Some(record), edits).await
    }

    pub async fn amend(&self, change: impl FnOnce(&mut Record)) -> Result<(), ProviderError> {
        self.run.amend(self.record, change).await
    }

    pub async fn advance(&self, transition: Transition) -> Result<(), ProviderError> {
        self.amend(|record| record.advance(transition)).await
    }

    /// For what comes up during a run. `None` if there is no record.
    pub fn ask_gate(&self, purpose: Purpose, reading: Reading) -> Option<Decision> {
        let record = self.current()?;
        Some(gate::decide(&Case::new(purpose, &record.address, &record.scope, &record.key, reading), Flags::default()))
    }

    /// After a read that lacked the object: a second, by another route if there is one.
    pub async fn look_again(&self) -> Result<Option<Arc<Live>>, ProviderError> {
        let query = Query { confirming: true, ..self.query() };
        match self.run.pollers.read(self.resource.kind, &self.clients, query, Window::default()).await? {
            Observation::Unknown(error) => Err(error),
            observation => Ok(observation.live().cloned()),
        }
    }

    /// Leave to drop the record of an object that a read has lacked.
    pub async fn confirm_gone(&self) -> Result<ForgetPermit, ProviderError> {
        let reading = if self.look_again().await?.is_none() { Reading::AbsentTwice } else { Reading::Present };
        match self.ask_gate(Purpose::Supersede, reading) {
            Some(Decision::Forget(permit)) => Ok(permit),
            _ => Err(ProviderError::outdated("it seemed to be gone, and can be seen again")),
        }
    }

    pub fn now(&self) -> Duration {
        self.run.engine.context.clock.now()
    }

    pub fn phase(&self) -> Phase {
        match self.current().map(|record| record.status()) {
            _ if self.desired.is_none() => Phase::Delete,
            None | Some(Status::Creating | Status::Created) => Phase::Create,
            Some(_) => Phase::Update,
        }
    }

    pub fn policy(&self) -> WaitPolicy {
        self.run.engine.waits().policy(self.resource, self.phase())
    }

    /// The policy's pace and deadline, for a goal that is met the moment that it is seen.
    pub fn prompt_policy(&self) -> WaitPolicy {
        WaitPolicy { initial_delay: Duration::ZERO, stable_for: Duration::ZERO, ..self.policy() }
    }

    pub fn report(&self, health: &Health, left: Duration) {
        (self.run.observer)(Event::Waiting { address: &self.resource.address, health, left });
    }

    async fn read(&self, window: Window) -> Result<Observation, ProviderError> {
        self.run.pollers.read(self.resource.kind, &self.clients, self.query(), window).await
    }

    /// Reads it, waiting for as long as the server is too busy to tell.
    pub async fn look(&self) -> Result<Option<Arc<Live>>, ProviderError> {
        match self.read(Window::default()).await? {
            Observation::Unknown(error) if error.cause == Cause::Busy => {
                self.watch(self.prompt_policy(), |_| Health::default()).await
            }
            Observation::Unknown(error) => Err(error),
            observation => Ok(observation.live().cloned()),
        }
    }

    /// Polls until `health_of` has found it ready for long enough, and returns the last read.
    pub async fn watch(
        &self,
        policy: WaitPolicy,
        health_of: impl Fn(Option<&Live>) -> Health,
    ) -> Result<Option<Arc<Live>>, ProviderError> {
        self.watch_until(Duration::MAX, policy, health_of).await
    }

    /// `end` is the time from which `health_of` is content with anything.
    async fn watch_until(
        &self,
        end: Duration,
        policy: WaitPolicy,
        health_of: impl Fn(Option<&Live>) -> Health,
    ) -> Result<Option<Arc<Live>>, ProviderError> {
        let (mut waiter, mut window) = Waiter::begin(policy, self.now());
        loop {
            let observation = self.read(window).await?;
            let health = match &observation {
                Observation::Unknown(error) if matches!(error.cause, Cause::Denied | Cause::Stopped) => {
                    return Err(error.clone());
                }
                Observation::Unknown(error) => Health::new(Level::Pending, "unreadable").saying(&error.message),
                known => health_of(known.live().map(Arc::as_ref)),
            };
            match waiter.saw(&health, self.now())? {
                Some(next) => window = next,
                None => return Ok(observation.live().cloned()),
            }
            let until_end = end.checked_sub(self.now()).filter(|_| !matches!(observation, Observation::Unknown(_)));
            self.report(&health, waiter.left(self.now()).min(until_end.unwrap_or(Duration::MAX)));
        }
    }

    /// The least time that has passed since the create was sent.
    fn since_create(&self) -> Option<Duration> {
        let record = self.current()?;
        let since = self.run.engine.context.clock.since(record.lifecycle().sent_at()?);
        // An earlier run's request may have left long after its intent was saved, though not after this run began.
        let at_least = since.saturating_sub(LONGEST_HOLD_UP).max(self.now());
        Some(if record.status() == Status::Creating { since.min(at_least) } else { since })
    }

    /// Looks for the object of a create. Absence is believed only once the settling time has passed.
    pub async fn look_until_settled(&self) -> Result<Option<Arc<Live>>, ProviderError> {
        let passed = self.since_create().unwrap_or(Duration::MAX);
        let settled_at = self.now() + self.info().settling_time.saturating_sub(passed);
        let found = self.watch_until(settled_at, self.prompt_policy(), |live| match live {
            None if self.now() < settled_at => Health::new(Level::Pending, "not visible yet"),
            _ => Health::default(),
        });
        // The last poll may have been sent before the time was up.
        match found.await? {
            None if passed < self.info().settling_time => self.look().await,
            found => Ok(found),
        }
    }

    /// Follows the operation that an earlier run left running. True if there was one.
    pub async fn resume(&self) -> Result<bool, ProviderError> {
        let Some(checkpoint) = self.current().and_then(|record| record.operation().cloned()) else { return Ok(false) };
        match self.follow(checkpoint).await {
            Err(error) if self.current().is_some_and(|record| record.operation().is_some()) => Err(error),
            // However it ended, the object now shows what is left to do.
            _ => Ok(true),
        }
    }
}

#[async_trait]
impl Host for Task<'_, '_> {
    async fn created(&self, created: Created) -> Result<(), ProviderError> {
        let vault = &self.run.engine.vault;
        let sealed = created.secrets.iter().map(|(name, secret)| Ok((name.clone(), vault.seal(secret.reveal()?)?)));
        let sealed = sealed.collect::<Result<Vec<_>, ProviderError>>()?;
        self.amend(|record| {
            record.learn_id(created.id.as_deref());
            record.sealed.extend(sealed);
            record.advance(Transition::CreateAnswered(jiff::Timestamp::now()));
        })
        .await
    }

    async fn save_checkpoint(&self, checkpoint: serde_json::Value) -> Result<(), ProviderError> {
        self.advance(Transition::OperationBegan(checkpoint)).await
    }

    async fn follow(&self, checkpoint: serde_json::Value) -> Result<(), ProviderError> {
        self.save_checkpoint(checkpoint.clone()).await?;
        let (mut waiter, mut window) = Waiter::begin(self.prompt_policy(), self.now());
        let ending = loop {
            self.run.engine.context.sleep(window.latest).await?;
            let health = match self.resource.kind.progress(&self.clients, &checkpoint).await {
                Ok(Progress::Done) => break Ok(()),
                Ok(Progress::Failed(error)) => break Err(error),
                Ok(Progress::Running(state)) => Health::new(Level::Pending, state),
                Err(error) if error.cause == Cause::Unreachable => {
                    Health::new(Level::Pending, "unreadable").saying(error.message)
                }
                Err(error) => return Err(error),
            };
            window = waiter.saw(&health, self.now())?.unwrap_or_default();
            self.report(&health, waiter.left(self.now()));
        };
        self.advance(Transition::OperationEnded).await.and(ending)
    }

    async fn exclusive(&self, lane: &str) -> OwnedMutexGuard<()> {
        let lane = Arc::clone(locked(&self.run.lanes).entry(format!("{} {lane}", self.scope)).or_default());
        lane.lock_owned().await
    }
}

/// Decides whether a write that failed is sent again, and paces that.
pub struct Attempts<'t, 'a> {
    task: &'t Task<'t, 'a>,
    waiter: Waiter,
    unanswered: u32,
}

impl<'t, 'a> Attempts<'t, 'a> {
    const MOST_IN_DOUBT: u32 = 5;

    pub fn new(task: &'t Task<'t, 'a>) -> Self {
        Self { task, waiter: Waiter::begin(task.prompt_policy(), task.now()).0, unanswered: 0 }
    }

    /// Whether the server may have acted on some attempt.
    pub fn in_doubt(&self) -> bool {
        self.unanswered > 0
    }

    /// Returns when it is time to look the object up and try again, or gives the error back.
    pub async fn after(&mut self, error: ProviderError) -> Result<(), ProviderError> {
        self.unanswered += u32::from(error.cause == Cause::OutcomeUnknown);
        if !matches!(error.cause, Cause::OutcomeUnknown | Cause::Busy) || self.unanswered > Self::MOST_IN_DOUBT {
            return Err(error);
        }
        let state = if error.cause == Cause::Busy { "busy" } else { "in doubt" };
        let health = Health::new(Level::Pending, state).saying(error.message);
        let window = self.waiter.saw(&health, self.task.now())?.unwrap_or_default();
        self.task.report(&health, self.waiter.left(self.task.now()));
        self.task.run.engine.context.sleep(window.latest).await
    }
}
