//! The connection type `confluent-connect`: the managed connectors of one cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::credential::{Credential, DEFAULT_ENDPOINT};
use super::oauth::Oauth;
use crate::http::{Http, Request, check_endpoint};
use crate::providers::kafka::connect_api::{Config, ConnectApi, ConnectorInfo, Status};
use crate::resource::{Cause, ConnectionType, Fault, Flaw, Link, Setup};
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
    /// Such as `env-abc123`.
    environment: String,
    /// Such as `lkc-abc123`.
    cluster_id: String,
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
impl ConnectionType for ConnectConnection {
    type Spec = Spec;

    const NAME: &'static str = "confluent-connect";

    fn check(&self, spec: &Spec) -> Vec<Flaw> {
        let endpoint = spec.endpoint.as_ref().and_then(|endpoint| check_endpoint("endpoint", endpoint));
        [endpoint, Flaw::if_blank("environment", &spec.environment), Flaw::if_blank("cluster_id", &spec.cluster_id)]
            .into_iter()
            .flatten()
            .chain(spec.credential().check())
            .collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        Some(spec.cluster_id.clone())
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Link, Fault> {
        let http = spec.credential().for_control_plane(setup, spec.endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT))?;
        let client = Connect { http, environment: spec.environment.clone(), cluster_id: spec.cluster_id.clone() };
        Ok(Link::default().with::<dyn ConnectApi>(Arc::new(client)))
    }
}

struct Connect {
    http: Http,
    environment: String,
    cluster_id: String,
}

#[derive(Deserialize)]
struct Expansion {
    id: Option<Id>,
    info: Info,
    status: Option<StatusReply>,
}

#[derive(Deserialize)]
struct Id {
    id: Option<String>,
}

#[derive(Deserialize)]
struct Info {
    config: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
struct StatusReply {
    connector: Option<State>,
    tasks: Option<Vec<State>>,
}

#[derive(Default, Deserialize)]
struct State {
    state: Option<String>,
    trace: Option<String>,
    msg: Option<String>,
}

#[derive(Deserialize)]
struct Validation {
    error_count: Option<u32>,
    configs: Option<Vec<ValidatedKey>>,
}

#[derive(Deserialize)]
struct ValidatedKey {
    value: Option<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    name: Option<String>,
    errors: Option<Vec<String>>,
}

impl From<State> for Status {
    fn from(State { state, trace, msg }: State) -> Self {
        Self { state: state.unwrap_or_else(|| "NONE".into()), trace: trace.or(msg).unwrap_or_default() }
    }
}

impl From<Expansion> for ConnectorInfo {
    fn from(Expansion { id, info, status }: Expansion) -> Self {
        let config = info.config.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let masked = text.len() > 3 && text.bytes().all(|byte| byte == b'*');
            (key, (!masked).then_some(text))
        });
        let StatusReply { connector, tasks } = status.unwrap_or_default();
        Self {
            id: id.and_then(|id| id.id),
            config: config.collect(),
            status: connector.unwrap_or_default().into(),
            tasks: tasks.into_iter().flatten().map(Status::from).collect(),
        }
    }
}

impl Connect {
    fn request(&self, method: Method, route: &[&str]) -> Request<'_> {
        self.http.request(
            method,
            &[&["connect", "v1", "environments", &self.environment, "clusters", &self.cluster_id], route].concat(),
        )
    }
}

/// An unknown class is answered with a 500, although nothing was done.
fn unknown_class_is_refusal(fault: Fault) -> Fault {
    if fault.message.contains("Failed to find any class") { fault.because(Cause::Refused) } else { fault }
}

#[async_trait]
impl ConnectApi for Connect {
    async fn list(&self) -> Result<BTreeMap<String, ConnectorInfo>, Fault> {
        let reply = self.request(Method::GET, &["connectors"]).query("expand", "info,status,id").send().await?;
        Ok(reply
            .json::<BTreeMap<String, Expansion>>()?
            .into_iter()
            .map(|(name, expansion)| (name, expansion.into()))
            .collect())
    }

    async fn validate(&self, config: &Config<'_>) -> Result<(), Fault> {
        if config.get("confluent.connector.type").is_some_and(|kind| kind.eq_ignore_ascii_case("CUSTOM")) {
            return Err(Fault::new(Cause::Unreachable, "Confluent Cloud does not validate custom connectors"));
        }
        let class = config.get("connector.class").copied().unwrap_or_default();
        let request =
            self.request(Method::PUT, &["connector-plugins", class, "config", "validate"]).json(&json!(config));
        let validation: Validation = request.reading().once().send().await.map_err(unknown_class_is_refusal)?.json()?;
        let findings = validation.configs.into_iter().flatten().filter_map(|key| key.value);
        let errors = findings.flat_map(|Finding { name, errors }| {
            errors.into_iter().flatten().map(move |error| format!("{}: {error}", name.as_deref().unwrap_or("config")))
        });
        match (errors.collect::<Vec<_>>(), validation.error_count.unwrap_or(0)) {
            (errors, 0) if errors.is_empty() => Ok(()),
            (errors, count) if errors.is_empty() => Err(Fault::refused(format!("its config has {count} errors"))),
            (errors, _) => Err(Fault::refused(errors.join("; "))),
        }
    }

    async fn create(
        &self,
        name: &str,
        config: &Config<'_>,
        offsets: Option<Value>,
        paused: bool,
    ) -> Result<bool, Fault> {
        let mut body = json!({ "name": name, "config": config });
        if let Some(offsets) = offsets {
            body["offsets"] = offsets;
        }
        match self.request(Method::POST, &["connectors"]).json(&body).send().await {
            Ok(_) => Ok(!paused),
            Err(fault) if fault.status == Some(409) || fault.message.contains("already exists") => {
                Err(fault.because(Cause::Exists))
            }
            Err(fault) => Err(unknown_class_is_refusal(fault)),
        }
    }

    async fn configure(&self, name: &str, config: &Config<'_>) -> Result<(), Fault> {
        // The route also creates. A connector deleted since the plan must not come back and read from the start.
        self.request(Method::GET, &["connectors", name, "status"]).send().await?;
        self.request(Method::PUT, &["connectors", name, "config"])
            .json(&json!(config))
            .send()
            .await
            .map(drop)
            .map_err(unknown_class_is_refusal)
    }

    async fn set_paused(&self, name: &str, paused: bool) -> Result<(), Fault> {
        self.request(Method::PUT, &["connectors", name, if paused { "pause" } else { "resume" }]).send().await.map(drop)
    }

    async fn restart(&self, name: &str) -> Result<(), Fault> {
        self.request(Method::POST, &["connectors", name, "restart"]).send().await.map(drop)
    }

    async fn delete(&self, name: &str) -> Result<(), Fault> {
        match self.request(Method::DELETE, &["connectors", name]).send().await {
            // A 404 can also mean an unknown account, which the list that follows reveals.
            Err(fault) if fault.status == Some(404) => Ok(()),
            Err(fault) => Err(fault),
            Ok(reply) => match &reply.json::<Value>().unwrap_or_default()["error"] {
                Value::Null => Ok(()),
                error => Err(Fault::refused(format!("the server did not delete it: {error}"))),
            },
        }
    }

    fn adds_key(&self, key: &str) -> bool {
        SERVER_KEYS.contains(&key) || key.starts_with("config.internal.")
    }
}
