//! Topics, ACLs, connectors, users, quotas and brokers' settings. Each kind works over any back end that implements its trait.

mod acl;
pub mod acl_entry;
pub mod admin;
mod adopt;
mod cluster_config;
pub mod config_admin;
pub mod connect_api;
pub mod connect_masks;
pub mod connect_names;
pub mod connect_offsets;
pub mod connect_replies;
mod connector;
pub mod examination;
pub mod groups;
pub mod position;
pub mod principal;
mod quota;
pub mod quota_admin;
pub mod replicas;
pub mod terraform;
mod topic;
pub mod topic_config;
mod topic_keys;
mod user;
pub mod user_admin;

use crate::resource::{FieldError, Registry};

/// The code of the error with which a broker that has no authorizer answers every request about ACLs.
pub const NO_AUTHORIZER: &str = "SecurityDisabled";

pub fn register(registry: &mut Registry) {
    registry.add_kind(topic::KafkaTopic);
    registry.add_kind(acl::KafkaAcl);
    registry.add_kind(connector::Connector);
    registry.add_kind(user::KafkaUser);
    registry.add_kind(quota::KafkaQuota);
    registry.add_kind(cluster_config::KafkaClusterConfig);
    registry.grantings.push(&acl::KafkaAcl);
    adopt::register(registry);
}

/// The rule for topics, which cluster links follow too.
pub fn check_name(path: &str, noun: &str, name: &str) -> Option<FieldError> {
    let legal = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    if !legal || name.len() > 249 || matches!(name, "" | "." | "..") {
        return Some(FieldError::new(
            path,
            format!("a {noun}'s name is up to 249 ASCII letters, digits, `.`, `_` and `-`"),
        ));
    }
    (name == "-")
        .then(|| FieldError::new(path, format!("`-` means every {noun} to Kafka's REST API, so it cannot name one")))
}
