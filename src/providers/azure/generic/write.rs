//! Requests. A PUT replaces the whole object, so an update is what is live with the declared paths laid over it.

use reqwest::Method;
use serde_json::{Value, json};

use super::body::{Fill, take_out};
use super::compare::is_masked;
use super::read::Place;
use super::spec::Spec;
use super::{id, types};
use crate::gate::DeletePermit;
use crate::providers::azure::arm::{Arm, Route, is_absence, text};
use crate::providers::azure::spelling::region;
use crate::providers::azure::{assigned_identity, tags};
use crate::resource::{Cause, Change, Created, Job, ProviderError};
use crate::secret::Text;

/// Azure did not act, and will once something else has finished or spread. Terraform's providers and Microsoft's own
/// modules retry the same codes.
const TRANSIENT: [&str; 5] = [
    "AnotherOperationInProgress",
    "ReferencedResourceNotProvisioned",
    "RetryableError",
    "StorageAccountOperationInProgress",
    "PrincipalNotFound",
];

/// `live` is empty for a create.
pub fn request(spec: &Spec, live: &Value, changes: &[Change], fill: Fill) -> Result<Value, ProviderError> {
    let mut object = writable(spec, &spec.align(live));
    let dropped = changes.iter().filter(|change| change.desired.is_none());
    take_out(&mut object, "body", &dropped.map(|change| change.path.to_lowercase()).collect());
    spec.body.iter().try_for_each(|body| body.lay_over(&mut object, fill))?;
    if let Some(location) = &spec.location {
        object["location"] = region(location).into();
    }
    if let Some(tags) = tags::changed(live, changes) {
        object["tags"] = tags.into();
    }
    if let Some(identity) = &spec.identity {
        object["identity"] = identity.body();
    }
    Ok(object)
}

fn writable(spec: &Spec, live: &Value) -> Value {
    let mut own = live.as_object().cloned().unwrap_or_default();
    own.retain(|key, _| !["id", "name", "type", "systemData", "identity"].contains(&key.as_str()));
    if let (Some(known), Some(Value::Object(properties))) =
        (types::known(&spec.resource_type), own.get_mut("properties"))
    {
        properties.retain(|key, _| !known.read_only.contains(&key.as_str()));
    }
    let tags = own.shift_remove("tags").filter(|tags| !tags.is_null());
    let mut object = Value::Object(own);
    strip(&mut object);
    for (key, value) in [("tags", tags), ("identity", assigned_identity::kept(live))] {
        value.into_iter().for_each(|value| object[key] = value);
    }
    object
}

/// Takes out what every provider adds at any depth, and the masks, which would be taken for new secrets.
fn strip(value: &mut Value) {
    match value {
        Value::Object(map) => {
            let is_azures = |key: &str| ["etag", "provisioningState", "resourceGuid"].contains(&key);
            map.retain(|key, value| !is_azures(key) && !value.is_null() && !is_masked(value));
            map.values_mut().for_each(strip);
        }
        Value::Array(items) => items.iter_mut().for_each(strip),
        _ => {}
    }
}

fn revealed(text: &Text) -> Result<&str, ProviderError> {
    Ok(text.reveal()?)
}

/// A resource and its children take one write at a time, whatever their kinds.
fn lane(place: &Place) -> String {
    let own_type = place.parts.resource_type.split('/').take(2).chain(place.parts.names.first().map(String::as_str));
    format!("{}/providers/{}", place.parts.scope, Vec::from_iter(own_type).join("/")).to_lowercase()
}

pub async fn create(arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
    let place = Place::of(arm, &job.target)?;
    let _turn = job.host.exclusive(&lane(&place)).await;
    // A PUT would overwrite it.
    if arm.get(&place.route()).await?.is_some() {
        return Err(ProviderError::new(Cause::Exists, format!("{} exists", place.id)));
    }
    let body = request(spec, &json!({}), job.changes, revealed)?;
    arm.note_made(&place.route());
    arm.write(Method::PUT, &place.route(), &body, job.host).await.map_err(|error| {
        // A parent that this run has just made may still read as absent.
        match is_absence(&error) && arm.has_made(&Route::any(&place.parts.parent, "")) {
            true => error.because(Cause::Busy),
            false => interpret(error),
        }
    })?;
    Ok(Created { id: Some(place.id), ..Created::default() })
}

/// It is read once more, and written only if nobody has changed it since, so that no new child is lost.
pub async fn update(arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
    let place = Place::of(arm, &job.target)?;
    let (_turn, route) = (job.host.exclusive(&lane(&place)).await, place.route());
    let live = arm.get(&route).await?.ok_or_else(|| ProviderError::new(Cause::Busy, "it cannot be seen"))?;
    let body = request(spec, &live, job.changes, revealed)?;
    let unchanged = text(&live, "/etag").map(|etag| ("if-match", etag));
    arm.write_if(Method::PUT, &route, &body, unchanged, Some(job.host)).await.map_err(interpret)
}

pub async fn delete(arm: &Arm, job: &Job<'_, Spec>, permit: &DeletePermit) -> Result<(), ProviderError> {
    let place = Place::of(arm, &job.target)?;
    let _turn = job.host.exclusive(&lane(&place)).await;
    // The plan saw to the children of a known type, so one that is still in the way is only slow to go.
    let is_known = types::known(&place.parts.resource_type).is_some();
    arm.delete(&place.route(), job.host, permit).await.map_err(|error| {
        if is_known && error.has_code("CannotDeleteResource") { error.because(Cause::Busy) } else { interpret(error) }
    })
}

fn interpret(error: ProviderError) -> ProviderError {
    if error.status == Some(412) || TRANSIENT.iter().any(|code| error.has_code(code)) {
        error.because(Cause::Busy)
    } else if error.has_code("RoleAssignmentExists") {
        error.advising("the same grant has another name; give that GUID as `spec.name`, and run `reconcile adopt`")
    } else {
        error
    }
}

/// Whether Resource Manager has the object of an id no more. Only a known type can be asked.
pub async fn is_gone(arm: &Arm, id: &str) -> Result<bool, ProviderError> {
    match id::ResourceId::parse(id).and_then(|parts| types::known(&parts.resource_type)) {
        Some(known) => Ok(arm.get(&Route::any(id, known.api_version)).await?.is_none()),
        None => Ok(false),
    }
}
