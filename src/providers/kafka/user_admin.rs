//! What `KafkaUser` needs of a cluster.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use async_trait::async_trait;
use aws_lc_rs::pbkdf2;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::gate::DeletePermit;
use crate::resource::{ProviderError, SignedInAs};
use crate::secret::{Text, random_bytes};

pub const KIND: &str = "KafkaUser";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
pub enum Scram {
    #[serde(rename = "SCRAM-SHA-256")]
    Sha256,
    #[serde(rename = "SCRAM-SHA-512")]
    Sha512,
}

impl Scram {
    pub const ALL: [Self; 2] = [Self::Sha256, Self::Sha512];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sha256 => "SCRAM-SHA-256",
            Self::Sha512 => "SCRAM-SHA-512",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mechanism| mechanism.name() == name)
    }
}

/// A user has one password for each mechanism.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Login {
    pub user: String,
    pub mechanism: Scram,
}

impl Login {
    pub fn key(&self) -> String {
        format!("{}/{}", self.user, self.mechanism.name())
    }

    pub fn of_key(key: &str) -> Option<Self> {
        let (user, mechanism) = key.rsplit_once('/')?;
        Some(Self { user: user.to_owned(), mechanism: Scram::named(mechanism)? })
    }
}

/// How the connection itself signs in.
#[derive(Clone)]
pub struct SignIn {
    pub login: Login,
    pub password: Text,
}

impl From<SignIn> for SignedInAs {
    fn from(SignIn { login, password }: SignIn) -> Self {
        Self { kind: KIND, key: login.key(), secret: password }
    }
}

/// What a broker is sent in place of a password. RFC 5802.
pub struct Salted {
    pub iterations: u32,
    pub salt: [u8; 32],
    pub password: Vec<u8>,
}

impl Salted {
    /// Kafka takes a password's bytes as they are, without SASLprep.
    pub fn new(mechanism: Scram, password: &str, iterations: u32) -> Self {
        let (algorithm, length) = match mechanism {
            Scram::Sha256 => (pbkdf2::PBKDF2_HMAC_SHA256, 32),
            Scram::Sha512 => (pbkdf2::PBKDF2_HMAC_SHA512, 64),
        };
        let mut salted = Self { iterations, salt: random_bytes(), password: vec![0; length] };
        let rounds = NonZeroU32::new(iterations).unwrap_or(NonZeroU32::MIN);
        pbkdf2::derive(algorithm, rounds, &salted.salt, password.as_bytes(), &mut salted.password);
        salted
    }
}

/// The iterations of each.
pub type Logins = Arc<BTreeMap<Login, u32>>;

#[async_trait]
pub trait UserAdmin: Send + Sync {
    fn sign_in(&self) -> Option<&SignIn>;

    /// Whether the cluster keeps SCRAM users at all.
    async fn has_users(&self) -> Result<bool, ProviderError>;

    /// All of them, in one request. `widely` adds what a few other brokers know.
    async fn logins(&self, widely: bool) -> Result<Logins, ProviderError>;

    /// Makes the login, or overwrites it.
    async fn set_password(&self, login: &Login, salted: Salted) -> Result<(), ProviderError>;

    async fn delete_login(&self, login: &Login, permit: &DeletePermit) -> Result<(), ProviderError>;
}
