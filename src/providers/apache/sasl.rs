//! Signing in to a broker.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bytes::Bytes;
use kafka_protocol::messages::{SaslAuthenticateRequest, SaslHandshakeRequest};
use reqwest::header::AUTHORIZATION;
use rsasl::prelude::{Mechname, SASLClient, SASLConfig};
use schemars::JsonSchema;
use serde::Deserialize;

use super::calls::text;
use super::errors;
use super::msk::{Signer, is_region};
use super::oauth::{CLIENT_CREDENTIALS, Field, Grant, Tokens};
use super::socket::{Address, Socket};
use crate::http::{Authenticator, FixedHeaders, Link, RenewingBearer, check_link};
use crate::resource::{Cause, FieldError, ProviderError, Setup};
use crate::secret::{Text, remember};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub enum Mechanism {
    #[serde(rename = "plain")]
    Plain,
    #[serde(rename = "scram-sha-256")]
    ScramSha256,
    #[serde(rename = "scram-sha-512")]
    ScramSha512,
    #[serde(rename = "oauthbearer")]
    OAuthBearer,
    #[serde(rename = "aws_msk_iam")]
    AwsMskIam,
}

impl Mechanism {
    pub const ALL: [Self; 5] = [Self::Plain, Self::ScramSha256, Self::ScramSha512, Self::OAuthBearer, Self::AwsMskIam];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "PLAIN",
            Self::ScramSha256 => "SCRAM-SHA-256",
            Self::ScramSha512 => "SCRAM-SHA-512",
            Self::OAuthBearer => "OAUTHBEARER",
            Self::AwsMskIam => "AWS_MSK_IAM",
        }
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct SaslSpec {
    /// The SASL mechanism, in any letter case.
    pub mechanism: Mechanism,
    /// The user name, for PLAIN and SCRAM.
    pub username: Option<Text>,
    /// The password, for PLAIN and SCRAM.
    pub password: Option<Text>,
    /// A token that you already have, for OAUTHBEARER. It is never renewed.
    pub token: Option<Text>,
    /// The URL that issues tokens for OAUTHBEARER, in place of `token`. Tokens are then renewed during a run.
    pub token_endpoint: Option<String>,
    /// The client id to send to `token_endpoint`.
    pub client_id: Option<Text>,
    /// The client secret to send to `token_endpoint`.
    pub client_secret: Option<Text>,
    /// The scope to ask `token_endpoint` for, if it needs one.
    pub scope: Option<String>,
    /// Further values that OAUTHBEARER sends to the broker, such as `logicalCluster: lkc-abc123`.
    #[serde(default)]
    pub extensions: BTreeMap<String, String>,
    /// The AWS region, for AWS_MSK_IAM. By default it is taken from the brokers' names, or else from `AWS_REGION` or
    /// `AWS_DEFAULT_REGION`.
    pub region: Option<String>,
    /// An AWS profile to use in place of the environment's credentials, for AWS_MSK_IAM.
    pub profile: Option<String>,
}

impl SaslSpec {
    pub fn with_password(mechanism: Mechanism, username: Option<Text>, password: Option<Text>) -> Self {
        let (token, token_endpoint, client_id, client_secret, scope, extensions, region, profile) = Default::default();
        Self {
            mechanism,
            username,
            password,
            token,
            token_endpoint,
            client_id,
            client_secret,
            scope,
            extensions,
            region,
            profile,
        }
    }

    pub fn check(&self) -> Option<FieldError> {
        let user = [self.username.is_some(), self.password.is_some()];
        let client = [self.token_endpoint.is_some(), self.client_id.is_some(), self.client_secret.is_some()];
        let given = (user, self.token.is_some(), client);
        let (complete, needs) = match self.mechanism {
            Mechanism::OAuthBearer => (
                [([false; 2], true, [false; 3]), ([false; 2], false, [true; 3])].contains(&given),
                "either `token`, or `token_endpoint`, `client_id` and `client_secret`",
            ),
            Mechanism::AwsMskIam => (given == ([false; 2], false, [false; 3]), "AWS's own credentials"),
            _ => (given == ([true; 2], false, [false; 3]), "`username` and `password`"),
        };
        if !complete {
            return Some(FieldError::new(
                "sasl",
                format!("{} takes {needs}, and no other credential", self.mechanism.name()),
            ));
        }
        if self.mechanism != Mechanism::AwsMskIam && (self.region.is_some() || self.profile.is_some()) {
            return Some(FieldError::new("sasl", "`region` and `profile` are only for AWS_MSK_IAM"));
        }
        if self.region.as_deref().is_some_and(|region| !is_region(region)) {
            return Some(FieldError::new("sasl.region", "an AWS region is written as in `eu-west-1`"));
        }
        check_link("sasl.token_endpoint", self.token_endpoint.as_ref()?)
    }
}

pub struct Sasl {
    mechanism: Mechanism,
    credential: Credential,
}

enum Credential {
    Password { username: Text, password: Text },
    Bearer { tokens: Box<RenewingBearer<Tokens>>, extensions: BTreeMap<String, String> },
}

impl Sasl {
    pub fn new(spec: &SaslSpec, brokers: &[Address], setup: &Setup) -> Result<Self, ProviderError> {
        let needed = |field: &Option<Text>| -> Result<Text, ProviderError> {
            let value = field.clone().ok_or_else(|| ProviderError::refused("`sasl` is incomplete"))?;
            value.reveal()?;
            Ok(value)
        };
        let tokens = match (spec.mechanism, &spec.token_endpoint) {
            (Mechanism::OAuthBearer, Some(endpoint)) => {
                let client = FixedHeaders::basic(&needed(&spec.client_id)?, &needed(&spec.client_secret)?)?;
                let grant = Grant::new(Link::new(setup, endpoint, client)?, CLIENT_CREDENTIALS);
                Tokens::Granted(Box::new(grant.with("scope", spec.scope.clone())))
            }
            (Mechanism::OAuthBearer, None) => Tokens::Given(Field::Text(needed(&spec.token)?)),
            (Mechanism::AwsMskIam, _) => {
                Tokens::Signed(Signer::new(spec.region.as_deref(), spec.profile.clone(), brokers)?)
            }
            (mechanism, _) => {
                let password = needed(&spec.password)?;
                remember(password.reveal()?);
                return Ok(Self {
                    mechanism,
                    credential: Credential::Password { username: needed(&spec.username)?, password },
                });
            }
        };
        Ok(Self::bearer(tokens, spec.extensions.clone(), setup))
    }

    pub fn bearer(tokens: Tokens, extensions: BTreeMap<String, String>, setup: &Setup) -> Self {
        let tokens = Box::new(RenewingBearer::new(tokens, setup.context.clock));
        Self { mechanism: Mechanism::OAuthBearer, credential: Credential::Bearer { tokens, extensions } }
    }

    pub async fn sign_in(&self, socket: &mut Socket) -> Result<(), ProviderError> {
        let name = self.mechanism.name();
        let handshake = socket.call(&SaslHandshakeRequest::default().with_mechanism(text(name))).await?;
        if handshake.error_code != 0 {
            let offered: Vec<_> = handshake.mechanisms.iter().map(|offered| offered.as_str()).collect();
            let offer = if offered.is_empty() { "no SASL at all".to_owned() } else { offered.join(", ") };
            return Err(ProviderError::refused(format!("{} does not take {name}; it offers {offer}", socket.address)));
        }
        match &self.credential {
            Credential::Password { username, password } if self.mechanism == Mechanism::Plain => {
                step(socket, format!("\0{}\0{}", username.reveal()?, password.reveal()?).into()).await.map(drop)
            }
            Credential::Password { username, password } => {
                scram(socket, name, username.reveal()?, password.reveal()?).await
            }
            Credential::Bearer { tokens, extensions } => oauth(socket, tokens.as_ref(), extensions).await,
        }
    }
}

/// Sends one message of the exchange, and returns the broker's.
async fn step(socket: &mut Socket, message: Vec<u8>) -> Result<Bytes, ProviderError> {
    let sent_at = Instant::now();
    let reply = socket.call(&SaslAuthenticateRequest::default().with_auth_bytes(message.into())).await?;
    errors::of_read(reply.error_code, reply.error_message.as_ref()).map_err(|error| rejected(socket, &error))?;
    let lifetime = u64::try_from(reply.session_lifetime_ms).ok().filter(|lifetime| *lifetime > 0);
    socket.expires_at = lifetime.and_then(|lifetime| sent_at.checked_add(Duration::from_millis(lifetime / 4 * 3)));
    Ok(reply.auth_bytes)
}

fn rejected(socket: &Socket, reason: &dyn std::fmt::Display) -> ProviderError {
    ProviderError::new(Cause::Denied, format!("cannot sign in to {}: {reason}", socket.address))
}

async fn scram(socket: &mut Socket, mechanism: &str, username: &str, password: &str) -> Result<(), ProviderError> {
    let config = SASLConfig::with_credentials(None, username.to_owned(), password.to_owned());
    let mechanism = Mechname::parse(mechanism.as_bytes()).map_err(|error| rejected(socket, &error))?;
    let session = config.and_then(|config| SASLClient::new(config).start_suggested(&[mechanism]));
    let mut session = session.map_err(|error| rejected(socket, &error))?;
    let mut challenge: Option<Bytes> = None;
    loop {
        let mut message = Vec::new();
        // The last step sends nothing: it checks that the broker knows the password too.
        let state = session.step(challenge.as_deref(), &mut message).map_err(|error| rejected(socket, &error))?;
        if state.is_finished() {
            return Ok(());
        }
        challenge = Some(step(socket, message).await?);
    }
}

/// RFC 7628.
async fn oauth(
    socket: &mut Socket,
    tokens: &dyn Authenticator,
    extensions: &BTreeMap<String, String>,
) -> Result<(), ProviderError> {
    let headers = tokens.headers().await?;
    let bearer = headers.get(AUTHORIZATION).and_then(|bearer| bearer.to_str().ok()).unwrap_or_default();
    let extensions: String = extensions.iter().map(|(key, value)| format!("{key}={value}\x01")).collect();
    let complaint = step(socket, format!("n,,\x01auth={bearer}\x01{extensions}\x01").into()).await?;
    if complaint.is_empty() {
        return Ok(());
    }
    tokens.renew(&headers).await;
    Err(rejected(socket, &format_args!("it rejects the token with {}", String::from_utf8_lossy(&complaint))))
}
