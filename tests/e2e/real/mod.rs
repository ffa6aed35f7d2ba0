//! Tests against real servers and clients. The scripts in `tests/real/` run them.

mod kafka;
mod kubernetes;
mod stores;
pub mod terraform;
mod zookeeper;
