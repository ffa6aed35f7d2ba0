//! One step at work: its record, its reads and its waits.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::OwnedMutexGuard;

use super::poller::Window;
use super::wait::Waiter;
use super::{Event, Run};
use crate::engine::ResourceState;
use crate::engine::resource_state::Query;
use crate::resource::{
    Cause, Clients, Created, Desired, Health, Host, KindInfo, Level, Live, Observation, Phase, Progress, ProviderError,
    WaitPolicy,
};
use crate::state::{Edit, Record, Status};
use crate::sync::locked;
use crate::units::minutes;

/// How long rate limits, outages and spreading grants can hold one request back.
const LONGEST_HOLD_UP: Duration = minutes(30);

pub struct Task<'t, 'a> {
    pub run: &'t Run<'t, 'a>,
    pub subject: &'t ResourceState<'a>,
    pub clients: Arc<Clients>,
    pub scope: String,
    /// `None` while deleting.
    pub desired: Option<Arc<Desired>>,
    pub record: &'t Mutex<Option<Arc<Record>>>,
}

impl Run<'_, '_> {
    /// Puts a record in the place of another, and returns once that is durable.
    pub async fn save(
        &self,
        slot: &Mutex<Option<Arc<Record>>>,
        next: Option<Record>,
        mut edits: Vec<Edit>,
    ) -> Result<(), ProviderError> {
        let (last, next) = (locked(slot).clone(), next.map(Arc::new));
        if last == next {
            return Ok(());
        }
        edits.splice(
            0..0,
            last.map(|last| Edit::Remove(last.record_key())).into_iter().chain(next.clone().map(Edit::Put)),
        );
        let saved = self.writer.commit(edits).await;
        let unsent = next.as_ref().is_some_and(|next| next.status == Status::Creating);
        let id =
            next.as_ref().and_then(|next| next.id.as_ref()).map(|id| format!(" (its id is {id})")).unwrap_or_default();
        *locked(slot) = next;
        saved.map_err(|error| {
            self.engine.context.stop();
            let message = if unsent {
                error.to_string()
            } else {
                format!("it was in flight{id}, and its outcome is not saved: {error}")
            };
            self.state_error.set(error).ok();
            ProviderError::refused(message)
        })
    }
}

impl Task<'_, '_> {
    pub fn info(&self) -> &'static KindInfo {
        self.subject.kind.info()
    }

    pub fn current(&self) -> Option<Arc<Record>> {
        locked(self.record).clone()
    }

    pub fn query(&self) -> Query {
        Query { desired: self.desired.clone(), record: self.current() }
    }

    pub async fn save(&self, next: Option<Record>) -> Result<(), ProviderError> {
        self.run.save(self.record, next, Vec::new()).await
    }

    pub async fn amend(&self, change: impl FnOnce(&mut Record)) -> Result<(), ProviderError> {
        let mut record = self.current().map(Arc::unwrap_or_clone);
        record.iter_mut().next().map(change);
        self.save(record).await
    }

    /// An error may then be a save's, in the middle of a write that the server took, and so proves no refusal.
    pub fn state_has_failed(&self) -> bool {
        self.run.state_error.get().is_some()
    }

    pub fn now(&self) -> Duration {
        self.run.engine.context.clock.now()
    }

    pub fn phase(&self) -> Phase {
        match self.current().map(|record| record.status) {
            _ if self.desired.is_none() => Phase::Delete,
            None | Some(Status::Creating | Status::Created) => Phase::Create,
            Some(_) => Phase::Update,
        }
    }

    pub fn policy(&self) -> WaitPolicy {
        self.run.engine.wait_policy(self.subject, self.phase())
    }

    /// The policy's pace and deadline, for a goal that is met the moment that it is seen.
    pub fn prompt_policy(&self) -> WaitPolicy {
        WaitPolicy { initial_delay: Duration::ZERO, stable_for: Duration::ZERO, ..self.policy() }
    }

    pub fn report(&self, health: &Health, left: Duration) {
        (self.run.observer)(Event::Waiting { address: &self.subject.address, health, left });
    }

    async fn read(&self, window: Window) -> Result<Observation, ProviderError> {
        self.run.pollers.read(self.subject.kind, &self.clients, self.query(), window).await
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

    /// Polls until `judge` has found it ready for long enough, and returns the last sighting.
    pub async fn watch(
        &self,
        policy: WaitPolicy,
        judge: impl Fn(Option<&Live>) -> Health,
    ) -> Result<Option<Arc<Live>>, ProviderError> {
        let (mut waiter, mut window) = Waiter::begin(policy, self.now());
        loop {
            let observation = self.read(window).await?;
            let health = match &observation {
                Observation::Unknown(error) if matches!(error.cause, Cause::Denied | Cause::Stopped) => {
                    return Err(error.clone());
                }
                Observation::Unknown(error) => Health::new(Level::Pending, "unreadable").saying(&error.message),
                known => judge(known.live().map(Arc::as_ref)),
            };
            match waiter.saw(&health, self.now())? {
                Some(next) => window = next,
                None => return Ok(observation.live().cloned()),
            }
            self.report(&health, waiter.left(self.now()));
        }
    }

    /// The least time that has passed since the create was sent.
    fn since_create(&self) -> Option<Duration> {
        let record = self.current()?;
        let since = self.run.engine.context.clock.since(record.sent_at?);
        // An earlier run's request may have left long after its intent was saved, though not after this run began.
        let at_least = since.saturating_sub(LONGEST_HOLD_UP).max(self.now());
        Some(if record.status == Status::Creating { since.min(at_least) } else { since })
    }

    /// Looks for the object of a create. Absence is believed only once the settling time has passed.
    pub async fn look_until_settled(&self) -> Result<Option<Arc<Live>>, ProviderError> {
        let passed = self.since_create().unwrap_or(Duration::MAX);
        let settled_at = self.now() + self.info().settling_time.saturating_sub(passed);
        let found = self.watch(self.prompt_policy(), |live| match live {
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
        let Some(checkpoint) = self.current().and_then(|record| record.checkpoint.clone()) else { return Ok(false) };
        match self.follow(checkpoint).await {
            Err(error) if self.current().is_some_and(|record| record.checkpoint.is_some()) => Err(error),
            // However it ended, the object now shows what is left to do.
            _ => Ok(true),
        }
    }
}

#[async_trait]
impl Host for Task<'_, '_> {
    async fn created(&self, made: Created) -> Result<(), ProviderError> {
        let vault = &self.run.engine.vault;
        let sealed = made.secrets.iter().map(|(name, secret)| Ok((name.clone(), vault.seal(secret.reveal()?)?)));
        let sealed = sealed.collect::<Result<Vec<_>, ProviderError>>()?;
        self.amend(|record| {
            record.id = made.id.or(record.id.take());
            record.sealed.extend(sealed);
            record.status = Status::Created;
            record.sent_at = Some(jiff::Timestamp::now());
        })
        .await
    }

    async fn follow(&self, checkpoint: serde_json::Value) -> Result<(), ProviderError> {
        self.amend(|record| record.checkpoint = Some(checkpoint.clone())).await?;
        let (mut waiter, mut window) = Waiter::begin(self.prompt_policy(), self.now());
        let ending = loop {
            self.run.engine.context.sleep(window.latest).await?;
            let health = match self.subject.kind.progress(&self.clients, &checkpoint).await {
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
        self.amend(|record| record.checkpoint = None).await.and(ending)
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
    ambiguous: u32,
}

impl<'t, 'a> Attempts<'t, 'a> {
    const MOST_AMBIGUOUS: u32 = 5;

    pub fn new(task: &'t Task<'t, 'a>) -> Self {
        Self { task, waiter: Waiter::begin(task.prompt_policy(), task.now()).0, ambiguous: 0 }
    }

    /// Whether the server may have acted on some attempt.
    pub fn in_doubt(&self) -> bool {
        self.ambiguous > 0
    }

    /// Returns when it is time to look the object up and try again, or gives the error back.
    pub async fn after(&mut self, error: ProviderError) -> Result<(), ProviderError> {
        self.ambiguous += u32::from(error.cause == Cause::OutcomeUnknown);
        if !matches!(error.cause, Cause::OutcomeUnknown | Cause::Busy) || self.ambiguous > Self::MOST_AMBIGUOUS {
            return Err(error);
        }
        let state = if error.cause == Cause::Busy { "busy" } else { "in doubt" };
        let health = Health::new(Level::Pending, state).saying(error.message);
        let window = self.waiter.saw(&health, self.task.now())?.unwrap_or_default();
        self.task.report(&health, self.waiter.left(self.task.now()));
        self.task.run.engine.context.sleep(window.latest).await
    }
}
