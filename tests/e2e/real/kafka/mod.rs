//! Tests on a real Apache Kafka broker and Connect worker, which `tests/real/kafka/run` starts.

mod access;
mod administration;
mod adopt;
mod any_input;
mod cluster;
mod conformance;
mod connectors;
mod deletes;
mod doctor;
mod fenced;
mod groups;
mod like_java;
mod limits;
mod lookalikes;
mod moves;
mod offsets;
mod onboarding;
mod proxy;
mod racked;
mod replication;
mod sandbox;
mod security;
pub mod servers;
mod topics;
mod tutorial;
mod week;
pub mod wire;
