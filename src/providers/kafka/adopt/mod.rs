//! Specs for what a cluster holds already.

pub(super) mod acl;
mod cluster_config;
pub(super) mod connector;
mod internal_topics;
pub(super) mod quota;
pub(super) mod topic;
pub(super) mod user;

use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(super::topic::KafkaTopic);
    registry.add_adoptable(super::acl::KafkaAcl);
    registry.add_adoptable(super::connector::Connector);
    registry.add_adoptable(super::user::KafkaUser);
    registry.add_adoptable(super::quota::KafkaQuota);
    registry.add_adoptable(super::cluster_config::KafkaClusterConfig);
}
