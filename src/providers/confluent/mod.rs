//! Confluent Cloud.

mod connect;
mod control;
mod credential;
mod file_text;
mod flink;
mod kafka_rest;
mod linking;
mod oauth;
mod pages;
mod registry;
mod rest;
mod staying;
mod tableflow;

pub use self::connect::Connect;
pub use self::kafka_rest::{KafkaRest, alterations, send_for_nothing};
use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(kafka_rest::KafkaRestConnection);
    registry.add_connection_type(connect::ConnectConnection);
    control::register(registry);
    registry::register(registry);
    linking::register(registry);
    flink::register(registry);
    tableflow::register(registry);
    registry.staying.extend(staying::TYPES);
}
