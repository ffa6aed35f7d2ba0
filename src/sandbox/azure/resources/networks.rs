//! Virtual networks, whose subnets and peerings are both resources and lists in the network's body.

use serde_json::{Value, json};

use super::{Call, Resource, error, is_within};
use crate::sandbox::azure::server::{SERVERS, Server};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

pub const NETWORK: &str = "microsoft.network/virtualnetworks";
pub const SUBNET: &str = "microsoft.network/virtualnetworks/subnets";
const LISTS: [&str; 2] = ["subnets", "virtualNetworkPeerings"];
/// From this api-version on, a PUT that lacks `subnets` keeps them.
const KEEPS_SUBNETS: &str = "2023-09-01";

/// By id: a child as it is to be, or nothing if it goes.
type Children = Vec<(String, Option<Resource>)>;

impl Call<'_> {
    pub(super) fn add_children(&self, network: &Resource, body: &mut Value, view: View) {
        for list in LISTS.into_iter().filter(|_| network.is(NETWORK)) {
            let children = self.any_resources(view, &|it| is_child(it, network, list));
            body["properties"][list] = children.iter().map(|child| self.describe_any(child, view)).collect();
        }
    }

    /// Takes the lists out of a network's body. What they lack is deleted.
    pub(super) fn take_children(&mut self, network: &mut Resource) -> Result<Children, Reply> {
        let mut changes = Children::new();
        if !network.is(NETWORK) {
            return Ok(changes);
        }
        for list in LISTS {
            let given = network.body["properties"].as_object_mut().and_then(|properties| properties.remove(list));
            let is_recent = self.request.parameter("api-version").is_none_or(|version| *version >= *KEEPS_SUBNETS);
            if given.is_none() && list == "subnets" && is_recent {
                continue;
            }
            let earlier = self.any_resources(View::Current, &|it| is_child(it, network, list));
            let mut earlier: Vec<_> = earlier.into_iter().map(|child| child.object).collect();
            for item in given.iter().filter_map(Value::as_array).flatten() {
                let id = format!("{}/{list}/{}", network.id, item["name"].as_str().unwrap_or_default());
                let child = Resource::at(&id).filter(|child| is_child(child, network, list) && !child.name.is_empty());
                let child = child.filter(|_| item["properties"].is_object());
                let child =
                    child.ok_or_else(|| error(400, "InvalidRequestFormat", "A child needs a name and properties."))?;
                let mut child = Resource { body: json!({ "properties": item["properties"] }), ..child };
                let before = earlier.iter().position(|it| it.id.eq_ignore_ascii_case(&id)).map(|at| earlier.remove(at));
                self.admit(&mut child, before.as_ref())?;
                if before.is_none_or(|before| before.body != child.body) {
                    changes.push((id, Some(child)));
                }
            }
            for child in earlier {
                self.ensure_unused(&child)?;
                changes.push((child.id, None));
            }
        }
        Ok(changes)
    }

    /// A resource and its children take one operation at a time.
    pub(super) fn ensure_network_is_idle(&self, resource: &Resource) -> Result<(), Reply> {
        let top = if resource.kind.split('/').count() > 2 { &resource.parent } else { &resource.id };
        let mut all = self.all_standing::<Resource>(super::RESOURCES, View::Current).into_iter();
        match resource.is_networking() && all.any(|it| it.passing.is_some() && is_within(&it.object.id, top)) {
            true => Err(error(409, "AnotherOperationInProgress", "Another operation on this resource is in progress.")),
            false => Ok(()),
        }
    }

    pub(super) fn ensure_unused(&self, resource: &Resource) -> Result<(), Reply> {
        let is_inside = |id: &Value| id.as_str().is_some_and(|id| is_within(id, &resource.id));
        let endpoints = self.any_resources(View::Current, &|it| is_inside(&it.body["properties"]["subnet"]["id"]));
        let mut servers = self.all_standing::<Server>(SERVERS, View::Current).into_iter();
        if !endpoints.is_empty()
            || servers.any(|it| is_inside(&it.object.properties()["network"]["delegatedSubnetResourceId"]))
        {
            return Err(error(400, "InUseSubnetCannotBeDeleted", "The subnet is in use and cannot be deleted."));
        }
        match self.any_resources(View::Current, &|it| is_child(it, resource, "virtualNetworkLinks")).is_empty() {
            true => Ok(()),
            false => Err(error(409, "CannotDeleteResource", "Delete the nested resources first.")),
        }
    }
}

fn is_child(child: &Resource, parent: &Resource, list: &str) -> bool {
    child.parent.eq_ignore_ascii_case(&parent.id) && child.is(&format!("{}/{list}", parent.kind))
}
