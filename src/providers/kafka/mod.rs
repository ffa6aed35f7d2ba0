//! Topics, ACLs and connectors. Each kind works over any back end that implements its trait.

mod acl;
pub mod acl_entry;
pub mod admin;
pub mod adopt;
pub mod connect_api;
pub mod connect_replies;
mod connector;
pub mod principal;
mod topic;
pub mod topic_config;

use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_kind(topic::KafkaTopic);
    registry.add_kind(acl::KafkaAcl);
    registry.add_kind(connector::Connector);
    adopt::register(registry);
}
