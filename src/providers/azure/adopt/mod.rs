//! Specs for what exists in a subscription.

pub(super) mod children;
pub(super) mod generic;
pub(super) mod group;
pub(super) mod server;

use super::administrator::PostgresAdministrator;
use super::database::PostgresDatabase;
use super::endpoint::PostgresVirtualEndpoint;
use super::firewall_rule::PostgresFirewallRule;
use super::generic::AzureResource;
use super::group::ResourceGroup;
use super::server::PostgresServer;
use crate::resource::Registry;

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(ResourceGroup);
    registry.add_adoptable(AzureResource);
    registry.add_adoptable(PostgresServer);
    registry.add_adoptable(PostgresDatabase);
    registry.add_adoptable(PostgresFirewallRule);
    registry.add_adoptable(PostgresAdministrator);
    registry.add_adoptable(PostgresVirtualEndpoint);
}
