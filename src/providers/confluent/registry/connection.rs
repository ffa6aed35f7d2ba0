//! The connection type `schema-registry`.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::client::SchemaRegistry;
use super::subject::REGISTRY;
use crate::http::{FixedHeaders, Http, canonical_endpoint, check_endpoint};
use crate::providers::confluent::credential::Credential;
use crate::providers::confluent::oauth::Oauth;
use crate::resource::{Clients, ConnectionType, Examination, FieldError, NOBODY, ProviderError, Setup};
use crate::secret::Text;

pub struct RegistryConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The registry's URL.
    endpoint: String,
    /// The name under which the state knows this registry. The default is the endpoint. Before you move a registry, set
    /// this to the old endpoint, in any spelling.
    scope: Option<String>,
    /// An API key of the registry. Without a key, requests are anonymous. The default is the variable
    /// `SCHEMA_REGISTRY_API_KEY`.
    api_key: Option<Text>,
    /// The key's secret. The default is the variable `SCHEMA_REGISTRY_API_SECRET`.
    api_secret: Option<Text>,
    /// Signs in with OAuth tokens in place of an API key.
    oauth: Option<Oauth>,
    /// The registry's id, such as `lsrc-abc123`. It is needed for OAuth and for Terraform `import` blocks.
    cluster_id: Option<String>,
}

impl Spec {
    fn credential(&self) -> Credential<'_> {
        Credential { api_key: self.api_key.as_ref(), api_secret: self.api_secret.as_ref(), oauth: self.oauth.as_ref() }
    }
}

#[async_trait]
impl ConnectionType for RegistryConnection {
    type Spec = Spec;

    const NAME: &'static str = "schema-registry";
    const SCOPE_IS_URL: bool = true;

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let scope = spec.scope.as_deref().and_then(|scope| FieldError::if_blank("scope", scope));
        let unaddressed = (spec.oauth.is_some() && spec.cluster_id.is_none())
            .then(|| FieldError::new("oauth", "with `oauth`, give the registry's `cluster_id` too"));
        [check_endpoint("endpoint", &spec.endpoint), scope, unaddressed]
            .into_iter()
            .flatten()
            .chain(spec.credential().check())
            .collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        spec.scope.as_deref().map(crate::scope::canonical).or_else(|| canonical_endpoint(&spec.endpoint))
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let clients = |http| Clients::default().with(Arc::new(SchemaRegistry::new(http)));
        if let Some(oauth) = &spec.oauth {
            return Http::new(setup, &spec.endpoint, oauth.for_data_plane(setup, spec.cluster_id.as_deref())?)
                .map(clients);
        }
        let credentials = match setup.optional_credential(spec.api_key.as_ref(), &["SCHEMA_REGISTRY_API_KEY"]) {
            Some(key) => FixedHeaders::basic(
                &key,
                &setup.credential("api_secret", spec.api_secret.as_ref(), &["SCHEMA_REGISTRY_API_SECRET"])?,
            )?,
            None => FixedHeaders::default(),
        };
        Http::new(setup, &spec.endpoint, credentials).map(clients)
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        let key = setup.optional_credential(spec.api_key.as_ref(), &["SCHEMA_REGISTRY_API_KEY"]);
        match key.is_some() || spec.oauth.is_some() {
            true => spec.credential().introduce(setup, "SCHEMA_REGISTRY", found),
            false => found.identity = Some(format!("{NOBODY} and SCHEMA_REGISTRY_API_KEY is not set")),
        }
        let clients = found.opened(self.connect(spec, setup).await?);
        let registry = clients.client::<SchemaRegistry>()?;
        found.list("subject", registry.subjects().await.map(|all| all.len()))?;
        if found.serves("RegistryConfig") {
            found.read("the registry's settings", registry.settings(REGISTRY).await);
        }
        if found.serves("SchemaExporter") {
            found.read("exporters", registry.exporter_names().await);
        }
        if found.serves("SchemaKek") {
            found.read("encryption keys", registry.kek_names().await);
        }
        Ok(())
    }
}
