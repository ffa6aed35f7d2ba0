//! Specs for the topics, ACLs and connectors that exist already.

pub(super) mod acl;
pub(super) mod connector;
mod internal_topics;
pub(super) mod topic;

use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(super::topic::KafkaTopic);
    registry.add_adoptable(super::acl::KafkaAcl);
    registry.add_adoptable(super::connector::Connector);
}
