//! The connection type `rancher`.

use std::io::Write;
use std::sync::Arc;

use async_trait::async_trait;
use reqwest::Certificate;
use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::api::Api;
use super::examination;
use crate::http::{FixedHeaders, Http, check_endpoint, parse_endpoint};
use crate::resource::{Clients, ConnectionType, Examination, FieldError, ProviderError, Setup};
use crate::secret::{Text, remember};
use crate::yaml::FilePath;

pub struct RancherConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The server's URL. A path such as `/v3` is ignored.
    endpoint: String,
    /// An API token. The default is the variable `RANCHER_TOKEN_KEY`, or `RANCHER_ACCESS_KEY` with
    /// `RANCHER_SECRET_KEY`.
    token: Option<Text>,
    /// The name under which the state knows this server. When the server moves, give the old URL here, or the new URL
    /// counts as another server.
    scope: Option<String>,
}

#[async_trait]
impl ConnectionType for RancherConnection {
    type Spec = Spec;

    const NAME: &'static str = "rancher";
    const SCOPE_IS_URL: bool = true;

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let scope = spec.scope.as_deref().and_then(|scope| FieldError::if_blank("scope", scope));
        check_endpoint("endpoint", &spec.endpoint).into_iter().chain(scope).collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        Some(origin(spec.scope.as_ref().unwrap_or(&spec.endpoint)))
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let token = token(spec, setup)?;
        let token = token.reveal()?.trim();
        token.split_once(':').into_iter().for_each(|(_, secret)| remember(secret));
        let authorities = authorities_from_environment(setup)?;
        let mut settings = setup.settings.clone();
        settings.ca_file = settings.ca_file.or(authorities.as_ref().map(|file| FilePath(file.path().to_owned())));
        let setup = Setup { settings, ..setup.clone() };
        let http = Http::new(&setup, &origin(&spec.endpoint), FixedHeaders::authorization("Bearer", token)?)?;
        Ok(Clients::default().with(Arc::new(Api::new(http, setup.context.clock))))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        let clients = found.opened(self.connect(spec, setup).await?);
        examination::examine(clients.client()?, token(spec, setup)?.reveal()?.trim(), found).await
    }
}

/// Rancher is always served from the root, so any path is dropped.
fn origin(endpoint: &str) -> String {
    parse_endpoint(endpoint).map_or_else(|_| endpoint.to_owned(), |url| url.origin().ascii_serialization())
}

fn token(spec: &Spec, setup: &Setup) -> Result<Text, ProviderError> {
    setup.credential("token", spec.token.as_ref(), &["RANCHER_TOKEN_KEY"]).or_else(|missing| {
        let half = |variable| setup.optional_credential(None, &[variable]).filter(|_| spec.token.is_none());
        let halves = half("RANCHER_ACCESS_KEY").zip(half("RANCHER_SECRET_KEY"));
        halves.map(|(access, secret)| Text::join(&[access, ":".into(), secret])).ok_or(missing)
    })
}

/// Terraform's provider takes a private CA as PEM text in a variable. It stands in for a missing `ca_file`.
fn authorities_from_environment(setup: &Setup) -> Result<Option<NamedTempFile>, ProviderError> {
    let pem = std::env::var("RANCHER_CA_CERTS").unwrap_or_default();
    if pem.trim().is_empty() || setup.settings.ca_file.is_some() || setup.context.sandbox.is_some() {
        return Ok(None);
    }
    if Certificate::from_pem_bundle(pem.as_bytes()).unwrap_or_default().is_empty() {
        return Err(ProviderError::refused("RANCHER_CA_CERTS holds no PEM certificate; to name a file, use `ca_file`"));
    }
    let written = NamedTempFile::new().and_then(|mut file| file.write_all(pem.as_bytes()).map(|()| Some(file)));
    written.map_err(|error| {
        ProviderError::refused(format!("cannot put RANCHER_CA_CERTS into a temporary file: {error}; use `ca_file`"))
    })
}
