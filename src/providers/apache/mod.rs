//! Self-managed Apache Kafka and Kafka Connect.

mod absence;
mod acls;
mod admin;
mod batch;
mod calls;
mod cluster;
mod cluster_wide;
mod configs;
mod connect;
mod decode;
mod discovery;
mod errors;
mod groups;
mod kafka;
mod moves;
mod msk;
mod oauth;
mod pool;
mod properties;
mod quotas;
mod rights;
mod sasl;
mod socket;
mod stand_in;
mod topics;
mod usage;
mod users;
mod workers;

use crate::resource::Registry;

/// Stands for a server's address under `--sandbox`, where nothing is sent to it.
const SIMULATED_ENDPOINT: &str = "http://self-managed.invalid";

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(kafka::KafkaConnection);
    registry.add_connection_type(connect::ConnectConnection);
}

/// The id that the sandbox gives the cluster at an address.
fn simulated_id(address: &str) -> String {
    let words = address.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.fold("simulated".to_owned(), |id, word| format!("{id}-{word}"))
}
