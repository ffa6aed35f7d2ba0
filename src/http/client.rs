//! The HTTP client of one connection.

use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::Method;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap};
use tokio::sync::{Semaphore, SemaphorePermit};
use url::{Position, Url};

use super::endpoint::{resolve_link, with_segments};
use super::pacer::Pacer;
use super::reply::unusable_reply;
use super::transport::build_client;
use super::{Authenticator, Body, BodyError, Reply, Request, claims_of, parse_endpoint};
use crate::resource::{Cause, Context, ProviderError, Settings, Setup};
use crate::sync::locked;
use crate::tls::{Objection, Tls};
use crate::units::{format_duration, minutes, seconds};

/// The code of an error for a request that was sent and got no reply in time.
pub const TIMED_OUT: &str = "timed out";

const LONGEST_PAUSE: Duration = minutes(15);
/// What the rest of a write's reply still gets in a run that is stopping. It may hold an id or a secret.
const LAST_WORDS: Duration = seconds(5);

pub struct Http {
    name: String,
    base: Url,
    client: reqwest::Client,
    authenticator: Box<dyn Authenticator>,
    context: Arc<Context>,
    settings: Settings,
    slots: Semaphore,
    /// Held while waiting for a turn, so that turns go in order and one timer serves them all.
    queue: tokio::sync::Mutex<()>,
    condition: Mutex<Condition>,
}

struct Condition {
    pacer: Pacer,
    last_accepted: Duration,
    /// Since when, and until when, no request has had any reply.
    silence: Option<(Duration, Duration, ProviderError)>,
}

impl Http {
    pub fn new(
        setup: &Setup,
        endpoint: &str,
        authenticator: impl Authenticator + 'static,
    ) -> Result<Self, ProviderError> {
        Self::with_tls(setup, endpoint, authenticator, || Tls::of(&setup.settings))
    }

    /// For a client certificate, or other trust than `ca_file`. `tls` is asked only if requests go out over https.
    pub fn with_tls(
        setup: &Setup,
        endpoint: &str,
        authenticator: impl Authenticator + 'static,
        tls: impl FnOnce() -> Result<Tls, ProviderError>,
    ) -> Result<Self, ProviderError> {
        let base = parse_endpoint(endpoint).map_err(ProviderError::refused)?;
        let pacer = Pacer::new(setup.settings.requests_per_second);
        Ok(Self {
            name: setup.name.clone(),
            client: build_client(setup, setup.context.sandbox.as_ref().unwrap_or(&base), tls)?,
            base,
            authenticator: Box::new(authenticator),
            context: Arc::clone(&setup.context),
            settings: setup.settings.clone(),
            slots: Semaphore::new(setup.context.concurrency),
            queue: tokio::sync::Mutex::default(),
            condition: Mutex::new(Condition { pacer, last_accepted: Duration::ZERO, silence: None }),
        })
    }

    pub fn is_encrypted(&self) -> bool {
        self.base.scheme() == "https"
    }

    /// Signs in, and returns what the bearer token says, if that is a JWT.
    pub async fn claims(&self) -> Result<Option<serde_json::Value>, ProviderError> {
        let headers = self.context.unless_stopped(self.authenticator.headers()).await??;
        Ok(headers.get(AUTHORIZATION).and_then(|value| claims_of(value.to_str().ok()?.strip_prefix("Bearer ")?)))
    }

    pub fn concurrency(&self) -> usize {
        self.context.concurrency
    }

    pub fn is_rate_limited(&self) -> bool {
        locked(&self.condition).pacer.is_limited()
    }

    /// A request to the endpoint. Each segment is percent-encoded, and so cannot reach another route.
    pub fn request(&self, method: Method, segments: &[&str]) -> Request<'_> {
        Request::new(self, method, with_segments(&self.base, segments).map_err(ProviderError::refused))
    }

    /// A request to a URL that a reply named, such as a next page. Credentials never go to another origin.
    pub fn follow(&self, method: Method, link: &str) -> Request<'_> {
        Request::new(self, method, resolve_link(&self.base, link).map_err(ProviderError::refused))
    }

    pub(super) async fn send(&self, request: &Request<'_>) -> Result<Reply, ProviderError> {
        let url = request.url.as_ref().map_err(ProviderError::clone)?;
        let clock = &self.context.clock;
        let backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_delay(seconds(5));
        let mut delays = backoff.with_jitter().without_max_times().build();
        let mut failing_since = None;
        let mut renewed = false;
        loop {
            let (credentials, outcome) = self.attempt(request, url).await?;
            let now = clock.now();
            let since = *failing_since.get_or_insert(now);
            let delay = delays.next().unwrap_or(seconds(5));
            let error = match outcome {
                Ok(reply) if reply.status == 429 => {
                    let pause = retry_after(&reply).unwrap_or(delay);
                    let mut condition = self.condition();
                    // A limit that lets others through is no outage, however long the queue.
                    let starved = now.saturating_sub(since.max(condition.last_accepted));
                    if pause > LONGEST_PAUSE || starved > self.settings.retry_for() {
                        return Err(reply.into_error().advising("try later, or lower `requests_per_second`"));
                    }
                    condition.pacer.throttled(now, pause);
                    continue;
                }
                Ok(reply) if (200..300).contains(&reply.status) => return reply.into_success(),
                Ok(reply) if reply.status == 401 && !renewed && self.authenticator.renew(&credentials).await => {
                    renewed = true;
                    continue;
                }
                Ok(reply) => self.explain(reply.into_error()),
                Err(error) => error,
            };
            let again = match error.cause {
                Cause::Unreachable => now - since < self.settings.retry_for(),
                Cause::Denied => self.context.access_is_spreading(&self.name),
                _ => false,
            };
            if !(again && request.retries) {
                return Err(error);
            }
            let left = self.settings.retry_for().saturating_sub(now - since);
            if error.cause == Cause::Unreachable {
                self.context.announce_retries(&self.name, &error, left);
                self.context.sleep(delay.min(left)).await?;
            } else {
                self.context.sleep(delay).await?;
            }
        }
    }

    fn explain(&self, error: ProviderError) -> ProviderError {
        match error.status {
            Some(300..=399) => error.advising("redirects are not followed, so set the endpoint to the final address"),
            Some(401) => self.advise(error, "check the credentials of"),
            Some(403) if !self.name.is_empty() => {
                error.advising(&format!("the credentials of the connection `{}` lack a right", self.name))
            }
            _ => error,
        }
    }

    /// Ends the advice with the connection, if this client belongs to one.
    fn advise(&self, error: ProviderError, advice: &str) -> ProviderError {
        if self.name.is_empty() { error } else { error.advising(&format!("{advice} the connection `{}`", self.name)) }
    }

    fn condition(&self) -> MutexGuard<'_, Condition> {
        locked(&self.condition)
    }

    async fn turn(&self) -> Result<SemaphorePermit<'_>, ProviderError> {
        let slot = self.slots.acquire().await.map_err(|_| ProviderError::stopped())?;
        let _first_in_line = self.queue.lock().await;
        loop {
            let now = self.context.clock.now();
            let later = {
                let mut condition = self.condition();
                // Spares a long queue from timing out one request at a time on a dead server.
                if let Some((since, until, error)) = &condition.silence
                    && *until - *since > self.settings.retry_for()
                    && now < *until + seconds(5)
                {
                    return Err(error.clone().because(Cause::Unreachable));
                }
                condition.pacer.turn(now).err()
            };
            match later {
                Some(later) => self.context.clock.sleep_until(later).await,
                None => return Ok(slot),
            }
        }
    }

    /// The outer error means that another attempt would be of no use.
    async fn attempt(
        &self,
        request: &Request<'_>,
        url: &Url,
    ) -> Result<(HeaderMap, Result<Reply, ProviderError>), ProviderError> {
        let _slot = self.context.unless_stopped(self.turn()).await??;
        let credentials = self.context.unless_stopped(self.authenticator.headers()).await??;
        let _socket = self.context.unless_stopped(self.context.sockets.take()).await?;
        let (started, sent_at) = (Instant::now(), self.context.clock.now());
        // Boxed, so that the thousands of requests that wait for their turn hold no room for it.
        let exchange = Box::pin(self.exchange(request, url, credentials.clone()));
        let outcome = if request.writes {
            self.context.may_write().await?;
            exchange.await
        } else {
            self.context.unless_stopped(exchange).await?
        };
        tracing::debug!(
            "{} {url} -> {} in {}",
            request.method,
            outcome.as_ref().map_or_else(|_| "no reply".to_owned(), |reply| reply.status.to_string()),
            format_duration(started.elapsed())
        );
        let outcome = match outcome {
            Err(error @ BodyError::TooLarge) => {
                return Err(unusable_reply(request.writes, format!("{} {}: {error}", request.method, url.path())));
            }
            outcome => outcome.map_err(|error| self.no_reply(&error, request.writes, url)),
        };

        let now = self.context.clock.now();
        let mut condition = self.condition();
        let silent_since = condition.silence.take().map_or(sent_at, |(since, ..)| since);
        match &outcome {
            Err(error) => condition.silence = Some((silent_since.min(now), now, error.clone())),
            Ok(reply) if reply.status == 429 => {}
            Ok(_) => {
                condition.last_accepted = now;
                condition.pacer.accepted(now);
            }
        }
        Ok((credentials, outcome))
    }

    async fn exchange(&self, request: &Request<'_>, url: &Url, credentials: HeaderMap) -> Result<Reply, BodyError> {
        let mut outgoing = match &self.context.sandbox {
            Some(sandbox) => self
                .client
                .request(
                    request.method.clone(),
                    format!("{}{}", &sandbox[..Position::BeforePath], &url[Position::BeforePath..]),
                )
                .header("x-forwarded-host", &url[Position::BeforeHost..Position::AfterPort])
                .header("x-forwarded-proto", url.scheme()),
            None => self.client.request(request.method.clone(), url.clone()),
        };
        outgoing = outgoing.header(ACCEPT, "application/json").headers(credentials);
        if let Some((content_type, bytes)) = &request.body {
            outgoing = outgoing.header(CONTENT_TYPE, *content_type).body(bytes.clone());
        }
        if let Some(upload) = request.upload {
            outgoing = outgoing.header(CONTENT_TYPE, &upload.content_type).header(CONTENT_LENGTH, upload.length());
            outgoing = outgoing.body(upload.body());
        }
        outgoing = outgoing.headers(request.headers.clone());
        let mut response = outgoing.send().await.map_err(BodyError::Lost)?;
        let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
        let body = Body::of(response, self.settings.request_timeout())?;
        let given_up = async {
            self.context.stopped().await;
            tokio::time::sleep(LAST_WORDS).await;
        };
        let body = tokio::select! {
            body = receive(body, request, status.is_success()) => body?,
            () = given_up => return Err(BodyError::Abandoned),
        };
        let described = format!("{} {}", request.method, url.path());
        Ok(Reply { status: status.as_u16(), headers, body, request: described, to_write: request.writes })
    }

    fn no_reply(&self, error: &BodyError, to_write: bool, url: &Url) -> ProviderError {
        let server = &url[..Position::BeforePath];
        if let BodyError::Lost(error) = error
            && let Some(objection) = Objection::behind(error)
        {
            let error = ProviderError::refused(objection.about(server));
            return match objection {
                Objection::Untrusted => self.advise(error, "if it uses a private CA, set `ca_file` in"),
                Objection::WantsCertificate => self.advise(error, "check the client certificate of"),
                Objection::Flawed(_) | Objection::NothingInCommon => error,
            };
        }
        let reason = match error {
            BodyError::Lost(error) if !error.is_timeout() => {
                let root = std::iter::successors(Some::<&dyn Error>(error), |error| (*error).source()).last();
                root.unwrap_or(error).to_string()
            }
            BodyError::Abandoned => error.to_string(),
            _ => format!("timed out after {}", format_duration(self.settings.request_timeout())),
        };
        let never_connected = matches!(error, BodyError::Lost(error) if error.is_connect());
        let cause = if to_write && !never_connected { Cause::OutcomeUnknown } else { Cause::Unreachable };
        let stalled = matches!(error, BodyError::Lost(error) if error.is_timeout() && !never_connected);
        let error = ProviderError::new(cause, format!("no reply from {server}: {reason}"));
        let error = ProviderError { code: stalled.then(|| TIMED_OUT.into()), ..error };
        self.advise(error, "check the network and the endpoint of")
    }
}

/// The whole body, or nothing if the request takes it as it arrives.
async fn receive(mut body: Body, request: &Request<'_>, is_success: bool) -> Result<Vec<u8>, BodyError> {
    let Some(receiver) = request.receiver.as_ref().filter(|_| is_success) else { return body.whole().await };
    while let Some(piece) = body.next().await? {
        locked(receiver)(&piece);
    }
    Ok(Vec::new())
}

fn retry_after(reply: &Reply) -> Option<Duration> {
    let text = reply.header("retry-after").or_else(|| reply.header("x-ratelimit-reset"))?.trim();
    let pause = match text.parse::<f64>() {
        Ok(count) => Duration::try_from_secs_f64(count).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    };
    pause.filter(|pause| !pause.is_zero())
}
