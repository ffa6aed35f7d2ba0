//! `AzureResource`s of the known types.

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::providers::azure::arm::{Arm, Route, text};
use crate::providers::azure::assigned_identity;
use crate::providers::azure::generic::id::{self, ResourceId};
use crate::providers::azure::generic::types::{self, DIAGNOSTICS, KNOWN, KnownType, LOCK, ROLE_ASSIGNMENT};
use crate::providers::azure::generic::{AzureResource, Spec};
use crate::providers::azure::spelling::region;
use crate::resource::{Adoptable, Cause, Change, Draft, Live, Output, Placeholder, ProviderError, Rewrite};
use crate::secret::is_secret;

/// What Azure adds to the items of lists.
const ADDED: [&str; 6] =
    ["etag", "type", "provisioningState", "privateLinkServiceConnectionState", "recordSets", "retentionPolicy"];

#[async_trait]
impl Adoptable for AzureResource {
    const NEEDS_FURTHER_RIGHT: bool = true;

    /// What is in a service's own group, or on the subscription as a whole, is not a team's to take.
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let groups = arm.groups().await?;
        let groups: Vec<_> = groups.iter().filter(|group| is_user_managed(group)).filter_map(id_of).collect();
        let mut found =
            try_join_all(groups.iter().map(|group| in_group(arm, group)).collect::<Vec<_>>()).await?.concat();
        for known in [ROLE_ASSIGNMENT, LOCK].map(types::known) {
            let Some(known) = known else { continue };
            let in_a_group =
                |it: &Value| id_of(it).is_some_and(|id| groups.iter().any(|group| id::is_within(id, group)));
            found.extend(list(arm, arm.root().id(), known).await?.into_iter().filter(in_a_group));
        }
        let drafts = found.iter().filter(|object| is_user_managed(object)).filter_map(|it| known_draft(id_of(it)?, it));
        Ok(drafts.collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        Some(match path {
            assigned_identity::IDS => value.split(',').collect(),
            _ if path.starts_with("body.") => {
                // As a number, `1.10` would lose its last digit.
                let is_exact = |typed: &Value| !typed.is_string() && typed.to_string().eq(value);
                serde_json::from_str::<Value>(value).ok().filter(is_exact).unwrap_or_else(|| value.into())
            }
            _ => value.into(),
        })
    }

    /// An item that has gone is left to a person, since taking out its fields would leave the rest of it behind.
    fn rewrite(&self, spec: &Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let leaves = spec.leaves();
        let in_spec = |Rewrite { path, value }: Rewrite| match leaves.iter().find(|leaf| leaf.path == path) {
            Some(leaf) if leaf.written_at != path && value.is_null() => None,
            Some(leaf) => Some(Rewrite { path: leaf.written_at.clone(), value }),
            None => (path != "provisioning_state").then_some(Rewrite { path, value }),
        };
        Rewrite::each(live, changes, |path, value| self.spell(path, value)).into_iter().filter_map(in_spec).collect()
    }
}

fn id_of(object: &Value) -> Option<&str> {
    text(object, "/id")
}

/// Private endpoints and virtual machines keep DNS records of their own.
fn is_user_managed(object: &Value) -> bool {
    let properties = &object["properties"];
    text(object, "/managedBy").is_none()
        && properties["isAutoRegistered"] != true
        && properties["metadata"]["creator"].is_null()
}

async fn list(arm: &Arm, parent: String, known: &KnownType) -> Result<Vec<Value>, ProviderError> {
    match arm.list(&Route::any(&id::collection(&parent, known.name), known.api_version)).await {
        // Many types have no diagnostics.
        Err(error) if known.name == DIAGNOSTICS && error.cause == Cause::Refused => Ok(Vec::new()),
        other => other,
    }
}

/// The lists of these types under these parents, all in one.
async fn list_all(arm: &Arm, wanted: Vec<(String, &'static KnownType)>) -> Result<Vec<Value>, ProviderError> {
    let lists: Vec<_> = wanted.into_iter().map(|(parent, known)| list(arm, parent, known)).collect();
    Ok(try_join_all(lists).await?.concat())
}

async fn in_group(arm: &Arm, group: &str) -> Result<Vec<Value>, ProviderError> {
    let all = arm.list(&arm.root().group(id::group_name(group).unwrap_or_default()).join(&["resources"])).await?;
    let is_there = |known: &&KnownType| {
        let is_one = |it: &Value| text(it, "/type").is_some_and(|name| name.eq_ignore_ascii_case(known.name));
        id::parent_type(known.name).is_none()
            && ![ROLE_ASSIGNMENT, LOCK].contains(&known.name)
            && all.iter().any(is_one)
    };
    let top: Vec<_> = KNOWN.iter().filter(is_there).map(|known| (group.to_owned(), known)).collect();
    let mut found = list_all(arm, top).await?;

    let mut below = Vec::new();
    for parent in found.iter().filter_map(id_of) {
        let children = ResourceId::parse(parent).map(|parts| types::children_of(&parts.resource_type));
        below.extend(children.into_iter().flatten().map(|known| (parent.to_owned(), known)));
    }
    for resource in all.iter().filter(|resource| is_user_managed(resource)).filter_map(id_of) {
        below.extend(types::known(DIAGNOSTICS).map(|known| (resource.to_owned(), known)));
    }
    found.extend(list_all(arm, below).await?);
    Ok(found)
}

/// From Azure's description of an object, of which only the settings are taken.
pub fn known_draft(id: &str, object: &Value) -> Option<Draft> {
    let known = types::known(&ResourceId::parse(id)?.resource_type)?;
    let properties = &object["properties"];
    let mut settings: Value = known.settings.iter().map(|key| (*key, as_declared(&properties[*key]))).collect();
    if let Some(principal) = text(properties, "/principalId").filter(|_| known.name == ROLE_ASSIGNMENT) {
        settings["principalId"] = Output::identifying("AzureResource", "principal_id", principal).into();
    }
    let mut draft = draft(id, known.api_version, object, json!({ "properties": settings }))?;
    for (output, property) in known.outputs {
        draft.spec["outputs"][*output] = format!("properties.{property}").into();
        draft.outputs.extend(properties[*property].as_str().map(|value| ((*output).to_owned(), value.to_owned())));
    }
    Some(draft)
}

/// Without what Azure adds: the ids of named items, and the categories that are off.
fn as_declared(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().filter(|item| item["enabled"] != false).map(as_declared).collect(),
        Value::Object(map) => {
            let is_added = |key: &str| ADDED.contains(&key) || (key == "id" && map.contains_key("name"));
            map.iter().filter(|(key, _)| !is_added(key)).map(|(key, it)| (key.clone(), as_declared(it))).collect()
        }
        Value::String(text) if text.is_empty() => Value::Null,
        other => other.clone(),
    }
}

/// `object` gives the location, the tags and the identity.
pub fn draft(id: &str, api_version: &str, object: &Value, body: Value) -> Option<Draft> {
    let parts = ResourceId::parse(id)?;
    let above = ResourceId::parse(&parts.parent);
    let parent = above.as_ref().map(|above| match types::own_kind(&above.resource_type) {
        Some(_) => for_a_spec(json!(parts.parent)),
        None => json!(parts.parent),
    });
    let spec = json!({
        "type": types::known(&parts.resource_type).map_or(&*parts.resource_type, |known| known.name),
        "api_version": api_version,
        "resource_group": id::group_name(&parts.parent),
        "parent": parent,
        "location": text(object, "/location").map(region),
        "tags": object["tags"],
        "identity": assigned_identity::spec(object),
        "body": for_a_spec(body),
    });
    // Its name is unique only under its parent, and that of a role assignment says nothing.
    let own = match parts.is(ROLE_ASSIGNMENT) {
        true => format!("role-{}", parts.name().split('-').next().unwrap_or_default()),
        false => parts.name().to_owned(),
    };
    let label = above.map_or_else(|| own.clone(), |above| format!("{}-{own}", above.name()));
    Some(Draft::new(parts.name(), spec).with_id(id).labelled(label))
}

/// Each id becomes a reference, if the specs have its resource. Text stays text, and no secret is written.
fn for_a_spec(value: Value) -> Value {
    match value {
        _ if Placeholder::of(&value).is_some() => value,
        Value::Array(items) => items.into_iter().map(for_a_spec).collect(),
        Value::Object(map) => {
            let pair = map.get("name").and_then(Value::as_str).zip(map.get("value").and_then(Value::as_str));
            let secret = pair.filter(|(name, value)| is_secret(name, value)).map(|it| Placeholder::secret(Some(it.1)));
            // Whoever writes the spec knows the others by their keys, as long as they are plain strings.
            let entry = |(key, value): (String, Value)| match value.as_str().is_some_and(|it| is_secret(&key, it)) {
                true => (key, value),
                false => (key, for_a_spec(value)),
            };
            let mut written: Value = map.into_iter().map(entry).collect();
            secret.into_iter().for_each(|secret| written["value"] = secret);
            written
        }
        Value::String(text) if text.parse::<i64>().is_ok() || text.parse::<bool>().is_ok() => {
            Placeholder::Quoted(&text).into()
        }
        Value::String(id) if id.starts_with("/subscriptions/") => {
            let kind = match ResourceId::parse(&id) {
                Some(parts) => types::own_kind(&parts.resource_type).unwrap_or("AzureResource"),
                None => "ResourceGroup",
            };
            Output::identifying(kind, "id", &id).into()
        }
        other => other,
    }
}
