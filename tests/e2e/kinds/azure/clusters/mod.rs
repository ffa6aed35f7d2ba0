//! AKS and Event Hubs, and the documents and hand edits that their tests share.

mod adoption;
mod aks;
mod conformance;
mod event_hubs;
mod upgrades;

use serde_json::{Value, json};

use super::{CONNECTION, SUBSCRIPTION, applied, count, quickly};
use crate::harness::{Project, Run};

macro_rules! cluster {
    () => {
        "---
kind: AksCluster
name: shop
spec:
  resource_group: apps
  location: westeurope
  kubernetes_version: 1.32
  default_node_pool: { name: system, vm_size: Standard_D2ds_v5, node_count: 2 }
  tags: { team: shop }
"
    };
}
macro_rules! namespace {
    () => {
        "---
kind: EventHubNamespace
name: shop-events
spec:
  resource_group: apps
  location: westeurope
  sku: Standard
  capacity: 2
  tags: { team: shop }
"
    };
}

const CLUSTER: &str = cluster!();
const NAMESPACE: &str = namespace!();
const WITH_CLUSTER: &str = concat!(connection!(), cluster!());
const WITH_NAMESPACE: &str = concat!(connection!(), namespace!());
const POOL: &str = "---
kind: AksNodePool
name: work
spec:
  cluster: shop
  vm_size: Standard_D8ds_v5
  node_count: 3
  node_labels: { example.com/tier: web }
";
const HUB: &str = "---
kind: EventHub
name: orders
spec: { namespace: shop-events, partition_count: 4, retention_time_in_hours: 72 }
";
const AUTOSCALED: &str = "auto_scaling_enabled: true\n  min_count: 1\n  max_count: 9";

fn clusters() -> String {
    format!("{SUBSCRIPTION}/resourceGroups/apps/providers/Microsoft.ContainerService/managedClusters")
}

fn namespaces() -> String {
    format!("{SUBSCRIPTION}/resourceGroups/apps/providers/Microsoft.EventHub/namespaces")
}

fn cluster_id() -> String {
    format!("{}/shop", clusters())
}

fn pool_id(name: &str) -> String {
    format!("{}/agentPools/{name}", cluster_id())
}

fn namespace_id() -> String {
    format!("{}/shop-events", namespaces())
}

fn hub_id(name: &str) -> String {
    format!("{}/eventhubs/{name}", namespace_id())
}

/// Gives the cluster more fields.
fn extend_cluster(project: &Project, fields: &str) {
    project.change("  default_node_pool:", &format!("  {fields}\n  default_node_pool:"));
}

fn properties(project: &Project, id: &str) -> Value {
    project.get(id)["properties"].take()
}

/// The sandbox keeps what such a PUT leaves out of a cluster or a pool.
fn edit(project: &Project, id: &str, properties: Value) {
    project.by_hand("PUT", id, &json!({ "location": "westeurope", "properties": properties }));
}

/// The body of each request that changed something.
fn bodies(run: &Run) -> Vec<&Value> {
    run.traffic.iter().filter(|line| line["acted"] == true).map(|line| &line["request"]).collect()
}

fn apply(project: &Project) -> Run {
    quickly(project, "apply --yes").succeeds()
}

#[track_caller]
fn assert_blocked(project: &Project, reason: &str) {
    project.run("apply --yes").exits(1).changes_nothing().says(reason);
}

/// The same project with this edit.
#[track_caller]
fn edited(project: &Project, from: &str, to: &str) -> Project {
    let fork = project.fork();
    fork.change(from, to);
    fork
}
