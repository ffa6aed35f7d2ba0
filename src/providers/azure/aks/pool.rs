//! A node pool besides the one that its cluster's spec declares.

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::Value;

use super::nodes::{self, with_node_rows};
use super::{SERVICE, STOPPED, cluster, has_channel, is_stopped, system_pools, version};
use crate::providers::azure::arm::{Arm, text};
use crate::providers::azure::table::{
    Codec, Edit, Found, Hooks, Id, Place, Review, Row, Spec, Surroundings, Table, Terraform, Type, holder, number,
    reference, switch, word,
};
use crate::resource::{Cascade, Change, Effect, FieldError, Instance, Live, Neighbour, ProviderError, Unsupported};

const LAST_SYSTEM_POOL: &str = "it is the cluster's last system pool; add another with `mode: System` first";

const PRICE: Codec = Codec {
    write: |price| price.as_str().and_then(|price| price.parse::<f64>().ok()).into(),
    read: |price| price.as_f64().map(|price| price.to_string()).into(),
};

pub static TABLE: Table = Table {
    kind: "AksNodePool",
    noun: "a node pool",
    service: &SERVICE,
    collection: "agentPools",
    place: Place::Under(&cluster::TABLE),
    rows: with_node_rows!(
        "",
        [
            holder("cluster", "AksCluster").terraform("kubernetes_cluster_id"),
            word("mode", &["User", "System"], "A system pool also runs the cluster's own pods.")
                .at("/properties/mode")
                .or("User"),
            word("os_type", &["Linux", "Windows"], "The nodes' operating system.")
                .at("/properties/osType")
                .or("Linux")
                .fixed(),
            word("priority", &["Regular", "Spot"], "Spot nodes cost less, and Azure may take them back at any time.")
                .at("/properties/scaleSetPriority")
                .or("Regular")
                .fixed(),
            word(
                "eviction_policy",
                &["Delete", "Deallocate"],
                "What happens to a spot node that Azure takes back. Left out, it is deleted."
            )
            .at("/properties/scaleSetEvictionPolicy")
            .fixed(),
            Row::text(
                "spot_max_price",
                "The most that a spot node may cost, in US dollars an hour. Left out, it is the regular price."
            )
            .at("/properties/spotMaxPrice")
            .through(PRICE)
            .fixed(),
        ]
    ),
    outputs: &[],
    fetched_secrets: &[],
    is_patched: false,
    never_sent: nodes::NEVER_SENT,
    terraform: Terraform {
        name: "azurerm_kubernetes_cluster_node_pool",
        computed: &["node_image_version", "temporary_name_for_rotation"],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::minor(&["kubelet_disk_type", "scale_down_mode", "workload_runtime"]).when(cluster::is_unusual),
            Unsupported::minor(&["kubelet_config", "linux_os_config"]),
            Unsupported::vital(&["node_public_ip_enabled"]),
        ],
    },
    hooks: &Pool,
};

struct Pool;

fn is_last_system_pool(name: &str, cluster: &Value) -> bool {
    matches!(system_pools(cluster)[..], [only] if only.eq_ignore_ascii_case(name))
}

#[async_trait]
impl Hooks for Pool {
    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let (is_system, is_spot) = (spec.get("mode") == "System", spec.get("priority") == "Spot");
        let is_windows = spec.get("os_type") == "Windows";
        let mut errors = nodes::check(spec, "", is_system);
        errors.extend(nodes::check_pool_name("name", name, if is_windows { 6 } else { 12 }));
        if is_system && (is_spot || is_windows) {
            errors.push(FieldError::new("mode", "a system pool has regular Linux nodes"));
        }
        let for_spot = ["eviction_policy", "spot_max_price"].into_iter().filter(|key| !is_spot && spec.has(key));
        errors.extend(for_spot.map(|key| FieldError::new(key, format!("`{key}` needs `priority: Spot`"))));
        if is_spot && spec.has("max_surge") {
            errors.push(FieldError::new("max_surge", "a spot pool has no `max_surge`"));
        }
        let is_price = |text: &str| text.parse::<f64>().is_ok_and(|it| it == -1.0 || (it > 0.0 && it.is_finite()));
        if spec.texts("spot_max_price").any(|text| !is_price(text)) {
            errors.push(FieldError::new("spot_max_price", "a price is a number above 0, such as 0.25"));
        }
        errors
    }

    fn view(&self, _: &Found, view: &mut Value) {
        nodes::view(view);
    }

    fn review(&self, review: &mut Review<'_>) {
        let cluster: &Value = &review.found.parent;
        let (has_channel, is_stopped) = (has_channel(cluster), is_stopped(cluster));
        nodes::review(review, "", has_channel);
        if is_stopped {
            nodes::review_stopped(review, "");
        }
        if review.outcome("mode") == "User" && !is_stopped {
            review.mark("mode", Effect::Risk("the cluster's own pods may move off it".into()));
        }
    }

    /// After the control plane. One that stops being a system pool waits for those that become one.
    fn rank(&self, changes: &[Change]) -> i8 {
        let is_demotion = |change: &Change| change.path == "mode" && change.live.as_deref() == Some("System");
        if changes.iter().any(is_demotion) { 2 } else { 1 }
    }

    async fn preflight(&self, around: &Surroundings<'_>) -> Result<(), ProviderError> {
        let (name, cluster) = (around.name(), &*around.parent);
        if is_stopped(cluster) {
            return Err(ProviderError::refused(STOPPED));
        }
        if around.parent_value(cluster::DEFAULT_POOL_NAME).as_deref() == Some(name) {
            return Err(ProviderError::refused(format!("{name} is the name of the cluster's `default_node_pool`")));
        }
        let (declared, running) = (around.parent_value("kubernetes_version"), text(cluster, cluster::RUNNING_VERSION));
        let control_plane = declared.as_deref().map(|it| version::reached(it, running.unwrap_or_default()));
        let versions = around.sets("orchestrator_version").zip(control_plane);
        if let Some(reason) = versions.and_then(|(own, theirs)| version::skew(name, own, theirs)) {
            return Err(ProviderError::refused(reason));
        }
        let makes = |it: &Neighbour, mode: &str| {
            it.changes.iter().any(|change| change.path == "mode" && change.known() == Some(mode))
        };
        let siblings = around.written_siblings();
        let demoted = siblings.iter().filter(|it| it.live.is_some() && makes(it, "User")).count();
        let system = system_pools(cluster);
        let leaves_none = system.len() <= demoted && !siblings.iter().any(|it| makes(it, "System"));
        if around.sets("mode") == Some("User") && system.contains(&name) && leaves_none {
            return Err(ProviderError::refused(LAST_SYSTEM_POOL));
        }
        Ok(())
    }

    fn finish(&self, edit: &Edit<'_>, body: &mut Value) {
        nodes::finish(edit, body);
    }

    fn undeletable(&self, id: &Id, cluster: &Value) -> Option<String> {
        let last = is_last_system_pool(&id.name, cluster).then_some(LAST_SYSTEM_POOL);
        last.or(is_stopped(cluster).then_some(STOPPED)).map(String::from)
    }

    async fn cascade(&self, _: &Arm, _: &Found, live: &Live) -> Result<Cascade, ProviderError> {
        let count = live.value("node_count").unwrap_or("0");
        let note = format!("its nodes ({count}) are deleted without a drain, with what is on their own disks");
        Ok(Cascade { notes: vec![note], unused: count == "0", ..Cascade::default() })
    }

    /// The first system pool that no `AksNodePool` manages is the cluster's default pool.
    fn is_part_of_parent(&self, found: &Found, managed: &HashSet<String>) -> bool {
        let is_free = |name: &&str| {
            found.id.parent().is_some_and(|cluster| !managed.contains(&cluster.child(&TABLE, name).key()))
        };
        system_pools(&found.parent).into_iter().find(is_free) == Some(found.id.name.as_str())
    }

    fn tidy(&self, spec: &mut Value, _: Option<&Instance>) {
        nodes::tidy(spec);
        if spec["priority"] != "Spot" {
            (spec["eviction_policy"], spec["spot_max_price"]) = (Value::Null, Value::Null);
        }
    }
}
