//! The lock on an object store: an object that its holder keeps rewriting, and that anyone may take once that stops.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hyper::body::Bytes;
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::object::{Content, Object, WriteError};
use crate::resource::{Expiry, WriteGate};
use crate::secret::random_bytes;
use crate::state::holder;
use crate::units::{format_duration, seconds};

/// A store tells the time in whole seconds.
const CLOCK_GRAIN: Duration = seconds(1);
/// A lease that cannot be given back ends by itself, so that is not worth a long wait.
const LONGEST_RELEASE: Duration = seconds(10);

/// What the lock object holds.
#[derive(Serialize, Deserialize)]
struct Claim {
    holder: String,
    lease_ms: u64,
    released: bool,
    /// With `renewals`, makes each version differ from every other: S3's entity tag is a digest of the content.
    run: String,
    renewals: u64,
}

pub enum Refusal {
    Held(String),
    Failed(String),
}

pub struct Lease {
    /// The last holder never gave it back, and may only be suspended.
    pub taken_over: bool,
    release: CancellationToken,
    keeper: JoinHandle<()>,
}

struct Keeper {
    object: Object,
    claim: Claim,
    length: Duration,
    write_gate: Arc<WriteGate>,
}

impl Claim {
    fn bytes(&self) -> Bytes {
        serde_json::to_vec_pretty(self).expect("a claim is plain data").into()
    }
}

/// Who has not given the lock back, and how much of their lease is left.
fn last_holder(lock: &Content, usual_length: Duration) -> Option<(String, Duration)> {
    let (holder, length) = match serde_json::from_slice::<Claim>(&lock.bytes) {
        Ok(claim) if claim.released => return None,
        Ok(claim) => (claim.holder, Duration::from_millis(claim.lease_ms)),
        Err(_) => ("an unknown program".into(), usual_length),
    };
    Some((holder, (length + CLOCK_GRAIN).saturating_sub(lock.age)))
}

impl Lease {
    /// From here on, the gate stays open only as long as the lease does.
    pub async fn take(mut object: Object, length: Duration, write_gate: Arc<WriteGate>) -> Result<Self, Refusal> {
        let last = object.read().await.map_err(Refusal::Failed)?.and_then(|lock| last_holder(&lock, length));
        if let Some((holder, left)) = last.as_ref().filter(|(_, left)| !left.is_zero()) {
            let left = format_duration(*left);
            return Err(Refusal::Held(format!("{holder} (if that run is dead, its lease ends in {left})")));
        }
        let claim = Claim {
            holder: holder::this_run(),
            lease_ms: length.as_millis().try_into().unwrap_or(u64::MAX),
            released: false,
            run: format!("{:032x}", u128::from_le_bytes(random_bytes())),
            renewals: 0,
        };
        let mut keeper = Keeper { object, claim, length, write_gate };
        match keeper.renew(&|| ()).await {
            Ok(()) => {}
            Err(WriteError::Conflict) => return Err(Refusal::Held(keeper.rival().await)),
            Err(WriteError::Failed(reason)) => return Err(Refusal::Failed(reason)),
        }
        if keeper.object.ignores_conditions(keeper.claim.bytes()).await {
            keeper.release().await;
            return Err(Refusal::Failed(
                "the server ignores conditional writes, so two runs could overwrite each other; upgrade it, or use another store"
                    .into(),
            ));
        }
        let release = CancellationToken::new();
        Ok(Self { taken_over: last.is_some(), keeper: tokio::spawn(keeper.keep(release.clone())), release })
    }

    pub async fn is_held(mut object: Object, usual_length: Duration) -> bool {
        let lock = object.read().await.ok().flatten();
        lock.and_then(|lock| last_holder(&lock, usual_length)).is_some_and(|(_, left)| !left.is_zero())
    }

    pub async fn release(self) {
        self.release.cancel();
        timeout(LONGEST_RELEASE, self.keeper).await.ok();
    }
}

impl Keeper {
    /// A renewal that comes late is still good: being conditional, it proves that nobody took the lock meanwhile.
    async fn keep(mut self, release: CancellationToken) {
        let write_gate = Arc::clone(&self.write_gate);
        while release.run_until_cancelled(sleep(self.length / 4)).await.is_some() {
            let pause = OnceLock::new();
            let reason = match self.renew(&|| _ = pause.get_or_init(|| write_gate.pause())).await {
                Ok(()) => continue,
                Err(WriteError::Conflict) => {
                    format!("this run's lease ran out, and the lock was taken by {}", self.rival().await)
                }
                Err(WriteError::Failed(reason)) => format!("the lease on its lock could not be renewed: {reason}"),
            };
            return write_gate.revoke(reason);
        }
        self.release().await;
    }

    async fn renew(&mut self, troubled: &(dyn Fn() + Sync)) -> Result<(), WriteError> {
        // The last quarter is left for writes that are on their way to land.
        let expiry = Expiry::after(self.length * 3 / 4);
        self.claim.renewals += 1;
        self.object.write(self.claim.bytes(), self.length / 2, troubled).await?;
        self.write_gate.extend_to(expiry);
        Ok(())
    }

    /// Stores have no conditional delete, so the object stays and says that it is free.
    async fn release(&mut self) {
        self.claim.released = true;
        self.object.write(self.claim.bytes(), seconds(2), &|| ()).await.ok();
    }

    async fn rival(&mut self) -> String {
        let lock = self.object.read().await.ok().flatten();
        let claim = lock.and_then(|lock| serde_json::from_slice::<Claim>(&lock.bytes).ok());
        claim.map_or_else(|| holder::UNKNOWN.into(), |claim| claim.holder)
    }
}
