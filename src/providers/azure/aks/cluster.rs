//! A managed cluster, with the system pool that it is made with.

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::nodes::{self, with_node_rows};
use super::{
    CHANNEL, PROFILES, SERVICE, addons, cluster_review, has_channel, is_stopped, network, pool, pools, system_pools,
    version,
};
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::pointer::{at, put, put_if_missing, remove};
use crate::providers::azure::spelling::{check_name, is_made_of, region};
use crate::providers::azure::table::wire;
use crate::providers::azure::table::{
    Codec, Edit, Found, GROUP, Hooks, Id, LOCATION, Place, Review, Row, Spec, TAGS, Table, Terraform, Type, Writer,
    number, reference, switch, word,
};
use crate::resource::{AnySpec, Cascade, FieldError, Instance, Level, Live, ProviderError, Target, Unsupported};
use crate::secret::{KNOWN_AFTER_APPLY, Text};

pub const DEFAULT_POOL: &str = "default_node_pool.";
pub const DEFAULT_POOL_NAME: &str = "default_node_pool.name";
const VERSION: &str = "/properties/kubernetesVersion";
pub const RUNNING_VERSION: &str = "/properties/currentKubernetesVersion";
const IDENTITIES: &str = "/identity/userAssignedIdentities";
const ENTRA: &str = "/properties/aadProfile";
const LOCKS_OUT: &str = "it changes who can reach the cluster";

/// Ids, which Azure has as the keys of a map.
const ID_KEYS: Codec = Codec {
    write: |ids| ids.as_array().into_iter().flatten().filter_map(Value::as_str).map(|id| (id, json!({}))).collect(),
    read: |map| map.as_object().into_iter().flatten().map(|(id, _)| id.as_str()).collect(),
};

pub static TABLE: Table = Table {
    kind: "AksCluster",
    noun: "a cluster",
    service: &SERVICE,
    collection: "managedClusters",
    place: Place::Group,
    rows: with_node_rows!(
        "default_node_pool.",
        [
            GROUP,
            LOCATION,
            Row::text(
                "kubernetes_version",
                "The control plane's version, such as `1.33` or `1.33.5`. Left out, AKS picks one."
            )
            .at(VERSION),
            word("sku_tier", &["Free", "Standard", "Premium"], "The control plane's pricing tier.")
                .at("/sku/tier")
                .or("Free"),
            word("support_plan", &["KubernetesOfficial", "AKSLongTermSupport"], "How long a version is supported.")
                .at("/properties/supportPlan")
                .or("KubernetesOfficial"),
            word(
                "automatic_upgrade_channel",
                &["none", "patch", "stable", "rapid", "node-image"],
                "Which upgrades of Kubernetes AKS makes by itself."
            )
            .at(CHANNEL)
            .or("none")
            .resettable()
            .risky("it decides whether AKS upgrades and re-images nodes by itself"),
            word(
                "node_os_upgrade_channel",
                &["None", "Unmanaged", "SecurityPatch", "NodeImage"],
                "How AKS patches the nodes."
            )
            .at("/properties/autoUpgradeProfile/nodeOSUpgradeChannel")
            .or("NodeImage")
            .risky("it decides whether AKS patches and re-images nodes by itself"),
            reference(
                "identity_ids",
                "A list of one user-assigned identity: an `AzureResource`'s name, or an id. Left out, AKS makes one."
            )
            .at(IDENTITIES)
            .terraform("identity.identity_ids")
            .through(ID_KEYS)
            .set()
            .risky("the new identity needs the old one's roles"),
            switch(
                "azure_rbac_enabled",
                "Whether Azure's roles decide who may do what. Giving it turns Entra sign-in on for good."
            )
            .at("/properties/aadProfile/enableAzureRBAC")
            .terraform("azure_active_directory_role_based_access_control.azure_rbac_enabled")
            .risky(LOCKS_OUT),
            Row::new(
                "admin_group_object_ids",
                Type::Caseless,
                "A list of the Entra groups that administer it. Giving any turns Entra sign-in on for good."
            )
            .at("/properties/aadProfile/adminGroupObjectIDs")
            .terraform("azure_active_directory_role_based_access_control.admin_group_object_ids")
            .set()
            .resettable()
            .risky(LOCKS_OUT),
            switch(
                "local_account_disabled",
                "Whether static credentials, such as `admin_kubeconfig`, are turned off. It needs Entra sign-in."
            )
            .at("/properties/disableLocalAccounts")
            .or("false")
            .risky(LOCKS_OUT),
            Row::new(
                "authorized_ip_ranges",
                Type::Cidr,
                "A list of the ranges that may reach the API server. Left out, all may."
            )
            .at("/properties/apiServerAccessProfile/authorizedIPRanges")
            .terraform("api_server_access_profile.authorized_ip_ranges")
            .set()
            .resettable()
            .risky(LOCKS_OUT),
            switch("oidc_issuer_enabled", "Whether others can verify the tokens of its service accounts.")
                .at("/properties/oidcIssuerProfile/enabled"),
            switch("workload_identity_enabled", "Whether pods can sign in to Entra. It needs `oidc_issuer_enabled`.")
                .at("/properties/securityProfile/workloadIdentity/enabled")
                .or("false")
                .risky("pods gain or lose their Entra identities"),
            word("network_plugin", &["azure", "kubenet", "none"], "What connects the pods. Left out, AKS picks one.")
                .at("/properties/networkProfile/networkPlugin")
                .terraform("network_profile.network_plugin"),
            word("network_plugin_mode", &["overlay"], "Gives pods addresses from `pod_cidr`, and not from a subnet.")
                .at("/properties/networkProfile/networkPluginMode")
                .terraform("network_profile.network_plugin_mode"),
            word("network_policy", &["none", "azure", "calico", "cilium"], "What enforces network policies.")
                .at("/properties/networkProfile/networkPolicy")
                .terraform("network_profile.network_policy")
                .or("none"),
            word("network_data_plane", &["azure", "cilium"], "What carries the pods' traffic.")
                .at("/properties/networkProfile/networkDataplane")
                .terraform("network_profile.network_data_plane")
                .or("azure"),
            word(
                "outbound_type",
                &["loadBalancer", "userDefinedRouting", "managedNATGateway", "userAssignedNATGateway", "none"],
                "How traffic leaves the cluster."
            )
            .at("/properties/networkProfile/outboundType")
            .terraform("network_profile.outbound_type")
            .or("loadBalancer")
            .risky("the cluster gets a new egress address, and drops its connections"),
            Row::new("pod_cidr", Type::Cidr, "The range of the pods' addresses, under `kubenet` or `overlay`.")
                .at("/properties/networkProfile/podCidr")
                .terraform("network_profile.pod_cidr"),
            Row::new("service_cidr", Type::Cidr, "The range of the services' addresses, which no subnet may overlap.")
                .at("/properties/networkProfile/serviceCidr")
                .terraform("network_profile.service_cidr")
                .fixed(),
            Row::text("dns_service_ip", "The address of the cluster's DNS, within `service_cidr`.")
                .at("/properties/networkProfile/dnsServiceIP")
                .terraform("network_profile.dns_service_ip")
                .fixed(),
            switch("private_cluster_enabled", "Whether the API server has only a private address.")
                .at("/properties/apiServerAccessProfile/enablePrivateCluster")
                .or("false")
                .fixed(),
            Row::new(
                "private_dns_zone_id",
                Type::Caseless,
                "A private cluster's DNS zone: an id, `System` or `None`. Left out, it is `System`."
            )
            .at("/properties/apiServerAccessProfile/privateDNSZone")
            .fixed(),
            switch("private_cluster_public_fqdn_enabled", "Whether a private cluster also has a name in public DNS.")
                .at("/properties/apiServerAccessProfile/enablePrivateClusterPublicFQDN")
                .risky(LOCKS_OUT),
            Row::new(
                "dns_prefix",
                Type::Caseless,
                "How the API server's host name begins. Left out, it follows from the name."
            )
            .at("/properties/dnsPrefix")
            .limited(1, 54)
            .fixed(),
            Row::new("node_resource_group", Type::Caseless, "The group that AKS makes for the nodes.")
                .at("/properties/nodeResourceGroup")
                .fixed(),
            switch("role_based_access_control_enabled", "Whether Kubernetes' own roles are enforced.")
                .at("/properties/enableRBAC")
                .or("true")
                .fixed(),
            addons::POLICY,
            addons::WORKSPACE,
            addons::WORKSPACE_SIGN_IN,
            addons::KEY_VAULT,
            addons::ROTATION,
            addons::ROTATION_INTERVAL,
            TAGS,
            Row::text(DEFAULT_POOL_NAME, "The name of the system pool that the cluster is made with.").required(),
        ]
    ),
    outputs: &[
        ("location", "/location"),
        ("fqdn", "/properties/fqdn"),
        ("node_resource_group", "/properties/nodeResourceGroup"),
        ("oidc_issuer_url", "/properties/oidcIssuerProfile/issuerURL"),
        ("principal_id", "/identity/principalId"),
        ("kubelet_object_id", "/properties/identityProfile/kubeletidentity/objectId"),
    ],
    fetched_secrets: &["kubeconfig", "admin_kubeconfig"],
    is_patched: false,
    // Without the list of pools, a PUT touches none.
    never_sent: &[PROFILES, RUNNING_VERSION, "/properties/servicePrincipalProfile", "/properties/status"],
    terraform: Terraform {
        name: "azurerm_kubernetes_cluster",
        computed: &[
            "current_kubernetes_version",
            "http_application_routing_zone_name",
            "kube_admin_config",
            "kube_admin_config_raw",
            "kube_config",
            "kube_config_raw",
            "node_resource_group_id",
            "portal_fqdn",
            "private_fqdn",
            "identity.type",
            "identity.principal_id",
            "identity.tenant_id",
            "azure_active_directory_role_based_access_control.tenant_id",
            "key_vault_secrets_provider.secret_identity",
            "oms_agent.oms_agent_identity",
            "network_profile.pod_cidrs",
            "network_profile.service_cidrs",
            "default_node_pool.only_critical_addons_enabled",
            "default_node_pool.temporary_name_for_rotation",
        ],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::minor(&[
                "default_node_pool.kubelet_disk_type",
                "default_node_pool.scale_down_mode",
                "default_node_pool.type",
                "default_node_pool.workload_runtime",
                "network_profile.ip_versions",
                "network_profile.load_balancer_sku",
                "network_profile.network_mode",
            ])
            .when(is_unusual),
            Unsupported::minor(&[
                "auto_scaler_profile",
                "bootstrap_profile",
                "default_node_pool.kubelet_config",
                "default_node_pool.linux_os_config",
                "network_profile.load_balancer_profile",
                "network_profile.nat_gateway_profile",
            ]),
            // Azure fills these in by itself.
            Unsupported::vital(&["kubelet_identity"]).when(|cluster, identity| {
                let id = identity[0]["user_assigned_identity_id"].as_str().unwrap_or_default().to_lowercase();
                let group = cluster.text("node_resource_group").unwrap_or_default().to_lowercase();
                !id.is_empty() && !id.contains(&format!("/{group}/"))
            }),
            Unsupported::vital(&["windows_profile"]).when(|it, _| it.text("windows_profile.admin_password").is_some()),
            Unsupported::vital(&["run_command_enabled"]).when(|_, is_enabled| is_enabled == false),
            Unsupported::vital(&["service_principal", "http_proxy_config", "default_node_pool.node_public_ip_enabled"]),
        ],
    },
    hooks: &Cluster,
};

/// For attributes in which azurerm writes what Azure does anyway.
pub fn is_unusual(_: &Instance, value: &Value) -> bool {
    let usual = ["", "OS", "Delete", "VirtualMachineScaleSets", "OCIContainer", "IPv4", "standard", "transparent"];
    let mut texts = value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str);
    texts.any(|text| !usual.iter().any(|usual| usual.eq_ignore_ascii_case(text)))
}

struct Cluster;

/// The system pool that the spec names now or named at the last apply, or else the first one.
fn default_pool(cluster: &Value, target: Option<&Target<'_, AnySpec>>) -> Option<Value> {
    let declared = target.and_then(|target| target.declared.get(DEFAULT_POOL_NAME)?.plain());
    let applied = target.and_then(|target| target.applied.get(DEFAULT_POOL_NAME)?.as_deref());
    let system = system_pools(cluster);
    let name = declared.into_iter().chain(applied).find(|name| system.contains(name)).or(system.first().copied())?;
    pools(cluster).into_iter().find(|pool| name_of(pool) == name)
}

/// A pool, as an item of its cluster's list.
fn profile(name: &str, pool: &Value) -> Value {
    let mut profile = pool["properties"].clone();
    put(&mut profile, "/name", name);
    profile
}

fn finish_creation(edit: &Edit<'_>, body: &mut Value) {
    let mut pool = json!({ "properties": { "mode": "System", "osType": "Linux" } });
    edit.overlay(&TABLE.rows_under(DEFAULT_POOL), &mut pool);
    nodes::finish(edit, &mut pool);
    put(body, PROFILES, vec![profile(edit.spec.get(DEFAULT_POOL_NAME).as_str().unwrap_or_default(), &pool)]);
    let prefix: String = edit.name.replace('_', "-").chars().take(54).collect();
    put_if_missing(body, "/properties/dnsPrefix", prefix.trim_end_matches('-'));
}

#[async_trait]
impl Hooks for Cluster {
    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let valid = is_made_of(name, "-_", 63) && name.trim_matches(['-', '_']) == name;
        let mut errors = nodes::check(spec, DEFAULT_POOL, true);
        errors.extend(check_name("name", name, valid, "up to 63 letters and digits, with `-` and `_` between them"));
        let pool = spec.get(DEFAULT_POOL_NAME).as_str().unwrap_or_default();
        errors.extend(nodes::check_pool_name(DEFAULT_POOL_NAME, pool, 12));
        errors.extend(version::check(spec, "kubernetes_version"));
        let path = "default_node_pool.orchestrator_version";
        let versions = spec.get(path).as_str().zip(spec.get("kubernetes_version").as_str());
        let skew = versions.and_then(|(own, theirs)| version::skew(pool, own, theirs));
        errors.extend(skew.map(|reason| FieldError::new(path, reason)));
        if spec.get("workload_identity_enabled") == true && spec.get("oidc_issuer_enabled") != true {
            errors.push(FieldError::new("workload_identity_enabled", "it needs `oidc_issuer_enabled: true`"));
        }
        let prefix = spec.get("dns_prefix").as_str().filter(|it| !it.is_empty() && !it.contains(KNOWN_AFTER_APPLY));
        errors.extend(prefix.and_then(|prefix| {
            let valid = is_made_of(prefix, "-", usize::MAX) && prefix.trim_matches('-') == prefix;
            check_name("dns_prefix", prefix, valid, "letters and digits, with `-` between them")
        }));
        let patching = spec.get("node_os_upgrade_channel").as_str();
        if spec.get("automatic_upgrade_channel") == "node-image" && patching.is_some_and(|it| it != "NodeImage") {
            errors.push(FieldError::new("node_os_upgrade_channel", "under the channel `node-image` it is `NodeImage`"));
        }
        errors.extend(network::check(spec).into_iter().chain(addons::check(spec)));
        if spec.texts("identity_ids").count() > 1 {
            errors.push(FieldError::new("identity_ids", "a cluster has one identity"));
        }
        errors
    }

    fn inline(&self, id: &Id, spec: &Spec) -> Vec<Id> {
        spec.texts(DEFAULT_POOL_NAME).map(|name| id.child(&pool::TABLE, name)).collect()
    }

    fn view(&self, found: &Found, view: &mut Value) {
        let body = &found.body;
        addons::view(view);
        put(view, "/location", text(body, "/location").map(region));
        put(view, VERSION, text(body, RUNNING_VERSION).or(text(body, VERSION)));
        put_if_missing(view, "/properties/fqdn", text(body, "/properties/privateFQDN"));
        let assigned = at(body, IDENTITIES).as_object().and_then(|all| all.values().next());
        put_if_missing(view, "/identity/principalId", assigned.and_then(|identity| text(identity, "/principalId")));
    }

    fn observe(&self, found: &Found, target: Option<&Target<'_, AnySpec>>, live: &mut Live) {
        live.notes.extend(is_stopped(&found.body).then(|| "it is stopped".to_owned()));
        let Some(mut pool) = default_pool(&found.body, target) else { return };
        nodes::view(&mut pool);
        wire::read(&TABLE.rows_under(DEFAULT_POOL), &pool, target, live);
        live.set(DEFAULT_POOL_NAME, name_of(&pool));
        if live.health.level == Level::Ready {
            live.health = wire::health(&pool);
        }
    }

    fn review(&self, review: &mut Review<'_>) {
        cluster_review::review(review);
    }

    fn finish(&self, edit: &Edit<'_>, body: &mut Value) {
        if edit.is_create() {
            finish_creation(edit, body);
        }
        network::finish(edit, body);
        addons::finish(edit, body);
        put_if_missing(body, "/sku/name", "Base");
        // What Azure says of an identity cannot be sent back.
        let ids = (ID_KEYS.read)(at(body, IDENTITIES));
        if ids.get(0).is_some() {
            put(body, "/identity", json!({ "type": "UserAssigned", "userAssignedIdentities": (ID_KEYS.write)(&ids) }));
        } else if edit.is_create() || edit.changes("identity_ids") {
            put(body, "/identity", json!({ "type": "SystemAssigned" }));
        }
        if edit.changes("azure_rbac_enabled") || edit.changes("admin_group_object_ids") {
            match *at(body, ENTRA) == json!({ "adminGroupObjectIDs": [] }) {
                true => remove(body, ENTRA),
                false => put(body, "/properties/aadProfile/managed", true),
            }
        }
        // Under a channel, AKS refuses to upgrade the control plane alone. A restart, which changes nothing, covers the pools too.
        let upgrades = edit.changes("kubernetes_version") && (has_channel(edit.before) || has_channel(body));
        if !edit.is_create() && (upgrades || edit.changes.is_empty()) {
            let sent = |pool: &Value| {
                let mut sent = wire::returned(pool, nodes::NEVER_SENT);
                if upgrades {
                    put(&mut sent, "/properties/orchestratorVersion", edit.spec.get("kubernetes_version").clone());
                }
                profile(name_of(pool), &sent)
            };
            put(body, PROFILES, Vec::from_iter(pools(edit.before).iter().map(sent)));
        }
    }

    async fn update_block(&self, writer: &Writer<'_>, id: &Id) -> Result<(), ProviderError> {
        let id = id.child(&pool::TABLE, writer.spec.get(DEFAULT_POOL_NAME).as_str().unwrap_or_default());
        writer.alter(&id, &TABLE.rows_under(DEFAULT_POOL), &nodes::finish).await.map(drop)
    }

    fn parts(&self, body: &Value) -> Vec<Value> {
        pools(body)
    }

    async fn cascade(&self, _: &Arm, found: &Found, live: &Live) -> Result<Cascade, ProviderError> {
        let pools = pools(&found.body);
        let others = pools.iter().map(name_of).filter(|name| Some(*name) != live.value(DEFAULT_POOL_NAME));
        let group = live.value("node_resource_group").unwrap_or("of its nodes");
        Ok(Cascade {
            objects: others.map(|name| found.id.child(&pool::TABLE, name).dependent()).collect(),
            notes: vec![format!("the resource group {group} goes too, with the disks of its volumes")],
            ..Cascade::default()
        })
    }

    async fn fetch_secret(&self, arm: &Arm, found: &Found, output: &str) -> Result<Text, ProviderError> {
        let action = if output == "kubeconfig" { "listClusterUserCredential" } else { "listClusterAdminCredential" };
        let reply = arm.ask(&found.id.route().join(&[action]), &Value::Null).await?;
        let decoded = text(&reply, "/kubeconfigs/0/value").and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        let kubeconfig = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
        Ok(Text::secret(kubeconfig.ok_or_else(|| ProviderError::refused("Azure's reply holds no kubeconfig"))?))
    }

    fn tidy(&self, spec: &mut Value, instance: Option<&Instance>) {
        addons::tidy(spec, instance);
        if spec["oidc_issuer_enabled"] == false {
            remove(spec, "/oidc_issuer_enabled");
        }
        let pool = &mut spec["default_node_pool"];
        nodes::tidy(pool);
        if instance.is_some_and(|it| it.is_on("default_node_pool.only_critical_addons_enabled")) {
            put(pool, "/node_taints", vec!["CriticalAddonsOnly=true:NoSchedule"]);
        }
    }
}
