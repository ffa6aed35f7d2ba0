//! A bearer token that is fetched when first needed, and renewed before it expires.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use reqwest::header::{AUTHORIZATION, HeaderMap};
use serde_json::Value;
use tokio::sync::Mutex;

use super::{Authenticator, FixedHeaders, Reply};
use crate::clock::Clock;
use crate::resource::{Cause, ProviderError};
use crate::secret::remember;
use crate::text_file;
use crate::units::{minutes, seconds};

/// Spares the issuer one sign-in for each request that was queued behind a failed one.
const FAILURE_STANDS_FOR: Duration = seconds(30);

pub struct Token {
    pub value: String,
    pub lifetime: Duration,
}

impl Token {
    /// Reads a file that holds one token or secret.
    pub fn read(path: &Path) -> Result<String, ProviderError> {
        let content = text_file::read(path)
            .map_err(|error| ProviderError::refused(format!("cannot read {}: {error}", path.display())))?;
        match content.trim() {
            "" => Err(ProviderError::refused(format!("{} is empty", path.display()))),
            secret => {
                remember(secret);
                Ok(secret.to_owned())
            }
        }
    }

    /// Reads the reply of an OAuth 2 token endpoint. Some issuers quote `expires_in`, and some leave it out.
    pub fn from_oauth(reply: &Reply) -> Result<Self, ProviderError> {
        let body: Value = reply.json()?;
        let value = body["access_token"].as_str().filter(|token| !token.is_empty());
        let value = value.ok_or_else(|| reply.unexpected("holds no `access_token`"))?;
        let stated = body["expires_in"].as_u64().or_else(|| body["expires_in"].as_str()?.parse().ok());
        Ok(Self { value: value.to_owned(), lifetime: stated.map_or(minutes(5), seconds) })
    }
}

/// What a token says, if it is a JWT. Its signature is not checked.
pub fn claims_of(token: &str) -> Option<Value> {
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
}

#[async_trait]
pub trait TokenSource: Send + Sync {
    /// Signs in. Mark a token request as `reading`, so that a plan may send it.
    async fn fetch(&self) -> Result<Token, ProviderError>;
}

pub struct RenewingBearer<S> {
    source: S,
    clock: Clock,
    /// Held during a fetch, so that requests share one.
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    held: Option<Held>,
    /// The last failure, and until when it is the answer.
    failure: Option<(ProviderError, Duration)>,
}

struct Held {
    headers: HeaderMap,
    renew_at: Duration,
    expires_at: Duration,
}

impl<S: TokenSource> RenewingBearer<S> {
    pub fn new(source: S, clock: Clock) -> Self {
        Self { source, clock, cache: Mutex::default() }
    }

    /// For a client that writes its own headers.
    pub async fn token(&self) -> Result<String, ProviderError> {
        let headers = self.headers().await?;
        let token = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        token.map(String::from).ok_or_else(|| before_sending(ProviderError::refused("the token is not ASCII text")))
    }

    async fn fetch(&self) -> Result<Held, ProviderError> {
        let asked_at = self.clock.now();
        let Token { value, lifetime } = self.source.fetch().await?;
        let expires_at = asked_at.saturating_add(lifetime);
        let headers = FixedHeaders::authorization("Bearer", &value)?.0;
        Ok(Held { headers, renew_at: expires_at - (lifetime / 4).min(minutes(5)), expires_at })
    }
}

/// The request that wanted the token was never sent, so nothing may be concluded about its object.
fn before_sending(error: ProviderError) -> ProviderError {
    let cause = match error.cause {
        cause @ (Cause::Stopped | Cause::StateFailed) => cause,
        Cause::Unreachable | Cause::OutcomeUnknown | Cause::Busy | Cause::TimedOut => Cause::Unreachable,
        Cause::Refused | Cause::Denied | Cause::Exists | Cause::Unhealthy | Cause::Outdated => Cause::Denied,
    };
    ProviderError::new(cause, format!("cannot sign in: {error}"))
}

#[async_trait]
impl<S: TokenSource> Authenticator for RenewingBearer<S> {
    async fn headers(&self) -> Result<HeaderMap, ProviderError> {
        let mut cache = self.cache.lock().await;
        let now = self.clock.now();
        if let Some(held) = cache.held.as_ref().filter(|held| now < held.renew_at) {
            return Ok(held.headers.clone());
        }
        let error = match cache.failure.clone().filter(|(_, until)| now < *until) {
            Some((error, _)) => error,
            None => match self.fetch().await {
                Ok(held) => return Ok(cache.held.insert(held).headers.clone()),
                Err(error) => {
                    cache.failure.insert((before_sending(error), self.clock.now() + FAILURE_STANDS_FOR)).0.clone()
                }
            },
        };
        let still_valid = cache.held.as_ref().filter(|held| self.clock.now() < held.expires_at);
        still_valid.map(|held| held.headers.clone()).ok_or(error)
    }

    async fn renew(&self, rejected: &HeaderMap) -> bool {
        self.cache.lock().await.held.take_if(|held| held.headers == *rejected);
        true
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    /// Issues numbered tokens of an hour, and refuses once it has issued `most`.
    struct Issuer {
        asked: AtomicU32,
        most: u32,
    }

    #[async_trait]
    impl TokenSource for Issuer {
        async fn fetch(&self) -> Result<Token, ProviderError> {
            match self.asked.fetch_add(1, Ordering::SeqCst) + 1 {
                number if number > self.most => {
                    Err(ProviderError { status: Some(404), ..ProviderError::refused("no such tenant") })
                }
                number => Ok(Token { value: format!("issued-{number}"), lifetime: minutes(60) }),
            }
        }
    }

    fn bearer(most: u32) -> RenewingBearer<Issuer> {
        RenewingBearer::new(Issuer { asked: AtomicU32::new(0), most }, Clock::new(1.0))
    }

    async fn after(pause: Duration, bearer: &RenewingBearer<Issuer>) -> Result<String, ProviderError> {
        tokio::time::advance(pause).await;
        Ok(bearer.headers().await?["authorization"].to_str().unwrap().to_owned())
    }

    #[tokio::test(start_paused = true)]
    async fn a_token_is_kept_until_shortly_before_it_expires() {
        let bearer = bearer(9);
        assert_eq!(after(minutes(0), &bearer).await.unwrap(), "Bearer issued-1");
        assert_eq!(after(minutes(54), &bearer).await.unwrap(), "Bearer issued-1");
        assert_eq!(after(minutes(2), &bearer).await.unwrap(), "Bearer issued-2");
    }

    #[tokio::test(start_paused = true)]
    async fn many_rejections_of_one_token_cost_one_sign_in() {
        let bearer = bearer(9);
        let rejected = bearer.headers().await.unwrap();
        for _ in 0..3 {
            assert!(bearer.renew(&rejected).await);
            assert_eq!(after(minutes(0), &bearer).await.unwrap(), "Bearer issued-2");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_failed_renewal_counts_only_once_the_token_has_expired_and_never_reads_as_absence() {
        let bearer = bearer(1);
        bearer.headers().await.unwrap();
        assert_eq!(after(minutes(56), &bearer).await.unwrap(), "Bearer issued-1");
        let error = after(minutes(5), &bearer).await.unwrap_err();
        assert_eq!((error.cause, error.status), (Cause::Denied, None));
        after(seconds(1), &bearer).await.unwrap_err();
        assert_eq!(bearer.source.asked.load(Ordering::SeqCst), 3);
    }
}
