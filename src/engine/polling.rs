//! Waits of commands other than `apply`, under the same policies.

use std::time::Duration;

use super::resource_state::ResourceState;
use super::runtime::Engine;
use super::wait::Waiter;
use crate::resource::{Cause, Health, Level, Phase, ProviderError, WaitPolicy};
use crate::spec::Wait;

impl Engine<'_> {
    /// Polls at the pace of the resource's policy, and within its timeout, until one poll is ready.
    pub async fn wait_for_step(
        &self,
        resource: &ResourceState<'_>,
        poll: impl AsyncFnMut() -> Result<Health, ProviderError>,
        changed: &dyn Fn(&Health),
    ) -> Result<(), ProviderError> {
        let policy = WaitPolicy {
            initial_delay: Duration::ZERO,
            stable_for: Duration::ZERO,
            also_ready: Vec::new(),
            ..self.waits().policy(resource, Phase::Update)
        };
        self.poll_under(policy, poll, changed).await
    }

    /// The whole wait that would follow an update of the resource.
    pub async fn wait_until_healthy(
        &self,
        resource: &ResourceState<'_>,
        poll: impl AsyncFnMut() -> Result<Health, ProviderError>,
        changed: &dyn Fn(&Health),
    ) -> Result<(), ProviderError> {
        if resource.document.is_some_and(|document| matches!(document.wait, Wait::Never)) {
            return Ok(());
        }
        self.poll_under(self.waits().policy(resource, Phase::Update), poll, changed).await
    }

    async fn poll_under(
        &self,
        policy: WaitPolicy,
        mut poll: impl AsyncFnMut() -> Result<Health, ProviderError>,
        changed: &dyn Fn(&Health),
    ) -> Result<(), ProviderError> {
        let clock = self.context.clock;
        let (mut waiter, mut window) = Waiter::begin(policy.clone(), clock.now());
        let mut last = None;
        loop {
            self.context.sleep(window.latest).await?;
            let health = match poll().await {
                Ok(health) => Health { level: policy.level(&health), ..health },
                Err(error) if matches!(error.cause, Cause::Unreachable | Cause::OutcomeUnknown | Cause::Busy) => {
                    Health::new(Level::Pending, "not answering").saying(error.message)
                }
                Err(error) => return Err(error),
            };
            let Some(next) = waiter.saw(&health, clock.now())? else { return Ok(()) };
            if last.as_ref() != Some(&health) {
                changed(&health);
            }
            (window, last) = (next, Some(health));
        }
    }
}
