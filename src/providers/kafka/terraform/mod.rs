//! Kafka's kinds in the states of Confluent's Terraform provider and of Mongey's two.

mod acl;
mod cluster_config;
pub mod confluent;
mod connector;
mod quota;
mod topic;
mod user;

use serde_json::json;

use crate::resource::{Instance, Placeholder, Released, Site};

/// Mongey's provider keeps nothing about the cluster in the state.
fn brokers(instance: &Instance) -> Site {
    let servers = Placeholder::setting("KAFKA_BOOTSTRAP_SERVERS", "kafka.invalid:9092");
    Site::new("kafka", "kafka", instance, json!({ "bootstrap_servers": servers }))
}

/// Whether Confluent's provider, and not Mongey's, is the one for this record.
fn is_confluent(released: &Released) -> bool {
    match released.connection.get("type") {
        Some(connection_type) => !matches!(connection_type.as_str(), "kafka" | "kafka-connect"),
        None => released.scope.starts_with("lkc-"),
    }
}
