//! OAuth: a token from the user's identity provider, which an identity pool gives its rights.

use std::path::PathBuf;

use async_trait::async_trait;
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderValue};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::{Authenticator, FixedHeaders, Http, Link, RenewingBearer, Token, TokenSource, check_link, claims_of};
use crate::resource::{FieldError, ProviderError, Setup};
use crate::secret::{Text, remember};
use crate::units::minutes;
use crate::yaml::FilePath;

#[derive(Deserialize, JsonSchema)]
pub struct Oauth {
    /// The id of the identity pool to sign in through, such as `pool-abc1`.
    pub(super) identity_pool: String,
    /// The identity provider's token endpoint. Give this or `token_file`.
    token_url: Option<String>,
    /// The client id to send to `token_url`.
    client_id: Option<Text>,
    /// The client secret to send to `token_url`.
    client_secret: Option<Text>,
    /// The scope to ask `token_url` for.
    scope: Option<String>,
    /// A file with a token that something else keeps fresh. It is read again at each renewal, and after a 401.
    token_file: Option<FilePath>,
}

impl Oauth {
    pub fn check(&self) -> Vec<FieldError> {
        let mut errors = Vec::from_iter(FieldError::if_blank("oauth.identity_pool", &self.identity_pool));
        errors.extend(self.token_url.iter().filter_map(|url| check_link("oauth.token_url", url)));
        let client = [self.token_url.is_some(), self.client_id.is_some(), self.client_secret.is_some()];
        if client != [self.token_file.is_none(); 3] {
            errors.push(FieldError::new(
                "oauth",
                "give either `token_file`, or `token_url`, `client_id` and `client_secret`",
            ));
        }
        errors
    }

    /// The control plane takes a token of its own, given in exchange for the identity provider's.
    pub fn for_control_plane(
        &self,
        setup: &Setup,
        endpoint: &str,
    ) -> Result<impl Authenticator + use<>, ProviderError> {
        let exchange = Exchange {
            issuer: self.issuer(setup)?,
            service: Http::new(setup, endpoint, FixedHeaders::default())?,
            pool: self.identity_pool.clone(),
        };
        Ok(RenewingBearer::new(exchange, setup.context.clock))
    }

    /// Kafka REST and Schema Registry take the identity provider's own token. A registry wants its id too.
    pub fn for_data_plane(
        &self,
        setup: &Setup,
        registry: Option<&str>,
    ) -> Result<impl Authenticator + use<>, ProviderError> {
        let mut headers = HeaderMap::new();
        let pool = ("confluent-identity-pool-id", self.identity_pool.as_str());
        for (name, id) in [pool].into_iter().chain(registry.map(|id| ("target-sr-cluster", id))) {
            let value =
                HeaderValue::try_from(id).map_err(|_| ProviderError::refused(format!("`{id}` is not an id")))?;
            headers.insert(name, value);
        }
        Ok(InPool { bearer: RenewingBearer::new(self.issuer(setup)?, setup.context.clock), headers })
    }

    pub fn identity(&self, setup: &Setup) -> Result<PoolIdentity, ProviderError> {
        Ok(PoolIdentity { pool: self.identity_pool.clone(), issuer: self.issuer(setup)? })
    }

    fn issuer(&self, setup: &Setup) -> Result<Issuer, ProviderError> {
        match (&self.token_file, &self.token_url, &self.client_id, &self.client_secret) {
            (Some(_), ..) if setup.context.sandbox.is_some() => Ok(Issuer::StandIn),
            (Some(file), ..) => Ok(Issuer::File(file.0.clone())),
            (None, Some(url), Some(id), Some(secret)) => {
                id.reveal()?;
                remember(secret.reveal()?);
                let endpoint = Box::new(Link::new(setup, url, FixedHeaders::default())?);
                Ok(Issuer::Client { endpoint, id: id.clone(), secret: secret.clone(), scope: self.scope.clone() })
            }
            _ => Err(ProviderError::refused("`oauth` has neither a `token_file` nor whole client credentials")),
        }
    }
}

/// Who a connection is to Confluent.
pub struct PoolIdentity {
    pub pool: String,
    issuer: Issuer,
}

impl PoolIdentity {
    /// What its token says, if that is a JWT.
    pub async fn claims(&self) -> Option<serde_json::Value> {
        claims_of(&self.issuer.fetch().await.ok()?.value)
    }
}

enum Issuer {
    Client {
        endpoint: Box<Link>,
        id: Text,
        secret: Text,
        scope: Option<String>,
    },
    File(PathBuf),
    /// The sandbox reads no secret.
    StandIn,
}

#[async_trait]
impl TokenSource for Issuer {
    async fn fetch(&self) -> Result<Token, ProviderError> {
        let value = match self {
            Self::Client { endpoint, id, secret, scope } => {
                let mut form = vec![("grant_type", "client_credentials")];
                form.extend([("client_id", id.reveal()?), ("client_secret", secret.reveal()?)]);
                form.extend(scope.as_deref().map(|scope| ("scope", scope)));
                return Token::from_oauth(&endpoint.post().form(&form).send().await?);
            }
            Self::File(path) => {
                let unusable = |reason: &dyn std::fmt::Display| {
                    ProviderError::refused(format!("cannot use the token_file {}: {reason}", path.display()))
                };
                let content = crate::text_file::read(path).map_err(|error| unusable(&error))?;
                let token = content.trim();
                (!token.is_empty()).then(|| token.to_owned()).ok_or_else(|| unusable(&"it is empty"))?
            }
            Self::StandIn => "stand-in-for-token-file".to_owned(),
        };
        // Whoever writes the file renews it, so it is simply read often.
        Ok(Token { value, lifetime: minutes(1) })
    }
}

struct Exchange {
    issuer: Issuer,
    service: Http,
    pool: String,
}

#[async_trait]
impl TokenSource for Exchange {
    async fn fetch(&self) -> Result<Token, ProviderError> {
        let subject = self.issuer.fetch().await?.value;
        remember(&subject);
        let request = self.service.request(Method::POST, &["sts", "v1", "oauth2", "token"]).form(&[
            ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
            ("subject_token", &subject),
            ("subject_token_type", "urn:ietf:params:oauth:token-type:jwt"),
            ("requested_token_type", "urn:ietf:params:oauth:token-type:access_token"),
            ("identity_pool_id", &self.pool),
            ("expires_in", "900"),
        ]);
        Token::from_oauth(&request.reading().send().await?)
    }
}

struct InPool {
    bearer: RenewingBearer<Issuer>,
    headers: HeaderMap,
}

#[async_trait]
impl Authenticator for InPool {
    async fn headers(&self) -> Result<HeaderMap, ProviderError> {
        let mut headers = self.bearer.headers().await?;
        headers.extend(self.headers.clone());
        Ok(headers)
    }

    async fn renew(&self, rejected: &HeaderMap) -> bool {
        let mut bearer = rejected.clone();
        self.headers.keys().for_each(|name| drop(bearer.remove(name)));
        self.bearer.renew(&bearer).await
    }
}
