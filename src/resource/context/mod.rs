mod sockets;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use url::Url;

use self::sockets::{Sockets, raise_open_file_limit};
use super::{ProviderError, WriteGate};
use crate::clock::Clock;
use crate::sync::locked;
use crate::units::format_duration;

/// What every client of one run shares.
pub struct Context {
    pub clock: Clock,
    /// Requests in flight for each connection.
    pub concurrency: usize,
    /// Where every request goes instead of its endpoint, under `--sandbox`.
    pub sandbox: Option<Url>,
    pub sockets: Sockets,
    pub write_gate: Arc<WriteGate>,
    stop: CancellationToken,
    writable: AtomicBool,
    /// By connection.
    access_spreads_until: Mutex<HashMap<String, Duration>>,
    /// The connections whose retries have been announced.
    retrying: Mutex<HashSet<String>>,
}

impl Context {
    pub fn new(clock: Clock, concurrency: usize) -> Self {
        Self {
            clock,
            concurrency,
            sandbox: None,
            sockets: Sockets::default(),
            write_gate: Arc::default(),
            stop: CancellationToken::new(),
            writable: AtomicBool::new(false),
            access_spreads_until: Mutex::default(),
            retrying: Mutex::default(),
        }
    }

    /// Lowers `concurrency` if so many connections would otherwise run out of open files. Set `sandbox` first.
    pub fn share_sockets_among(&mut self, connections: usize) {
        let ends = if self.sandbox.is_some() { 2 } else { 1 };
        self.sockets = Sockets::within(raise_open_file_limit(), connections, ends);
        self.concurrency = self.concurrency.min(self.sockets.share.max(1));
    }

    /// Until this is called, clients refuse to change anything.
    pub fn allow_writes(&self) {
        self.writable.store(true, Ordering::SeqCst);
    }

    /// A client asks this just before each write leaves. It waits while the state's store is in trouble.
    pub async fn may_write(&self) -> Result<(), ProviderError> {
        if self.unless_stopped(self.write_gate.granted()).await?.is_err() {
            Err(ProviderError::stopped())
        } else if self.writable.load(Ordering::SeqCst) {
            Ok(())
        } else {
            Err(ProviderError::refused("a write was attempted by a command that only reads"))
        }
    }

    /// Ends reads and waits. Writes that are in flight finish.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// Makes it stop when the token is cancelled, or at once if it has been.
    pub fn stop_with(&mut self, interrupt: &CancellationToken) {
        self.stop = interrupt.child_token();
    }

    pub async fn stop_when_revoked(self: Arc<Self>) {
        self.write_gate.revoked().await;
        self.stop();
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.is_cancelled()
    }

    pub async fn stopped(&self) {
        self.stop.cancelled().await;
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, ProviderError> {
        if self.is_stopped() {
            return Err(ProviderError::stopped());
        }
        self.stop.run_until_cancelled(work).await.ok_or_else(ProviderError::stopped)
    }

    pub async fn sleep(&self, duration: Duration) -> Result<(), ProviderError> {
        self.unless_stopped(self.clock.sleep(duration)).await
    }

    /// Says once for each connection why nothing seems to happen.
    pub fn announce_retries(&self, connection: &str, error: &ProviderError, patience: Duration) {
        if locked(&self.retrying).insert(connection.to_owned()) {
            tracing::info!("Trying again for up to {}: {error}", format_duration(patience));
        }
    }

    /// A key or a grant was just made, and may take this long to work for a connection.
    pub fn access_changed(&self, connection: &str, lag: Duration) {
        let mut spreading = locked(&self.access_spreads_until);
        let until = spreading.entry(connection.to_owned()).or_default();
        *until = (*until).max(self.clock.now() + lag);
    }

    /// Whether a 401 or 403 on a connection may be lag.
    pub fn access_is_spreading(&self, connection: &str) -> bool {
        locked(&self.access_spreads_until).get(connection).is_some_and(|until| self.clock.now() < *until)
    }
}
