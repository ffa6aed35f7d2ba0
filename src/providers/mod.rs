//! The vendors: for each a client, then one file for each kind.

mod apache;
mod azure;
mod body;
mod confluent;
pub mod kafka;
mod rancher;
mod table;

use crate::resource::Registry;

pub fn registry() -> Registry {
    let mut registry = Registry::default();
    kafka::register(&mut registry);
    confluent::register(&mut registry);
    apache::register(&mut registry);
    rancher::register(&mut registry);
    azure::register(&mut registry);
    registry
}
