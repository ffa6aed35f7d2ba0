//! Schema Registry.

mod adopt;
mod client;
mod comments;
mod connection;
mod preflight;
mod reading;
mod removal;
mod schema;
mod settings;
mod spec;
mod subject;
mod terraform;

use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(connection::RegistryConnection);
    registry.add_kind(schema::Schema);
    registry.add_adoptable(schema::Schema);
}
