use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Health, Level};
use crate::units::{Period, minutes, seconds};

/// What a wait follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WaitPolicy {
    pub timeout: Duration,
    pub initial_delay: Duration,
    pub interval: Duration,
    pub backoff: f64,
    pub max_interval: Duration,
    pub stable_for: Duration,
    pub tolerate_failure_for: Duration,
    /// A shorter time for a lasting failure, unless the user has given `tolerate_failure_for`.
    pub tolerate_lasting_failure_for: Option<Duration>,
    pub also_ready: Vec<String>,
}

impl Default for WaitPolicy {
    /// Suits an object that is ready as soon as it can be read.
    fn default() -> Self {
        Self {
            timeout: minutes(10),
            initial_delay: Duration::ZERO,
            interval: Duration::from_millis(250),
            backoff: 1.5,
            max_interval: seconds(10),
            stable_for: Duration::ZERO,
            tolerate_failure_for: Duration::ZERO,
            tolerate_lasting_failure_for: None,
            also_ready: Vec::new(),
        }
    }
}

impl WaitPolicy {
    /// Field by field, the later layer wins.
    pub fn under<'a>(mut self, layers: impl Iterator<Item = &'a WaitOverrides>) -> Self {
        let set = |field: &mut Duration, value: Option<Period>| *field = value.map_or(*field, |period| period.0);
        let mut cap = None;
        for layer in layers {
            set(&mut self.timeout, layer.timeout);
            set(&mut self.initial_delay, layer.initial_delay);
            set(&mut self.interval, layer.interval);
            set(&mut self.stable_for, layer.stable_for);
            set(&mut self.tolerate_failure_for, layer.tolerate_failure_for);
            self.tolerate_lasting_failure_for.take_if(|_| layer.tolerate_failure_for.is_some());
            self.backoff = layer.backoff.unwrap_or(self.backoff);
            self.also_ready = layer.also_ready.clone().unwrap_or(self.also_ready);
            cap = layer.max_interval.or(cap);
        }
        // An interval that the user asks for is not cut down by a cap that they did not.
        self.max_interval = cap.map_or(self.max_interval.max(self.interval), |cap| cap.0);
        self
    }

    /// The gaps between polls.
    pub fn gaps(&self) -> impl Iterator<Item = Duration> + use<> {
        let (backoff, cap) = (self.backoff, self.max_interval);
        std::iter::successors(Some(self.interval.min(cap)), move |gap| Some(gap.mul_f64(backoff).min(cap)))
    }

    pub fn level(&self, health: &Health) -> Level {
        let also_ready = self.also_ready.iter().any(|state| state.eq_ignore_ascii_case(&health.state));
        if also_ready { Level::Ready } else { health.level }
    }
}

// Some fields of a wait policy, to lay over others. A doc comment here would be shown to users.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct WaitOverrides {
    /// How long the wait may take in total before it fails.
    pub timeout: Option<Period>,
    /// The pause before the first poll.
    pub initial_delay: Option<Period>,
    /// The gap between the first two polls.
    pub interval: Option<Period>,
    /// Each gap is this many times as long as the one before.
    pub backoff: Option<f64>,
    /// The longest gap between polls. If you set only a longer `interval`, this limit rises to match it.
    pub max_interval: Option<Period>,
    /// The wait succeeds once the object has been ready for this long without a break.
    pub stable_for: Option<Period>,
    /// The wait fails once the object has been failed for this long without a break.
    pub tolerate_failure_for: Option<Period>,
    /// Further states of the server that count as ready.
    pub also_ready: Option<Vec<String>>,
}

impl WaitOverrides {
    pub const FIELDS: [&str; 8] = [
        "timeout",
        "initial_delay",
        "interval",
        "backoff",
        "max_interval",
        "stable_for",
        "tolerate_failure_for",
        "also_ready",
    ];

    /// The fields that no wait could follow, each with the reason.
    pub fn errors(&self) -> Vec<(&'static str, String)> {
        let gaps = [("interval", self.interval), ("max_interval", self.max_interval)];
        let too_short = gaps.into_iter().filter(|(_, gap)| gap.is_some_and(|gap| gap.0 < Duration::from_millis(1)));
        let mut errors: Vec<_> =
            too_short.map(|(field, _)| (field, format!("`{field}` must be 1ms or more"))).collect();
        if self.backoff.is_some_and(|backoff| !(1.0..=100.0).contains(&backoff)) {
            errors.push(("backoff", "`backoff` must be between 1 and 100".into()));
        }
        errors
    }
}
