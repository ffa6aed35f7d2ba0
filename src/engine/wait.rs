//! Waiting for a goal under a policy.

use std::collections::HashMap;
use std::time::Duration;

use super::resource_state::ResourceState;
use crate::resource::{Cause, Health, Level, Phase, ProviderError, WaitOverrides, WaitPolicy};
use crate::spec::Wait;
use crate::units::format_duration;

/// What is laid over a kind's own wait policy.
#[derive(Clone, Copy)]
pub struct WaitLayers<'a> {
    /// The `applies_to` policies, by kind.
    pub defaults: &'a HashMap<String, WaitOverrides>,
    pub overrides: &'a [WaitOverrides],
}

impl WaitLayers<'_> {
    /// Field by field, the later wins: the kind, `applies_to`, the resource, the environment, the flags.
    pub fn policy(self, resource: &ResourceState, phase: Phase) -> WaitPolicy {
        let own = resource.document.and_then(|document| match &document.wait {
            Wait::Under(overrides) => Some(overrides.as_ref()),
            Wait::Never | Wait::ByDefault => None,
        });
        let layers = self.defaults.get(&resource.address.kind).into_iter().chain(own).chain(self.overrides);
        resource.kind.wait_policy(resource.desired.as_deref(), phase).under(layers)
    }
}

/// When a read may be made, counted from now.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub earliest: Duration,
    pub latest: Duration,
}

/// One wait. It is told what each poll found, and says when to poll next.
pub struct Waiter {
    policy: WaitPolicy,
    gaps: Box<dyn Iterator<Item = Duration> + Send>,
    deadline: Duration,
    /// When `stable_for` or the tolerance of a failure ends it, if nothing changes.
    decided_at: Duration,
    /// The level of the latest polls, and when the first of them was made.
    streak: (Level, Duration),
}

impl Waiter {
    /// The waiter, and the window for its first poll.
    pub fn begin(policy: WaitPolicy, now: Duration) -> (Self, Window) {
        let delay = policy.initial_delay.min(policy.timeout);
        let waiter = Self {
            gaps: Box::new(policy.gaps()),
            deadline: now + policy.timeout,
            decided_at: Duration::MAX,
            streak: (Level::Pending, now),
            policy,
        };
        (waiter, Window { earliest: delay, latest: delay })
    }

    /// Until it ends, one way or the other, if what the last poll found lasts.
    pub fn left(&self, now: Duration) -> Duration {
        self.deadline.min(self.decided_at).saturating_sub(now)
    }

    /// `None` once the goal is met.
    pub fn saw(&mut self, health: &Health, now: Duration) -> Result<Option<Window>, ProviderError> {
        if health.level != self.streak.0 {
            self.streak = (health.level, now);
        }
        let lasted = now - self.streak.1;
        let WaitPolicy { timeout, stable_for, tolerate_failure_for, tolerate_lasting_failure_for, .. } = self.policy;
        let tolerate_failure_for =
            tolerate_lasting_failure_for.filter(|_| health.lasting).unwrap_or(tolerate_failure_for);
        let decisive = match health.level {
            Level::Ready if lasted >= stable_for => return Ok(None),
            Level::Ready => stable_for - lasted,
            Level::Failed if tolerate_failure_for.is_zero() => {
                return Err(ProviderError::new(Cause::Unhealthy, format!("it is {health}")));
            }
            Level::Failed if lasted >= tolerate_failure_for => {
                let limit = format_duration(tolerate_failure_for);
                return Err(ProviderError::new(
                    Cause::Unhealthy,
                    format!("it stayed failed for {limit} (tolerate_failure_for); it is {health}"),
                ));
            }
            Level::Failed => tolerate_failure_for - lasted,
            Level::Pending => Duration::MAX,
        };
        if now >= self.deadline {
            let unstable = format!(
                ", for {} of the {} that stable_for asks",
                format_duration(lasted),
                format_duration(stable_for)
            );
            let unstable = if health.level == Level::Ready { unstable.as_str() } else { "" };
            return Err(ProviderError::new(
                Cause::TimedOut,
                format!("timed out after {}; it is {health}{unstable}", format_duration(timeout)),
            ));
        }
        self.decided_at = now.saturating_add(decisive);
        let latest = self.gaps.next().unwrap_or(self.policy.max_interval).min(self.left(now));
        // Past half its gap, a waiter joins a read that is being made for another.
        Ok(Some(Window { earliest: latest / 2, latest }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::{minutes, seconds};

    /// The seconds at which it polled, and how it ended.
    fn follow(policy: WaitPolicy, level_at: impl Fn(u64) -> Level) -> (Vec<u64>, Result<(), String>) {
        let (mut waiter, mut window) = Waiter::begin(policy, Duration::ZERO);
        let (mut now, mut polls) = (Duration::ZERO, Vec::new());
        loop {
            now += window.latest;
            polls.push(now.as_secs());
            match waiter.saw(&Health::new(level_at(now.as_secs()), "STATE").saying("why"), now) {
                Ok(Some(next)) => window = next,
                ending => return (polls, ending.map(drop).map_err(|error| error.message)),
            }
        }
    }

    fn policy() -> WaitPolicy {
        WaitPolicy {
            timeout: minutes(1),
            interval: seconds(2),
            backoff: 2.0,
            max_interval: seconds(10),
            ..WaitPolicy::default()
        }
    }

    #[test]
    fn gaps_grow_to_their_cap_and_the_last_poll_is_at_the_deadline() {
        let (polls, ending) = follow(WaitPolicy { initial_delay: seconds(5), ..policy() }, |_| Level::Pending);
        assert_eq!(polls, [5, 7, 11, 19, 29, 39, 49, 59, 60]);
        assert_eq!(ending, Err("timed out after 1m; it is STATE: why".into()));
    }

    #[test]
    fn what_is_ready_at_once_is_not_waited_for() {
        assert_eq!(follow(policy(), |_| Level::Ready), (vec![0], Ok(())));
    }

    #[test]
    fn a_failure_restarts_the_stable_time_and_the_wait_ends_as_soon_as_that_is_over() {
        let policy = WaitPolicy { stable_for: seconds(15), tolerate_failure_for: seconds(30), ..policy() };
        let flapping = |second| if (5..20).contains(&second) { Level::Failed } else { Level::Ready };
        assert_eq!(follow(policy, flapping), (vec![0, 2, 6, 14, 24, 34, 39], Ok(())));
    }

    #[test]
    fn the_time_left_is_that_of_the_limit_which_comes_first() {
        let policy = WaitPolicy { stable_for: seconds(15), tolerate_failure_for: seconds(30), ..policy() };
        let mut waiter = Waiter::begin(policy, Duration::ZERO).0;
        let (pending, failed, ready) = (Level::Pending, Level::Failed, Level::Ready);
        for (now, level, left) in
            [(0, pending, 60), (5, failed, 30), (15, failed, 20), (20, pending, 40), (25, ready, 15), (35, failed, 25)]
        {
            waiter.saw(&Health::new(level, "STATE"), seconds(now)).unwrap();
            assert_eq!(waiter.left(seconds(now)), seconds(left), "at {now}");
        }
    }

    #[test]
    fn only_an_unbroken_failure_ends_the_wait() {
        let policy = WaitPolicy { tolerate_failure_for: seconds(12), ..policy() };
        let (polls, ending) = follow(policy, |second| if second == 6 { Level::Pending } else { Level::Failed });
        assert_eq!(polls, [0, 2, 6, 14, 24, 26]);
        assert_eq!(ending, Err("it stayed failed for 12s (tolerate_failure_for); it is STATE: why".into()));
    }
}
