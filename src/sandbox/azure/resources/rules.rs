//! What particular types demand of a request, and what they add to it.

use std::net::IpAddr;

use serde_json::{Value, json};

use super::networks::{NETWORK, SUBNET};
use super::{Answer, Call, DIAGNOSTICS, LOCK, ROLE_ASSIGNMENT, Resource, error};
use crate::sandbox::azure::TENANT;
use crate::sandbox::azure::groups::short_location;
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

const PRIVATE_ENDPOINT: &str = "microsoft.network/privateendpoints";
const ZONE: &str = "microsoft.network/privatednszones";
const IDENTITY: &str = "microsoft.managedidentity/userassignedidentities";

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// An expression of a template stands for any value.
fn is_expression(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with('['))
}

fn is_prefix(value: &Value) -> bool {
    let parts = value.as_str().and_then(|prefix| prefix.split_once('/'));
    let parts = parts.and_then(|(start, bits)| start.parse::<IpAddr>().ok().zip(bits.parse::<u8>().ok()));
    is_expression(value) || parts.is_some_and(|(start, bits)| bits <= if start.is_ipv4() { 32 } else { 128 })
}

/// The code and the message with which the body is refused.
fn objection(kind: &str, body: &Value) -> Option<(&'static str, String)> {
    let (kind, properties) = (kind.to_lowercase(), &body["properties"]);
    let prefixes: Vec<_> = match kind.as_str() {
        NETWORK => items(&properties["addressSpace"]["addressPrefixes"]).collect(),
        _ => items(&properties["addressPrefixes"]).chain(properties.get("addressPrefix")).collect(),
    };
    let level = &properties["level"];
    let (code, message) = match kind.as_str() {
        NETWORK | PRIVATE_ENDPOINT | ZONE | IDENTITY if !body["location"].is_string() => {
            ("LocationRequired", "The location property is required for this definition.")
        }
        NETWORK | SUBNET if prefixes.is_empty() => ("InvalidRequestFormat", "An address prefix is required."),
        NETWORK | SUBNET => {
            let odd = prefixes.into_iter().find(|prefix| !is_prefix(prefix))?;
            return Some((
                "InvalidAddressPrefixFormat",
                format!("The address prefix {odd} is not formatted correctly."),
            ));
        }
        PRIVATE_ENDPOINT if !properties["subnet"]["id"].is_string() => {
            ("InvalidRequestFormat", "A subnet is required.")
        }
        ZONE if body["location"] != "global" => ("BadRequest", "The location of a private DNS zone is global."),
        LOCK if level != "CanNotDelete" && level != "ReadOnly" && !is_expression(level) => {
            ("BadRequest", "The level is CanNotDelete or ReadOnly.")
        }
        _ => return None,
    };
    Some((code, message.to_owned()))
}

/// `validateResources`. The causes are two levels down.
pub fn validate(question: &Value) -> Answer {
    let word = |key: &str| question[key].as_str().unwrap_or_default();
    let kind = format!("{}/{}", word("provider"), word("type"));
    let depth = word("type").split('/').count();
    let objection = items(&question["resources"]).find_map(|resource| {
        let is_named = resource["name"].as_str().is_some_and(|name| name.split('/').count() == depth);
        match is_named && resource["apiVersion"].is_string() && word("scope").starts_with("/subscriptions/") {
            true => objection(&kind, resource),
            false => {
                Some(("InvalidTemplate", "A resource needs a scope, an api-version, and a name for each type.".into()))
            }
        }
    });
    let Some((code, message)) = objection else {
        return Ok(Reply::json(200, &json!({ "properties": { "validatedResources": [] } })));
    };
    let cause = json!({ "code": "PreflightValidationCheckFailed", "message": "See the details.", "details": [{ "code": code, "message": message }] });
    let refusal =
        json!({ "code": "ResourceValidationFailed", "message": "Resource validation failed.", "details": [cause] });
    Err(Reply::json(400, &json!({ "error": refusal })))
}

/// What exists without having been made.
pub(super) fn built_in(wanted: &Resource) -> Option<Value> {
    match wanted.kind.to_lowercase().as_str() {
        "microsoft.authorization/roledefinitions" => {
            Some(json!({ "properties": { "roleName": wanted.name, "type": "BuiltInRole" } }))
        }
        "microsoft.network/privatednszones/soa" => Some(json!({ "properties": { "ttl": 3600, "soaRecord": {
            "email": "azureprivatedns-host.microsoft.com", "host": "azureprivatedns.net", "serialNumber": 1,
            "expireTime": 2_419_200, "minimumTtl": 10, "refreshTime": 3600, "retryTime": 300,
        } } })),
        _ => None,
    }
}

/// A diagnostic setting that enables nothing is accepted, and dropped.
pub(super) fn is_kept(resource: &Resource) -> bool {
    let properties = &resource.body["properties"];
    !resource.is(DIAGNOSTICS)
        || items(&properties["logs"]).chain(items(&properties["metrics"])).any(|it| it["enabled"] == true)
}

/// Drops nulls, and the secrets that Azure never returns.
fn tidy(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|key, value| {
                !value.is_null() && !key.to_lowercase().ends_with("password") && key != "createMode"
            });
            map.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        _ => {}
    }
}

impl Call<'_> {
    /// Refuses a body, or makes of it what is stored. Only a scenario may set `provisioningState`.
    pub(super) fn admit(&mut self, resource: &mut Resource, earlier: Option<&Resource>) -> Result<(), Reply> {
        tidy(&mut resource.body);
        if let Some((code, message)) = objection(&resource.kind, &resource.body) {
            return Err(error(400, code, message));
        }
        let before = earlier.map_or(&Value::Null, |earlier| &earlier.body);
        if let Some(location) = resource.body["location"].as_str().map(short_location) {
            if before["location"].as_str().is_some_and(|before| before != location) {
                return Err(error(409, "InvalidResourceLocation", "The resource exists in another location."));
            }
            resource.body["location"] = json!(location);
        }
        let mut properties = resource.body["properties"].as_object().cloned().unwrap_or_default();
        properties.retain(|key, _| key != "provisioningState" || self.is_by_hand());
        let (mut properties, before) = (Value::Object(properties), &before["properties"]);
        let added = match resource.kind.to_lowercase().as_str() {
            SUBNET => json!({
                "privateEndpointNetworkPolicies": "Disabled", "privateLinkServiceNetworkPolicies": "Enabled", "delegations": [],
            }),
            PRIVATE_ENDPOINT => {
                connect(&resource.id, &mut properties);
                json!({ "customDnsConfigs": [{ "fqdn": format!("{}.invalid", resource.name), "ipAddresses": ["10.0.0.4"] }] })
            }
            IDENTITY if earlier.is_some() => before.clone(),
            IDENTITY => {
                let [principal, client] = [(); 2].map(|()| self.cloud.next_id("00000000-0000-0000-0002-000000"));
                json!({ "tenantId": TENANT, "principalId": principal, "clientId": client })
            }
            ROLE_ASSIGNMENT => {
                self.admit_grant(resource, &mut properties, before)?;
                json!({ "scope": resource.parent, "principalType": "ServicePrincipal" })
            }
            DIAGNOSTICS => json!({ "metrics": [{ "category": "AllMetrics", "enabled": false }], "logs": [] }),
            _ => json!({}),
        };
        for (key, value) in added.as_object().into_iter().flatten().filter(|(key, _)| *key != "isolationScope") {
            if properties[key].is_null() || properties[key] == json!([]) {
                properties[key] = value.clone();
            }
        }
        resource.body["properties"] = properties;
        Ok(())
    }

    fn admit_grant(&self, resource: &Resource, properties: &mut Value, before: &Value) -> Result<(), Reply> {
        if !resource.name.split('-').map(str::len).eq([8, 4, 4, 4, 12]) {
            return Err(error(400, "InvalidRoleAssignmentId", "The role assignment ID must be a GUID."));
        }
        let role = properties["roleDefinitionId"].as_str().and_then(|id| id.rsplit('/').next()).unwrap_or_default();
        let role =
            format!("/subscriptions/{}/providers/Microsoft.Authorization/roleDefinitions/{role}", self.subscription);
        properties["roleDefinitionId"] = json!(role);
        let properties = &*properties;
        let is_same =
            |other: &Value| ["principalId", "roleDefinitionId"].iter().all(|key| other[*key] == properties[*key]);
        let is_twin = |it: &Resource| {
            it.is(ROLE_ASSIGNMENT)
                && it.parent.eq_ignore_ascii_case(&resource.parent)
                && is_same(&it.body["properties"])
        };
        match before.is_null() {
            true if !self.any_resources(View::Current, &is_twin).is_empty() => {
                Err(error(409, "RoleAssignmentExists", "The role assignment already exists."))
            }
            false if !is_same(before) => {
                Err(error(400, "RoleAssignmentUpdateNotPermitted", "The principal and the role cannot be updated."))
            }
            _ => Ok(()),
        }
    }
}

/// Each connection of a private endpoint gets an id, and is approved.
fn connect(endpoint: &str, properties: &mut Value) {
    let connections = properties.get_mut("privateLinkServiceConnections").and_then(Value::as_array_mut);
    for connection in connections.into_iter().flatten().filter(|it| it["properties"].is_object()) {
        let name = connection["name"].as_str().unwrap_or_default();
        connection["id"] = json!(format!("{endpoint}/privateLinkServiceConnections/{name}"));
        connection["properties"]["privateLinkServiceConnectionState"] = json!({ "status": "Approved" });
    }
}
