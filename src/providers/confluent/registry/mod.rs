//! Schema Registry.

mod adopt;
mod client;
mod connection;
mod schema;
mod spec;
mod terraform;

use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(connection::RegistryConnection);
    registry.add_kind(schema::Schema);
    registry.add_adoptable(schema::Schema);
}
