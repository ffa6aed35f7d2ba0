//! Live objects, seen through the paths that their specs own.

use std::collections::HashMap;

use futures::future::join_all;
use serde_json::Value;

use super::compare::{by_path, is_masked, says, text_of};
use super::id::{self, ResourceId};
use super::spec::{Spec, covers};
use super::types::{self, CHILD_LISTS, NETWORK};
use crate::providers::azure::arm::{Arm, Route, text};
use crate::providers::azure::spelling::region;
use crate::providers::azure::{assigned_identity, tags};
use crate::resource::{Health, Level, Live, LiveValue, Observation, ProviderError, Target};
use crate::secret::{Text, is_secret, redact};

/// Where a target's object is.
pub struct Place {
    pub id: String,
    pub parts: ResourceId,
    pub api_version: String,
}

impl Place {
    pub fn of(arm: &Arm, target: &Target<'_, Spec>) -> Result<Self, ProviderError> {
        let declared = target.spec.map(|spec| spec.id(&arm.subscription, target.name));
        let declared = declared.filter(|declared| id::key(declared) == target.key);
        let id = declared.or(target.id.map(String::from)).unwrap_or_else(|| arm.root().id() + target.key);
        if !id::is_within(&id, &arm.root().id()) {
            let error = ProviderError::refused("its `parent` is not in the connection's subscription");
            return Err(error.advising("give it a connection to that subscription"));
        }
        let recorded = target.applied.get("api_version").and_then(Option::clone);
        let api_version = target.spec.map(|spec| spec.api_version.clone()).or(recorded);
        match ResourceId::parse(&id).zip(api_version) {
            Some((parts, api_version)) => Ok(Self { id, parts, api_version }),
            None => Err(ProviderError::refused("its record lacks its id or its api-version; declare it again")),
        }
    }

    pub fn route(&self) -> Route {
        Route::any(&self.id, &self.api_version)
    }

    fn list(&self) -> (String, &str) {
        (id::collection(&self.parts.parent, &self.parts.resource_type), &self.api_version)
    }
}

/// Settled objects of a known type come from one list for each parent. Other types may list less than they hold.
pub async fn observe(arm: &Arm, targets: &[Target<'_, Spec>]) -> Vec<Observation> {
    let places: Vec<_> = targets.iter().map(|target| Place::of(arm, target)).collect();
    let may_list = |target: &Target<'_, Spec>| target.proven && !target.confirming;
    let mut lists: HashMap<_, usize> = HashMap::new();
    for (target, place) in targets.iter().zip(&places) {
        let place =
            place.as_ref().ok().filter(|it| may_list(target) && types::known(&it.parts.resource_type).is_some());
        place.into_iter().for_each(|place| *lists.entry(place.list()).or_default() += 1);
    }
    let routes = lists.iter().filter(|(_, count)| **count > 1).map(|((path, version), _)| Route::any(path, version));
    let routes: Vec<_> = routes.collect();
    // What a list lacks, or a failed one would have had, is asked for by itself.
    let listed = join_all(routes.iter().map(|route| arm.list(route)).collect::<Vec<_>>()).await;
    let listed: HashMap<_, _> = (routes.iter().zip(&listed))
        .flat_map(|(route, list)| list.iter().flatten().map(move |object| (route, object)))
        .filter_map(|(route, object)| Some(((text(object, "/id")?.to_lowercase(), route.api_version()), object)))
        .collect();
    let reads = targets.iter().zip(&places).map(|(target, place)| {
        let found = place.as_ref().ok().and_then(|it| listed.get(&(it.id.to_lowercase(), &*it.api_version)));
        read(arm, target, place, found.copied().filter(|_| may_list(target)))
    });
    let reads: Vec<_> = reads.collect();
    join_all(reads).await.into_iter().map(Observation::from).collect()
}

async fn read(
    arm: &Arm,
    target: &Target<'_, Spec>,
    place: &Result<Place, ProviderError>,
    listed: Option<&Value>,
) -> Result<Option<Live>, ProviderError> {
    let place = place.as_ref().map_err(ProviderError::clone)?;
    let object = match listed {
        Some(object) => Some(object.clone()),
        None => arm.get(&place.route()).await?,
    };
    Ok(object.map(|object| describe(target, place, object)))
}

fn describe(target: &Target<'_, Spec>, place: &Place, object: Value) -> Live {
    let mut live = Live { id: Some(place.id.clone()), ..Live::default() };
    // These say where it was looked for. Children have no location of their own.
    for path in ["type", "api_version", "resource_group", "parent", "location"] {
        let recorded = target.applied.get(path).and_then(Option::as_deref);
        let value = target.declared.get(path).and_then(Text::plain).or(recorded);
        value.into_iter().for_each(|value| live.set(path, value));
    }
    text(&object, "/location").into_iter().for_each(|location| live.set("location", region(location)));
    tags::read(&object, target, &mut live);
    live.fields.extend(assigned_identity::read(&object));
    if let Some(state) = text(&object, "/properties/provisioningState") {
        let level = match state.to_ascii_lowercase().as_str() {
            "succeeded" => Level::Ready,
            "failed" | "canceled" | "cancelled" => Level::Failed,
            _ => Level::Pending,
        };
        (live.health, live.going) = (Health::new(level, state), state == "Deleting");
    }
    match target.spec {
        Some(spec) => {
            read_body(target, spec, &spec.align(&object), &mut live);
            read_outputs(spec, &object, &mut live);
        }
        None => live.outputs.clone_from(target.outputs),
    }
    Live { detail: Some(Box::new(object)), ..live }
}

fn read_body(target: &Target<'_, Spec>, spec: &Spec, object: &Value, live: &mut Live) {
    let values = by_path(object);
    for path in target.paths().into_iter().filter(|path| path.starts_with("body.")) {
        let value = values.get(&path.to_lowercase()).copied().unwrap_or(&Value::Null);
        let seen = match target.declared.get(path) {
            Some(declared) => declared_value(target, spec, path, declared, value),
            // Azure may put a default in its place, so no read can show that it was reset.
            None => (!value.is_null() && is_reset(target, spec, path)).then_some(LiveValue::Hidden),
        };
        live.fields.extend(seen.map(|seen| (path.to_owned(), seen)));
    }
}

/// A value that Azure only spells differently is given as it was last applied, or else as it is declared. So an edit
/// to the spec is always sent, even one that only reorders a list.
fn declared_value(
    target: &Target<'_, Spec>,
    spec: &Spec,
    path: &str,
    declared: &Text,
    value: &Value,
) -> Option<LiveValue> {
    let is_unreturned = value.is_null() && spec.write_only.iter().any(|own| covers(own, path));
    if declared.is_secret_at(path) || is_masked(value) || is_unreturned {
        return Some(LiveValue::Hidden);
    }
    let last = target.applied.get(path);
    let is_in_doubt = last == Some(&None) && value.is_array();
    let mut spellings = last.and_then(Option::as_deref).into_iter().chain(declared.plain().filter(|_| !is_in_doubt));
    let is_a_region = path.ends_with(".location") || path.ends_with(".locationName");
    let is_its_region = |spelling: &str| is_a_region && value.as_str().map(region) == Some(region(spelling));
    let spelling = spellings.find(|spelling| says(spelling, value) || is_its_region(spelling)).map(String::from);
    spelling.or_else(|| (!value.is_null()).then(|| text_of(value))).map(LiveValue::Set)
}

/// Whether a path that has left the spec is taken off the object.
fn is_reset(target: &Target<'_, Spec>, spec: &Spec, path: &str) -> bool {
    let is_declared = |test: &dyn Fn(&str) -> bool| target.declared.keys().any(|it| test(&it.to_lowercase()));
    // The spec declared it empty, so whatever it holds now was set by someone else.
    let was_empty = matches!(target.applied.get(path).and_then(Option::as_deref), Some("null" | "[]"));
    let path = path.to_lowercase();
    let in_body = path.trim_start_matches("body.");
    // A child that leaves its parent's spec is let go of, since an update never deletes a resource.
    let child = CHILD_LISTS.iter().find(|list| covers(&format!("properties.{}", list.to_lowercase()), &path));
    let child = child.filter(|_| spec.is(NETWORK)).and_then(|_| path.split_inclusive(']').next());
    !was_empty
        && !is_declared(&|declared| covers(in_body, declared))
        && child.is_none_or(|child| is_declared(&|declared| declared.starts_with(child)))
}

fn read_outputs(spec: &Spec, object: &Value, live: &mut Live) {
    for (name, path) in &spec.outputs {
        let step = |value, key: &str| {
            let item = key.parse::<usize>().ok().and_then(|at| Value::get(value, at));
            item.or_else(|| Value::get(value, key))
        };
        match path.split('.').try_fold(object, step).filter(|value| !value.is_null()).map(text_of) {
            Some(value) if is_secret(path, &value) || redact(&value) != value => {
                live.notes.push(format!("the output `{name}` holds a secret, and is left out"));
            }
            Some(value) => drop(live.outputs.insert(name.clone(), value)),
            None => live.notes.push(format!("it has no output `{name}`, as Azure does not return `{path}`")),
        }
    }
}
