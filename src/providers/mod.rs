//! The vendors: for each a client, then one file for each kind.

mod confluent;
mod kafka;

use crate::resource::Registry;

pub fn registry() -> Registry {
    let mut registry = Registry::default();
    kafka::register(&mut registry);
    confluent::register(&mut registry);
    registry
}
