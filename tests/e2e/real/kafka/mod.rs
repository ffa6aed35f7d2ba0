//! Tests on a real Apache Kafka broker and Connect worker, which `tests/real/kafka/run` starts.

mod access;
mod adopt;
mod any_input;
mod cluster;
mod conformance;
mod connectors;
mod deletes;
mod fenced;
mod like_java;
mod limits;
mod lookalikes;
mod moves;
mod proxy;
mod racked;
mod replication;
mod sandbox;
mod security;
pub mod servers;
mod topics;
mod week;
