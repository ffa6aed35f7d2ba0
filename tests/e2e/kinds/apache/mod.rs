//! The connection types `kafka` and `kafka-connect`, as far as they can be tested without Kafka.

mod connection;
mod msk;
mod sandboxed;
mod workers;
