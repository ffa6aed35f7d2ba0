//! Specs for what exists in a subscription, or in a Terraform state.

mod children;
mod group;
mod server;

use std::sync::Arc;

use serde_json::json;

use super::arm::Arm;
use super::database::PostgresDatabase;
use super::endpoint::PostgresVirtualEndpoint;
use super::firewall_rule::PostgresFirewallRule;
use super::group::ResourceGroup;
use super::replication::Server;
use super::server::PostgresServer;
use crate::resource::{Import, Instance, ProviderError, Registry, Released, Site};

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(ResourceGroup);
    registry.add_adoptable(PostgresServer);
    registry.add_adoptable(PostgresDatabase);
    registry.add_adoptable(PostgresFirewallRule);
    registry.add_adoptable(PostgresVirtualEndpoint);
}

/// The credentials are left to the variables that Terraform's provider reads.
fn site(instance: &Instance) -> Result<Site, String> {
    let subscription = instance.require("id")?.split('/').nth(2).ok_or("its id names no subscription")?.to_lowercase();
    Ok(Site {
        connection_type: "azure",
        name: format!("azure-{subscription}"),
        spec: json!({ "subscription_id": subscription }),
        scope: Some(subscription),
    })
}

async fn all_servers(arm: &Arm) -> Result<Vec<Arc<Server>>, ProviderError> {
    arm.list(&arm.root().postgres().join(&["flexibleServers"])).await?.into_iter().map(Server::from_body).collect()
}

fn import_by_id(resource_type: &'static str, released: &Released) -> Result<Vec<Import>, String> {
    Ok(vec![Import { resource_type, id: released.known_id()?.to_owned() }])
}
