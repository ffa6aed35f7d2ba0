//! Tableflow: a cluster's topics as Iceberg or Delta tables, and the catalogs that list them.

mod catalog;
mod connection;
mod table;
mod terraform;
mod topic;

use crate::resource::{Parent, Registry};

const fn integration(path: &'static str) -> Parent {
    Parent { path, kind: "ProviderIntegration", output: "id" }
}

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(connection::TableflowConnection);
    registry.add_kind(topic::TableflowTopic);
    registry.add_adoptable(topic::TableflowTopic);
    registry.add_kind(catalog::CatalogIntegration);
    registry.add_adoptable(catalog::CatalogIntegration);
}
