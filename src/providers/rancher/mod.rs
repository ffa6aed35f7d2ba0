//! Rancher's `/v3` API: imported clusters, and what lives in them.

mod adopt;
mod api;
mod binding;
mod cluster;
mod connection;
mod credential;
mod hosting;
mod labels;
mod limits;
mod namespace;
mod object;
mod project;
mod quota;
mod reach;
mod secrets;
mod terraform;

use crate::resource::Registry;

const CONNECTIONS: &[&str] = &["rancher"];

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(connection::RancherConnection);
    registry.add_kind(credential::RancherCredential);
    registry.add_kind(cluster::RancherCluster);
    registry.add_kind(project::RancherProject);
    registry.add_kind(namespace::RancherNamespace);
    registry.add_kind(binding::RancherRoleBinding);
    adopt::register(registry);
}
