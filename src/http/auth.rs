use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};

use crate::resource::ProviderError;
use crate::secret::{Text, remember};

#[async_trait]
pub trait Authenticator: Send + Sync {
    /// Asked before each attempt, so that a token can be renewed in the middle of a run.
    async fn headers(&self) -> Result<HeaderMap, ProviderError>;

    /// The server answered 401 to these headers. True if there are fresh ones to try.
    async fn renew(&self, _rejected: &HeaderMap) -> bool {
        false
    }
}

/// A credential that does not expire, or none.
#[derive(Default)]
pub struct FixedHeaders(pub HeaderMap);

impl FixedHeaders {
    pub fn basic(user: &Text, password: &Text) -> Result<Self, ProviderError> {
        remember(password.reveal()?);
        Self::authorization("Basic", &BASE64_STANDARD.encode(format!("{}:{}", user.reveal()?, password.reveal()?)))
    }

    pub fn authorization(scheme: &str, credential: &str) -> Result<Self, ProviderError> {
        remember(credential);
        let mut value = HeaderValue::try_from(format!("{scheme} {credential}")).map_err(|_| {
            ProviderError::refused("the credential holds a line break or another character that HTTP cannot carry")
        })?;
        value.set_sensitive(true);
        Ok(Self(HeaderMap::from_iter([(AUTHORIZATION, value)])))
    }
}

#[async_trait]
impl Authenticator for FixedHeaders {
    async fn headers(&self) -> Result<HeaderMap, ProviderError> {
        Ok(self.0.clone())
    }
}
