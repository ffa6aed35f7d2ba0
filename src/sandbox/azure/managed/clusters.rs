//! AKS's managed clusters.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::pools::{self, POOL_VERSION, minor};
use super::{CLUSTERS, POOLS, Resource, first_change, merge, polled_at, require_objects, without};
use crate::sandbox::azure::groups::short_location;
use crate::sandbox::azure::{Answer, Call, TENANT, no_route};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

pub const VERSION: &str = "/properties/currentKubernetesVersion";
const USUAL_VERSION: &str = "1.33";
const FIXED: [&str; 8] = [
    "/location",
    "/properties/dnsPrefix",
    "/properties/nodeResourceGroup",
    "/properties/enableRBAC",
    "/properties/networkProfile/serviceCidr",
    "/properties/networkProfile/dnsServiceIP",
    "/properties/apiServerAccessProfile/enablePrivateCluster",
    "/properties/apiServerAccessProfile/privateDNSZone",
];
const READ_ONLY: [&str; 8] = [
    "agentPoolProfiles",
    "currentKubernetesVersion",
    "fqdn",
    "identityProfile",
    "powerState",
    "privateFQDN",
    "provisioningState",
    "status",
];

/// AKS's errors may lack Resource Manager's wrapper.
pub fn refusal(status: u16, code: &str, message: impl AsRef<str>) -> Reply {
    Reply::json(status, &json!({ "code": code, "message": message.as_ref(), "subcode": "" }))
}

/// The codes of most of its refusals are not documented, and no client of ours depends on this one.
pub fn allow(holds: bool, message: &str) -> Result<(), Reply> {
    if holds { Ok(()) } else { Err(refusal(400, "OperationNotAllowed", message)) }
}

pub fn keep_fixed(before: &Value, after: &Value, fixed: &[&str]) -> Result<(), Reply> {
    let changed = first_change(before, after, fixed);
    changed.map_or(Ok(()), |it| Err(refusal(400, "PropertyChangeNotAllowed", format!("'{it}' cannot be changed."))))
}

fn new_cluster(group: &str, name: &str, location: &str) -> Value {
    json!({ "location": location, "sku": { "name": "Base", "tier": "Free" }, "properties": {
        "powerState": { "code": "Running" },
        "kubernetesVersion": USUAL_VERSION,
        "nodeResourceGroup": format!("MC_{group}_{name}_{location}"),
        "enableRBAC": true,
        "supportPlan": "KubernetesOfficial",
        "servicePrincipalProfile": { "clientId": "msi" },
        "autoUpgradeProfile": { "nodeOSUpgradeChannel": "NodeImage" },
        "apiServerAccessProfile": { "enablePrivateCluster": false },
        "oidcIssuerProfile": { "enabled": false },
        "networkProfile": {
            "networkPlugin": "azure", "networkPolicy": "none", "networkDataplane": "azure", "loadBalancerSku": "standard",
            "serviceCidr": "10.0.0.0/16", "dnsServiceIP": "10.0.0.10", "outboundType": "loadBalancer",
        },
    } })
}

impl Call<'_> {
    pub(super) fn cluster_as_read(&self, cluster: &Resource) -> Value {
        let mut body = self.with_state(cluster, CLUSTERS, VERSION);
        body["id"] = json!(cluster.id.replacen("/resourceGroups/", "/resourcegroups/", 1));
        let profile = |pool: &Resource| {
            let mut profile = self.pool_as_read(pool, cluster)["properties"].take();
            profile["name"] = json!(pool.resource_name);
            profile
        };
        body["properties"]["agentPoolProfiles"] =
            self.children(POOLS, cluster, self.view()).iter().map(profile).collect();
        body
    }

    pub(super) fn on_cluster(&mut self, group: &str, id: &str, route: &[&str]) -> Answer {
        match (self.request.method.as_str(), route) {
            ("GET", []) => Ok(Reply::json(200, &self.cluster_as_read(&self.existing(CLUSTERS, id)?))),
            ("PUT", []) => self.put_cluster(group, id),
            ("DELETE", []) => self.delete_cluster(id),
            ("POST", [action]) => self.act_on_cluster(self.existing(CLUSTERS, id)?, action),
            (_, [word, route @ ..]) if word.eq_ignore_ascii_case("agentPools") => {
                self.on_pools(&self.existing(CLUSTERS, id)?, route)
            }
            _ => Err(no_route()),
        }
    }

    pub(super) fn require_idle(&self, cluster: &Resource) -> Result<(), Reply> {
        let pools = self.children(POOLS, cluster, View::Current);
        if pools.iter().chain([cluster]).any(|it| it.is_busy(self.cloud.now)) {
            return Err(refusal(409, "OperationNotAllowed", "Another operation is in progress on the cluster."));
        }
        Ok(())
    }

    /// `tag` is that of what exists.
    pub(super) fn require_conditions(&self, tag: Option<&str>) -> Result<(), Reply> {
        let is_stale = self.request.header("if-match").is_some_and(|given| Some(given) != tag);
        if is_stale || (self.request.header("if-none-match") == Some("*") && tag.is_some()) {
            return Err(refusal(412, "PreconditionFailed", "The resource is not as the request's condition says."));
        }
        Ok(())
    }

    fn put_cluster(&mut self, group: &str, id: &str) -> Answer {
        let request = self.request;
        let given = &request.body;
        require_objects(given, &["", "/properties", "/identity", "/properties/oidcIssuerProfile"])?;
        let earlier = self.resource(CLUSTERS, id, View::Current);
        self.require_conditions(earlier.as_ref().map(|it| it.text("/eTag")))?;
        let location = short_location(given["location"].as_str().unwrap_or_default());
        let mut cluster = earlier.clone().unwrap_or_else(|| Resource::new(id, Value::Null));
        if earlier.is_none() {
            cluster.body = new_cluster(group, &cluster.resource_name, &location);
            if given["properties"]["networkProfile"]["networkPlugin"].is_null() {
                let overlay = json!({ "networkPluginMode": "overlay", "podCidr": "10.244.0.0/16" });
                merge(&mut cluster.body["properties"]["networkProfile"], &overlay);
            }
        }
        merge(&mut cluster.body, &without(given, &["id", "name", "type", "location", "properties"]));
        merge(
            &mut cluster.body,
            &json!({ "location": location, "properties": without(&given["properties"], &READ_ONLY) }),
        );
        let running = earlier.as_ref().map(|it| self.running(it, VERSION));
        let version = pools::resolve(cluster.text("/properties/kubernetesVersion"), running.as_deref())?;
        cluster.body["properties"]["currentKubernetesVersion"] = json!(version);
        let profiles = given["properties"]["agentPoolProfiles"].as_array().map_or(&[][..], Vec::as_slice);
        match &earlier {
            Some(earlier) => self.check_update(earlier, &cluster, profiles)?,
            None => {
                let is_complete = !location.is_empty() && !cluster.text("/properties/dnsPrefix").is_empty();
                allow(
                    is_complete && given["identity"].is_object(),
                    "A cluster needs a location, a prefix and an identity.",
                )?;
                allow(profiles.iter().any(|it| it["mode"] == "System"), "A cluster needs a system pool.")?;
            }
        }

        let mut pools = self.children(POOLS, &cluster, View::Current);
        let mut written = Vec::new();
        for profile in profiles {
            let name = profile["name"].as_str().unwrap_or_default();
            let before = pools.iter().position(|it| it.resource_name == name).map(|at| pools.remove(at));
            allow(before.is_some() || earlier.is_none(), "Add a pool through the agent pools' own route.")?;
            written.push(self.pool_from(&cluster, name, before.as_ref(), profile)?);
        }
        for pool in &pools {
            pools::require_skew(pool.text(POOL_VERSION), &version)?;
        }

        self.ensure_group(group, &location);
        self.fill_in(&mut cluster);
        let url = self.start_operation(
            CLUSTERS,
            &mut cluster,
            if earlier.is_some() { "Updating" } else { "Creating" },
            seconds(20),
        );
        for pool in &mut written {
            let before = self.resource(POOLS, &pool.id, View::Current).map(|it| self.running(&it, POOL_VERSION));
            pool.work = cluster.work.clone().map(|work| super::Work { earlier_version: before, ..work });
        }
        cluster.work.iter_mut().for_each(|work| work.earlier_version.clone_from(&running));
        for mut pool in written.into_iter().chain(pools) {
            pool.body["properties"]["eTag"] = cluster.body["eTag"].clone();
            self.keep(POOLS, &pool);
        }
        self.keep(CLUSTERS, &cluster);
        polled_at(Reply::json(if earlier.is_some() { 200 } else { 201 }, &self.cluster_as_read(&cluster)), url)
    }

    fn check_update(&self, earlier: &Resource, cluster: &Resource, profiles: &[Value]) -> Result<(), Reply> {
        self.require_idle(earlier)?;
        pools::require_running(earlier)?;
        keep_fixed(&earlier.body, &cluster.body, &FIXED)?;
        let issues = |it: &Resource| it.body["properties"]["oidcIssuerProfile"]["enabled"] == true;
        allow(issues(cluster) || !issues(earlier), "The OIDC issuer cannot be disabled.")?;
        let (from, to) = (self.running(earlier, VERSION), cluster.text(VERSION));
        let may_skip = cluster.text("/properties/supportPlan") == "AKSLongTermSupport";
        allow(may_skip || minor(to) <= minor(&from) + 1, "An upgrade cannot skip a minor version.")?;
        let names_all = profiles.len() == self.children(POOLS, earlier, View::Current).len();
        let has_channel = !["", "none"].contains(&cluster.text("/properties/autoUpgradeProfile/upgradeChannel"));
        // The channel's own upgrades are made by hand.
        allow(
            from == to || !has_channel || names_all || self.is_by_hand(),
            "Under a channel, all pools are upgraded too.",
        )
    }

    /// What AKS works out for itself.
    fn fill_in(&mut self, cluster: &mut Resource) {
        let (name, location) = (cluster.resource_name.clone(), cluster.text("/location").to_owned());
        let host = format!("{}.hcp.{location}.azmk8s.io", cluster.text("/properties/dnsPrefix"));
        let group = self.prefix(Some(cluster.text("/properties/nodeResourceGroup")));
        let guid =
            |mark: u8| format!("00000000-0000-0000-00{mark:02}-{:012x}", name.bytes().map(u64::from).sum::<u64>());
        let body = &mut cluster.body;
        body["eTag"] = json!(self.cloud.next_id("etag-"));
        let assigned = body["identity"]["userAssignedIdentities"]
            .as_object()
            .filter(|_| body["identity"]["type"] == "UserAssigned");
        let assigned: Option<Value> = assigned.map(|all| {
            all.keys().map(|id| (id.clone(), json!({ "principalId": guid(1), "clientId": guid(2) }))).collect()
        });
        body["identity"] = match assigned {
            Some(all) => json!({ "type": "UserAssigned", "userAssignedIdentities": all }),
            None => json!({ "type": "SystemAssigned", "principalId": guid(3), "tenantId": TENANT }),
        };
        let properties = &mut body["properties"];
        let is_private = properties["apiServerAccessProfile"]["enablePrivateCluster"] == true;
        properties[if is_private { "privateFQDN" } else { "fqdn" }] = json!(host);
        let kubelet = format!("{group}providers/Microsoft.ManagedIdentity/userAssignedIdentities/{name}-agentpool");
        properties["identityProfile"] =
            json!({ "kubeletidentity": { "resourceId": kubelet, "objectId": guid(4), "clientId": guid(5) } });
        if properties["oidcIssuerProfile"]["enabled"] == true {
            let url = format!("https://{location}.oic.prod-aks.azure.com/{TENANT}/{}/", guid(6));
            properties["oidcIssuerProfile"]["issuerURL"] = json!(url);
        }
    }

    fn delete_cluster(&mut self, id: &str) -> Answer {
        let Some(mut cluster) = self.resource(CLUSTERS, id, View::Current) else { return Ok(Reply::empty(204)) };
        self.require_conditions(Some(cluster.text("/eTag")))?;
        let url = self.start_operation(CLUSTERS, &mut cluster, "Deleting", seconds(15));
        for pool in self.children(POOLS, &cluster, View::Current) {
            self.keep(POOLS, &Resource { work: cluster.work.clone(), ..pool });
        }
        self.keep(CLUSTERS, &cluster);
        polled_at(Reply::empty(202), url)
    }

    fn act_on_cluster(&mut self, mut cluster: Resource, action: &str) -> Answer {
        let user = match action {
            "listClusterUserCredential" => "clusterUser",
            "listClusterAdminCredential" if cluster.body["properties"]["disableLocalAccounts"] == true => {
                return Err(refusal(400, "BadRequest", "The cluster has no local accounts."));
            }
            "listClusterAdminCredential" => "clusterAdmin",
            "start" | "stop" => {
                self.require_idle(&cluster)?;
                let (doing, code) = if action == "stop" { ("Stopping", "Stopped") } else { ("Starting", "Running") };
                cluster.body["properties"]["powerState"] = json!({ "code": code });
                let url = self.start_operation(CLUSTERS, &mut cluster, doing, seconds(15));
                self.keep(CLUSTERS, &cluster);
                return polled_at(Reply::empty(202), url);
            }
            _ => return Err(no_route()),
        };
        let name = &cluster.resource_name;
        let host = [cluster.text("/properties/fqdn"), cluster.text("/properties/privateFQDN")].concat();
        let kubeconfig = format!(
            "apiVersion: v1\nkind: Config\ncurrent-context: {name}\n\
             clusters:\n- name: {name}\n  cluster:\n    server: https://{host}:443\n\
             contexts:\n- name: {name}\n  context:\n    cluster: {name}\n    user: {user}\n\
             users:\n- name: {user}\n  user:\n    token: sandbox-token-of-{user}\n"
        );
        Ok(Reply::json(200, &json!({ "kubeconfigs": [{ "name": user, "value": BASE64_STANDARD.encode(kubeconfig) }] })))
    }
}
