//! The connection type `schema-registry`.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::client::SchemaRegistry;
use crate::http::{FixedHeaders, Http, check_endpoint, parse_endpoint};
use crate::resource::{ConnectionType, Fault, Flaw, Link, Setup};
use crate::secret::Text;

pub struct RegistryConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The registry's URL.
    endpoint: String,
    /// Names the registry in the state, so that its endpoint can move. The endpoint unless given.
    scope: Option<String>,
    /// `SCHEMA_REGISTRY_API_KEY` unless given. Without either, requests are anonymous.
    api_key: Option<Text>,
    /// `SCHEMA_REGISTRY_API_SECRET` unless given.
    api_secret: Option<Text>,
}

#[async_trait]
impl ConnectionType for RegistryConnection {
    type Spec = Spec;

    const NAME: &'static str = "schema-registry";

    fn check(&self, spec: &Spec) -> Vec<Flaw> {
        let scope = spec.scope.as_deref().and_then(|scope| Flaw::if_blank("scope", scope));
        check_endpoint("endpoint", &spec.endpoint).into_iter().chain(scope).collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        let normalised = || parse_endpoint(&spec.endpoint).ok().map(|url| url.as_str().trim_end_matches('/').into());
        spec.scope.clone().or_else(normalised)
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Link, Fault> {
        let credentials = match setup.optional_credential(spec.api_key.as_ref(), &["SCHEMA_REGISTRY_API_KEY"]) {
            Some(key) => FixedHeaders::basic(
                &key,
                &setup.credential("api_secret", spec.api_secret.as_ref(), &["SCHEMA_REGISTRY_API_SECRET"])?,
            )?,
            None => FixedHeaders::default(),
        };
        Ok(Link::default().with(Arc::new(SchemaRegistry(Http::new(setup, &spec.endpoint, credentials)?))))
    }
}
