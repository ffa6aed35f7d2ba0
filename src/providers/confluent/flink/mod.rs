//! Flink SQL: the statements and connections of one environment in one region.

mod adopt;
mod connection;
mod gateway;
mod sql;
mod statement;
mod statement_review;
mod terraform;

use crate::resource::{FieldError, Registry};

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(gateway::FlinkGateway);
    registry.add_kind(statement::FlinkStatement);
    registry.add_adoptable(statement::FlinkStatement);
    registry.add_kind(connection::FlinkConnection);
    registry.add_adoptable(connection::FlinkConnection);
}

/// Confluent's pattern is not anchored, and its own replies have capitals, so only what cannot be sent is refused.
fn check_name(name: &str) -> Option<FieldError> {
    let is_valid = name.len() <= 100
        && name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '.' | '_'));
    (!is_valid).then(|| FieldError::new("name", "a name in Flink is up to 100 letters, digits, hyphens and dots"))
}
