//! AKS's node pools, and the rules on versions.

use serde_json::{Value, json};

use super::clusters::{VERSION, allow, keep_fixed, refusal};
use super::{POOLS, Resource, Sort, merge, polled_at, require_objects, without};
use crate::sandbox::azure::{Answer, Call, no_route};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

pub const POOL_VERSION: &str = "/properties/currentOrchestratorVersion";
/// What a minor version alone stands for.
const LATEST_PATCH: u32 = 5;
const SPOT_LABEL: &str = "kubernetes.azure.com/scalesetpriority";
const FIXED: [&str; 11] = [
    "/properties/vmSize",
    "/properties/osDiskSizeGB",
    "/properties/osDiskType",
    "/properties/maxPods",
    "/properties/vnetSubnetID",
    "/properties/podSubnetID",
    "/properties/availabilityZones",
    "/properties/osType",
    "/properties/scaleSetPriority",
    "/properties/spotMaxPrice",
    "/properties/enableEncryptionAtHost",
];
const READ_ONLY: [&str; 7] =
    ["name", "eTag", "currentOrchestratorVersion", "nodeImageVersion", "powerState", "provisioningState", "status"];

fn numbers(version: &str) -> Vec<u32> {
    version
        .split('.')
        .map(|number| number.parse::<u16>().ok().map(u32::from))
        .collect::<Option<_>>()
        .unwrap_or_default()
}

pub fn minor(version: &str) -> u32 {
    numbers(version).get(1).copied().unwrap_or_default()
}

/// The version that a request leads to. Naming the minor version that runs changes nothing.
pub fn resolve(asked: &str, running: Option<&str>) -> Result<String, Reply> {
    let version = match (&numbers(asked)[..], running) {
        ([1, own], Some(running)) if *own == minor(running) => running.to_owned(),
        ([1, _], _) => format!("{asked}.{LATEST_PATCH}"),
        ([1, _, _], _) => asked.to_owned(),
        _ => return Err(refusal(400, "K8sVersionNotSupported", format!("Version '{asked}' is not supported."))),
    };
    allow(running.is_none_or(|running| numbers(running) <= numbers(&version)), "Kubernetes cannot be downgraded.")?;
    Ok(version)
}

pub fn require_skew(pool: &str, control_plane: &str) -> Result<(), Reply> {
    let fits = numbers(pool) <= numbers(control_plane) && minor(control_plane) <= minor(pool) + 3;
    allow(fits, "A pool is never newer than its control plane, nor over three minor versions older.")
}

fn is_stopped(cluster: &Resource) -> bool {
    cluster.text("/properties/powerState/code") == "Stopped"
}

pub fn require_running(cluster: &Resource) -> Result<(), Reply> {
    allow(!is_stopped(cluster), "A stopped cluster can only be started or deleted.")
}

fn new_pool(version: &str) -> Value {
    json!({ "properties": {
        "count": 3, "vmSize": "Standard_D4ds_v5", "osDiskSizeGB": 128, "osDiskType": "Managed", "kubeletDiskType": "OS",
        "maxPods": 110, "type": "VirtualMachineScaleSets", "enableAutoScaling": false, "scaleDownMode": "Delete",
        "orchestratorVersion": version, "mode": "User", "osType": "Linux", "osSKU": "Ubuntu", "enableFIPS": false,
        "enableEncryptionAtHost": false, "nodeImageVersion": "AKSUbuntu-2204gen2containerd-202601.01.0",
        "upgradeSettings": { "maxSurge": "10%", "maxUnavailable": "0" },
    } })
}

/// The pool's own settings must agree with each other.
fn settle(pool: &mut Value, given: &Value) -> Result<(), Reply> {
    let [count, least, most] = ["count", "minCount", "maxCount"].map(|key| pool[key].as_u64());
    if pool["enableAutoScaling"] == true {
        allow(least.is_some() && least <= count && count <= most, "The count must be within the autoscaler's bounds.")?;
    } else {
        allow(given["minCount"].is_null() && given["maxCount"].is_null(), "Bounds need the autoscaler.")?;
        *pool = without(pool, &["minCount", "maxCount"]);
    }
    allow(pool["mode"] != "System" || count > Some(0), "A system pool needs a node.")?;
    if pool["scaleSetPriority"] == "Spot" {
        allow(pool["mode"] != "System", "A spot pool cannot be a system pool.")?;
        let mut taints = pool["nodeTaints"].as_array().cloned().unwrap_or_default();
        let taint = json!(format!("{SPOT_LABEL}=spot:NoSchedule"));
        taints.extend((!taints.contains(&taint)).then_some(taint));
        pool["nodeTaints"] = taints.into();
        pool["upgradeSettings"] = without(&pool["upgradeSettings"], &["maxSurge", "maxUnavailable"]);
        pool["nodeLabels"][SPOT_LABEL] = json!("spot");
        pool["spotMaxPrice"] = json!(pool["spotMaxPrice"].as_f64().unwrap_or(-1.0));
    } else {
        // It is never returned.
        *pool = without(pool, &["scaleSetPriority"]);
    }
    Ok(())
}

impl Call<'_> {
    /// The version at this pointer, which an upgrade changes only as it succeeds.
    pub(super) fn running(&self, resource: &Resource, pointer: &str) -> String {
        let is_done = resource.state(self.cloud.now).as_deref() == Some("Succeeded");
        let earlier = resource.work.as_ref().and_then(|work| work.earlier_version.clone()).filter(|_| !is_done);
        earlier.unwrap_or_else(|| resource.text(pointer).to_owned())
    }

    pub(super) fn with_state(&self, resource: &Resource, sort: Sort, version: &str) -> Value {
        let mut body = resource.describe(sort);
        if let Some(shown) = body.pointer_mut(version) {
            *shown = json!(self.running(resource, version));
        }
        let state = resource.state(self.cloud.now);
        if let Some(work) = resource.work.as_ref().filter(|_| state.as_deref() == Some("Failed")) {
            let message = work.timeline.at(self.cloud.now).message;
            body["properties"]["status"] = json!({ "provisioningError": { "code": "Failed", "message": message } });
        }
        body["properties"]["provisioningState"] = json!(state);
        body
    }

    pub(super) fn pool_as_read(&self, pool: &Resource, cluster: &Resource) -> Value {
        let mut body = self.with_state(pool, POOLS, POOL_VERSION);
        body["properties"]["powerState"] = cluster.body["properties"]["powerState"].clone();
        if is_stopped(cluster) {
            body["properties"]["count"] = json!(0);
        }
        body
    }

    pub(super) fn on_pools(&mut self, cluster: &Resource, route: &[&str]) -> Answer {
        let id = format!("{}/agentPools/{}", cluster.id, route.first().unwrap_or(&""));
        match (self.request.method.as_str(), route) {
            ("GET", []) => {
                self.page(self.children(POOLS, cluster, View::Lagging).iter().map(|it| self.pool_as_read(it, cluster)))
            }
            // AKS answers for a pool itself, and not with Resource Manager's code.
            ("GET", [_]) => match self.resource(POOLS, &id, View::Lagging) {
                Some(pool) => Ok(Reply::json(200, &self.pool_as_read(&pool, cluster))),
                None => Err(refusal(404, "NotFound", "There is no such agent pool.")),
            },
            ("PUT", [name]) => self.put_pool(cluster, name, self.resource(POOLS, &id, View::Current)),
            ("DELETE", [_]) => match self.resource(POOLS, &id, View::Current) {
                Some(pool) => self.delete_pool(cluster, pool),
                None => Ok(Reply::empty(204)),
            },
            _ => Err(no_route()),
        }
    }

    /// The pool that these properties lead to.
    pub(super) fn pool_from(
        &self,
        cluster: &Resource,
        name: &str,
        earlier: Option<&Resource>,
        given: &Value,
    ) -> Result<Resource, Reply> {
        require_objects(given, &["", "/nodeLabels"])?;
        let is_plain = name.bytes().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit());
        allow(is_plain && (1..=12).contains(&name.len()), "The pool's name is not valid.")?;
        let new = || Resource::new(&format!("{}/agentPools/{name}", cluster.id), new_pool(cluster.text(VERSION)));
        let mut pool = earlier.cloned().unwrap_or_else(new);
        merge(&mut pool.body["properties"], &without(given, &READ_ONLY));
        let running = earlier.map(|earlier| self.running(earlier, POOL_VERSION));
        let asked = pool.text("/properties/orchestratorVersion");
        // A minor version alone means the control plane's patch of it.
        let is_joining = numbers(asked).len() == 2
            && minor(asked) == minor(cluster.text(VERSION))
            && running.as_deref().is_none_or(|running| minor(running) != minor(asked));
        let version = resolve(if is_joining { cluster.text(VERSION) } else { asked }, running.as_deref())?;
        require_skew(&version, cluster.text(VERSION))?;
        pool.body["properties"]["currentOrchestratorVersion"] = json!(version);
        settle(&mut pool.body["properties"], given)?;
        earlier.map(|earlier| keep_fixed(&earlier.body, &pool.body, &FIXED)).transpose()?;
        Ok(pool)
    }

    fn require_another_system_pool(&self, cluster: &Resource, pool: &Resource) -> Result<(), Reply> {
        let all = self.children(POOLS, cluster, View::Current);
        let is_another = |other: &Resource| other.id != pool.id && other.text("/properties/mode") == "System";
        allow(all.iter().any(is_another), "A cluster needs at least one system pool.")
    }

    fn put_pool(&mut self, cluster: &Resource, name: &str, earlier: Option<Resource>) -> Answer {
        self.require_conditions(earlier.as_ref().map(|it| it.text("/properties/eTag")))?;
        self.require_idle(cluster)?;
        require_running(cluster)?;
        let mut pool = self.pool_from(cluster, name, earlier.as_ref(), &self.request.body["properties"])?;
        if pool.text("/properties/mode") != "System" {
            self.require_another_system_pool(cluster, &pool)?;
        }
        let running = earlier.as_ref().map(|earlier| self.running(earlier, POOL_VERSION));
        pool.body["properties"]["eTag"] = json!(self.cloud.next_id("etag-"));
        let url = self.start_operation(
            POOLS,
            &mut pool,
            if earlier.is_some() { "Updating" } else { "Creating" },
            seconds(10),
        );
        pool.work.iter_mut().for_each(|work| work.earlier_version.clone_from(&running));
        self.keep(POOLS, &pool);
        polled_at(Reply::json(if earlier.is_some() { 200 } else { 201 }, &self.pool_as_read(&pool, cluster)), url)
    }

    fn delete_pool(&mut self, cluster: &Resource, mut pool: Resource) -> Answer {
        self.require_conditions(Some(pool.text("/properties/eTag")))?;
        self.require_idle(cluster)?;
        require_running(cluster)?;
        self.require_another_system_pool(cluster, &pool)?;
        let url = self.start_operation(POOLS, &mut pool, "Deleting", seconds(10));
        self.keep(POOLS, &pool);
        polled_at(Reply::empty(202), url)
    }
}
