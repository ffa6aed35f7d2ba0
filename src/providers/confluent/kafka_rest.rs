//! The connection type `kafka-rest`: one cluster's REST API, version 3.

use std::sync::Arc;

use async_trait::async_trait;
use reqwest::Method;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::credential::Credential;
use super::oauth::Oauth;
use crate::http::{Http, Reply, Request, check_endpoint};
use crate::providers::kafka::admin::{Deleted, KafkaAdmin, Mode};
use crate::resource::{Cause, Clients, ConnectionType, FieldError, ProviderError, Setup};
use crate::secret::Text;

pub struct KafkaRestConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The cluster's REST endpoint.
    endpoint: String,
    /// Such as `lkc-abc123`.
    cluster_id: String,
    /// A key of this cluster. `KAFKA_API_KEY` unless given.
    api_key: Option<Text>,
    /// `KAFKA_API_SECRET` unless given.
    api_secret: Option<Text>,
    /// In place of an API key.
    oauth: Option<Oauth>,
}

impl Spec {
    fn credential(&self) -> Credential<'_> {
        Credential { api_key: self.api_key.as_ref(), api_secret: self.api_secret.as_ref(), oauth: self.oauth.as_ref() }
    }
}

#[async_trait]
impl ConnectionType for KafkaRestConnection {
    type Spec = Spec;

    const NAME: &'static str = "kafka-rest";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        check_endpoint("endpoint", &spec.endpoint)
            .into_iter()
            .chain(FieldError::if_blank("cluster_id", &spec.cluster_id))
            .chain(spec.credential().check())
            .collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        Some(spec.cluster_id.clone())
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let http = spec.credential().for_kafka(setup, &spec.endpoint)?;
        let rest = Arc::new(KafkaRest::new(http, spec.cluster_id.clone()));
        Ok(Clients::default().with(Arc::clone(&rest)).with::<dyn KafkaAdmin>(rest))
    }
}

pub struct KafkaRest {
    http: Http,
    pub(super) cluster_id: String,
    pub(super) deleted: Deleted,
}

impl KafkaRest {
    pub fn new(http: Http, cluster_id: String) -> Self {
        Self { http, cluster_id, deleted: Deleted::default() }
    }

    /// A request to a route under the cluster.
    pub fn request(&self, method: Method, route: &[&str]) -> Request<'_> {
        self.http.request(method, &[&["kafka", "v3", "clusters", &self.cluster_id], route].concat())
    }

    /// Everything that a route under the cluster lists.
    pub async fn rows<T: DeserializeOwned>(&self, route: &[&str]) -> Result<Vec<T>, ProviderError> {
        whole_list(&self.request(Method::GET, route).send().await?)
    }
}

#[derive(Deserialize)]
pub struct List<T> {
    pub data: Vec<T>,
    metadata: Option<Paging>,
}

#[derive(Deserialize)]
struct Paging {
    next: Option<String>,
}

/// Kafka REST never pages, so a list that goes on is not the whole answer.
pub fn whole_list<'a, T: Deserialize<'a>>(reply: &'a Reply) -> Result<Vec<T>, ProviderError> {
    let List { data, metadata } = reply.json()?;
    match metadata.and_then(|paging| paging.next).filter(|next| !next.is_empty()) {
        Some(_) => Err(unexpected("is only a part of a list", Mode::ValidateOnly)),
        None => Ok(data),
    }
}

/// A 2xx reply that is not the one that this API gives proves nothing, as a proxy may have sent it.
pub fn unexpected(what: &str, mode: Mode) -> ProviderError {
    let cause = if mode == Mode::Write { Cause::OutcomeUnknown } else { Cause::Unreachable };
    ProviderError::new(cause, format!("the reply from Kafka REST {what}; check the endpoint"))
}

/// Sends a write or a validation that this API answers without a body.
pub async fn send_for_nothing(request: Request<'_>, mode: Mode) -> Result<(), ProviderError> {
    let is_empty = request.send().await?.body.trim_ascii().is_empty();
    if is_empty { Ok(()) } else { Err(unexpected("has a body, where this API sends none", mode)) }
}

/// The one 404 that speaks about a topic. Others mean an unknown route, cluster or config key.
pub fn is_unknown_topic(error: &ProviderError) -> bool {
    error.has_code("40403")
}

/// Only the message tells one refusal by the broker from another.
pub fn creation_error(error: ProviderError) -> ProviderError {
    match error.status {
        Some(400 | 409) if error.message.contains("marked for deletion") => error.because(Cause::Busy),
        Some(400 | 409) if error.message.contains("already exists") => error.because(Cause::Exists),
        _ => error,
    }
}

/// The body of a `configs:alter`. `None` restores the default.
pub fn alterations(configs: &[(&str, Option<impl Serialize>)]) -> Value {
    let data = configs.iter().map(|(name, value)| match value {
        Some(value) => json!({ "name": name, "value": value }),
        None => json!({ "name": name, "operation": "DELETE" }),
    });
    json!({ "data": data.collect::<Value>() })
}

pub fn unless_unknown_topic<T>(result: Result<T, ProviderError>) -> Result<Option<T>, ProviderError> {
    result.map(Some).or_else(|error| if is_unknown_topic(&error) { Ok(None) } else { Err(explain_404(error)) })
}

pub fn explain_404(error: ProviderError) -> ProviderError {
    if error.status == Some(404) {
        error.advising("check that the connection's `endpoint` and `cluster_id` belong together")
    } else {
        error
    }
}
