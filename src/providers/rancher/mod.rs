//! Rancher: clusters, what lives in them, and who may use them.

mod access;
mod adopt;
mod api;
mod binding;
mod cluster;
mod connection;
mod credential;
mod examination;
mod global_binding;
mod hosting;
mod json;
mod kubernetes;
mod labels;
mod limits;
mod namespace;
mod object;
mod project;
mod project_secrets;
mod provisioned;
mod quota;
mod reach;
mod role;
mod secret;
mod settings;
mod terraform;
mod user;

use crate::resource::Registry;

const CONNECTIONS: &[&str] = &["rancher"];

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(connection::RancherConnection);
    registry.add_kind(credential::RancherCredential);
    registry.add_kind(cluster::RancherCluster);
    registry.add_kind(provisioned::RancherProvisionedCluster);
    registry.add_kind(project::RancherProject);
    registry.add_kind(namespace::RancherNamespace);
    registry.add_kind(secret::RancherSecret);
    registry.add_kind(user::RancherUser);
    registry.add_kind(role::RancherRole);
    registry.add_kind(binding::RancherRoleBinding);
    registry.add_kind(global_binding::RancherGlobalRoleBinding);
    adopt::register(registry);
}
