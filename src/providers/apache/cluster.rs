//! The brokers of one connection: finding them, failing over among them, and keeping to their pace.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use kafka_protocol::messages::{BrokerId, MetadataRequest, MetadataResponse};
use tokio::sync::Semaphore;
use tokio_rustls::TlsConnector;

use super::calls::Call;
use super::sasl::Sasl;
use super::socket::{Address, Socket, no_reply};
use crate::providers::kafka::admin::Mode;
use crate::resource::{Cause, Context, ProviderError, Settings, Setup};
use crate::sync::locked;
use crate::units::{format_duration, seconds};

/// How long one server has to answer before the next is tried as well.
const HEAD_START: Duration = Duration::from_millis(250);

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
}

pub struct Cluster {
    name: String,
    access: Access,
    context: Arc<Context>,
    settings: Settings,
    /// From the spec, or else from the first broker that answered. Every new socket is held to it.
    id: OnceLock<String>,
    slots: Semaphore,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    brokers: BTreeMap<BrokerId, Address>,
    controller: Option<Address>,
    idle: HashMap<Address, Vec<Socket>>,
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
            known: Mutex::default(),
        };
        cluster.persist(|| cluster.context.unless_stopped(cluster.discover()).map(Result::flatten)).await?;
        let id = cluster.id.get().cloned().unwrap_or_default();
        Ok((cluster, id))
    }

    pub fn brokers(&self) -> Vec<BrokerId> {
        self.known().brokers.keys().copied().collect()
    }

    /// What the controller is given for a change: short of our own timeout, so that its answer arrives.
    pub fn timeout_ms(&self) -> i32 {
        i32::try_from(self.settings.request_timeout().as_millis() * 9 / 10).unwrap_or(i32::MAX)
    }

    /// Makes the next request look for the controller afresh.
    pub fn forget_controller(&self) {
        self.known().controller = None;
    }

    pub async fn read<C: Call>(&self, route: Route, request: &C) -> Result<C::Response, ProviderError> {
        self.persist(|| self.attempt(route, request, false)).await
    }

    /// A write is tried again only if it never left. A validation is a read.
    pub async fn change<C: Call>(&self, request: &C, mode: Mode) -> Result<C::Response, ProviderError> {
        self.persist(|| self.attempt(Route::Controller, request, mode == Mode::Write)).await
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        locked(&self.known)
    }

    async fn persist<T, F: Future<Output = Result<T, ProviderError>>>(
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
            self.context.sleep(delays.next().unwrap_or(left).min(left)).await?;
        }
    }

    async fn attempt<C: Call>(&self, route: Route, request: &C, writes: bool) -> Result<C::Response, ProviderError> {
        let ready = async {
            let slot = self.slots.acquire().await.map_err(|_| ProviderError::stopped())?;
            self.take_turn().await;
            Ok::<_, ProviderError>((slot, self.socket(route).await.inspect_err(|_| self.forget_controller())?))
        };
        let (_slot, mut socket) = self.context.unless_stopped(ready).await??;
        let (address, started) = (socket.address.clone(), Instant::now());
        let exchange = self.in_time(&address, socket.call(request));
        let outcome = if writes {
            self.context.may_write().await?;
            exchange.await
        } else {
            self.context.unless_stopped(exchange).await?
        };
        let result = if outcome.is_ok() { "answered" } else { "no reply" };
        tracing::debug!("{:?} {address} -> {result} in {}", C::KEY, format_duration(started.elapsed()));
        let mut known = self.known();
        match outcome {
            Ok(response) => {
                let pause = Duration::from_millis(u64::try_from(C::throttle_ms(&response)).unwrap_or(0));
                known.next_turn = known.next_turn.max(self.context.clock.now() + pause);
                known.idle.entry(address).or_default().push(socket);
                Ok(response)
            }
            Err(error) => {
                known.controller = None;
                known.idle.remove(&address);
                Err(if writes && error.cause == Cause::Unreachable {
                    error.because(Cause::OutcomeUnknown)
                } else {
                    error
                })
            }
        }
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
        work: impl Future<Output = Result<T, ProviderError>>,
    ) -> Result<T, ProviderError> {
        let limit = self.settings.request_timeout();
        let late = |_| no_reply(address, &io::Error::other(format!("timed out after {}", format_duration(limit))));
        tokio::time::timeout(limit, work).await.map_err(late)?
    }

    async fn socket(&self, route: Route) -> Result<Socket, ProviderError> {
        if self.known().controller.is_none() {
            self.discover().await?;
        }
        let address = {
            let mut known = self.known();
            let address = match route {
                Route::Controller => known.controller.clone(),
                Route::Broker(id) => known.brokers.get(&id).cloned(),
            };
            let address =
                address.ok_or_else(|| ProviderError::new(Cause::Unreachable, "the broker that it needs is down"))?;
            while let Some(mut socket) = known.idle.get_mut(&address).and_then(Vec::pop) {
                if socket.is_fresh() {
                    return Ok(socket);
                }
            }
            address
        };
        let advise = |error: ProviderError| match error.cause {
            Cause::Unreachable if !self.access.bootstrap.contains(&address) => {
                error.advising("the brokers give this address in `advertised.listeners`")
            }
            _ => error,
        };
        Ok(self.dial(&address).await.map_err(advise)?.0)
    }

    /// Learns the brokers and the controller from whichever server answers first.
    async fn discover(&self) -> Result<(), ProviderError> {
        let mut candidates = self.access.bootstrap.clone();
        candidates
            .extend(self.known().brokers.values().filter(|known| !self.access.bootstrap.contains(known)).cloned());
        let mut waiting = candidates.iter();
        let mut dialing = FuturesUnordered::new();
        let mut errors = Vec::new();
        let (socket, metadata) = loop {
            dialing.extend(waiting.next().map(|address| self.dial(address)));
            match tokio::time::timeout(HEAD_START, dialing.next()).await {
                Ok(Some(Ok(answered))) => break answered,
                Ok(Some(Err(error))) if error.cause == Cause::Unreachable => errors.push(error.message),
                Ok(Some(Err(error))) => return Err(error),
                Ok(None) => return Err(ProviderError::new(Cause::Unreachable, errors.join("; "))),
                Err(_still_dialing) => {}
            }
        };
        let mut known = self.known();
        let listed = metadata.brokers.iter().filter_map(|broker| {
            Some((broker.node_id, Address { host: broker.host.to_string(), port: broker.port.try_into().ok()? }))
        });
        known.brokers = listed.collect();
        // During an election there is none, and any broker can still be read from.
        known.controller = Some(known.brokers.get(&metadata.controller_id).unwrap_or(&socket.address).clone());
        known.idle.entry(socket.address.clone()).or_default().push(socket);
        Ok(())
    }

    /// A socket that is signed in, and known to lead to this cluster.
    async fn dial(&self, address: &Address) -> Result<(Socket, MetadataResponse), ProviderError> {
        let opening = async {
            let mut socket = Socket::open(address, self.access.tls.as_ref()).await?;
            if let Some(sasl) = &self.access.sasl {
                sasl.sign_in(&mut socket).await.map_err(|error| match error.cause {
                    Cause::Denied => {
                        error.advising(&format!("check the credentials of the connection `{}`", self.name))
                    }
                    _ => error,
                })?;
            }
            let no_topics = MetadataRequest::default().with_topics(Some(vec![])).with_allow_auto_topic_creation(false);
            let metadata = socket.call(&no_topics).await.map_err(|error| match self.access.sasl {
                None if error.cause == Cause::Unreachable => error.advising("if this listener uses SASL, set `sasl`"),
                _ => error,
            })?;
            Ok((socket, metadata))
        };
        let (socket, metadata) = self.in_time(address, opening).await?;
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
