//! What a delete would take with it.

use serde_json::Value;

use super::id;
use super::read::Place;
use super::spec::Spec;
use super::types;
use crate::providers::azure::arm::{Arm, Route, name_of, text};
use crate::resource::{Cascade, Dependent, Live, ProviderError, Target};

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
        let noun = if child_type.settings.contains(&"ttl") { " records" } else { "" };
        cascade.notes.extend((!names.is_empty()).then(|| format!("its `{list}`{noun} go too: {names}")));
    }
    Ok(cascade)
}
