//! Keeps within a cluster's quota on creating and deleting partitions.
//!
//! Past that quota Kafka REST answers no error: it holds each request until the broker takes it, and holds others
//! behind those. Writes that were sent together then all time out, so they are sent one at a time instead.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Semaphore};

use crate::http::TIMED_OUT;
use crate::resource::{Cause, ProviderError};
use crate::units::seconds;

/// A write that takes longer was held back.
const SLOW: Duration = seconds(5);
const PROMPT: Duration = Duration::from_millis(500);
/// So many prompt answers in a row show that no quota is in the way.
const PROOF: u32 = 20;
/// The code of a broker's error that may pass, such as a timeout.
const RETRIABLE: &str = "50003";

pub struct PartitionQuota {
    /// Writes wait here and not in the HTTP client, so that they can still be held back.
    slots: Semaphore,
    alone: Mutex<()>,
    /// How many prompt answers are still needed before writes go together again.
    owed: AtomicU32,
}

impl PartitionQuota {
    pub fn new(concurrency: usize) -> Self {
        Self { slots: Semaphore::new(concurrency), alone: Mutex::default(), owed: AtomicU32::new(0) }
    }

    fn is_felt(&self) -> bool {
        self.owed.load(Ordering::Relaxed) > 0
    }

    /// Runs a write that adds or removes partitions, in its turn.
    pub async fn spend<T>(&self, write: impl Future<Output = Result<T, ProviderError>>) -> Result<T, ProviderError> {
        let _slot = self.slots.acquire().await;
        let _alone = if self.is_felt() { Some(self.alone.lock().await).filter(|_| self.is_felt()) } else { None };
        let started = Instant::now();
        let answer = write.await;
        let took = started.elapsed();
        let owed = |owed: u32| match &answer {
            Err(error) if is_stall(error) => Some(PROOF),
            Ok(_) if took < PROMPT => owed.checked_sub(1),
            Ok(_) if took > SLOW || owed > 0 => Some(PROOF),
            _ => None,
        };
        self.owed.fetch_update(Ordering::Relaxed, Ordering::Relaxed, owed).ok();
        answer.map_err(|error| self.excuse(error))
    }

    /// While the quota is felt, a request that stalled is worth another try, for as long as the wait policy allows.
    pub fn excuse(&self, error: ProviderError) -> ProviderError {
        if !(self.is_felt() && is_stall(&error)) {
            return error;
        }
        let may_have_acted = error.cause == Cause::OutcomeUnknown && !error.message.contains("throttling quota");
        let what = error.message.split("; ").next().unwrap_or_default();
        let message = format!("the cluster is holding requests back, as under a quota on partition changes ({what})");
        ProviderError { message, ..error.because(if may_have_acted { Cause::OutcomeUnknown } else { Cause::Busy }) }
    }
}

fn is_stall(error: &ProviderError) -> bool {
    error.has_code(TIMED_OUT) || error.has_code(RETRIABLE) || error.status == Some(429)
}
