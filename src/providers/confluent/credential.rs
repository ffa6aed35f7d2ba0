//! How a connection proves itself to Confluent Cloud: with an API key, or with OAuth.

use super::oauth::Oauth;
use crate::http::{FixedHeaders, Http};
use crate::resource::{Examination, FieldError, ProviderError, SANDBOX_CREDENTIAL, Setup};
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

    pub fn for_data_plane(&self, setup: &Setup, endpoint: &str, prefix: &str) -> Result<Http, ProviderError> {
        match self.oauth {
            Some(oauth) => Http::new(setup, endpoint, oauth.for_data_plane(setup, None)?),
            None => Http::new(setup, endpoint, self.key(setup, prefix)?),
        }
    }

    /// Says who it signs in as, and names each half of a key that is missing.
    pub fn introduce(&self, setup: &Setup, prefix: &str, found: &mut Examination) {
        if let Some(oauth) = self.oauth {
            return found.identity = Some(format!("the identity pool {}", oauth.identity_pool));
        }
        let [key, secret] = self.halves(setup, prefix);
        match &key {
            Ok(key) if key.plain() == Some(SANDBOX_CREDENTIAL) => found.identity = Some("a stand-in key".into()),
            Ok(_) if self.api_key.is_none() => found.identity = Some(format!("the API key in {prefix}_API_KEY")),
            Ok(key) => found.signs_in_as("the API key", key),
            Err(_) => {}
        }
        [key, secret].iter().filter_map(|half| half.as_ref().err()).for_each(|error| found.fail(error));
    }

    /// `prefix` begins the variables that Terraform's provider reads.
    fn halves(&self, setup: &Setup, prefix: &str) -> [Result<Text, ProviderError>; 2] {
        [
            setup.credential("api_key", self.api_key, &[&format!("{prefix}_API_KEY")]),
            setup.credential("api_secret", self.api_secret, &[&format!("{prefix}_API_SECRET")]),
        ]
    }

    fn key(&self, setup: &Setup, prefix: &str) -> Result<FixedHeaders, ProviderError> {
        let [key, secret] = self.halves(setup, prefix);
        FixedHeaders::basic(&key?, &secret?)
    }
}
