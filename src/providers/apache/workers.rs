//! Connectors over the REST API of self-managed workers.

mod offsets;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::try_join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::{Mutex, OnceCell};

use crate::gate::DeletePermit;
use crate::http::{Http, Reply, Request};
use crate::providers::kafka::connect_api::{AWAITS_OFFSETS, Config, ConnectApi, ConnectorInfo, RunState};
use crate::providers::kafka::connect_names::{self, survives_forwarding};
use crate::providers::kafka::connect_replies::{
    Expansion, Info, KeyDefinition, Validation, accepted, password_keys, unknown_class_is_refusal,
};
use crate::resource::{Cause, Context, ProviderError, Setup};

const REBALANCE_POLL: Duration = Duration::from_millis(500);

/// Each is the first minor version of Kafka 3 whose workers can do this.
const STOPS: u32 = 5;
const SHOWS_OFFSETS: u32 = 5;
const ALTERS_OFFSETS: u32 = 6;
const TAKES_INITIAL_STATE: u32 = 7;

pub struct Workers {
    http: Http,
    context: Arc<Context>,
    patience: Duration,
    /// By the class of a plugin.
    password_keys: Mutex<HashMap<String, BTreeSet<String>>>,
    version: OnceCell<String>,
}

/// A worker turns requests away, without acting, while its group rebalances or its config is stale.
fn is_rebalancing(error: &ProviderError) -> bool {
    match error.status {
        Some(409) => !error.message.contains("already exists"),
        Some(500) => error.message.contains("a rebalance is expected"),
        _ => false,
    }
}

impl Workers {
    pub fn new(http: Http, setup: &Setup) -> Self {
        Self {
            http,
            context: Arc::clone(&setup.context),
            patience: setup.settings.retry_for(),
            password_keys: Mutex::default(),
            version: OnceCell::new(),
        }
    }

    /// Sends a request, and again while a rebalance turns it away.
    async fn send<'a>(&self, request: &(dyn Fn() -> Request<'a> + Sync)) -> Result<Reply, ProviderError> {
        let began = self.context.clock.now();
        loop {
            match request().send().await {
                Err(error) if is_rebalancing(&error) && self.context.clock.now() - began >= self.patience => {
                    return Err(error.because(Cause::Busy));
                }
                Err(error) if is_rebalancing(&error) => self.context.sleep(REBALANCE_POLL).await?,
                outcome => return outcome,
            }
        }
    }

    async fn call(&self, method: Method, route: &[&str]) -> Result<Reply, ProviderError> {
        self.send(&|| self.http.request(method.clone(), route)).await
    }

    /// A write to one connector, which the worker may pass on to its leader.
    async fn write(
        &self,
        method: Method,
        name: &str,
        route: &[&str],
        complete: &(dyn Fn(Request<'_>) -> Request<'_> + Sync),
    ) -> Result<Reply, ProviderError> {
        let request = || complete(self.http.request(method.clone(), &[&["connectors", name], route].concat()));
        if survives_forwarding(name) {
            return self.send(&request).await.map_err(unknown_class_is_refusal);
        }
        self.send(&|| request().query("forward", "false")).await.map_err(|error| match error.status {
            Some(409) => error.because(Cause::Refused).advising(
                "on its way to the leader this name would become another's, so set `endpoint` to the leading worker",
            ),
            _ => error,
        })
    }

    /// Kafka 3.x is Confluent Platform 7.x. A worker that does not tell is taken to be recent.
    async fn is_since(&self, minor: u32) -> bool {
        let ask = async || {
            let reply = self.http.request(Method::GET, &[]).once().send().await.ok()?;
            reply.json::<Value>().ok()?["version"].as_str().map(String::from)
        };
        let version = self.version.get_or_init(async || ask().await.unwrap_or_default()).await;
        let mut numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
        let first = if version.contains("-c") { (7, minor) } else { (3, minor) };
        numbers.next().zip(numbers.next()).is_none_or(|version| version >= first)
    }

    /// `needs` is the start of a sentence.
    async fn require(&self, minor: u32, needs: &str) -> Result<(), ProviderError> {
        if self.is_since(minor).await {
            return Ok(());
        }
        let version = self.version.get().map_or("", String::as_str);
        Err(ProviderError::refused(format!("{needs} a worker of Kafka 3.{minor} or later, and this one is {version}")))
    }

    /// The keys that a plugin defines as passwords. Where a worker does not say, keys are judged by their names.
    async fn plugin_passwords(&self, class: &str) -> Result<BTreeSet<String>, ProviderError> {
        let mut known = self.password_keys.lock().await;
        if let Some(keys) = known.get(class) {
            return Ok(keys.clone());
        }
        let keys = match self.http.request(Method::GET, &["connector-plugins", class, "config"]).once().send().await {
            Ok(reply) => reply.json::<Vec<KeyDefinition>>()?,
            // One broken plugin must not make every connector unreadable.
            Err(error) if matches!(error.status, Some(401 | 403 | 500)) || error.cause == Cause::Refused => Vec::new(),
            Err(error) => return Err(error),
        };
        Ok(known.entry(class.to_owned()).or_insert(password_keys(keys)).clone())
    }

    async fn with_password_keys(&self, mut info: ConnectorInfo) -> Result<ConnectorInfo, ProviderError> {
        if let Some(Some(class)) = info.config.get("connector.class") {
            info.password_keys = self.plugin_passwords(class).await?;
        }
        Ok(info.without_masks())
    }
}

#[async_trait]
impl ConnectApi for Workers {
    async fn list(&self) -> Result<BTreeMap<String, ConnectorInfo>, ProviderError> {
        // The expanded list silently leaves out a connector that has no status, so the names decide what exists.
        let names: Vec<String> = self.call(Method::GET, &["connectors"]).await?.json()?;
        let expanded =
            || self.http.request(Method::GET, &["connectors"]).query("expand", "info").query("expand", "status");
        let connectors: BTreeMap<String, Expansion> = self.send(&expanded).await?.json()?;
        let left_out = names.into_iter().filter(|name| !connectors.contains_key(name));
        let reads =
            left_out.map(|name| async move { self.find(&name).await.map(|info| info.map(|info| (name, info))) });
        let mut infos: BTreeMap<_, _> = try_join_all(reads.collect::<Vec<_>>()).await?.into_iter().flatten().collect();
        for (name, expansion) in connectors {
            infos.insert(name, self.with_password_keys(expansion.into()).await?);
        }
        Ok(infos)
    }

    async fn find(&self, name: &str) -> Result<Option<ConnectorInfo>, ProviderError> {
        match self.call(Method::GET, &["connectors", name]).await {
            Ok(reply) => self.with_password_keys(Info::read(&reply, name)?).await.map(Some),
            Err(error) if error.has_code("404") => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn password_keys(&self, config: &Config<'_>) -> BTreeSet<String> {
        self.plugin_passwords(config.get("connector.class").copied().unwrap_or_default()).await.unwrap_or_default()
    }

    async fn validate(&self, config: &Config<'_>) -> Result<(), ProviderError> {
        let class = config.get("connector.class").copied().unwrap_or_default();
        let (route, body) = (["connector-plugins", class, "config", "validate"], json!(config));
        let reply = self.send(&|| self.http.request(Method::PUT, &route).json(&body).reading().once()).await;
        let reply = reply.map_err(|error| match error.status {
            // An old worker answers some faults of a config, such as a sink without topics, with a 500.
            Some(500) if error.message.contains(".ConfigException: ") => error.because(Cause::Refused),
            _ => unknown_class_is_refusal(error),
        });
        reply?.json::<Validation>()?.verdict()
    }

    async fn admits(&self, name: &str, with_offsets: bool) -> Result<(), ProviderError> {
        if with_offsets {
            self.require(TAKES_INITIAL_STATE, "`offsets` need").await?;
        }
        connect_names::check(name)
    }

    async fn create(
        &self,
        name: &str,
        config: &Config<'_>,
        offsets: Option<Value>,
        state: RunState,
    ) -> Result<bool, ProviderError> {
        let mut body = json!({ "name": name, "config": config });
        let as_asked = state == RunState::Running || self.is_since(TAKES_INITIAL_STATE).await;
        if offsets.is_some() {
            body["initial_state"] = "STOPPED".into();
            body["config"][AWAITS_OFFSETS] = "true".into();
        } else if state != RunState::Running && as_asked {
            body["initial_state"] = state.word().to_uppercase().into();
        }
        let reply = self.send(&|| self.http.request(Method::POST, &["connectors"]).json(&body)).await;
        let reply = reply.map_err(|error| match error.status {
            Some(409) if !is_rebalancing(&error) => error.because(Cause::Exists),
            _ => unknown_class_is_refusal(error),
        })?;
        Info::written(&reply, name)?;
        if let Some(offsets) = offsets {
            // It exists by now, so whatever fails here is no clean refusal.
            let in_doubt = |error: ProviderError| error.because(Cause::OutcomeUnknown);
            self.start_at(name, offsets, state).await.map_err(in_doubt)?;
            self.configure(name, config).await.map_err(in_doubt)?;
        }
        Ok(as_asked)
    }

    async fn start_at(&self, name: &str, offsets: Value, state: RunState) -> Result<(), ProviderError> {
        let body = json!({ "offsets": offsets });
        let reply = self.write(Method::PATCH, name, &["offsets"], &|request| request.json(&body)).await?;
        offsets::acknowledged(&reply)?;
        self.set_state(name, state).await
    }

    async fn configure(&self, name: &str, config: &Config<'_>) -> Result<(), ProviderError> {
        // The route also creates. A connector deleted since the plan must not come back unasked.
        Info::read(&self.call(Method::GET, &["connectors", name]).await?, name)?;
        Info::written(&self.write(Method::PUT, name, &["config"], &|request| request.json(&json!(config))).await?, name)
    }

    fn patches(&self) -> bool {
        true
    }

    async fn patch(&self, name: &str, keys: &BTreeMap<&str, Option<&str>>) -> Result<(), ProviderError> {
        match self.write(Method::PATCH, name, &["config"], &|request| request.json(&json!(keys))).await {
            Err(error) if error.status == Some(405) => Err(ProviderError::refused(
                "the worker masks a secret that is not in the spec, and before Kafka 3.8 an update would lose it; declare it",
            )),
            reply => Info::written(&reply?, name),
        }
    }

    async fn admits_stop(&self) -> Result<(), ProviderError> {
        self.require(STOPS, "`state: stopped` needs").await
    }

    async fn set_state(&self, name: &str, state: RunState) -> Result<(), ProviderError> {
        accepted(match state {
            // Only a stop is passed on to the leader.
            RunState::Stopped => self.write(Method::PUT, name, &[state.verb()], &|request| request).await?,
            _ => self.call(Method::PUT, &["connectors", name, state.verb()]).await?,
        })
    }

    async fn restart(&self, name: &str) -> Result<(), ProviderError> {
        let reply = self
            .write(Method::POST, name, &["restart"], &|it| it.query("includeTasks", "true").query("onlyFailed", "true"))
            .await?;
        if reply.status != 204 {
            return accepted(reply);
        }
        // Before Kafka 3.0, that restarts the connector alone.
        let status: Value = self.call(Method::GET, &["connectors", name, "status"]).await?.json()?;
        for task in status["tasks"].as_array().into_iter().flatten().filter(|task| task["state"] == "FAILED") {
            accepted(self.write(Method::POST, name, &["tasks", &task["id"].to_string(), "restart"], &|it| it).await?)?;
        }
        Ok(())
    }

    async fn delete(&self, name: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        match self.write(Method::DELETE, name, &[], &|request| request).await {
            Err(error) if error.has_code("404") => Ok(()),
            outcome => outcome.and_then(accepted),
        }
    }

    fn adds_key(&self, key: &str) -> bool {
        key == AWAITS_OFFSETS
    }
}
