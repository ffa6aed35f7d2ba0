//! The connection types `kafka` and `kafka-connect`, as far as they can be tested without Kafka.

mod cluster_config;
mod connection;
mod lockouts;
mod msk;
mod quotas;
mod sandboxed;
pub mod users;
mod workers;
