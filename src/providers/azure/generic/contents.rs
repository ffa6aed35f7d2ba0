//! What a delete would take with it, and the locks that forbid it.

use serde_json::Value;

use super::id::{self, ResourceId};
use super::read::Place;
use super::spec::Spec;
use super::types::{self, LOCK, LOCK_VERSION};
use crate::providers::azure::arm::{Arm, Route, name_of, text};
use crate::resource::{Cascade, Cause, Dependent, Live, ProviderError, Target};

/// Any resource that a list of Azure's holds, under the key that an `AzureResource` would have.
pub fn dependent(resource: &Value) -> Dependent {
    Dependent {
        kind: "AzureResource",
        id: id::key(text(resource, "/id").unwrap_or_default()),
        name: format!("{}/{}", text(resource, "/type").unwrap_or_default(), name_of(resource)),
    }
}

pub async fn cascade(arm: &Arm, target: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
    let (place, mut cascade) = (Place::of(arm, target)?, Cascade::default());
    if live.going {
        return Ok(cascade);
    }
    if types::known(&place.parts.resource_type).is_none() {
        cascade.notes.push("whatever it holds goes too, and was not read".into());
    }
    for child_type in types::children_of(&place.parts.resource_type) {
        let route = Route::any(&id::collection(&place.id, child_type.name), child_type.api_version);
        let list = child_type.name.rsplit('/').next().unwrap_or_default();
        let is_in_its_body = |child: &Value| {
            let path = format!("body.properties.{list}[{}].name", name_of(child));
            target.applied.keys().any(|applied| applied.eq_ignore_ascii_case(&path))
        };
        let children = arm.list(&route).await?;
        let (own, others): (Vec<_>, Vec<_>) =
            children.iter().partition(|it| child_type.goes_along || is_in_its_body(it));
        cascade.objects.extend(others.into_iter().map(dependent));
        let names = Vec::from_iter(own.into_iter().map(name_of)).join(", ");
        cascade.notes.extend((!names.is_empty()).then(|| format!("its `{list}` go too: {names}")));
    }
    match locks(arm, &place).await {
        // As contents, the locks that the plan deletes go first. As users, those that stay block it.
        Ok(locks) => {
            cascade.objects.extend(locks.iter().cloned());
            cascade.users = locks;
        }
        Err(error) if error.cause == Cause::Denied => cascade.notes.push("its locks could not be read".into()),
        Err(error) => return Err(error),
    }
    Ok(cascade)
}

/// A lock forbids deleting its scope, all that is in it, and all that holds it. Locks do not bind each other.
pub async fn locks(arm: &Arm, place: &Place) -> Result<Vec<Dependent>, ProviderError> {
    if place.parts.is(LOCK) {
        return Ok(Vec::new());
    }
    let all = arm.list(&Route::any(&id::collection(&arm.root().id(), LOCK), LOCK_VERSION)).await?;
    let binding = |lock: &Value| {
        let scope = ResourceId::parse(text(lock, "/id")?)?.parent;
        let level = text(lock, "/properties/level").unwrap_or_default();
        let name = format!("{} (a {level} lock on {})", name_of(lock), scope.rsplit('/').next().unwrap_or_default());
        let binds = id::is_within(&place.id, &scope) || id::is_within(&scope, &place.id);
        binds.then(|| Dependent { name, ..dependent(lock) })
    };
    Ok(all.iter().filter_map(binding).collect())
}
