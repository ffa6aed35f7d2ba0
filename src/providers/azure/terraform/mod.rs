//! The resources of Terraform's azurerm provider.

mod children;
mod generic;
mod group;
mod server;

use serde_json::{Value, json};

use crate::resource::{Import, Instance, Released, Site};

/// The credentials are left to the variables that Terraform's provider reads.
pub(super) fn site(instance: &Instance) -> Result<Site, String> {
    let subscription = instance.require("id")?.split('/').nth(2).ok_or("its id names no subscription")?.to_lowercase();
    let site = Site::new("azure", "azure", instance, json!({ "subscription_id": subscription }));
    Ok(Site { scope: Some(subscription), ..site })
}

/// Its `identity` block, as Azure would describe it.
fn identity_of(instance: &Instance) -> Value {
    let ids = instance.get("identity.identity_ids").as_array().into_iter().flatten().filter_map(Value::as_str);
    let ids: Value = ids.map(|id| (id, json!({}))).collect();
    json!({ "type": instance.text("identity.type"), "userAssignedIdentities": ids })
}

pub(super) fn import_by_id(resource_type: &'static str, released: &Released) -> Result<Vec<Import>, String> {
    Ok(vec![Import::new(resource_type, released.known_id()?)])
}
