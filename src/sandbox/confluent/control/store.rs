//! Creates, changes and deletes the objects of any collection, by its row.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::estate::ENVIRONMENTS;
use super::table::{Collection, FOR_EVER, Outcome, PARENT, Update, collections, require, set, take, text, texts};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::replies::{DELETED, error, forbidden, is_deleted};
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Stage, Timeline, Trigger};
use crate::units::seconds;

/// The state in which an object that lingered is no longer there.
const GONE: &str = "DELETED";
/// Parts of a reply that a client may send back, to no effect.
const ECHOES: [&str; 5] = ["/api_version", "/kind", "/id", "/metadata", "/status"];

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub id: String,
    /// As it was sent, with the server's defaults.
    pub body: Value,
    pub timeline: Timeline,
    /// A dedicated cluster's size until its resize is done.
    pub earlier_cku: Option<u64>,
}

/// When a write is made. One from long ago has been through its usual states.
#[derive(Clone, Copy, PartialEq)]
pub enum Made {
    Now,
    LongAgo,
}

impl Stored {
    pub fn text(&self, pointer: &str) -> &str {
        text(&self.body, pointer)
    }

    pub fn stage(&self, cloud: &Cloud, collection: &Collection) -> Stage {
        cloud.stage(&scripted_as(collection, &self.body), &self.timeline)
    }

    fn is_there(&self, cloud: &Cloud) -> bool {
        self.timeline.at(cloud.now).state != GONE
    }
}

/// A binding has no name, so a script picks it by its role.
pub fn scripted_as(collection: &Collection, body: &Value) -> String {
    let names = ["/display_name", "/spec/display_name", "/role_name", "/group_name", "/filter_name", "/spec/version"];
    format!("{}/{}", collection.scripted_as, names.map(|pointer| text(body, pointer)).concat())
}

pub fn get(cloud: &Cloud, collection: &Collection, id: &str, view: View) -> Option<Stored> {
    cloud.get::<Stored>(collection.path, id, view).filter(|stored| stored.is_there(cloud))
}

pub fn list(cloud: &Cloud, collection: &Collection, view: View) -> Vec<Stored> {
    let all = cloud.list::<Stored>(collection.path, view).into_iter().map(|(_, stored)| stored);
    all.filter(|stored| stored.is_there(cloud)).collect()
}

pub fn all(cloud: &Cloud, collection: &Collection) -> impl Iterator<Item = Stored> + use<> {
    list(cloud, collection, View::Current).into_iter()
}

/// The object that a field names, unless it was there from the start.
pub fn named(cloud: &Cloud, body: &Value, pointer: &str) -> Option<Stored> {
    collections().find_map(|collection| get(cloud, collection, text(body, pointer), View::Current))
}

/// The ids of what it goes with, which a CRN or a principal may hold among other words.
fn holders<'b>(collection: &Collection, body: &'b Value) -> Vec<&'b str> {
    let pointers = collection.goes_with.iter().chain(&collection.environment);
    pointers
        .flat_map(|pointer| text(body, pointer).split(['/', '=']).map(|id| id.trim_start_matches("User:")))
        .collect()
}

fn used<'b>(collection: &Collection, body: &'b Value) -> Vec<&'b str> {
    collection.uses.iter().flat_map(|pointer| texts(body, pointer)).collect()
}

fn begin(cloud: &Cloud, resource: &str, trigger: Trigger, usual: &[(&str, Duration)], made: Made) -> Timeline {
    let passed = if made == Made::LongAgo { usual.len().saturating_sub(1) } else { 0 };
    cloud.begin_timeline(resource, trigger, &usual[passed..])
}

pub fn create(cloud: &mut Cloud, collection: &Collection, mut body: Value, made: Made) -> Result<Stored, Reply> {
    for echo in ECHOES {
        take(&mut body, echo);
    }
    check(cloud, collection, None, &mut body)?;
    let mut stored = Stored {
        id: cloud.next_id(collection.prefix),
        timeline: begin(cloud, &scripted_as(collection, &body), Trigger::Create, collection.states, made),
        body,
        earlier_cku: None,
    };
    save(cloud, collection, None, &mut stored)?;
    Ok(stored)
}

pub fn update(cloud: &mut Cloud, collection: &Collection, mut stored: Stored, sent: &Value) -> Result<Stored, Reply> {
    require(sent.is_object(), 400, "The body must be an object")?;
    require(!is_deleted(cloud, &stored.id), 409, "It is being deleted")?;
    let (Update::Patch(changeable) | Update::Put(changeable)) = collection.update else { return Ok(stored) };
    let (before, mut rest) = (stored.body.clone(), sent.clone());
    for pointer in changeable {
        match take(&mut rest, pointer) {
            Some(value) => set(&mut stored.body, pointer, value),
            None if matches!(collection.update, Update::Put(_)) => drop(take(&mut stored.body, pointer)),
            None => {}
        }
    }
    for echo in ECHOES {
        take(&mut rest, echo);
    }
    if let Some(pointer) = first_change(&before, &rest, String::new()) {
        return Err(error(422, &format!("{} is immutable", pointer.trim_start_matches("/spec/"))));
    }
    check(cloud, collection, Some(&before), &mut stored.body)?;
    save(cloud, collection, Some(&before), &mut stored)?;
    Ok(stored)
}

/// References are compared by their ids alone.
fn first_change(before: &Value, sent: &Value, pointer: String) -> Option<String> {
    let Some(fields) = sent.as_object() else { return (before != sent).then_some(pointer) };
    let mut compared = fields.iter().filter(|(key, _)| *key == "id" || !fields.contains_key("id"));
    compared.find_map(|(key, field)| first_change(&before[key], field, format!("{pointer}/{key}")))
}

fn save(cloud: &mut Cloud, collection: &Collection, before: Option<&Value>, stored: &mut Stored) -> Outcome {
    (collection.after)(cloud, before, stored)?;
    cloud.put(collection.path, &stored.id, stored);
    Ok(())
}

fn check(cloud: &Cloud, collection: &Collection, before: Option<&Value>, body: &mut Value) -> Outcome {
    let mut required: Vec<String> =
        collection.required.iter().chain(&collection.environment).map(|pointer| pointer.to_string()).collect();
    if let Some(variants) = &collection.variants {
        let unknown = || error(400, &format!("{} is missing or unknown", variants.by));
        let (_, variant) = collection.variant_of(body).ok_or_else(unknown)?;
        let (outer, _) = variants.by.rsplit_once('/').unwrap_or_default();
        required.extend(variant.1.iter().map(|field| format!("{outer}/{field}")));
    }
    for pointer in required {
        let given = body.pointer(&pointer).and_then(Value::as_str);
        let holds = given.is_some_and(|text| !text.is_empty() || pointer == "/description");
        require(holds, 400, &format!("{pointer} is required, as a string"))?;
    }
    for (pointer, choices) in collection.choices {
        let holds = texts(body, pointer).iter().all(|text| choices.contains(text));
        require(holds, 400, &format!("{pointer} must be one of {}", choices.join(", ")))?;
    }
    for (pointer, most) in collection.longest {
        let length = text(body, pointer).chars().count().max(texts(body, pointer).len());
        require(length <= *most, 422, &format!("{pointer} is too long"))?;
    }
    if before.is_none() && holders(collection, body).iter().any(|id| is_deleted(cloud, id)) {
        return Err(forbidden());
    }
    if let Some(id) = used(collection, body).iter().find(|id| is_deleted(cloud, id)) {
        return Err(error(422, &format!("{id} was not found")));
    }
    (collection.admit)(cloud, before, body)?;
    let Some((pointers, refusal)) = collection.unique else { return Ok(()) };
    let is_twin = |other: &Value| pointers.iter().all(|pointer| text(other, pointer) == text(body, pointer));
    require(before.is_some_and(is_twin) || !all(cloud, collection).any(|other| is_twin(&other.body)), 409, refusal)
}

fn taken_along(cloud: &Cloud, id: &str) -> Vec<(&'static Collection, Stored)> {
    let holdable = collections().filter(|inner| inner.environment.is_some() || !inner.goes_with.is_empty());
    let all = holdable.flat_map(|inner| all(cloud, inner).map(move |stored| (inner, stored)));
    all.filter(|(inner, stored)| holders(inner, &stored.body).contains(&id)).collect()
}

/// The id of something that uses it, or what it would take along. One that lingers still counts.
pub fn user_of(cloud: &Cloud, id: &str) -> Option<String> {
    let mut users = collections().filter(|user| !user.uses.is_empty());
    let direct = users.find_map(|user| all(cloud, user).find(|stored| used(user, &stored.body).contains(&id)));
    direct.map(|user| user.id).or_else(|| taken_along(cloud, id).iter().find_map(|(_, held)| user_of(cloud, &held.id)))
}

pub fn delete(cloud: &mut Cloud, collection: &Collection, mut stored: Stored, made: Made) -> Outcome {
    if is_deleted(cloud, &stored.id) {
        return Ok(());
    }
    require(stored.body["spec"]["deletion_protection"] != true, 409, "Deletion protection is enabled for the cluster")?;
    let was_brought = collection.goes_with.contains(&PARENT) && !stored.text(PARENT).is_empty();
    require(!was_brought, 409, &format!("{} belongs to {}", stored.id, stored.text(PARENT)))?;
    if let Some(user) = (!collection.is(&ENVIRONMENTS)).then(|| user_of(cloud, &stored.id)).flatten() {
        return Err(error(409, &format!("{} is in use by {user}", stored.id)));
    }
    remove(cloud, collection, &stored.id);
    if collection.lingers {
        let usual = [("DEPROVISIONING", seconds(10)), (GONE, FOR_EVER)];
        stored.timeline = begin(cloud, &scripted_as(collection, &stored.body), Trigger::Delete, &usual, made);
        cloud.put(collection.path, &stored.id, &stored);
    }
    Ok(())
}

fn remove(cloud: &mut Cloud, collection: &Collection, id: &str) {
    cloud.remove(collection.path, id);
    cloud.put(DELETED, id, &true);
    for (inner, held) in taken_along(cloud, id) {
        remove(cloud, inner, &held.id);
    }
}
