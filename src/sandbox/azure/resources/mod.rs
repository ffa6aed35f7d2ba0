//! Any type that has no model of its own. A PUT replaces the whole object, as Resource Manager's contract says.

mod networks;
mod rules;

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::rules::validate;
use super::operations::{Operation, Standing};
use super::server::last_segment;
use super::{Answer, Call, POSTGRES, error, no_route, require};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

/// By id, in lower case.
const RESOURCES: &str = "azure/resources";
const MODELLED: [&str; 3] = [POSTGRES, "Microsoft.ContainerService", "Microsoft.EventHub"];
/// The children of those providers' types that have no model of their own.
const UNMODELLED_CHILDREN: [&str; 6] = [
    "/consumergroups",
    "/authorizationrules",
    "/schemagroups",
    "/applicationgroups",
    "/maintenanceconfigurations",
    "/trustedaccessrolebindings",
];
const LOCK: &str = "microsoft.authorization/locks";
const ROLE_ASSIGNMENT: &str = "microsoft.authorization/roleassignments";
const DIAGNOSTICS: &str = "microsoft.insights/diagnosticsettings";

#[derive(Clone, Serialize, Deserialize)]
struct Resource {
    id: String,
    /// Empty for a collection.
    name: String,
    /// Such as `Microsoft.Network/virtualNetworks/subnets`.
    kind: String,
    /// The id of what it is a child or an extension of, or else of its group or subscription.
    parent: String,
    body: Value,
}

impl Resource {
    /// Without a body. `None` if the path names no provider's type.
    fn at(path: &str) -> Option<Self> {
        let segments: Vec<_> = path.split('/').skip(1).collect();
        let start = (0..segments.len()).step_by(2).rfind(|at| segments[*at].eq_ignore_ascii_case("providers"))?;
        let (provider, own) = segments[start + 1..].split_first().filter(|(_, own)| !own.is_empty())?;
        let types: Vec<_> = own.iter().copied().step_by(2).collect();
        let above = if types.len() == 1 { start } else { start + 2 * types.len() };
        Some(Self {
            id: path.to_owned(),
            name: own.get(2 * types.len() - 1).copied().unwrap_or_default().to_owned(),
            kind: format!("{provider}/{}", types.join("/")),
            parent: format!("/{}", segments[..above].join("/")),
            body: Value::Null,
        })
    }

    fn is(&self, kind: &str) -> bool {
        self.kind.eq_ignore_ascii_case(kind)
    }

    fn is_from(&self, provider: &str) -> bool {
        self.kind.split('/').next().is_some_and(|own| own.eq_ignore_ascii_case(provider))
    }

    fn is_modelled(&self) -> bool {
        MODELLED.iter().any(|provider| self.is_from(provider))
            && !UNMODELLED_CHILDREN.iter().any(|child| self.kind.to_lowercase().ends_with(child))
    }

    /// Only the network provider's writes are operations here, and only its objects have an ETag. A DNS record is
    /// written at once.
    fn is_networking(&self) -> bool {
        let in_a_zone = self.kind.to_lowercase().strip_prefix("microsoft.network/privatednszones/").map(String::from);
        self.is_from("Microsoft.Network") && in_a_zone.is_none_or(|child| child == "virtualnetworklinks")
    }

    fn group(&self) -> Option<&str> {
        self.id.split('/').nth(4).filter(|_| self.id.split('/').nth(3) == Some("resourceGroups"))
    }
}

fn is_within(id: &str, outer: &str) -> bool {
    format!("{id}/").to_lowercase().starts_with(&format!("{outer}/").to_lowercase())
}

impl Call<'_> {
    /// `None` if the route is for another model, and no lock forbids the request.
    pub fn on_any_resource(&mut self, route: &[&str]) -> Option<Answer> {
        let path = format!("/subscriptions/{}/{}", self.subscription, route.join("/"));
        let resource = Resource::at(&path).filter(|resource| !resource.is_modelled());
        if !resource.as_ref().is_some_and(|resource| resource.is(LOCK))
            && let Err(refusal) = self.ensure_unlocked(&path)
        {
            return Some(Err(refusal));
        }
        let resource = resource?;
        Some(match (self.request.method.as_str(), resource.name.is_empty()) {
            ("GET", true) => self.list_any(&resource),
            ("GET", false) => self.get_any(&resource),
            ("PUT", false) => self.put_any(Resource { body: self.request.body.clone(), ..resource }),
            ("DELETE", false) => self.delete_any(&resource),
            _ => Err(no_route()),
        })
    }

    fn any_resource(&self, id: &str, view: View) -> Option<Standing<Resource>> {
        self.standing(RESOURCES, &id.to_lowercase(), view)
    }

    fn any_resources(&self, view: View, fits: &dyn Fn(&Resource) -> bool) -> Vec<Standing<Resource>> {
        let mut all = self.all_standing::<Resource>(RESOURCES, view);
        all.retain(|it| !it.hidden && fits(&it.object));
        all
    }

    fn has_parent(&self, resource: &Resource, view: View) -> bool {
        match Resource::at(&resource.parent) {
            Some(server) if server.is(&format!("{POSTGRES}/flexibleServers")) => {
                self.server(&last_segment(&server.id), view).is_some()
            }
            Some(parent) if parent.is_modelled() => self.has_managed(&parent.id, view),
            Some(parent) => self.any_resource(&parent.id, view).is_some(),
            None => true,
        }
    }

    fn require_parent(&self, resource: &Resource, view: View) -> Result<(), Reply> {
        let message = format!("The parent resource '{}' was not found.", resource.parent);
        self.has_parent(resource, view).then_some(()).ok_or_else(|| error(404, "ParentResourceNotFound", message))
    }

    fn describe_any(&self, standing: &Standing<Resource>, view: View) -> Value {
        let resource = &standing.object;
        let mut body = resource.body.clone();
        (body["id"], body["name"], body["type"]) = (json!(resource.id), json!(resource.name), json!(resource.kind));
        if resource.is_networking() {
            if standing.passing.is_some() || body["properties"]["provisioningState"].is_null() {
                body["properties"]["provisioningState"] = json!(standing.passing.as_deref().unwrap_or("Succeeded"));
            }
            self.add_children(resource, &mut body, view);
            let mut hasher = DefaultHasher::new();
            body.to_string().hash(&mut hasher);
            body["etag"] = json!(format!("W/\"{:016x}\"", hasher.finish()));
        }
        body
    }

    /// What `resources` of a group lists: no children and no extensions.
    pub fn other_resources_in(&self, group: &str) -> Vec<Value> {
        let group = format!("/subscriptions/{}/resourceGroups/{group}", self.subscription);
        let is_listed = |it: &Resource| is_within(&it.id, &group) && it.body["location"].is_string();
        let listed = self.any_resources(View::Lagging, &is_listed).into_iter().map(|standing| standing.object);
        listed.map(|it| json!({ "id": it.id, "name": it.name, "type": it.kind })).collect()
    }

    fn list_any(&self, collection: &Resource) -> Answer {
        collection.group().map(|group| self.require_group(group)).transpose()?;
        self.require_parent(collection, View::Lagging)?;
        let scope = &collection.parent;
        let is_inherited = collection.is(LOCK) || collection.is(ROLE_ASSIGNMENT);
        let fits = |it: &Resource| {
            let is_there = match it.is(DIAGNOSTICS) {
                true => it.parent.eq_ignore_ascii_case(scope),
                false => is_within(&it.id, scope) || (is_inherited && is_within(scope, &it.parent)),
            };
            it.is(&collection.kind) && is_there && self.has_parent(it, View::Lagging)
        };
        self.page(self.any_resources(View::Lagging, &fits).iter().map(|it| self.describe_any(it, View::Lagging)))
    }

    fn get_any(&self, wanted: &Resource) -> Answer {
        wanted.group().map(|group| self.require_group(group)).transpose()?;
        self.require_parent(wanted, View::Lagging)?;
        let stored = self.any_resource(&wanted.id, View::Lagging).filter(|it| !it.hidden);
        let built_in = || {
            let object = Resource { body: rules::built_in(wanted)?, ..wanted.clone() };
            Some(Standing { object, passing: None, hidden: false })
        };
        let code = match wanted.kind.to_lowercase().as_str() {
            LOCK => "LockNotFound",
            ROLE_ASSIGNMENT => "RoleAssignmentNotFound",
            networks::SUBNET => "NotFound",
            _ => "ResourceNotFound",
        };
        let found =
            stored.or_else(built_in).ok_or_else(|| error(404, code, format!("'{}' was not found.", wanted.name)))?;
        Ok(Reply::json(200, &self.describe_any(&found, View::Lagging)))
    }

    fn put_any(&mut self, mut resource: Resource) -> Answer {
        let has_maps = resource.body.is_object()
            && (resource.body["properties"].is_object() || resource.body["properties"].is_null());
        require(has_maps, "The request's body and its properties are objects.")?;
        self.require_parent(&resource, View::Current)?;
        self.ensure_network_is_idle(&resource)?;
        let earlier = self.any_resource(&resource.id, View::Current);
        if let Some(etag) = self.request.header("if-match").filter(|etag| !etag.is_empty())
            && earlier.as_ref().is_none_or(|it| self.describe_any(it, View::Current)["etag"] != etag)
        {
            return Err(error(412, "PreconditionFailed", "The resource has another ETag."));
        }
        let earlier = earlier.map(|earlier| earlier.object);
        if let Some(earlier) = &earlier {
            resource = Resource { body: resource.body, ..earlier.clone() };
        }
        self.admit(&mut resource, earlier.as_ref())?;
        if let Some(group) = resource.group() {
            self.ensure_group(group, resource.body["location"].as_str().unwrap_or("westeurope"));
        }
        // These answer a create as they do an update.
        let is_plain = resource.is(DIAGNOSTICS) || MODELLED.iter().any(|provider| resource.is_from(provider));
        let (key, status) = (resource.id.to_lowercase(), if earlier.is_some() || is_plain { 200 } else { 201 });
        if !resource.is_networking() {
            match rules::is_kept(&resource) {
                true => self.store_settled(RESOURCES, &key, &resource),
                false => self.cloud.remove(RESOURCES, &key),
            }
            let standing = Standing { object: resource, passing: None, hidden: false };
            return Ok(Reply::json(status, &self.describe_any(&standing, View::Current)));
        }
        let children = self.take_children(&mut resource)?;
        let operation = self.begin(&resource.name, seconds(6));
        for (id, child) in children {
            self.stage(&operation, RESOURCES, &id.to_lowercase(), "Updating", child);
        }
        self.stage(&operation, RESOURCES, &key, "Updating", Some(resource.clone()));
        let standing = Standing { object: resource, passing: Some("Updating".into()), hidden: false };
        let mut reply = Reply { status, ..self.accepted(&operation)? };
        reply.headers.retain(|(name, _)| *name != "location");
        Ok(Reply { body: self.describe_any(&standing, View::Current).to_string(), ..reply })
    }

    fn delete_any(&mut self, wanted: &Resource) -> Answer {
        let Some(Standing { object: resource, .. }) = self.any_resource(&wanted.id, View::Current) else {
            return Ok(Reply::empty(204));
        };
        if !resource.is_networking() {
            self.remove_all_within(&resource.id);
            return Ok(Reply::empty(200));
        }
        self.ensure_network_is_idle(&resource)?;
        self.ensure_unused(&resource)?;
        let operation = self.begin(&resource.name, seconds(6));
        self.delete_all_within(&operation, &resource.id);
        Ok(Reply { body: String::new(), ..self.accepted(&operation)? })
    }

    pub fn remove_all_within(&mut self, id: &str) {
        for inner in self.any_resources(View::Current, &|it| is_within(&it.id, id)) {
            self.cloud.remove(RESOURCES, &inner.object.id.to_lowercase());
        }
    }

    pub fn delete_all_within(&mut self, operation: &Operation, id: &str) {
        for inner in self.all_standing::<Resource>(RESOURCES, View::Current) {
            if is_within(&inner.object.id, id) {
                self.stage::<Resource>(operation, RESOURCES, &inner.object.id.to_lowercase(), "Deleting", None);
            }
        }
    }

    /// A lock binds all that is in its scope, and the delete of what holds it.
    fn ensure_unlocked(&self, path: &str) -> Result<(), Reply> {
        let deletes = match self.request.method.as_str() {
            "GET" => return Ok(()),
            method => method == "DELETE",
        };
        let binds = |lock: &Resource| {
            let forbids = deletes || lock.body["properties"]["level"] == "ReadOnly";
            lock.is(LOCK) && forbids && (is_within(path, &lock.parent) || (deletes && is_within(&lock.parent, path)))
        };
        match self.any_resources(View::Current, &binds).first() {
            Some(lock) => Err(error(409, "ScopeLocked", format!("The scope '{}' is locked.", lock.object.parent))),
            None => Ok(()),
        }
    }
}
