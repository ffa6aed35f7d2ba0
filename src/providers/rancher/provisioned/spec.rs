//! The spec of a provisioned cluster, and where its keys are in Rancher's objects.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::admission::{ARGUMENTS_IN_SPEC, SECURITY_TEMPLATE, with_own_arguments};
use super::setting::{Setting, marked, revealed};
use crate::providers::rancher::kubernetes::LOCAL;
use crate::providers::rancher::labels::{check_dns_label, problem};
use crate::providers::rancher::object::{Metadata, ParentId, Strings};
use crate::providers::rancher::settings::Shape::{Amount, Document, Flag, List, Map, Number, Seconds, Text};
use crate::providers::rancher::settings::{Table, row};
use crate::resource::{FieldError, Fields, PRESENT};
use crate::secret;

pub const USUAL_WORKSPACE: &str = "fleet-default";
pub const VERSION: &str = "kubernetes_version";
pub const VARIABLES: &str = "agent_env_vars";
pub const POOLS: &str = "machine_pools";
pub const MAX_UNAVAILABLE: &str = "rolling_update.max_unavailable";
pub const ROLES: [&str; 3] = ["etcd_role", "control_plane_role", "worker_role"];

/// A disruptive row ends up in the nodes' configuration, so Rancher restarts Kubernetes on each in turn.
pub const CLUSTER: Table = Table(&[
    row("labels", "metadata.labels", Map),
    row("annotations", "metadata.annotations", Map),
    row(VERSION, "spec.kubernetesVersion", Text).disruptive(),
    row("credential", "spec.cloudCredentialSecretName", Text),
    row("enable_network_policy", "spec.enableNetworkPolicy", Flag),
    row("default_cluster_role_for_project_members", "spec.defaultClusterRoleForProjectMembers", Text),
    row(SECURITY_TEMPLATE, "spec.defaultPodSecurityAdmissionConfigurationTemplateName", Text).disruptive(),
    row(VARIABLES, "spec.agentEnvVars", List).disruptive(),
    row("local_auth_endpoint.enabled", "spec.localClusterAuthEndpoint.enabled", Flag).disruptive(),
    row("local_auth_endpoint.fqdn", "spec.localClusterAuthEndpoint.fqdn", Text),
    row("local_auth_endpoint.ca_certs", "spec.localClusterAuthEndpoint.caCerts", Text),
    row("machine_global_config", "spec.rkeConfig.machineGlobalConfig", Map).disruptive(),
    row("machine_selector_config", "spec.rkeConfig.machineSelectorConfig", List).disruptive(),
    row("registries", "spec.rkeConfig.registries", Document).disruptive(),
    row("chart_values", "spec.rkeConfig.chartValues", Map),
    row("additional_manifest", "spec.rkeConfig.additionalManifest", Text),
    row("upgrade_strategy.control_plane_concurrency", "spec.rkeConfig.upgradeStrategy.controlPlaneConcurrency", Text),
    row("upgrade_strategy.worker_concurrency", "spec.rkeConfig.upgradeStrategy.workerConcurrency", Text),
    row(
        "upgrade_strategy.control_plane_drain_options.enabled",
        "spec.rkeConfig.upgradeStrategy.controlPlaneDrainOptions.enabled",
        Flag,
    ),
    row(
        "upgrade_strategy.control_plane_drain_options.force",
        "spec.rkeConfig.upgradeStrategy.controlPlaneDrainOptions.force",
        Flag,
    ),
    row(
        "upgrade_strategy.control_plane_drain_options.delete_empty_dir_data",
        "spec.rkeConfig.upgradeStrategy.controlPlaneDrainOptions.deleteEmptyDirData",
        Flag,
    ),
    row(
        "upgrade_strategy.control_plane_drain_options.disable_eviction",
        "spec.rkeConfig.upgradeStrategy.controlPlaneDrainOptions.disableEviction",
        Flag,
    ),
    row(
        "upgrade_strategy.control_plane_drain_options.grace_period",
        "spec.rkeConfig.upgradeStrategy.controlPlaneDrainOptions.gracePeriod",
        Number,
    ),
    row(
        "upgrade_strategy.control_plane_drain_options.timeout",
        "spec.rkeConfig.upgradeStrategy.controlPlaneDrainOptions.timeout",
        Number,
    ),
    row(
        "upgrade_strategy.control_plane_drain_options.skip_wait_for_delete_timeout_seconds",
        "spec.rkeConfig.upgradeStrategy.controlPlaneDrainOptions.skipWaitForDeleteTimeoutSeconds",
        Number,
    ),
    row(
        "upgrade_strategy.worker_drain_options.enabled",
        "spec.rkeConfig.upgradeStrategy.workerDrainOptions.enabled",
        Flag,
    ),
    row("upgrade_strategy.worker_drain_options.force", "spec.rkeConfig.upgradeStrategy.workerDrainOptions.force", Flag),
    row(
        "upgrade_strategy.worker_drain_options.delete_empty_dir_data",
        "spec.rkeConfig.upgradeStrategy.workerDrainOptions.deleteEmptyDirData",
        Flag,
    ),
    row(
        "upgrade_strategy.worker_drain_options.disable_eviction",
        "spec.rkeConfig.upgradeStrategy.workerDrainOptions.disableEviction",
        Flag,
    ),
    row(
        "upgrade_strategy.worker_drain_options.grace_period",
        "spec.rkeConfig.upgradeStrategy.workerDrainOptions.gracePeriod",
        Number,
    ),
    row(
        "upgrade_strategy.worker_drain_options.timeout",
        "spec.rkeConfig.upgradeStrategy.workerDrainOptions.timeout",
        Number,
    ),
    row(
        "upgrade_strategy.worker_drain_options.skip_wait_for_delete_timeout_seconds",
        "spec.rkeConfig.upgradeStrategy.workerDrainOptions.skipWaitForDeleteTimeoutSeconds",
        Number,
    ),
    row("etcd.disable_snapshots", "spec.rkeConfig.etcd.disableSnapshots", Flag).disruptive(),
    row("etcd.snapshot_schedule_cron", "spec.rkeConfig.etcd.snapshotScheduleCron", Text).disruptive(),
    row("etcd.snapshot_retention", "spec.rkeConfig.etcd.snapshotRetention", Number).disruptive(),
    row("etcd.s3_config.bucket", "spec.rkeConfig.etcd.s3.bucket", Text).disruptive(),
    row("etcd.s3_config.endpoint", "spec.rkeConfig.etcd.s3.endpoint", Text).disruptive(),
    row("etcd.s3_config.region", "spec.rkeConfig.etcd.s3.region", Text).disruptive(),
    row("etcd.s3_config.folder", "spec.rkeConfig.etcd.s3.folder", Text).disruptive(),
    row("etcd.s3_config.credential", "spec.rkeConfig.etcd.s3.cloudCredentialName", Text).disruptive(),
]);

/// For a pool as `Built` holds it. A disruptive row is in the template of its machines, which may all be replaced.
pub const POOL: Table = Table(&[
    row(ROLES[0], "etcdRole", Flag),
    row(ROLES[1], "controlPlaneRole", Flag),
    row(ROLES[2], "workerRole", Flag),
    row("quantity", "quantity", Number),
    row("driver", "driver", Text),
    row("machine_config", "config", Map).disruptive(),
    row("credential", "cloudCredentialSecretName", Text),
    row("machine_labels", "labels", Map).disruptive(),
    row("taints", "taints", List).disruptive(),
    row("machine_os", "machineOS", Text).disruptive(),
    row("drain_before_delete", "drainBeforeDelete", Flag).disruptive(),
    row("node_drain_timeout", "drainBeforeDeleteTimeout", Seconds),
    row("paused", "paused", Flag),
    row("rolling_update.max_surge", "rollingUpdate.maxSurge", Amount),
    row(MAX_UNAVAILABLE, "rollingUpdate.maxUnavailable", Amount),
    row("node_startup_timeout_seconds", "nodeStartupTimeout", Seconds),
    row("unhealthy_node_timeout_seconds", "unhealthyNodeTimeout", Seconds),
    row("max_unhealthy", "maxUnhealthy", Text),
]);

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Spec {
    /// Such as `v1.33.1+rke2r1` or `v1.33.1+k3s1`.
    pub kubernetes_version: String,
    /// By name. A cluster without any is a custom one, which nodes join with the output `node_command`.
    #[serde(default)]
    pub machine_pools: BTreeMap<String, Pool>,
    /// A RancherCredential's name or a credential's id, for the pools that have none of their own.
    credential: Option<String>,
    /// `fleet-default` unless given.
    fleet_namespace: Option<String>,
    #[serde(default)]
    labels: Strings,
    #[serde(default)]
    annotations: Strings,
    /// Keys of RKE2's or K3s's own configuration file, such as `cni`.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    machine_global_config: BTreeMap<String, Setting>,
    machine_selector_config: Option<Vec<SelectorConfig>>,
    /// By the name of a bundled chart.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    chart_values: BTreeMap<String, Setting>,
    #[serde(default, serialize_with = "revealed")]
    #[schemars(with = "Option<secret::Text>")]
    additional_manifest: Option<secret::Text>,
    /// `mirrors` and `configs`, as in Rancher's own YAML.
    registries: Option<BTreeMap<String, Value>>,
    etcd: Option<Etcd>,
    upgrade_strategy: Option<UpgradeStrategy>,
    local_auth_endpoint: Option<AuthEndpoint>,
    agent_env_vars: Option<Vec<Variable>>,
    enable_network_policy: Option<bool>,
    default_cluster_role_for_project_members: Option<String>,
    default_pod_security_admission_configuration_template_name: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Pool {
    #[serde(default)]
    etcd_role: bool,
    #[serde(default)]
    control_plane_role: bool,
    #[serde(default)]
    worker_role: bool,
    /// A new pool has one machine unless given. Leave it out where an autoscaler sets it.
    pub quantity: Option<u16>,
    /// A node driver, such as `amazonec2`, `azure` or `vmwarevsphere`.
    pub driver: String,
    /// The driver's settings, under Rancher's own keys such as `instanceType`.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    machine_config: BTreeMap<String, Setting>,
    credential: Option<String>,
    /// The labels of its nodes.
    #[serde(default)]
    machine_labels: Strings,
    taints: Option<Vec<Taint>>,
    machine_os: Option<String>,
    drain_before_delete: Option<bool>,
    /// In seconds.
    node_drain_timeout: Option<u32>,
    paused: Option<bool>,
    rolling_update: Option<RollingUpdate>,
    node_startup_timeout_seconds: Option<u32>,
    unhealthy_node_timeout_seconds: Option<u32>,
    max_unhealthy: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Taint {
    key: String,
    value: Option<String>,
    effect: TaintEffect,
}

#[derive(Deserialize, Serialize, JsonSchema)]
enum TaintEffect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// Each is a number or a percentage.
#[derive(Deserialize, Serialize, JsonSchema)]
struct RollingUpdate {
    max_surge: Option<String>,
    max_unavailable: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct SelectorConfig {
    /// A Kubernetes label selector. Left out, every machine fits.
    machine_label_selector: Option<BTreeMap<String, Value>>,
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    config: BTreeMap<String, Setting>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Etcd {
    disable_snapshots: Option<bool>,
    snapshot_schedule_cron: Option<String>,
    snapshot_retention: Option<u32>,
    s3_config: Option<S3>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct S3 {
    bucket: Option<String>,
    endpoint: Option<String>,
    region: Option<String>,
    folder: Option<String>,
    credential: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct UpgradeStrategy {
    /// How many nodes of the control plane are restarted at once: a number or a percentage.
    control_plane_concurrency: Option<String>,
    /// The same for workers.
    worker_concurrency: Option<String>,
    control_plane_drain_options: Option<DrainOptions>,
    worker_drain_options: Option<DrainOptions>,
}

/// Whether and how a node is drained before it is restarted.
#[derive(Deserialize, Serialize, JsonSchema)]
struct DrainOptions {
    enabled: Option<bool>,
    /// Also deletes pods that have no controller.
    force: Option<bool>,
    /// Also deletes pods that have an `emptyDir` volume.
    delete_empty_dir_data: Option<bool>,
    /// Deletes pods without regard to their disruption budgets.
    disable_eviction: Option<bool>,
    /// Seconds for a pod to end in. With -1, the pod's own period holds.
    grace_period: Option<i32>,
    /// Seconds for one attempt.
    timeout: Option<u32>,
    /// A pod that has been terminating for this long is not waited for.
    skip_wait_for_delete_timeout_seconds: Option<u32>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct AuthEndpoint {
    enabled: Option<bool>,
    fqdn: Option<String>,
    ca_certs: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Variable {
    name: String,
    #[serde(default, serialize_with = "revealed")]
    #[schemars(with = "Option<secret::Text>")]
    value: Option<secret::Text>,
}

/// A field's pool, and its path there. That is empty for the field which says that the pool exists.
pub fn in_pool(path: &str) -> Option<(&str, &str)> {
    let rest = path.strip_prefix(POOLS)?.strip_prefix('.')?;
    Some(rest.split_once('.').unwrap_or((rest, "")))
}

/// The distribution, and the major and minor version.
pub fn release(version: &str) -> Option<(&'static str, [u32; 2])> {
    let (numbers, build) = version.strip_prefix('v')?.split_once('+')?;
    let distribution = ["rke2", "k3s"].into_iter().find(|name| build.starts_with(name))?;
    let [major, minor, _] = numbers.splitn(3, '.').collect::<Vec<_>>().try_into().ok()?;
    Some((distribution, [major.parse().ok()?, minor.parse().ok()?]))
}

impl Spec {
    pub fn workspace(&self) -> &str {
        self.fleet_namespace.as_deref().unwrap_or(USUAL_WORKSPACE)
    }

    /// With its secrets in clear.
    pub fn declared(&self) -> Value {
        with_own_arguments(json!(self), ARGUMENTS_IN_SPEC)
    }

    /// The texts in each field that may hold a secret.
    fn texts(&self) -> Vec<(String, Vec<secret::Text>)> {
        let of_map = |path: &str, map: &BTreeMap<String, Setting>| {
            Vec::from_iter(map.iter().map(|(key, setting)| (format!("{path}.{key}"), setting.texts())))
        };
        let selected = self.machine_selector_config.iter().flatten().flat_map(|it| it.config.values());
        let mut texts = vec![
            ("machine_selector_config".into(), selected.flat_map(Setting::texts).collect()),
            ("additional_manifest".into(), self.additional_manifest.iter().cloned().collect()),
            (VARIABLES.into(), self.agent_env_vars.iter().flatten().filter_map(Variable::text).collect()),
        ];
        texts.extend(of_map("machine_global_config", &self.machine_global_config));
        texts.extend(of_map("chart_values", &self.chart_values));
        for (name, pool) in &self.machine_pools {
            texts.extend(of_map(&format!("{POOLS}.{name}.machine_config"), &pool.machine_config));
        }
        texts
    }

    pub fn fields(&self) -> Fields {
        let mut fields = CLUSTER.fields("", &self.declared());
        for (name, pool) in &self.machine_pools {
            fields.insert(format!("{POOLS}.{name}"), PRESENT.into());
            fields.extend(POOL.fields(&format!("{POOLS}.{name}."), &pool.declared()));
        }
        for (path, texts) in self.texts() {
            fields.entry(path).and_modify(|field| *field = marked(field.shown(), &texts));
        }
        fields
    }

    /// How many machines a new cluster has with each of `ROLES`.
    pub fn machines(&self) -> [u32; 3] {
        let with = |role: usize| self.machine_pools.values().filter(move |pool| pool.roles()[role]);
        std::array::from_fn(|role| with(role).map(|pool| u32::from(pool.quantity.unwrap_or(1))).sum())
    }

    pub fn errors(&self, name: &str) -> Vec<FieldError> {
        let mut errors = Metadata { description: None, labels: &self.labels, annotations: &self.annotations }.errors();
        errors.extend(check_dns_label(name));
        if name.len() < 2 || name == LOCAL || (name.len() == 7 && name.starts_with("c-") && !name[2..].contains('-')) {
            let message = "Rancher refuses a name of one character, `local`, and one that looks like the id `c-abc12`";
            errors.push(FieldError::new("name", message));
        }
        errors.extend(check_dns_label(self.workspace()).map(|error| FieldError::new("fleet_namespace", error.message)));
        if release(&self.kubernetes_version).is_none() {
            errors.push(FieldError::new(VERSION, "give a whole version, such as v1.33.1+rke2r1 or v1.33.1+k3s1"));
        }
        let of_backups = self.etcd.as_ref().and_then(|etcd| etcd.s3_config.as_ref()?.credential.as_ref());
        for (path, id) in [("credential", self.credential.as_ref()), ("etcd.s3_config.credential", of_backups)] {
            errors.extend(id.and_then(|id| ParentId::Credential.check(path, id)));
        }
        for (name, pool) in &self.machine_pools {
            let under = |FieldError { path, message }| {
                FieldError::new(format!("{POOLS}.{name}.{path}").trim_end_matches('.'), message)
            };
            errors.extend(pool.errors(name).into_iter().map(under));
        }
        errors
    }
}

impl Variable {
    fn text(&self) -> Option<secret::Text> {
        self.value.as_ref().map(|value| if value.is_secret_at(&self.name) { value.concealed() } else { value.clone() })
    }
}

impl Pool {
    pub fn declared(&self) -> Value {
        let mut declared = json!(self);
        declared["machine_config"] =
            self.machine_config.iter().map(|(key, it)| (key, as_drivers_take_it(&json!(it)))).collect();
        declared
    }

    fn roles(&self) -> [bool; 3] {
        [self.etcd_role, self.control_plane_role, self.worker_role]
    }

    fn errors(&self, name: &str) -> Vec<FieldError> {
        let mut errors = Vec::from_iter(check_dns_label(name).map(|error| FieldError::new("", error.message)));
        errors.extend(self.credential.as_ref().and_then(|id| ParentId::Credential.check("credential", id)));
        if self.roles() == [false; 3] {
            errors.push(FieldError::new("", "a pool needs `etcd_role`, `control_plane_role` or `worker_role`"));
        }
        if self.driver.is_empty() || !self.driver.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit()) {
            errors.push(FieldError::new("driver", "give a node driver's name, such as amazonec2 or vmwarevsphere"));
        }
        for key in self.machine_config.keys() {
            if ["apiVersion", "kind", "metadata"].contains(&key.as_str()) || key.contains(['_', '-']) {
                let message = "give a setting of the driver as Rancher spells it, such as `instanceType`";
                errors.push(FieldError::new(format!("machine_config.{key}"), message));
            }
        }
        for (key, value) in &self.machine_labels {
            errors.extend(problem("labels", key, value).map(|it| FieldError::new(format!("machine_labels.{key}"), it)));
        }
        for (at, taint) in self.taints.iter().flatten().enumerate() {
            let problem = problem("labels", &taint.key, taint.value.as_deref().unwrap_or_default());
            errors.extend(problem.map(|it| FieldError::new(format!("taints.{at}"), it)));
        }
        // Rancher stores any text here, and then cannot update the pool.
        let surge = self.rolling_update.as_ref().and_then(|it| it.max_surge.as_deref());
        for (path, amount) in [
            ("rolling_update.max_surge", surge),
            (MAX_UNAVAILABLE, self.max_unavailable()),
            ("max_unhealthy", self.max_unhealthy.as_deref()),
        ] {
            if amount.is_some_and(|it| it.strip_suffix('%').unwrap_or(it).parse::<u16>().is_err()) {
                errors.push(FieldError::new(path, "give a number of machines, or a percentage such as 25%"));
            }
        }
        errors
    }

    pub fn max_unavailable(&self) -> Option<&str> {
        self.rolling_update.as_ref()?.max_unavailable.as_deref()
    }
}

/// A driver's numbers are text.
fn as_drivers_take_it(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.to_string().into(),
        Value::Array(items) => items.iter().map(as_drivers_take_it).collect(),
        other => other.clone(),
    }
}
