//! Provisioned clusters with their machine configs, and secrets.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{convert, site};
use crate::providers::rancher::adopt::provisioning::{cluster_draft, secret_draft};
use crate::providers::rancher::json::{items, text_at};
use crate::providers::rancher::provisioned::RancherProvisionedCluster;
use crate::providers::rancher::provisioned::admission::TEMPLATE_SECRET;
use crate::providers::rancher::provisioned::read::driver_named;
use crate::providers::rancher::provisioned::spec::{self, POOL, POOLS, USUAL_WORKSPACE};
use crate::providers::rancher::secret::{self, RancherSecret};
use crate::providers::rancher::settings::camel_case;
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Placeholder, Released, TerraformState, TerraformType,
    Unsupported,
};

const SECRET: TerraformType = TerraformType {
    names: &["rancher2_secret_v2"],
    carried: &["id", "name", "cluster_id", "namespace", "data", "type", "immutable", "labels", "annotations"],
    computed: &["resource_version"],
    unsupported: &[Unsupported::TIMEOUTS],
};

const CLUSTER: TerraformType = TerraformType {
    names: &["rancher2_cluster_v2"],
    carried: &[
        "id",
        "name",
        "fleet_namespace",
        "labels",
        "annotations",
        "kubernetes_version",
        "cloud_credential_secret_name",
        "enable_network_policy",
        "default_cluster_role_for_project_members",
        "default_pod_security_admission_configuration_template_name",
        "agent_env_vars",
        "local_auth_endpoint",
        "rke_config.additional_manifest",
        "rke_config.chart_values",
        "rke_config.machine_global_config",
        "rke_config.machine_selector_config",
        "rke_config.registries",
        "rke_config.upgrade_strategy.control_plane_concurrency",
        "rke_config.upgrade_strategy.worker_concurrency",
        "rke_config.upgrade_strategy.*.enabled",
        "rke_config.upgrade_strategy.*.force",
        "rke_config.upgrade_strategy.*.delete_empty_dir_data",
        "rke_config.upgrade_strategy.*.disable_eviction",
        "rke_config.upgrade_strategy.*.grace_period",
        "rke_config.upgrade_strategy.*.timeout",
        "rke_config.upgrade_strategy.*.skip_wait_for_delete_timeout_seconds",
        "rke_config.etcd.disable_snapshots",
        "rke_config.etcd.snapshot_retention",
        "rke_config.etcd.snapshot_schedule_cron",
        "rke_config.etcd.s3_config.bucket",
        "rke_config.etcd.s3_config.cloud_credential_name",
        "rke_config.etcd.s3_config.endpoint",
        "rke_config.etcd.s3_config.folder",
        "rke_config.etcd.s3_config.region",
        "rke_config.machine_pools.name",
        "rke_config.machine_pools.cloud_credential_secret_name",
        "rke_config.machine_pools.control_plane_role",
        "rke_config.machine_pools.drain_before_delete",
        "rke_config.machine_pools.etcd_role",
        "rke_config.machine_pools.machine_config",
        "rke_config.machine_pools.machine_labels",
        "rke_config.machine_pools.machine_os",
        "rke_config.machine_pools.max_unhealthy",
        "rke_config.machine_pools.node_drain_timeout",
        "rke_config.machine_pools.node_startup_timeout_seconds",
        "rke_config.machine_pools.paused",
        "rke_config.machine_pools.quantity",
        "rke_config.machine_pools.rolling_update",
        "rke_config.machine_pools.taints",
        "rke_config.machine_pools.unhealthy_node_timeout_seconds",
        "rke_config.machine_pools.worker_role",
    ],
    computed: &["cluster_registration_token", "cluster_v1_id", "kube_config", "resource_version"],
    unsupported: &[
        Unsupported::TIMEOUTS,
        Unsupported::vital(&[
            "rke_config.data_directories",
            "rke_config.local_auth_endpoint",
            "rke_config.etcd.s3_config.endpoint_ca",
        ]),
        Unsupported::vital(&["rke_config.machine_selector_files"]).when(|_, files| has_files_of_a_user(files)),
        Unsupported::minor(&[
            "cluster_agent_deployment_customization",
            "fleet_agent_deployment_customization",
            "rke_config.etcd_snapshot_create",
            "rke_config.etcd_snapshot_restore",
            "rke_config.etcd.s3_config.skip_ssl_verify",
            "rke_config.machine_pool_defaults",
            "rke_config.networking",
            "rke_config.rotate_certificates",
            "rke_config.upgrade_strategy.*.ignore_errors",
            "rke_config.machine_pools.annotations",
            "rke_config.machine_pools.hostname_length_limit",
            "rke_config.machine_pools.labels",
            "rke_config.machine_pools.unhealthy_range",
        ]),
        Unsupported::minor(&["rke_config.upgrade_strategy.*.ignore_daemon_sets"]).when(|_, value| *value == false),
    ],
};

/// A machine config's own credentials. They stay in it, and go into each copy of it.
const CREDENTIALS: [&str; 15] = [
    "*.access_key",
    "*.access_token",
    "*.application_credential_secret",
    "*.auth_encoded_json",
    "*.client_id",
    "*.client_secret",
    "*.password",
    "*.private_key_file",
    "*.root_pass",
    "*.secret_key",
    "*.session_token",
    "*.ssh_key_contents",
    "*.ssh_password",
    "*.subscription_id",
    "*.token",
];

const MACHINE_CONFIG: TerraformType = TerraformType {
    names: &["rancher2_machine_config_v2"],
    carried: &[
        "fleet_namespace",
        "amazonec2_config.*",
        "azure_config.*",
        "digitalocean_config.*",
        "google_config.*",
        "harvester_config.*",
        "linode_config.*",
        "openstack_config.*",
        "vsphere_config.*",
    ],
    computed: &["id", "name", "kind", "generate_name", "resource_version"],
    unsupported: &[
        Unsupported::TIMEOUTS,
        Unsupported::minor(&CREDENTIALS),
        Unsupported::minor(&["labels", "annotations"]).when(|_, map| super::attributes::has_declarable_keys(map)),
    ],
};

/// The settings whose key is not the attribute's name in camel case, with their drivers.
const RESPELT: [(&str, &str, &str); 8] = [
    ("azure", "use_public_ip_standard_sku", "enablePublicIpStandardSku"),
    ("google", "use_internal_ip", "useInternalIP"),
    ("google", "use_internal_ip_only", "useInternalIPOnly"),
    ("openstack", "floating_ip_pool", "floatingipPool"),
    ("vmwarevsphere", "custom_attributes", "customAttribute"),
    ("vmwarevsphere", "tags", "tag"),
    ("vmwarevsphere", "vapp_ip_allocation_policy", "vappIpallocationpolicy"),
    ("vmwarevsphere", "vapp_ip_protocol", "vappIpprotocol"),
];

/// Rancher's webhook adds one for the cluster's security template.
fn has_files_of_a_user(files: &Value) -> bool {
    let mut sources = items(files).iter().flat_map(|block| items(&block["file_sources"]));
    sources.any(|source| !text_at(&source["secret"][0], "name").ends_with(TEMPLATE_SECRET))
}

fn yaml(text: &Value) -> Value {
    serde_yaml::from_str(text.as_str().unwrap_or_default()).unwrap_or_default()
}

fn selector_config(block: &Value) -> Value {
    let selector = &block["machine_label_selector"][0];
    let selector =
        json!({ "matchLabels": selector["match_labels"], "matchExpressions": selector["match_expressions"] });
    // Early providers have a map in the place of the text.
    let config = if block["config"].is_string() { yaml(&block["config"]) } else { block["config"].clone() };
    json!({ "machine_label_selector": selector, "config": config })
}

fn registries(block: &Value) -> Value {
    let mut registries = json!({});
    for mirror in items(&block["mirrors"]) {
        registries["mirrors"][text_at(mirror, "hostname")] =
            json!({ "endpoint": mirror["endpoints"], "rewrite": mirror["rewrites"] });
    }
    for config in items(&block["configs"]) {
        let given = |name: &str| config[name].as_str().filter(|text| !text.is_empty());
        registries["configs"][text_at(config, "hostname")] = json!({
            "authConfigSecretName": given("auth_config_secret_name"),
            "tlsSecretName": given("tls_secret_name"),
            "caBundle": given("ca_bundle").map(|pem| BASE64_STANDARD.encode(pem)),
            "insecureSkipVerify": (config["insecure"] == true).then_some(true),
        });
    }
    registries
}

fn machine_config(config: &Instance, driver: &str) -> Value {
    let block = &config.get(&format!("{}_config", driver.trim_start_matches("vmware")))[0];
    let key = |name: &str| {
        let respelt = RESPELT.iter().find(|it| (it.0, it.1) == (driver, name));
        respelt.map_or_else(|| camel_case(name), |it| it.2.to_owned())
    };
    let is_credential = |name: &str| CREDENTIALS.iter().any(|path| path.strip_prefix("*.") == Some(name));
    let settings = block.as_object().into_iter().flatten().filter(|(name, _)| !is_credential(name));
    settings.map(|(name, value)| (key(name), value.clone())).collect()
}

fn cluster(instance: &Instance, state: &TerraformState) -> Result<Draft, String> {
    let of_rke = |path: &str| instance.get(&format!("rke_config.{path}"));
    if instance.get("rke_config")[0].is_null() {
        return Err("it has no `rke_config`, so it is an import; adopt it as a RancherCluster with --discover".into());
    }
    let mut spec = spec::CLUSTER.spec(&|row| match row.path {
        "credential" => instance.get("cloud_credential_secret_name").clone(),
        "etcd.s3_config.credential" => of_rke("etcd.s3_config.cloud_credential_name").clone(),
        "machine_global_config" | "chart_values" => yaml(of_rke(row.path)),
        "machine_selector_config" => items(of_rke(row.path)).iter().map(selector_config).collect(),
        "registries" => registries(&of_rke(row.path)[0]),
        path if instance.get(path).is_null() => of_rke(path).clone(),
        path => instance.get(path).clone(),
    });
    let workspace = instance.text("fleet_namespace").unwrap_or(USUAL_WORKSPACE);
    let mut configs: Vec<&Instance> = Vec::new();
    for block in items(of_rke(POOLS)) {
        let pool = Instance { attributes: block.clone(), ..Instance::default() };
        let kind = pool.require("machine_config.kind")?;
        let driver =
            driver_named(kind).ok_or_else(|| format!("its machines are of the kind {kind}, of no node driver"))?;
        let id = format!("{workspace}/{}", pool.require("machine_config.name")?);
        let config = state.managed(MACHINE_CONFIG.names[0]).find(|config| config.text("id") == Some(&id));
        let mut declared = POOL.spec(&|row| match row.path {
            "credential" => pool.get("cloud_credential_secret_name").clone(),
            "driver" => driver.as_str().into(),
            "machine_config" => config.map(|config| machine_config(config, &driver)).into(),
            path => pool.get(path).clone(),
        });
        declared["quantity"] = pool.get("quantity").clone();
        spec[POOLS][pool.require("name")?] = declared;
        configs.extend(config.filter(|config| configs.iter().all(|other| other.address != config.address)));
    }
    let cluster_id = instance.text("cluster_v1_id").unwrap_or_default();
    let mut draft = cluster_draft(instance.require("name")?, workspace, cluster_id, spec);
    draft.absorb(instance);
    configs.into_iter().for_each(|config| draft.absorb(config));
    Ok(draft)
}

fn secret(instance: &Instance) -> Result<Draft, String> {
    let mut spec = secret::SETTINGS.spec(&|row| instance.get(row.path).clone());
    spec["data"] = instance.map("data").map(|(key, value)| (key, Placeholder::secret(Some(value)))).collect();
    let namespace = instance.text("namespace").unwrap_or("default");
    Ok(secret_draft(instance.require("name")?, instance.require("cluster_id")?, namespace, spec))
}

impl Convertible for RancherProvisionedCluster {
    const TYPES: &'static [TerraformType] = &[CLUSTER, MACHINE_CONFIG];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let (clusters, configs): (Vec<_>, Vec<_>) =
            instances.iter().partition(|it| it.resource_type == CLUSTER.names[0]);
        let convert = |it: &Instance| match cluster(it, instances.state) {
            Ok(draft) => Ok((site(it), draft)),
            Err(reason) => Err(it.refused(reason)),
        };
        let mut conversions: Vec<Conversion> = clusters.into_iter().map(convert).collect();
        for config in configs {
            if !conversions.iter().flatten().any(|(_, draft)| draft.sources.contains(&config.address)) {
                conversions.push(Err(config.refused("no pool of a cluster that is adopted from this state uses it")));
            }
        }
        conversions
    }

    /// Terraform cannot import a machine config.
    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import::new(CLUSTER.names[0], released.key)])
    }
}

impl Convertible for RancherSecret {
    const TYPES: &'static [TerraformType] = &[SECRET];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, secret)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let [cluster, namespace, name] = secret::parts(released.key);
        Ok(vec![Import::new(SECRET.names[0], format!("{cluster}.{namespace}/{name}"))])
    }
}
