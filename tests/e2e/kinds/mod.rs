//! One file for each kind, or for each vendor's kinds.

mod acl;
pub mod apache;
pub mod azure;
mod connector;
pub mod estate;
pub mod flink;
pub mod kafka;
mod kafka_rest;
pub mod linking;
pub mod rancher;
pub mod schema;
mod tables;
mod topic;
