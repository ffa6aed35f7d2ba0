//! The connection type `confluent-cloud`, and the kinds of Confluent Cloud's control plane.

mod adopt;
mod api_key;
mod client;
mod client_quota;
mod cluster;
mod environment;
mod key_probe;
mod object;
mod role_binding;
mod service_account;
mod terraform;

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use self::client::ControlPlane;
use super::credential::{Credential, DEFAULT_ENDPOINT};
use super::oauth::Oauth;
use crate::http::check_endpoint;
use crate::resource::{Clients, ConnectionType, FieldError, ProviderError, Registry, Setup};
use crate::secret::Text;

const CONNECTIONS: &[&str] = &[CloudConnection::NAME];

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(CloudConnection);
    registry.add_kind(environment::ConfluentEnvironment);
    registry.add_kind(cluster::KafkaCluster);
    registry.add_kind(service_account::ServiceAccount);
    registry.add_kind(role_binding::RoleBinding);
    registry.add_kind(api_key::ApiKey);
    registry.add_kind(client_quota::ClientQuota);
    registry.grantings.push(&role_binding::RoleBinding);
    adopt::register(registry);
}

struct CloudConnection;

#[derive(Deserialize, JsonSchema)]
struct Spec {
    /// A Cloud API key. `CONFLUENT_CLOUD_API_KEY` unless given.
    api_key: Option<Text>,
    /// `CONFLUENT_CLOUD_API_SECRET` unless given.
    api_secret: Option<Text>,
    /// In place of an API key.
    oauth: Option<Oauth>,
    /// `https://api.confluent.cloud` unless given.
    endpoint: Option<String>,
}

impl Spec {
    fn credential(&self) -> Credential<'_> {
        Credential { api_key: self.api_key.as_ref(), api_secret: self.api_secret.as_ref(), oauth: self.oauth.as_ref() }
    }
}

#[async_trait]
impl ConnectionType for CloudConnection {
    type Spec = Spec;

    const NAME: &'static str = "confluent-cloud";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let endpoint = spec.endpoint.iter().filter_map(|endpoint| check_endpoint("endpoint", endpoint));
        endpoint.chain(spec.credential().check()).collect()
    }

    /// The credential alone decides the organisation.
    fn scope(&self, _: &Spec) -> Option<String> {
        None
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let endpoint = spec.endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT);
        let http = spec.credential().for_control_plane(setup, endpoint)?;
        let own_key = setup.optional_credential(spec.api_key.as_ref(), &["CONFLUENT_CLOUD_API_KEY"]);
        let cloud = ControlPlane::new(http, setup, endpoint, own_key);
        let organization = cloud.organization().await?.rsplit('=').next().unwrap_or_default();
        Ok(Clients::in_scope(format!("{}/{organization}", Self::NAME)).with(Arc::new(cloud)))
    }
}
