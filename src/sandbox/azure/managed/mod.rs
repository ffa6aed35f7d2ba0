//! AKS and Event Hubs. Each resource is kept as its description, with the course of the last operation on it.

mod clusters;
mod hubs;
mod namespaces;
mod pools;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Answer, Call, error, no_route, not_found};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::Timeline;

const AKS: &str = "Microsoft.ContainerService";
const EVENT_HUBS: &str = "Microsoft.EventHub";

/// A type of resource.
#[derive(Clone, Copy)]
struct Sort {
    stored_in: &'static str,
    /// Its provider and its collections, as `type` has them.
    name: &'static str,
}

const CLUSTERS: Sort = Sort { stored_in: "azure/clusters", name: "Microsoft.ContainerService/managedClusters" };
const POOLS: Sort = Sort { stored_in: "azure/pools", name: "Microsoft.ContainerService/managedClusters/agentPools" };
const NAMESPACES: Sort = Sort { stored_in: "azure/namespaces", name: "Microsoft.EventHub/namespaces" };
const HUBS: Sort = Sort { stored_in: "azure/hubs", name: "Microsoft.EventHub/namespaces/eventhubs" };

#[derive(Clone, Serialize, Deserialize)]
struct Resource {
    id: String,
    resource_name: String,
    /// Without what is worked out for each read.
    body: Value,
    /// `None` once nothing runs on it.
    work: Option<Work>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Work {
    /// Its state meanwhile. After `Deleting` it is gone.
    doing: String,
    timeline: Timeline,
    /// The version of Kubernetes that runs until this has succeeded.
    earlier_version: Option<String>,
}

impl Resource {
    fn new(id: &str, body: Value) -> Self {
        Self { id: id.to_owned(), resource_name: id.rsplit('/').next().unwrap_or(id).to_owned(), body, work: None }
    }

    /// Its `provisioningState`, unless it is gone.
    fn state(&self, now: i64) -> Option<String> {
        let Some(work) = &self.work else { return Some("Succeeded".into()) };
        match work.timeline.at(now).state {
            state if state == "Succeeded" && work.doing == "Deleting" => None,
            state if ["Succeeded", "Failed", "Canceled"].contains(&state.as_str()) => Some(state),
            _ => Some(work.doing.clone()),
        }
    }

    fn is_busy(&self, now: i64) -> bool {
        self.state(now).is_some_and(|state| !["Succeeded", "Failed", "Canceled"].contains(&state.as_str()))
    }

    fn text(&self, pointer: &str) -> &str {
        self.body.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    fn describe(&self, sort: Sort) -> Value {
        let mut body = json!({ "id": self.id, "name": self.resource_name, "type": sort.name });
        merge(&mut body, &self.body);
        body
    }
}

/// The maps that a write replaces whole.
const MAPS: [&str; 4] = ["addonProfiles", "tags", "nodeLabels", "userAssignedIdentities"];

/// Lays what is given over what is there. What is left out, null or empty text stays.
fn merge(there: &mut Value, given: &Value) {
    for (key, value) in given.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null() && *it != "") {
        if !there.is_object() {
            *there = json!({});
        }
        if value.is_object() && !MAPS.contains(&key.as_str()) {
            there[key] = Some(there[key].take()).filter(Value::is_object).unwrap_or_else(|| json!({}));
            merge(&mut there[key], value);
        } else {
            there[key] = value.clone();
        }
    }
}

/// Refuses a request in which any of these is no object, before anything is written into them.
fn require_objects(body: &Value, pointers: &[&str]) -> Result<(), Reply> {
    let is_wrong = |pointer: &&&str| body.pointer(pointer).is_some_and(|it| !it.is_object() && !it.is_null());
    match pointers.iter().find(is_wrong) {
        Some(pointer) => Err(error(400, "InvalidRequestContent", format!("'{pointer}' must be an object."))),
        None => Ok(()),
    }
}

fn without(body: &Value, keys: &[&str]) -> Value {
    let kept = body.as_object().into_iter().flatten().filter(|(key, _)| !keys.contains(&key.as_str()));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The first of these settings that differs.
fn first_change<'p>(before: &Value, after: &Value, pointers: &[&'p str]) -> Option<&'p str> {
    let text = |body: &Value, pointer: &str| body.pointer(pointer).map(|it| it.to_string().to_lowercase());
    pointers.iter().copied().find(|pointer| text(before, pointer) != text(after, pointer))
}

impl Call<'_> {
    /// `None` if the route is another provider's.
    pub fn on_managed(&mut self, route: &[&str]) -> Option<Answer> {
        let (group, provider, rest) = match route {
            ["resourceGroups", group, "providers", provider, rest @ ..] => (Some(*group), provider, rest),
            ["providers", provider, rest @ ..] => (None, provider, rest),
            _ => return None,
        };
        let provider = [AKS, EVENT_HUBS].into_iter().find(|own| own.eq_ignore_ascii_case(provider))?;
        // A lock or a role on one of these is another provider's.
        if rest.iter().step_by(2).any(|word| *word == "providers") {
            return None;
        }
        let sort = if provider == AKS { CLUSTERS } else { NAMESPACES };
        let is_own = |word: &str| sort.name.eq_ignore_ascii_case(&format!("{provider}/{word}"));
        Some(match (self.request.method.as_str(), group, rest) {
            ("GET", _, [word]) if is_own(word) => self.list_managed(sort, group),
            (_, Some(group), [word, name, rest @ ..]) if is_own(word) => {
                let id = format!("{}providers/{}/{name}", self.prefix(Some(group)), sort.name);
                if provider == AKS { self.on_cluster(group, &id, rest) } else { self.on_namespace(group, &id, rest) }
            }
            ("GET", None, ["locations", _, "operations", id]) => self.operation_status(id),
            ("POST", None, ["checkNameAvailability"]) if provider == EVENT_HUBS => self.check_namespace_name(),
            _ => Err(no_route()),
        })
    }

    /// What the ids in a group, or in the subscription, begin with.
    fn prefix(&self, group: Option<&str>) -> String {
        let group = group.map(|group| format!("{group}/")).unwrap_or_default();
        format!("/subscriptions/{}/resourceGroups/{group}", self.subscription)
    }

    fn list_managed(&self, sort: Sort, group: Option<&str>) -> Answer {
        group.map(|group| self.require_group(group)).transpose()?;
        let all = self.resources(sort, &self.prefix(group), View::Lagging).into_iter();
        self.page(
            all.map(
                |it| if sort.name == CLUSTERS.name { self.cluster_as_read(&it) } else { self.namespace_as_read(&it) },
            ),
        )
    }

    /// As a group's list of its resources has them.
    pub fn managed_in(&self, group: &str) -> Vec<Value> {
        let mut all = Vec::new();
        for sort in [CLUSTERS, NAMESPACES] {
            let found = self.resources(sort, &self.prefix(Some(group)), View::Lagging);
            all.extend(found.iter().map(|it| json!({ "id": it.id, "name": it.resource_name, "type": sort.name })));
        }
        all
    }

    pub fn has_managed(&self, id: &str, view: View) -> bool {
        [CLUSTERS, POOLS, NAMESPACES, HUBS].into_iter().any(|sort| self.resource(sort, id, view).is_some())
    }

    pub fn remove_managed_in(&mut self, group: &str) {
        for sort in [POOLS, HUBS, CLUSTERS, NAMESPACES] {
            self.remove_under(sort, &self.prefix(Some(group)));
        }
    }

    fn remove_under(&mut self, sort: Sort, prefix: &str) {
        for resource in self.resources(sort, prefix, View::Current) {
            self.cloud.remove(sort.stored_in, &resource.id.to_lowercase());
        }
    }

    fn resource(&self, sort: Sort, id: &str, view: View) -> Option<Resource> {
        self.cloud
            .get::<Resource>(sort.stored_in, &id.to_lowercase(), view)
            .filter(|it| it.state(self.cloud.now).is_some())
    }

    fn existing(&self, sort: Sort, id: &str) -> Result<Resource, Reply> {
        self.resource(sort, id, self.view()).ok_or_else(|| not_found(id))
    }

    fn resources(&self, sort: Sort, prefix: &str, view: View) -> Vec<Resource> {
        let all = self.cloud.list_under::<Resource>(sort.stored_in, &prefix.to_lowercase(), view).into_iter();
        all.map(|(_, resource)| resource).filter(|it| it.state(self.cloud.now).is_some()).collect()
    }

    fn children(&self, sort: Sort, parent: &Resource, view: View) -> Vec<Resource> {
        self.resources(sort, &format!("{}/", parent.id), view)
    }

    fn view(&self) -> View {
        if self.request.method == "GET" { View::Lagging } else { View::Current }
    }

    fn keep(&mut self, sort: Sort, resource: &Resource) {
        self.cloud.put(sort.stored_in, &resource.id.to_lowercase(), resource);
    }

    /// Begins an operation, and returns the URL of its status.
    fn start_operation(&mut self, sort: Sort, resource: &mut Resource, doing: &str, takes: Duration) -> String {
        let operation = self.begin(&resource.resource_name, takes);
        if doing == "Deleting" {
            self.delete_all_within(&operation, &resource.id);
        }
        resource.work = Some(Work { doing: doing.into(), timeline: operation.timeline, earlier_version: None });
        let (origin, provider) = (&self.request.origin, sort.name.split('/').next().unwrap_or_default());
        let place = format!("{origin}/subscriptions/{}/providers/{provider}/locations/sandbox", self.subscription);
        format!("{place}/operations/{}?api-version=2016-03-30", operation.id)
    }
}

fn polled_at(reply: Reply, url: String) -> Answer {
    Ok(reply.with_header("azure-asyncoperation", url).with_header("retry-after", "1"))
}
