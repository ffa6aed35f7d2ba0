//! Schema Registry.

mod adopt;
mod client;
mod comments;
mod config;
mod connection;
mod contract;
mod exporter;
mod hard_delete;
mod kek;
mod mode;
mod order;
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
    registry.add_kind(config::RegistryConfig);
    registry.add_adoptable(config::RegistryConfig);
    registry.add_kind(exporter::SchemaExporter);
    registry.add_adoptable(exporter::SchemaExporter);
    registry.add_kind(kek::SchemaKek);
    registry.add_adoptable(kek::SchemaKek);
}
