//! The brokers of one connection: finding them, failing over among them, and keeping to their pace.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::FutureExt;
use kafka_protocol::messages::{BrokerId, MetadataResponse};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_rustls::TlsConnector;

use super::calls::{AnyCall, AnyReply, Call, metadata_of};
use super::discovery::{View, choose};
use super::pool::Pool;
use super::sasl::Sasl;
use super::socket::{Address, Socket, no_reply};
use crate::providers::kafka::admin::Mode;
use crate::resource::{Cause, Context, ProviderError, Settings, Setup};
use crate::sync::locked;
use crate::units::{format_duration, minutes, seconds};

/// One of several brokers may be fenced at any time, so it is chosen anew after this long.
const CHOSEN_FOR: Duration = seconds(30);
/// How many other brokers a second read asks.
const WITNESSES: usize = 2;
/// What each piece of a reply adds to its deadline, so that a large one gets through a slow network.
const TIME_FOR_A_PIECE: Duration = seconds(1);
/// How long a run that is stopping still waits for the reply to a write.
const GRACE: Duration = seconds(3);
const LONGEST_THROTTLE: Duration = minutes(5);

/// How to reach a cluster.
pub struct Access {
    pub bootstrap: Vec<Address>,
    pub tls: Option<TlsConnector>,
    pub sasl: Option<Sasl>,
}

#[derive(Clone, Copy)]
pub enum Route {
    /// The controller, or under KRaft the broker that stands in for it. Reads go there too, so that they see writes.
    Controller,
    Broker(BrokerId),
    /// A broker that is asked only once, as others can answer in its place.
    Witness(BrokerId),
}

pub struct Cluster {
    name: String,
    access: Access,
    context: Arc<Context>,
    settings: Settings,
    /// From the spec, or else from the first broker that answered. Every new socket is held to it.
    id: OnceLock<String>,
    slots: Semaphore,
    pool: Pool,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    brokers: BTreeMap<BrokerId, Address>,
    controller: Option<Address>,
    forwards: bool,
    /// When the controller's stand-in is to be chosen anew.
    expiry: Option<Instant>,
    /// Brokers that have left a request unanswered, as one does that has lost the controller.
    failed: HashSet<Address>,
    /// When the next request may leave, by the run's clock.
    next_turn: Duration,
}

impl Cluster {
    /// The cluster and its id.
    pub async fn connect(access: Access, id: Option<&str>, setup: &Setup) -> Result<(Self, String), ProviderError> {
        let cluster = Self {
            name: setup.name.clone(),
            access,
            context: Arc::clone(&setup.context),
            settings: setup.settings.clone(),
            id: id.map_or_else(OnceLock::new, |id| id.to_owned().into()),
            slots: Semaphore::new(setup.context.concurrency),
            pool: Pool::of(setup.context.sockets.share),
            known: Mutex::default(),
        };
        cluster.persist(|| cluster.context.unless_stopped(cluster.discover()).map(Result::flatten)).await?;
        let id = cluster.id.get().cloned().unwrap_or_default();
        Ok((cluster, id))
    }

    pub fn is_confluent_cloud(&self) -> bool {
        self.id.get().is_some_and(|id| id.starts_with("lkc-"))
    }

    /// As opposed to a controller that every broker passes writes on to.
    pub fn has_zookeeper(&self) -> bool {
        !self.known().forwards
    }

    pub fn brokers(&self) -> Vec<BrokerId> {
        self.known().brokers.keys().copied().collect()
    }

    /// What the controller is given for a change: short of our own timeout, so that its answer arrives.
    pub fn timeout_ms(&self) -> i32 {
        i32::try_from(self.settings.request_timeout().as_millis() * 9 / 10).unwrap_or(i32::MAX)
    }

    /// A few brokers besides the one that reads go to.
    pub fn witnesses(&self) -> Vec<Route> {
        let known = self.known();
        let others = known.brokers.iter().filter(|(_, address)| Some(*address) != known.controller.as_ref());
        others.map(|(id, _)| Route::Witness(*id)).take(WITNESSES).collect()
    }

    /// Makes the next request look for the controller afresh, and by preference through another broker.
    pub fn distrust_controller(&self) {
        let mut known = self.known();
        let distrusted = known.controller.take();
        known.failed.extend(distrusted);
    }

    pub async fn read<C: Call>(&self, route: Route, request: &C) -> Result<C::Response, ProviderError> {
        self.read_any(route, request).await.map(AnyReply::into_response::<C>)
    }

    /// A write is tried again only if it never left. A validation is a read.
    pub async fn change<C: Call>(&self, request: &C, mode: Mode) -> Result<C::Response, ProviderError> {
        self.change_at(Route::Controller, request, mode).await
    }

    /// A broker's own settings are changed only through that broker.
    pub async fn change_at<C: Call>(
        &self,
        route: Route,
        request: &C,
        mode: Mode,
    ) -> Result<C::Response, ProviderError> {
        self.send(route, request, mode == Mode::Write).await.map(AnyReply::into_response::<C>)
    }

    /// A write that one broker must take itself, such as a group's coordinator. It is sent once, as that broker may
    /// be down for long.
    pub async fn write_to<C: Call>(&self, route: Route, request: &C) -> Result<C::Response, ProviderError> {
        self.attempt(route, request, true).await.map(AnyReply::into_response::<C>)
    }

    /// Ends early if the run is stopped.
    pub async fn sleep(&self, delay: Duration) -> Result<(), ProviderError> {
        self.context.sleep(delay).await
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        locked(&self.known)
    }

    /// Repeats the attempt while it ends in `Cause::Unreachable`, for as long as `retry_for` allows.
    pub async fn persist<T, F: Future<Output = Result<T, ProviderError>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T, ProviderError> {
        let backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(100)).with_max_delay(seconds(2));
        let mut delays = backoff.with_jitter().without_max_times().build();
        let mut deadline = None;
        loop {
            let error = match attempt().await {
                Err(error) if error.cause == Cause::Unreachable => error,
                outcome => return outcome,
            };
            let now = self.context.clock.now();
            let left = deadline.get_or_insert(now.saturating_add(self.settings.retry_for())).saturating_sub(now);
            if left.is_zero() {
                return Err(error.advising(&format!("check the network and the connection `{}`", self.name)));
            }
            self.context.announce_retries(&self.name, &error, left);
            self.context.sleep(delays.next().unwrap_or(left).min(left)).await?;
        }
    }

    async fn read_any(&self, route: Route, request: &dyn AnyCall) -> Result<AnyReply, ProviderError> {
        match route {
            Route::Witness(_) => self.attempt(route, request, false).await,
            _ => self.send(route, request, false).await,
        }
    }

    async fn send(&self, route: Route, request: &dyn AnyCall, writes: bool) -> Result<AnyReply, ProviderError> {
        self.persist(|| self.attempt(route, request, writes)).await
    }

    async fn attempt(&self, route: Route, request: &dyn AnyCall, writes: bool) -> Result<AnyReply, ProviderError> {
        let ready = async {
            let slot = self.slots.acquire().await.map_err(|_| ProviderError::stopped())?;
            self.take_turn().await;
            Ok::<_, ProviderError>((slot, self.socket(route).await.inspect_err(|_| self.known().controller = None)?))
        };
        let (_slot, (_lease, mut socket)) = self.context.unless_stopped(ready).await??;
        let (address, started) = (socket.address.clone(), Instant::now());
        let pieces = Arc::clone(&socket.pieces);
        pieces.store(0, Ordering::Relaxed);
        let exchange = self.in_time(&address, &pieces, socket.send(request));
        let outcome = if writes {
            self.context.may_write().await?;
            tokio::select! {
                outcome = exchange => outcome,
                () = self.end_of_grace() => Err(no_reply(&address, &io::Error::other("the run was stopped"))),
            }
        } else {
            self.context.unless_stopped(exchange).await?
        };
        let result = if outcome.is_ok() { "answered" } else { "no reply" };
        tracing::debug!("{:?} {address} -> {result} in {}", request.api().key, format_duration(started.elapsed()));
        let mut known = self.known();
        match outcome {
            Ok(reply) => {
                let pause = Duration::from_millis(u64::try_from(reply.throttle_ms).unwrap_or(0));
                known.next_turn = known.next_turn.max(self.context.clock.now() + pause.min(LONGEST_THROTTLE));
                self.pool.put(socket);
                Ok(reply)
            }
            Err(error) => {
                known.controller = None;
                self.pool.close(&address);
                known.failed.insert(address);
                Err(if writes && error.cause == Cause::Unreachable {
                    error.because(Cause::OutcomeUnknown)
                } else {
                    error
                })
            }
        }
    }

    async fn end_of_grace(&self) {
        self.context.unless_stopped(std::future::pending::<()>()).await.ok();
        tokio::time::sleep(GRACE).await;
    }

    /// Waits out the brokers' throttling and the user's `requests_per_second`.
    async fn take_turn(&self) {
        let gap = self.settings.requests_per_second.map_or(Duration::ZERO, |rate| seconds(1).div_f64(rate));
        let turn = {
            let mut known = self.known();
            let turn = known.next_turn.max(self.context.clock.now());
            known.next_turn = turn + gap;
            turn
        };
        self.context.clock.sleep_until(turn).await;
    }

    async fn in_time<T>(
        &self,
        address: &Address,
        pieces: &AtomicU32,
        work: impl Future<Output = Result<T, ProviderError>>,
    ) -> Result<T, ProviderError> {
        let (started, mut work) = (Instant::now(), pin!(work));
        loop {
            let limit =
                self.settings.request_timeout().saturating_add(TIME_FOR_A_PIECE * pieces.load(Ordering::Relaxed));
            let Some(left) = limit.checked_sub(started.elapsed()) else {
                return Err(no_reply(
                    address,
                    &io::Error::other(format!("timed out after {}", format_duration(limit))),
                ));
            };
            if let Ok(outcome) = tokio::time::timeout(left, &mut work).await {
                return outcome;
            }
        }
    }

    /// A permit for one of the sockets that all connections share. Whoever holds one must not wait for another.
    async fn lease(&self) -> Result<SemaphorePermit<'_>, ProviderError> {
        self.context.sockets.take().await.ok_or_else(ProviderError::stopped)
    }

    async fn socket(&self, route: Route) -> Result<(SemaphorePermit<'_>, Socket), ProviderError> {
        let is_due = {
            let mut known = self.known();
            known.controller.is_none() || known.expiry.take_if(|expiry| *expiry < Instant::now()).is_some()
        };
        if is_due {
            self.discover().await?;
        }
        let address = match route {
            Route::Controller => self.known().controller.clone(),
            Route::Broker(id) | Route::Witness(id) => self.known().brokers.get(&id).cloned(),
        };
        let address =
            address.ok_or_else(|| ProviderError::new(Cause::Unreachable, "the broker that it needs is down"))?;
        let lease = self.lease().await?;
        if let Some(socket) = self.pool.take(&address) {
            return Ok((lease, socket));
        }
        let advise = |error: ProviderError| match error.cause {
            Cause::Unreachable if !self.access.bootstrap.contains(&address) => {
                error.advising("the brokers give this address in `advertised.listeners`")
            }
            _ => error,
        };
        Ok((lease, self.dial(&address).await.map_err(advise)?.0))
    }

    /// Learns the brokers, and which of them to talk to.
    async fn discover(&self) -> Result<(), ProviderError> {
        let mut servers = self.access.bootstrap.clone();
        servers.extend(self.known().brokers.values().filter(|known| !self.access.bootstrap.contains(known)).cloned());
        let failed = self.known().failed.clone();
        let (chosen, view) = choose(servers, &failed, |address| self.view(address)).await?;
        if view.brokers.len() > 1 {
            tracing::debug!("the connection `{}` talks to {chosen}, of {} brokers", self.name, view.brokers.len());
        }
        let mut known = self.known();
        known.expiry = (view.forwards && view.brokers.len() > 1).then(|| Instant::now() + CHOSEN_FOR);
        (known.controller, known.brokers, known.forwards) = (Some(chosen), view.brokers, view.forwards);
        Ok(())
    }

    async fn view(&self, address: Address) -> Result<View, ProviderError> {
        let _lease = self.lease().await?;
        let (socket, metadata) = self.dial(&address).await?;
        let view = View::new(address, &metadata, socket.forwards());
        self.pool.put(socket);
        Ok(view)
    }

    /// A socket that is signed in, and known to lead to this cluster.
    async fn dial(&self, address: &Address) -> Result<(Socket, MetadataResponse), ProviderError> {
        let pieces = Arc::default();
        let opening = async {
            let mut socket = Socket::open(address, self.access.tls.as_ref(), Arc::clone(&pieces)).await?;
            if let Some(sasl) = &self.access.sasl {
                sasl.sign_in(&mut socket).await.map_err(|error| match error.cause {
                    Cause::Denied => {
                        error.advising(&format!("check the credentials of the connection `{}`", self.name))
                    }
                    _ => error,
                })?;
            }
            let metadata = socket.call(&metadata_of([])).await.map_err(|error| match self.access.sasl {
                None if error.cause == Cause::Unreachable => error.advising("if this listener uses SASL, set `sasl`"),
                _ => error,
            })?;
            Ok((socket, metadata))
        };
        let (socket, metadata) = self.in_time(address, &pieces, opening).await?;
        let reported = metadata.cluster_id.as_deref().filter(|id| !id.is_empty() && !metadata.brokers.is_empty());
        let reported =
            reported.ok_or_else(|| ProviderError::new(Cause::Unreachable, format!("{address} is still starting")))?;
        match self.id.get_or_init(|| reported.to_owned()) {
            id if id == reported => Ok((socket, metadata)),
            id => Err(ProviderError::refused(format!(
                "{address} belongs to the cluster {reported}, not to {id}; check `bootstrap_servers` and `cluster_id`"
            ))),
        }
    }
}
