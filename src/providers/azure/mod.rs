//! Azure: resource groups, PostgreSQL flexible servers with what belongs to them, AKS and Event Hubs.

mod administrator;
mod adopt;
mod aks;
mod arm;
mod assigned_identity;
mod cascade;
mod connection;
mod database;
mod endpoint;
mod event_hubs;
mod examination;
mod firewall_rule;
mod generic;
mod group;
mod locks;
mod memo;
mod planned;
mod pointer;
mod replication;
mod server;
mod server_id;
mod spelling;
mod table;
mod tags;
mod terraform;

use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(connection::AzureConnection);
    registry.add_kind(group::ResourceGroup);
    registry.add_kind(generic::AzureResource);
    registry.add_kind(server::PostgresServer);
    registry.add_kind(database::PostgresDatabase);
    registry.add_kind(firewall_rule::PostgresFirewallRule);
    registry.add_kind(administrator::PostgresAdministrator);
    registry.add_kind(endpoint::PostgresVirtualEndpoint);
    adopt::register(registry);
    table::TABLES.iter().for_each(|it| table::TableKind::register(it, registry));
}
