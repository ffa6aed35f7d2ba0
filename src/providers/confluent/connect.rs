//! The connection type `confluent-connect`: the managed connectors of one cluster.

mod offsets;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::credential::{Credential, DEFAULT_ENDPOINT};
use super::oauth::Oauth;
use crate::gate::DeletePermit;
use crate::http::{Http, Request, check_endpoint};
use crate::providers::kafka::connect_api::{Config, ConnectApi, ConnectorInfo, RunState};
use crate::providers::kafka::connect_replies::{
    Expansion, Info, Validation, accepted, unexpected, unknown_class_is_refusal,
};
use crate::providers::kafka::{connect_names, examination};
use crate::resource::{Cause, Clients, ConnectionType, Examination, FieldError, ProviderError, Setup};
use crate::secret::Text;

/// The list will age. A key that it lacks is sent back unchanged with an update.
const SERVER_KEYS: [&str; 11] = [
    "cloud.environment",
    "cloud.provider",
    "confluent.custom.plugin.type",
    "confluent.resource.connector.tier",
    "connector.crn",
    "kafka.dedicated",
    "kafka.endpoint",
    "kafka.max.partition.validation.disable",
    "kafka.region",
    "schema.registry.url",
    "valid.kafka.api.key",
];

pub struct ConnectConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The id of the environment, such as `env-abc123`.
    environment: String,
    /// The id of the Kafka cluster, such as `lkc-abc123`.
    cluster_id: String,
    /// A Cloud API key. The default is the variable `CONFLUENT_CLOUD_API_KEY`.
    api_key: Option<Text>,
    /// The key's secret. The default is the variable `CONFLUENT_CLOUD_API_SECRET`.
    api_secret: Option<Text>,
    /// Signs in with OAuth tokens in place of an API key.
    oauth: Option<Oauth>,
    /// The URL of Confluent Cloud's API. The default is `https://api.confluent.cloud`.
    endpoint: Option<String>,
}

impl Spec {
    fn credential(&self) -> Credential<'_> {
        Credential { api_key: self.api_key.as_ref(), api_secret: self.api_secret.as_ref(), oauth: self.oauth.as_ref() }
    }
}

#[async_trait]
impl ConnectionType for ConnectConnection {
    type Spec = Spec;

    const NAME: &'static str = "confluent-connect";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let endpoint = spec.endpoint.as_ref().and_then(|endpoint| check_endpoint("endpoint", endpoint));
        [
            endpoint,
            FieldError::if_blank("environment", &spec.environment),
            FieldError::if_blank("cluster_id", &spec.cluster_id),
        ]
        .into_iter()
        .flatten()
        .chain(spec.credential().check())
        .collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        Some(spec.cluster_id.clone())
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let http = spec.credential().for_control_plane(setup, spec.endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT))?;
        let client = Connect::new(http, spec.environment.clone(), spec.cluster_id.clone());
        Ok(Clients::default().with::<dyn ConnectApi>(Arc::new(client)))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        spec.credential().introduce(setup, "CONFLUENT_CLOUD", found);
        let clients = found.opened(self.connect(spec, setup).await?);
        examination::read_connectors(&clients, found).await
    }
}

/// The environment under which the sandbox stands in for self-managed workers.
const SELF_MANAGED: &str = "self-managed";

pub struct Connect {
    http: Http,
    environment: String,
    cluster_id: String,
}

impl Connect {
    pub fn new(http: Http, environment: String, cluster_id: String) -> Self {
        Self { http, environment, cluster_id }
    }

    pub fn simulating_workers(http: Http, cluster_id: String) -> Self {
        Self::new(http, SELF_MANAGED.into(), cluster_id)
    }

    fn request(&self, method: Method, route: &[&str]) -> Request<'_> {
        self.http.request(
            method,
            &[&["connect", "v1", "environments", &self.environment, "clusters", &self.cluster_id], route].concat(),
        )
    }

    async fn validation(&self, config: &Config<'_>) -> Result<Validation, ProviderError> {
        if config.get("confluent.connector.type").is_some_and(|kind| kind.eq_ignore_ascii_case("CUSTOM")) {
            return Err(ProviderError::new(Cause::Unreachable, "Confluent Cloud does not validate custom connectors"));
        }
        let class = config.get("connector.class").copied().unwrap_or_default();
        let request =
            self.request(Method::PUT, &["connector-plugins", class, "config", "validate"]).json(&json!(config));
        request.reading().once().send().await.map_err(unknown_class_is_refusal)?.json()
    }
}

/// Without its id, a connector cannot be told from another that has taken its name.
fn listed(expansion: Expansion) -> ConnectorInfo {
    let info = ConnectorInfo::from(expansion).without_masks();
    let lacks = info.lacks.or(info.id.as_deref().is_none_or(str::is_empty).then_some("id"));
    ConnectorInfo { lacks, ..info }
}

#[async_trait]
impl ConnectApi for Connect {
    async fn list(&self) -> Result<BTreeMap<String, ConnectorInfo>, ProviderError> {
        let reply = self.request(Method::GET, &["connectors"]).query("expand", "info,status,id").send().await?;
        Ok(reply
            .json::<BTreeMap<String, Expansion>>()?
            .into_iter()
            .map(|(name, expansion)| (name, listed(expansion)))
            .collect())
    }

    async fn find(&self, name: &str) -> Result<Option<ConnectorInfo>, ProviderError> {
        match self.request(Method::GET, &["connectors", name]).send().await {
            Ok(reply) => Ok(Some(Info::read(&reply, name)?.without_masks())),
            // It could also mean an unknown account, but then the list before it would have failed.
            Err(error) if error.has_code("404") => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn password_keys(&self, config: &Config<'_>) -> BTreeSet<String> {
        self.validation(config).await.map(Validation::password_keys).unwrap_or_default()
    }

    async fn validate(&self, config: &Config<'_>) -> Result<(), ProviderError> {
        self.validation(config).await?.verdict()
    }

    async fn admits(&self, name: &str, _: bool) -> Result<(), ProviderError> {
        if self.environment == SELF_MANAGED { connect_names::check(name) } else { Ok(()) }
    }

    async fn create(
        &self,
        name: &str,
        config: &Config<'_>,
        offsets: Option<Value>,
        state: RunState,
    ) -> Result<bool, ProviderError> {
        let mut body = json!({ "name": name, "config": config });
        if let Some(offsets) = offsets {
            body["offsets"] = offsets;
        }
        match self.request(Method::POST, &["connectors"]).json(&body).send().await {
            Ok(reply) => Info::written(&reply, name).map(|()| state == RunState::Running),
            Err(error) if error.status == Some(409) || error.message.contains("already exists") => {
                Err(error.because(Cause::Exists))
            }
            Err(error) => Err(unknown_class_is_refusal(error)),
        }
    }

    async fn configure(&self, name: &str, config: &Config<'_>) -> Result<(), ProviderError> {
        // The route also creates. A connector deleted since the plan must not come back and read from the start.
        let status = self.request(Method::GET, &["connectors", name, "status"]).send().await?;
        if !status.json::<Value>()?["connector"].is_object() {
            return Err(unexpected(Cause::Unreachable, "does not describe the connector"));
        }
        let sent = self.request(Method::PUT, &["connectors", name, "config"]).json(&json!(config)).send().await;
        Info::written(&sent.map_err(unknown_class_is_refusal)?, name)
    }

    async fn admits_stop(&self) -> Result<(), ProviderError> {
        match self.environment == SELF_MANAGED {
            true => Ok(()),
            false => Err(ProviderError::refused("Confluent Cloud cannot stop a connector; use `state: paused`")),
        }
    }

    async fn set_state(&self, name: &str, state: RunState) -> Result<(), ProviderError> {
        self.request(Method::PUT, &["connectors", name, state.verb()]).send().await.and_then(accepted)
    }

    fn heals(&self) -> bool {
        self.environment != SELF_MANAGED
    }

    async fn restart(&self, name: &str) -> Result<(), ProviderError> {
        self.request(Method::POST, &["connectors", name, "restart"]).send().await.map(drop)
    }

    async fn delete(&self, name: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        match self.request(Method::DELETE, &["connectors", name]).send().await {
            // A 404 can also mean an unknown account, which the list that follows reveals.
            Err(error) if error.has_code("404") => Ok(()),
            Err(error) => Err(error),
            Ok(reply) => match reply.json::<Value>()?.get("error") {
                Some(Value::Null) => Ok(()),
                Some(error) => Err(ProviderError::refused(format!("the server did not delete it: {error}"))),
                None => Err(unexpected(Cause::OutcomeUnknown, "does not say that it deleted the connector")),
            },
        }
    }

    fn adds_key(&self, key: &str) -> bool {
        SERVER_KEYS.contains(&key) || key.starts_with("config.internal.")
    }

    fn may_add_other_keys(&self) -> bool {
        true
    }
}
