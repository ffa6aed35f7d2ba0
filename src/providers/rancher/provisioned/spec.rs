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
    /// The whole version, such as `v1.33.1+rke2r1` or `v1.33.1+k3s1`, whose ending chooses RKE2 or K3s. Changing it
    /// restarts the nodes.
    pub kubernetes_version: String,
    /// The pools of machines, by name. A cluster without any is a custom one, which nodes join with the output
    /// `node_command`.
    #[serde(default)]
    pub machine_pools: BTreeMap<String, Pool>,
    /// The name of a `RancherCredential` or the id of a cloud credential, for the pools that have none of their own.
    credential: Option<String>,
    /// The namespace of Rancher's own cluster that holds this one's definition. The default is `fleet-default`.
    /// Changing it, or the name, makes a new cluster.
    fleet_namespace: Option<String>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
    /// Keys of RKE2's or K3s's own configuration file, such as `cni`, for all nodes. Changing it restarts the nodes.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    machine_global_config: BTreeMap<String, Setting>,
    /// Further keys of that file for some of the nodes. Changing it restarts the nodes.
    machine_selector_config: Option<Vec<SelectorConfig>>,
    /// Helm values, by the name of a chart that comes with RKE2 or K3s. Each chart's values are compared as a whole.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    chart_values: BTreeMap<String, Setting>,
    /// YAML text that is applied to the cluster.
    #[serde(default, serialize_with = "revealed")]
    #[schemars(with = "Option<secret::Text>")]
    additional_manifest: Option<secret::Text>,
    /// The `mirrors` and `configs` of container registries, as in Rancher's own YAML. A login goes into a
    /// `RancherSecret`, which `authConfigSecretName` names. Changing it restarts the nodes.
    registries: Option<BTreeMap<String, Value>>,
    /// How snapshots of etcd are taken. Changing it restarts the nodes.
    etcd: Option<Etcd>,
    /// How nodes are restarted.
    upgrade_strategy: Option<UpgradeStrategy>,
    /// Direct access to the cluster's API, without going through Rancher.
    local_auth_endpoint: Option<AuthEndpoint>,
    /// Environment variables for Rancher's agents. Changing it restarts the nodes.
    agent_env_vars: Option<Vec<Variable>>,
    /// Whether network policies isolate the projects from each other. It needs a network plugin that enforces them,
    /// such as Canal, Calico or Cilium.
    enable_network_policy: Option<bool>,
    /// Rancher no longer uses this field. It is only stored.
    default_cluster_role_for_project_members: Option<String>,
    /// The name of a pod security template in Rancher. The `kube-apiserver-arg` that Rancher adds for it is not drift.
    /// Changing it restarts the nodes.
    default_pod_security_admission_configuration_template_name: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Pool {
    /// Whether its machines run etcd. A pool needs at least one of the three roles, and a new cluster needs all three.
    /// A pool's roles cannot be changed.
    #[serde(default)]
    etcd_role: bool,
    /// Whether its machines run the control plane.
    #[serde(default)]
    control_plane_role: bool,
    /// Whether its machines run workloads.
    #[serde(default)]
    worker_role: bool,
    /// The number of machines. A new pool has 1 by default. Leave it out if an autoscaler sets it.
    pub quantity: Option<u16>,
    /// An active node driver, such as `amazonec2`, `azure` or `vmwarevsphere`. It cannot be changed.
    pub driver: String,
    /// The driver's settings, under Rancher's own keys such as `instanceType`. Changing it replaces the pool's
    /// machines.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    machine_config: BTreeMap<String, Setting>,
    /// The pool's own cloud credential, in place of the cluster's.
    credential: Option<String>,
    /// The labels of its nodes. Changing it counts as replacing the pool's machines.
    #[serde(default)]
    machine_labels: Strings,
    /// The taints of its nodes. Changing it counts as replacing the pool's machines.
    taints: Option<Vec<Taint>>,
    /// The operating system of its machines, `linux` or `windows`. Changing it counts as replacing the pool's machines.
    machine_os: Option<String>,
    /// Whether a node is drained before it is deleted. Changing it counts as replacing the pool's machines.
    drain_before_delete: Option<bool>,
    /// How many seconds the drain before a delete may take.
    node_drain_timeout: Option<u32>,
    /// With `true`, the pool is neither scaled nor updated. Its machines themselves are not paused.
    paused: Option<bool>,
    /// How fast its machines are replaced.
    rolling_update: Option<RollingUpdate>,
    /// How many seconds a new machine may take to become a node before it is replaced. It applies only with
    /// `unhealthy_node_timeout_seconds`, and is 10 minutes by default.
    node_startup_timeout_seconds: Option<u32>,
    /// How many seconds a node may be not ready before its machine is replaced. Without it, the pool has no health
    /// check.
    unhealthy_node_timeout_seconds: Option<u32>,
    /// The number or percentage of unhealthy machines above which none is replaced. It applies only with
    /// `unhealthy_node_timeout_seconds`.
    max_unhealthy: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Taint {
    /// The taint's key.
    key: String,
    /// The taint's value.
    value: Option<String>,
    /// What the taint does to pods that do not tolerate it.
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
    /// The number or percentage of extra machines during an update. The default is 1.
    max_surge: Option<String>,
    /// The number or percentage of machines that may be unavailable during an update. The default is 0, and this and
    /// `max_surge` cannot both be 0.
    max_unavailable: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct SelectorConfig {
    /// A Kubernetes label selector. If you leave it out, every machine matches.
    machine_label_selector: Option<BTreeMap<String, Value>>,
    /// Keys of the configuration file, for the machines that match.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>")]
    config: BTreeMap<String, Setting>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Etcd {
    /// With `true`, no snapshots are taken.
    disable_snapshots: Option<bool>,
    /// When snapshots are taken, as a cron expression.
    snapshot_schedule_cron: Option<String>,
    /// How many snapshots are kept.
    snapshot_retention: Option<u32>,
    s3_config: Option<S3>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct S3 {
    /// The S3 bucket that snapshots are copied to. The default is the credential's.
    bucket: Option<String>,
    /// The S3 endpoint. The default is the credential's.
    endpoint: Option<String>,
    /// The bucket's region. The default is the credential's.
    region: Option<String>,
    /// The folder in the bucket. The default is the credential's.
    folder: Option<String>,
    /// The cloud credential with which the bucket is reached.
    credential: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct UpgradeStrategy {
    /// The number or percentage of control plane nodes that are restarted at once. The default is 1, and 0 means all.
    control_plane_concurrency: Option<String>,
    /// The number or percentage of worker nodes that are restarted at once. The default is 1, and 0 means all.
    worker_concurrency: Option<String>,
    /// How a control plane node is drained before its restart.
    control_plane_drain_options: Option<DrainOptions>,
    /// How a worker node is drained before its restart.
    worker_drain_options: Option<DrainOptions>,
}

/// Whether and how a node is drained before it is restarted.
#[derive(Deserialize, Serialize, JsonSchema)]
struct DrainOptions {
    /// Whether the node is drained.
    enabled: Option<bool>,
    /// Whether pods that have no controller are deleted too. Otherwise such a pod stops the drain.
    force: Option<bool>,
    /// Whether the drain goes on despite pods that have an `emptyDir` volume, whose data is then lost.
    delete_empty_dir_data: Option<bool>,
    /// Whether pods are deleted and not evicted, which disregards their disruption budgets.
    disable_eviction: Option<bool>,
    /// How many seconds a pod has to end. If it is negative, each pod's own period applies.
    grace_period: Option<i32>,
    /// How many seconds one attempt may take.
    timeout: Option<u32>,
    /// A pod that has been terminating for this many seconds is not waited for. With 0, all are waited for.
    skip_wait_for_delete_timeout_seconds: Option<u32>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct AuthEndpoint {
    /// Whether direct access is on. Changing it restarts the nodes.
    enabled: Option<bool>,
    /// The host name at which the cluster's API is reached.
    fqdn: Option<String>,
    /// The certificate authority of that host, in PEM.
    ca_certs: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Variable {
    /// The variable's name.
    name: String,
    /// The variable's value.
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
