//! The connection type `kafka-rest`: one cluster's REST API, version 3.

mod admin;
mod configs;
mod groups;
mod quota;
mod read_only;
mod topics;

use std::sync::Arc;

use async_trait::async_trait;
use reqwest::Method;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use self::quota::PartitionQuota;
use self::read_only::FixedSettings;
use super::credential::Credential;
use super::oauth::Oauth;
use crate::http::{FixedHeaders, Http, Reply, Request, check_endpoint};
use crate::providers::kafka::admin::{Deleted, KafkaAdmin, Mode};
use crate::providers::kafka::config_admin::ConfigAdmin;
use crate::providers::kafka::examination;
use crate::providers::kafka::groups::GroupReader;
use crate::resource::{Cause, Clients, ConnectionType, Examination, FieldError, NOBODY, ProviderError, Setup};
use crate::secret::Text;

/// Where Confluent Cloud and Confluent Server serve this API.
const USUAL_ROOT: &[&str] = &["kafka", "v3"];

pub struct KafkaRestConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The cluster's REST endpoint. That of a standalone REST proxy ends in `/v3`.
    endpoint: String,
    /// The id of the Kafka cluster, such as `lkc-abc123`.
    cluster_id: String,
    /// An API key of this cluster, which is optional outside Confluent Cloud. The default is the variable
    /// `KAFKA_API_KEY`.
    api_key: Option<Text>,
    /// The key's secret. The default is the variable `KAFKA_API_SECRET`.
    api_secret: Option<Text>,
    /// Signs in with OAuth tokens in place of an API key.
    oauth: Option<Oauth>,
}

impl Spec {
    fn signs_in(&self, setup: &Setup) -> bool {
        is_cloud(&self.cluster_id)
            || self.oauth.is_some()
            || self.api_secret.is_some()
            || setup.optional_credential(self.api_key.as_ref(), &["KAFKA_API_KEY"]).is_some()
    }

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
        let http = match spec.signs_in(setup) {
            true => spec.credential().for_data_plane(setup, &spec.endpoint, "KAFKA")?,
            false => Http::new(setup, &spec.endpoint, FixedHeaders::default())?,
        };
        let root = if spec.endpoint.trim_end_matches('/').ends_with("/v3") { &[] } else { USUAL_ROOT };
        let rest = Arc::new(KafkaRest { root, stands_in: false, ..KafkaRest::new(http, spec.cluster_id.clone()) });
        Ok(Clients::default()
            .with(Arc::clone(&rest))
            .with::<dyn GroupReader>(rest.clone())
            .with::<dyn ConfigAdmin>(rest.clone())
            .with::<dyn KafkaAdmin>(rest))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        match spec.signs_in(setup) {
            true => spec.credential().introduce(setup, "KAFKA", found),
            false => found.identity = Some(NOBODY.into()),
        }
        let clients = found.opened(self.connect(spec, setup).await?);
        examination::read_cluster(&clients, found).await?;
        if found.serves("ClusterLink") || found.serves("MirrorTopic") {
            found.read("cluster links", clients.client::<KafkaRest>()?.links().await);
        }
        Ok(())
    }
}

pub fn is_cloud(cluster_id: &str) -> bool {
    cluster_id.starts_with("lkc-")
}

pub struct KafkaRest {
    http: Http,
    root: &'static [&'static str],
    cluster_id: String,
    /// In the sandbox, this client also serves a connection that would speak Kafka's own protocol.
    stands_in: bool,
    deleted: Deleted,
    pub(super) quota: PartitionQuota,
    fixed_settings: OnceCell<FixedSettings>,
}

impl KafkaRest {
    pub fn new(http: Http, cluster_id: String) -> Self {
        let quota = PartitionQuota::new(http.concurrency());
        Self {
            http,
            root: USUAL_ROOT,
            cluster_id,
            stands_in: true,
            deleted: Deleted::default(),
            quota,
            fixed_settings: OnceCell::new(),
        }
    }

    /// A request to a route under the cluster.
    pub fn request(&self, method: Method, route: &[&str]) -> Request<'_> {
        self.http.request(method, &[self.root, &["clusters", &self.cluster_id], route].concat())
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
fn whole_list<'a, T: Deserialize<'a>>(reply: &'a Reply) -> Result<Vec<T>, ProviderError> {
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
fn is_unknown_topic(error: &ProviderError) -> bool {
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

fn unless_unknown_topic<T>(result: Result<T, ProviderError>) -> Result<Option<T>, ProviderError> {
    result.map(Some).or_else(|error| if is_unknown_topic(&error) { Ok(None) } else { Err(explain_404(error)) })
}

pub fn explain_404(error: ProviderError) -> ProviderError {
    if error.status == Some(404) {
        error.advising("check that the connection's `endpoint` and `cluster_id` belong together (a standalone REST proxy's ends in `/v3`)")
    } else {
        error
    }
}
