//! What a node pool and a cluster's default pool share. A `prefix` is what their paths begin with.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{STOPPED, version};
use crate::providers::azure::arm::text;
use crate::providers::azure::pointer::{at, put, put_if_missing, remove};
use crate::providers::azure::spelling::check_name;
use crate::providers::azure::table::wire::is_azures_own;
use crate::providers::azure::table::{Edit, Review, Spec};
use crate::resource::{Change, Effect, FieldError};

const COUNT: &str = "/properties/count";
const BOUNDS: [&str; 2] = ["/properties/minCount", "/properties/maxCount"];
const SCALES: &str = "/properties/enableAutoScaling";
const TAINTS: &str = "/properties/nodeTaints";
const MOST_NODES: u64 = 1000;
pub const RUNNING_VERSION: &str = "/properties/currentOrchestratorVersion";

/// In newer versions of the API, a PUT of `nodeImageVersion` asks for a rollback.
pub const NEVER_SENT: &[&str] = &["/properties/nodeImageVersion", RUNNING_VERSION, "/properties/status"];

/// These rows, and then those of any pool under a prefix.
macro_rules! with_node_rows {
    ($prefix:literal, [$($row:expr),* $(,)?]) => {
        &[
            $($row,)*
            Row::new(concat!($prefix, "vm_size"), Type::Caseless, "The size of each node, such as `Standard_D4ds_v5`.")
                .at("/properties/vmSize")
                .required()
                .fixed(),
            number(concat!($prefix, "node_count"), "How many nodes it has. A new pool has 1 unless given. Under the autoscaler, this is only the number to start with.")
                .at("/properties/count"),
            switch(concat!($prefix, "auto_scaling_enabled"), "Whether the autoscaler picks the number of nodes.")
                .at("/properties/enableAutoScaling")
                .or("false")
                .resettable(),
            number(concat!($prefix, "min_count"), "The fewest nodes that the autoscaler keeps.").at("/properties/minCount"),
            number(concat!($prefix, "max_count"), "The most nodes that the autoscaler runs.").at("/properties/maxCount"),
            Row::text(concat!($prefix, "orchestrator_version"), "The nodes' version of Kubernetes. A new pool has the control plane's unless given.")
                .at("/properties/orchestratorVersion"),
            Row::new(concat!($prefix, "os_sku"), Type::Caseless, "The nodes' image, such as `Ubuntu` or `AzureLinux`.")
                .at("/properties/osSKU"),
            switch(concat!($prefix, "fips_enabled"), "Whether the nodes use an image with FIPS-validated cryptography.").at("/properties/enableFIPS").or("false"),
            Row::new(concat!($prefix, "node_labels"), Type::OpenMap, "Kubernetes labels for each node. Those that others set are kept.")
                .at("/properties/nodeLabels")
                .resettable(),
            Row::text(concat!($prefix, "node_taints"), "A list of taints for each node, such as `[gpu=true:NoSchedule]`.")
                .at("/properties/nodeTaints")
                .set()
                .resettable()
                .risky("it changes which pods may run there"),
            Row::new(concat!($prefix, "tags"), Type::OpenMap, "Azure tags for the nodes. Those that others set are kept.")
                .at("/properties/tags")
                .resettable(),
            Row::text(concat!($prefix, "max_surge"), "How many nodes an upgrade adds for its duration, such as `1` or `33%`. Left out, it is 10%.")
                .at("/properties/upgradeSettings/maxSurge")
                .terraform(concat!($prefix, "upgrade_settings.max_surge")),
            number(concat!($prefix, "drain_timeout_in_minutes"), "How long the drain of one node may take before an upgrade fails. Left out, it is 30.")
                .at("/properties/upgradeSettings/drainTimeoutInMinutes")
                .terraform(concat!($prefix, "upgrade_settings.drain_timeout_in_minutes")),
            Row::text(concat!($prefix, "zones"), "A list of availability zones, such as `[1, 2, 3]`.")
                .at("/properties/availabilityZones")
                .set()
                .fixed(),
            number(concat!($prefix, "os_disk_size_gb"), "The size of each node's OS disk. Left out, it follows from `vm_size`.").at("/properties/osDiskSizeGB").fixed(),
            word(concat!($prefix, "os_disk_type"), &["Managed", "Ephemeral"], "The type of the OS disk. Left out, it is `Ephemeral` if the node's size has room for it.").at("/properties/osDiskType").fixed(),
            switch(concat!($prefix, "host_encryption_enabled"), "Whether the host encrypts the nodes' OS and data disks. Not every size or region offers it.")
                .at("/properties/enableEncryptionAtHost")
                .or("false")
                .fixed(),
            number(concat!($prefix, "max_pods"), "The most pods on one node.").at("/properties/maxPods").fixed(),
            reference(concat!($prefix, "vnet_subnet_id"), "The nodes' subnet: an `AzureResource`'s name, or an id. Left out, AKS makes a network.")
                .at("/properties/vnetSubnetID")
                .fixed(),
            reference(concat!($prefix, "pod_subnet_id"), "A subnet for the pods alone: an `AzureResource`'s name, or an id.")
                .at("/properties/podSubnetID")
                .fixed(),
        ]
    };
}
pub(super) use with_node_rows;

pub fn check_pool_name(path: &str, name: &str, longest: usize) -> Option<FieldError> {
    let valid = name.len() <= longest
        && name.starts_with(|letter: char| letter.is_ascii_lowercase())
        && name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit());
    check_name(path, name, valid, &format!("up to {longest} small letters and digits, with a letter first"))
}

pub fn check(spec: &Spec, prefix: &str, is_system: bool) -> Vec<FieldError> {
    let path = |key: &str| format!("{prefix}{key}");
    let number = |key: &str| spec.get(&path(key)).as_u64();
    let (least, most) = (number("min_count"), number("max_count"));
    let scales = spec.get(&path("auto_scaling_enabled")) == true;
    let smallest = if scales { "min_count" } else { "node_count" };
    let bound = if least.is_some() { "min_count" } else { "max_count" };
    let surge = spec.get(&path("max_surge")).as_str().map(|it| it.strip_suffix('%').unwrap_or(it));
    let rules = [
        (
            scales && least.zip(most).is_none(),
            "auto_scaling_enabled",
            "the autoscaler needs `min_count` and `max_count`",
        ),
        (!scales && least.or(most).is_some(), bound, "it is for the autoscaler; add `auto_scaling_enabled: true`"),
        (least.zip(most).is_some_and(|(least, most)| most < least), "max_count", "`max_count` is below `min_count`"),
        (most > Some(MOST_NODES), "max_count", "a pool has at most 1000 nodes"),
        (number("node_count") > Some(MOST_NODES), "node_count", "a pool has at most 1000 nodes"),
        (surge.is_some_and(|it| it.parse::<u32>().is_err()), "max_surge", "it is a number, or a share such as 33%"),
        (is_system && number(smallest) == Some(0), smallest, "a system pool has at least one node"),
    ];
    let broken = rules.into_iter().filter(|(is_broken, ..)| *is_broken);
    let mut errors: Vec<_> = broken.map(|(_, key, message)| FieldError::new(path(key), message)).collect();
    let has_effect = |taint: &&str| {
        taint.rsplit_once(':').is_some_and(|(_, it)| ["NoSchedule", "PreferNoSchedule", "NoExecute"].contains(&it))
    };
    let taints = path("node_taints");
    errors.extend(spec.texts(&taints).find(|taint| !has_effect(taint)).map(|taint| {
        FieldError::new(
            &taints,
            format!("`{taint}` ends in none of `:NoSchedule`, `:PreferNoSchedule` and `:NoExecute`"),
        )
    }));
    errors.extend(version::check(spec, &path("orchestrator_version")));
    errors
}

fn taints(pool: &Value) -> impl Iterator<Item = &str> {
    at(pool, TAINTS).as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The version that runs, which a failed upgrade has left as it was, and the taints that a person gave.
pub fn view(pool: &mut Value) {
    if let Some(running) = at(pool, RUNNING_VERSION).as_str().map(String::from) {
        put(pool, "/properties/orchestratorVersion", running);
    }
    let given: Value = taints(pool).filter(|taint| !is_azures_own(taint)).collect();
    put(pool, TAINTS, given);
}

pub fn review(review: &mut Review<'_>, prefix: &str, has_channel: bool) {
    let path = |key: &str| format!("{prefix}{key}");
    let shrinks = || Effect::Risk("nodes are removed, and their pods evicted".into());
    let (count, most) = (path("node_count"), path("max_count"));
    if review.live.value(&path("auto_scaling_enabled")) == Some("true") {
        review.mark_as_no_drift(&count);
    }
    if review.outcome(&path("auto_scaling_enabled")) == "true" {
        review.dismiss(&count);
    } else if review.numbers(&count).is_some_and(|(live, declared)| declared < live) {
        review.mark(&count, shrinks());
    }
    let number = |text: &str| text.parse::<u32>().ok();
    if number(&review.outcome(&most)) < review.live.value(&count).and_then(number) {
        review.mark(&most, shrinks());
    }

    let taints = path("node_taints");
    let given = |list: &str| -> BTreeSet<String> {
        list.split(", ").filter(|it| !it.is_empty() && !is_azures_own(it)).map(String::from).collect()
    };
    if review.change(&taints).is_some_and(|(live, declared)| !declared.is_empty() && given(&live) == given(&declared)) {
        review.dismiss(&taints);
    }

    // AKS keeps its own labels, though a spec may have repeated one.
    let labels = path("node_labels.");
    let is_kept = |it: &Change| it.desired.is_none() && it.path.strip_prefix(&labels).is_some_and(is_azures_own);
    review.diff.changes.retain(|change| !is_kept(change));

    let upgrade = version::review(review, &path("orchestrator_version"), has_channel).map(|_| "orchestrator_version");
    let image = ["os_sku", "fips_enabled"].into_iter().filter(|key| review.change(&path(key)).is_some());
    for key in Vec::from_iter(upgrade.into_iter().chain(image)) {
        reimages(review, &path(key), "of the pool");
    }
    let migrates = |sku: &str| ["ubuntu", "azurelinux"].iter().any(|family| sku.to_lowercase().starts_with(family));
    if review.change(&path("os_sku")).is_some_and(|(live, declared)| !migrates(&live) || !migrates(&declared)) {
        let reason = "`os_sku` changes in place only among the images of Ubuntu and AzureLinux";
        review.mark(&path("os_sku"), Effect::Replace(reason.into()));
    }
}

/// Marks a change that re-images nodes. `whose` ends the warning, as in "every node of the pool".
pub fn reimages(review: &mut Review<'_>, path: &str, whose: &str) {
    review.diff.warnings.push(format!("changing `{path}` drains and re-images every node {whose}"));
    review.mark(path, Effect::Restart);
}

/// A stopped cluster has no nodes, and takes no write.
pub fn review_stopped(review: &mut Review<'_>, prefix: &str) {
    let count = format!("{prefix}node_count");
    if review.live.value(&count) == Some("0") {
        review.dismiss(&count);
    }
    for change in review.diff.changes.iter_mut().filter(|change| !matches!(change.effect, Effect::Replace(_))) {
        change.effect = Effect::Refused(STOPPED.into());
    }
}

/// The count that the autoscaler chose goes back as it is, unless the bounds no longer allow it.
pub fn finish(edit: &Edit<'_>, pool: &mut Value) {
    let [count, least, most] = [COUNT, BOUNDS[0], BOUNDS[1]].map(|pointer| at(pool, pointer).as_u64());
    if at(pool, SCALES) == true {
        let least = least.unwrap_or_default();
        put(pool, COUNT, count.unwrap_or(least).max(least).min(most.unwrap_or(u64::MAX)));
    } else {
        BOUNDS.iter().for_each(|pointer| remove(pool, pointer));
        put_if_missing(pool, COUNT, 1);
    }
    if edit.is_create() {
        put(pool, "/properties/type", "VirtualMachineScaleSets");
    }
    // An upgrade adds nodes or takes some away, and never both.
    let sets_surge = edit.changes.iter().any(|change| change.path.ends_with("max_surge"));
    if sets_surge && text(pool, "/properties/upgradeSettings/maxSurge").is_some_and(|it| !["0", "0%"].contains(&it)) {
        put(pool, "/properties/upgradeSettings/maxUnavailable", "0");
    }
    let mut all: Vec<_> = taints(pool).map(String::from).collect();
    let lost = taints(edit.before).filter(|taint| is_azures_own(taint) && !all.iter().any(|kept| kept == taint));
    let lost: Vec<_> = lost.map(String::from).collect();
    if !lost.is_empty() {
        all.extend(lost);
        put(pool, TAINTS, all);
    }
}

/// `pool` is a part of a spec.
pub fn tidy(pool: &mut Value) {
    if pool["auto_scaling_enabled"] == true {
        remove(pool, "/node_count");
        put_if_missing(pool, "/min_count", 0);
        put_if_missing(pool, "/max_count", 0);
    } else {
        remove(pool, "/min_count");
        remove(pool, "/max_count");
    }
    // The pools of a stopped cluster read as having no nodes.
    if pool["node_count"] == 0 {
        remove(pool, "/node_count");
    }
}
