//! Time as a run experiences it. The sandbox makes it pass faster.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    origin: Instant,
    speed: f64,
}

/// One reading of the clock, for code that must not look at it again.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub at: Timestamp,
    /// The time since the run began.
    pub into_run: Duration,
    pub speed: f64,
}

impl Moment {
    /// A time ahead of this one was written by another clock, and counts by its distance too.
    pub fn is_within(self, span: Duration, of: Timestamp) -> bool {
        self.at.duration_since(of).unsigned_abs() < span.div_f64(self.speed)
    }
}

impl Clock {
    pub fn new(speed: f64) -> Self {
        Self { origin: Instant::now(), speed }
    }

    /// The time since the run began.
    pub fn now(&self) -> Duration {
        self.origin.elapsed().mul_f64(self.speed)
    }

    pub fn moment(&self) -> Moment {
        Moment { at: Timestamp::now(), into_run: self.now(), speed: self.speed }
    }

    /// The time since a moment that may lie in an earlier run.
    pub fn since(&self, moment: Timestamp) -> Duration {
        let elapsed = Timestamp::now().duration_since(moment);
        Duration::try_from(elapsed).unwrap_or_default().mul_f64(self.speed)
    }

    pub async fn sleep(&self, duration: Duration) {
        if !duration.is_zero() {
            tokio::time::sleep(duration.div_f64(self.speed)).await;
        }
    }

    pub async fn sleep_until(&self, moment: Duration) {
        self.sleep(moment.saturating_sub(self.now())).await;
    }
}
