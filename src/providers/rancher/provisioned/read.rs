//! Reading a cluster with the machine configs of its pools, and telling how it is.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::RancherProvisionedCluster;
use super::admission::{ARGUMENTS, with_own_arguments};
use super::spec::{CLUSTER, POOL, POOLS, VARIABLES};
use crate::providers::rancher::api::{Api, key};
use crate::providers::rancher::json::{items, text_at};
use crate::providers::rancher::kubernetes::{self, LOCAL, Place};
use crate::resource::{Dependent, Health, Kind, Level, Live, LiveValue, PRESENT, ProviderError};
use crate::secret::{Text, is_secret};

pub const API_VERSION: &str = "provisioning.cattle.io/v1";
pub const CONFIG_API_VERSION: &str = "rke-machine-config.cattle.io/v1";
/// The output that holds the cluster's id in `/v3`.
pub const CLUSTER_ID: &str = "cluster_id";

/// A live cluster, with what its pools refer to.
pub struct Built {
    pub cluster: Value,
    /// By name, as Rancher has them, each with its `driver` and with the settings of its machine config as `config`.
    pub pools: BTreeMap<String, Value>,
}

pub fn clusters_in(workspace: &str) -> Place {
    Place::new(LOCAL, API_VERSION, workspace, "clusters")
}

pub fn configs_in(workspace: &str, driver: &str) -> Place {
    Place::new(LOCAL, CONFIG_API_VERSION, workspace, &format!("{driver}configs"))
}

/// Those of all workspaces, imported ones included.
pub async fn list(api: &Api) -> Result<Vec<Value>, ProviderError> {
    api.kubernetes(&["apis", "provisioning.cattle.io", "v1", "clusters"]).await
}

/// An imported cluster has such an object too.
pub fn is_provisioned(cluster: &Value) -> bool {
    cluster["spec"]["rkeConfig"].is_object()
}

pub fn pools_of(cluster: &Value) -> &[Value] {
    items(&cluster["spec"]["rkeConfig"]["machinePools"])
}

pub fn dependent(cluster: &Value) -> Dependent {
    let name = kubernetes::name(cluster);
    let id = key(kubernetes::namespace(cluster), name);
    Dependent { kind: RancherProvisionedCluster::INFO.name, id, name: name.into() }
}

pub fn has_nodes(cluster: &Value) -> bool {
    cluster["status"]["ready"] == true || !pools_of(cluster).is_empty()
}

/// Whether Rancher copies this secret of the cluster's namespace into the configuration of its nodes.
pub fn is_configured_by(cluster: &Value, secret: &str) -> bool {
    let config = &cluster["spec"]["rkeConfig"];
    let mut registries = config["registries"]["configs"].as_object().into_iter().flat_map(|hosts| hosts.values());
    let mut files = items(&config["machineSelectorFiles"]).iter().flat_map(|it| items(&it["fileSources"]));
    registries.any(|it| it["authConfigSecretName"] == secret || it["tlsSecretName"] == secret)
        || files.any(|it| it["secret"]["name"] == secret)
}

/// Whether an item of `agent_env_vars` has a name such as `DB_PASSWORD`.
pub fn is_secret_variable(variable: &Value) -> bool {
    is_secret(text_at(variable, "name"), text_at(variable, "value"))
}

/// `None` for the machines of another Cluster API provider.
fn driver_of(pool: &Value) -> Option<String> {
    let is_ranchers = matches!(text_at(pool, "machineConfigRef.apiVersion"), "" | CONFIG_API_VERSION);
    driver_named(text_at(pool, "machineConfigRef.kind")).filter(|_| is_ranchers)
}

/// By the kind of its machine configs.
pub fn driver_named(kind: &str) -> Option<String> {
    kind.strip_suffix("Config").map(str::to_lowercase)
}

/// Each cluster with its machine configs, in order. One that is missing counts as empty.
pub async fn with_configs(api: &Api, clusters: &[Value]) -> Vec<Result<Built, ProviderError>> {
    let mut wanted = Vec::new();
    for cluster in clusters {
        for pool in pools_of(cluster) {
            let place = driver_of(pool).map(|driver| configs_in(kubernetes::namespace(cluster), &driver));
            wanted.extend(place.map(|place| (place, text_at(pool, "machineConfigRef.name"))));
        }
    }
    let mut configs = kubernetes::find(api, &wanted).await.into_iter();
    let mut complete = |pool: &Value| -> Result<(String, Value), ProviderError> {
        let driver = driver_of(pool);
        let config = driver.as_ref().and_then(|_| configs.next()).transpose()?.flatten();
        let mut config = config.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
        config.retain(|key, _| !["apiVersion", "kind", "metadata"].contains(&key.as_str()));
        let mut whole = pool.as_object().cloned().unwrap_or_default();
        whole.entry("quantity").or_insert(json!(1));
        whole.extend([("driver".to_owned(), driver.into()), ("config".to_owned(), config.into())]);
        Ok((text_at(pool, "name").to_owned(), whole.into()))
    };
    let build = |cluster: &Value| -> Result<Built, ProviderError> {
        // All are taken before any error counts, so that the next cluster gets its own.
        let pools: Vec<_> = pools_of(cluster).iter().map(&mut complete).collect();
        Ok(Built { cluster: cluster.clone(), pools: pools.into_iter().collect::<Result<_, _>>()? })
    };
    clusters.iter().map(build).collect()
}

pub fn quantity(pool: &Value) -> u64 {
    pool["quantity"].as_u64().unwrap_or_default()
}

impl Built {
    pub fn of(live: &Live) -> Result<&Self, ProviderError> {
        live.detail().ok_or_else(|| ProviderError::refused("it was not read from Rancher"))
    }

    /// Empty until a controller has made the cluster of `/v3`.
    pub fn cluster_id(&self) -> &str {
        text_at(&self.cluster, "status.clusterName")
    }

    pub fn has_been_ready(&self) -> bool {
        self.cluster["status"]["ready"] == true
    }

    /// An error is not final, since Rancher keeps trying.
    fn health(&self) -> Health {
        let status = &self.cluster["status"];
        let conditions = items(&status["conditions"]);
        let named = |name: &str| conditions.iter().find(|it| it["type"] == name).unwrap_or(&Value::Null);
        let unmet = ["Updated", "Ready"].map(named).into_iter().filter(|it| it["status"] != "True");
        let error = conditions.iter().find(|it| it["status"] == "False" && it["reason"] == "Error");
        let working = if self.has_been_ready() { "updating" } else { "provisioning" };
        let is_behind = status["observedGeneration"].as_i64() < self.cluster["metadata"]["generation"].as_i64();
        let (level, state, condition) = match (error, unmet.min_by_key(|it| text_at(it, "message").is_empty())) {
            _ if kubernetes::is_going(&self.cluster) => (Level::Pending, "removing", named("Removed")),
            (Some(error), _) => (Level::Failed, "error", error),
            (None, Some(unmet)) => (Level::Pending, working, unmet),
            (None, None) if is_behind || self.cluster_id().is_empty() => (Level::Pending, working, &Value::Null),
            (None, None) => (Level::Ready, "active", &Value::Null),
        };
        Health::new(level, state).saying(text_at(condition, "message"))
    }

    pub fn into_live(self) -> Live {
        let mut live = Live { health: self.health(), ..kubernetes::to_live(&self.cluster) };
        CLUSTER.observe("", &with_own_arguments(self.cluster.clone(), ARGUMENTS), &mut live);
        if items(&self.cluster["spec"]["agentEnvVars"]).iter().any(is_secret_variable) {
            let variables = Text::secret(live.value(VARIABLES).unwrap_or_default());
            live.fields.insert(VARIABLES.into(), LiveValue::Secret(variables));
        }
        for (name, pool) in &self.pools {
            live.set(format!("{POOLS}.{name}"), PRESENT);
            POOL.observe(&format!("{POOLS}.{name}."), pool, &mut live);
        }
        if !self.cluster_id().is_empty() {
            live.outputs.insert(CLUSTER_ID.into(), self.cluster_id().into());
        }
        Live { detail: Some(Box::new(self)), ..live }
    }
}
