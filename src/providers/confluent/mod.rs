//! Confluent Cloud.

mod connect;
mod kafka_rest;
mod kafka_rest_admin;

use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(kafka_rest::KafkaRestConnection);
    registry.add_connection_type(connect::ConnectConnection);
}
