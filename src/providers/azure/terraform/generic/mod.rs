//! azurerm's networks, private DNS, identities, roles, locks and diagnostics, and `azapi_resource`.

mod attributes;
mod properties;

use serde_json::{Value, json};

use super::{identity_of, site};
use crate::providers::azure::adopt::generic::{draft, known_draft};
use crate::providers::azure::generic::AzureResource;
use crate::providers::azure::generic::id::{self, ResourceId};
use crate::providers::azure::generic::types::{self, DIAGNOSTICS};
use crate::resource::{Conversion, Convertible, Draft, Import, Instance, Instances, Released, TerraformType};

const AZAPI: &str = "azapi_resource";

impl Convertible for AzureResource {
    const TYPES: &'static [TerraformType] = attributes::TYPES;

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let mut conversions = instances.convert_each(|instance| {
            let mut draft = if instance.resource_type == AZAPI { of_azapi(instance)? } else { of_azurerm(instance)? };
            // The attribute lists every subnet, whoever declares it. Those that no resource does stay as they are.
            let mut subnets = instance.get("subnet").as_array().into_iter().flatten();
            if subnets.any(|it| instances.state.find("azurerm_subnet", it["id"].as_str().unwrap_or_default()).is_none())
            {
                draft.omit(instance, "subnet");
            }
            Ok((site(instance)?, draft))
        });
        let with_dns = instances.iter().filter(|instance| instance.text("private_dns_zone_group.name").is_some());
        conversions.extend(with_dns.map(|it| it.converted(|endpoint| Ok((site(endpoint)?, zone_group(endpoint)?)))));
        conversions
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let id = released.known_id()?;
        let parts = ResourceId::parse(id).ok_or("its id is not that of a resource")?;
        let version = released.applied.get("api_version").and_then(Option::as_deref).unwrap_or_default();
        Ok(vec![match types::known(&parts.resource_type).and_then(|known| known.terraform) {
            Some(azurerm) if parts.is(DIAGNOSTICS) => {
                Import::new(azurerm, format!("{}|{}", parts.parent, parts.name()))
            }
            Some(azurerm) => Import::new(azurerm, id),
            None => Import::new(AZAPI, format!("{id}?api-version={version}")),
        }])
    }
}

const NO_RESOURCE: &str = "its id is not that of a resource in a subscription";

fn of_azurerm(instance: &Instance) -> Result<Draft, String> {
    // After a bar comes a diagnostic setting's name, or the tenant of a role assignment.
    let id = match instance.require("id")?.split_once('|') {
        Some((target, name)) if instance.resource_type == "azurerm_monitor_diagnostic_setting" => {
            format!("{}/{name}", id::collection(target, DIAGNOSTICS))
        }
        Some((id, _)) => id.to_owned(),
        None => instance.require("id")?.to_owned(),
    };
    let (location, tags) = match instance.resource_type.as_str() {
        "azurerm_private_dns_zone" | "azurerm_private_dns_zone_virtual_network_link" => {
            (Some("global"), instance.get("tags"))
        }
        other if other.ends_with("_record") => (None, &Value::Null),
        _ => (instance.text("location"), instance.get("tags")),
    };
    let object = json!({ "location": location, "tags": tags, "properties": properties::of(instance) });
    id::split_subscription(&id).and_then(|_| known_draft(&id, &object)).ok_or_else(|| NO_RESOURCE.into())
}

/// A block of the endpoint in Terraform, and a resource of its own in Azure.
fn zone_group(endpoint: &Instance) -> Result<Draft, String> {
    let id = format!(
        "{}/privateDnsZoneGroups/{}",
        endpoint.require("id")?,
        endpoint.require("private_dns_zone_group.name")?
    );
    let zones = endpoint.get("private_dns_zone_configs").as_array().into_iter().flatten();
    let config =
        |it: &Value| json!({ "name": it["name"], "properties": { "privateDnsZoneId": it["private_dns_zone_id"] } });
    let object = json!({ "properties": { "privateDnsZoneConfigs": zones.map(config).collect::<Value>() } });
    known_draft(&id, &object).ok_or_else(|| NO_RESOURCE.into())
}

fn of_azapi(instance: &Instance) -> Result<Draft, String> {
    let id = instance.require("id")?;
    let (resource_type, version) = instance.require("type")?.split_once('@').ok_or("its `type` has no api-version")?;
    if let Some(kind) = types::own_kind(resource_type) {
        return Err(format!("its type is managed with the kind {kind}; take it in with `adopt --discover`"));
    }
    if instance.sensitive.iter().any(|path| path.split('.').next() == Some("body")) {
        return Err("Terraform hides a part of its `body`; declare it with $(secret.NAME), and run `adopt`".into());
    }
    // Version 1 of the provider keeps it as JSON in a string, and later ones with its type beside it.
    let body = instance.get("body");
    let body = match body.get("value").filter(|_| body.get("type").is_some()).unwrap_or(body) {
        Value::String(text) => serde_json::from_str(text).map_err(|_| "its `body` is not JSON")?,
        other => other.clone(),
    };
    let mut body = body.as_object().cloned().unwrap_or_default();
    let mut object = json!({ "identity": identity_of(instance) });
    for key in ["location", "tags"] {
        object[key] = body.shift_remove(key).unwrap_or_else(|| instance.get(key).clone());
    }
    body.shift_remove("name");
    body.shift_remove("identity").filter(Value::is_object).into_iter().for_each(|own| object["identity"] = own);
    id::split_subscription(id).and_then(|_| draft(id, version, &object, body.into())).ok_or_else(|| NO_RESOURCE.into())
}
