//! The resources of Terraform's azurerm provider.

mod children;
mod group;
mod server;

use serde_json::json;

use crate::resource::{Import, Instance, Released, Site};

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

fn import_by_id(resource_type: &'static str, released: &Released) -> Result<Vec<Import>, String> {
    Ok(vec![Import { resource_type, id: released.known_id()?.to_owned() }])
}
