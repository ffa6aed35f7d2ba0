//! Azure Kubernetes Service.

mod addons;
pub mod cluster;
mod cluster_review;
mod network;
mod nodes;
pub mod pool;
mod version;

use serde_json::{Value, json};

use super::arm::{name_of, text};
use super::pointer::at;
use super::table::Service;

const SERVICE: Service = Service {
    name: "Microsoft.ContainerService",
    api_version: "2025-10-01",
    busy: &["OperationNotAllowed", "EtagMismatch"],
    has_etags: true,
    is_retried: true,
};

const STOPPED: &str = "the cluster is stopped, and takes no change until `az aks start`";
const CHANNEL: &str = "/properties/autoUpgradeProfile/upgradeChannel";
const PROFILES: &str = "/properties/agentPoolProfiles";

/// A cluster's pools, each as a resource of its own.
fn pools(cluster: &Value) -> Vec<Value> {
    let profiles = at(cluster, PROFILES).as_array().into_iter().flatten();
    profiles.map(|profile| json!({ "name": name_of(profile), "properties": profile })).collect()
}

/// The names of those that run the cluster's own pods, and stay.
fn system_pools(cluster: &Value) -> Vec<&str> {
    let profiles = at(cluster, PROFILES).as_array().into_iter().flatten();
    profiles.filter(|it| it["mode"] == "System" && it["provisioningState"] != "Deleting").map(name_of).collect()
}

fn is_stopped(cluster: &Value) -> bool {
    text(cluster, "/properties/powerState/code") == Some("Stopped")
}

fn is_channel(word: &str) -> bool {
    !word.is_empty() && !word.eq_ignore_ascii_case("none")
}

fn has_channel(cluster: &Value) -> bool {
    text(cluster, CHANNEL).is_some_and(is_channel)
}
