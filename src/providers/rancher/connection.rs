//! The connection type `rancher`.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::api::Api;
use crate::http::{FixedHeaders, Http, check_endpoint, parse_endpoint};
use crate::resource::{ConnectionType, Fault, Flaw, Link, Setup};
use crate::secret::{Text, remember};

pub struct RancherConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The server's URL, with or without `/v3`.
    endpoint: String,
    /// An API token. `RANCHER_TOKEN_KEY`, or `RANCHER_ACCESS_KEY` with `RANCHER_SECRET_KEY`, unless given.
    token: Option<Text>,
    /// Set it to the earlier endpoint when the server moves, so that its records still match.
    scope: Option<String>,
}

#[async_trait]
impl ConnectionType for RancherConnection {
    type Spec = Spec;

    const NAME: &'static str = "rancher";

    fn check(&self, spec: &Spec) -> Vec<Flaw> {
        let scope = spec.scope.as_deref().and_then(|scope| Flaw::if_blank("scope", scope));
        check_endpoint("endpoint", &spec.endpoint).into_iter().chain(scope).collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        Some(origin(spec.scope.as_ref().unwrap_or(&spec.endpoint)))
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Link, Fault> {
        let token = token(spec, setup)?;
        let token = token.reveal()?.trim();
        token.split_once(':').into_iter().for_each(|(_, secret)| remember(secret));
        let http = Http::new(setup, &origin(&spec.endpoint), FixedHeaders::authorization("Bearer", token)?)?;
        Ok(Link::default().with(Arc::new(Api::new(http))))
    }
}

/// Rancher is always served from the root, so any path is dropped.
fn origin(endpoint: &str) -> String {
    parse_endpoint(endpoint).map_or_else(|_| endpoint.to_owned(), |url| url.origin().ascii_serialization())
}

fn token(spec: &Spec, setup: &Setup) -> Result<Text, Fault> {
    setup.credential("token", spec.token.as_ref(), &["RANCHER_TOKEN_KEY"]).or_else(|missing| {
        let half = |variable| setup.optional_credential(None, &[variable]).filter(|_| spec.token.is_none());
        let halves = half("RANCHER_ACCESS_KEY").zip(half("RANCHER_SECRET_KEY"));
        halves.map(|(access, secret)| Text::join(&[access, ":".into(), secret])).ok_or(missing)
    })
}
