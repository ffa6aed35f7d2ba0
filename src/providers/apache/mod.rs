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

use crate::http::{FixedHeaders, Http};
use crate::resource::{ProviderError, Registry, Setup};

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(kafka::KafkaConnection);
    registry.add_connection_type(connect::ConnectConnection);
}

/// The client of a connection under `--sandbox`, where nothing is sent to the address that it is given.
fn simulated_http(setup: &Setup) -> Result<Http, ProviderError> {
    Http::new(setup, "http://self-managed.invalid", FixedHeaders::authorization("Bearer", "no-credential")?)
}

/// The id that the sandbox gives the cluster at an address.
fn simulated_id(address: &str) -> String {
    let words = address.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.fold("simulated".to_owned(), |id, word| format!("{id}-{word}"))
}
