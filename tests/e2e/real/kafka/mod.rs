//! Tests on a real Apache Kafka broker and Connect worker, which `tests/real/kafka/run` starts.

mod adopt;
mod cluster;
mod conformance;
mod connectors;
mod deletes;
mod fenced;
mod limits;
mod proxy;
mod sandbox;
mod security;
mod servers;
mod topics;
