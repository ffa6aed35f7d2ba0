//! Whether a cluster's namespaces can be asked for. Rancher takes half a minute to find out that an agent is down.

use super::api::{Api, CLUSTERS, Found, Wanted};
use super::hosting::Hosting;
use super::object::Object;
use crate::resource::{Cause, ProviderError};

pub const UNREGISTERED: &str =
    "run the cluster's registration command, which `reconcile output` prints, and apply again";

/// False if the cluster is gone, and an error if it exists and its agent is not connected.
pub fn is_reachable(cluster: Found) -> Result<bool, ProviderError> {
    let cluster = match cluster {
        Ok(Some(cluster)) => cluster,
        Ok(None) => return Ok(false),
        // A token for one cluster may read its namespaces, and not the cluster itself.
        Err(error) if matches!(error.status, Some(401 | 403)) => return Ok(true),
        Err(error) => return Err(error),
    };
    if cluster.is_connected() || cluster.has_condition("Connected") {
        return Ok(true);
    }
    let (cause, advice) = if cluster.is_removing() {
        (Cause::Busy, "try again once it is gone")
    } else if is_unregistered(&cluster) {
        // Waiting would not help, as the next step is the user's.
        (Cause::Refused, UNREGISTERED)
    } else {
        (Cause::Busy, "bring the agent back, or, if the cluster is lost, delete it in Rancher")
    };
    let message = format!(
        "namespaces can be reached only while the cluster's agent is connected, and {} is {}; {advice}",
        cluster.name(),
        cluster.health()
    );
    Err(ProviderError::new(cause, message))
}

/// A generic import on which nobody has run the registration command. A new one has no conditions, and reads as active.
pub fn is_unregistered(cluster: &Object) -> bool {
    let waits = matches!(cluster.text("state"), "pending" | "active") && !cluster.is_connected();
    waits && Hosting::of(cluster).is_none()
}

/// The condition `Waiting` turns true when Rancher first reaches a cluster, and stays so.
pub fn has_never_connected(cluster: &Object) -> bool {
    let is_starting =
        matches!(cluster.text("state"), "pending" | "provisioning" | "waiting") || is_unregistered(cluster);
    is_starting && !["Waiting", "Ready", "Connected"].iter().any(|name| cluster.has_condition(name))
}

/// What `is_reachable` says of each, in order.
pub async fn clusters(api: &Api, ids: &[&str]) -> Vec<Result<bool, ProviderError>> {
    let wanted: Vec<_> = ids.iter().map(|id| Wanted { id: Some(id), marker: None, key: id, deleting: false }).collect();
    let found = api.find(CLUSTERS, &wanted).await.unwrap_or_else(|error| vec![Err(error); ids.len()]);
    found.into_iter().map(is_reachable).collect()
}

/// Rancher's word, on a request for namespaces, that their cluster is gone. One that never connected is "not found" too.
pub fn is_gone(error: &ProviderError, cluster: &str) -> bool {
    let gone = format!("clusters.management.cattle.io \"{cluster}\" not found");
    error.has_code("ClusterUnavailable") && error.message.contains(&gone)
}
