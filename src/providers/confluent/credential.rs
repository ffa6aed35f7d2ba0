//! How a connection proves itself to Confluent Cloud: with an API key, or with OAuth.

use super::oauth::Oauth;
use crate::http::{FixedHeaders, Http};
use crate::resource::{FieldError, ProviderError, Setup};
use crate::secret::Text;

pub const DEFAULT_ENDPOINT: &str = "https://api.confluent.cloud";

/// The fields that every Confluent connection has.
pub struct Credential<'a> {
    pub api_key: Option<&'a Text>,
    pub api_secret: Option<&'a Text>,
    pub oauth: Option<&'a Oauth>,
}

impl Credential<'_> {
    pub fn check(&self) -> Vec<FieldError> {
        let mut errors = self.oauth.map_or_else(Vec::new, Oauth::check);
        if self.oauth.is_some() && self.api_key.or(self.api_secret).is_some() {
            errors.push(FieldError::new("oauth", "give either `oauth` or an API key"));
        }
        errors
    }

    pub fn for_control_plane(&self, setup: &Setup, endpoint: &str) -> Result<Http, ProviderError> {
        match self.oauth {
            Some(oauth) => Http::new(setup, endpoint, oauth.for_control_plane(setup, endpoint)?),
            None => Http::new(setup, endpoint, self.key(setup, "CONFLUENT_CLOUD")?),
        }
    }

    pub fn for_kafka(&self, setup: &Setup, endpoint: &str) -> Result<Http, ProviderError> {
        self.for_data_plane(setup, endpoint, "KAFKA")
    }

    pub fn for_data_plane(&self, setup: &Setup, endpoint: &str, prefix: &str) -> Result<Http, ProviderError> {
        match self.oauth {
            Some(oauth) => Http::new(setup, endpoint, oauth.for_data_plane(setup, None)?),
            None => Http::new(setup, endpoint, self.key(setup, prefix)?),
        }
    }

    /// `prefix` begins the variables that Terraform's provider reads.
    fn key(&self, setup: &Setup, prefix: &str) -> Result<FixedHeaders, ProviderError> {
        let key = setup.credential("api_key", self.api_key, &[&format!("{prefix}_API_KEY")])?;
        let secret = setup.credential("api_secret", self.api_secret, &[&format!("{prefix}_API_SECRET")])?;
        FixedHeaders::basic(&key, &secret)
    }
}
