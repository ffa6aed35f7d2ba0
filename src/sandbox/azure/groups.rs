use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::operations::Standing;
use super::server::{SERVERS, Server};
use super::{Answer, Call, POSTGRES, error, no_route, require};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

const GROUPS: &str = "azure/groups";

#[derive(Clone, Serialize, Deserialize)]
struct Group {
    subscription: String,
    name: String,
    location: String,
    tags: Value,
}

impl Group {
    fn describe(&self, passing: Option<&str>) -> Value {
        let mut body = json!({
            "id": format!("/subscriptions/{}/resourceGroups/{}", self.subscription, self.name),
            "name": self.name,
            "type": "Microsoft.Resources/resourceGroups",
            "location": self.location,
            "properties": { "provisioningState": passing.unwrap_or("Succeeded") },
        });
        if self.tags.is_object() {
            body["tags"] = self.tags.clone();
        }
        body
    }
}

pub fn short_location(location: &str) -> String {
    location.replace(' ', "").to_lowercase()
}

fn no_group(name: &str) -> Reply {
    error(404, "ResourceGroupNotFound", format!("Resource group '{name}' could not be found."))
}

impl Call<'_> {
    fn group_key(&self, name: &str) -> String {
        format!("{}/{}", self.subscription, name.to_lowercase())
    }

    fn group(&self, name: &str, view: View) -> Result<Standing<Group>, Reply> {
        self.standing(GROUPS, &self.group_key(name), view).ok_or_else(|| no_group(name))
    }

    pub fn require_group(&self, name: &str) -> Result<(), Reply> {
        self.group(name, View::Lagging).map(drop)
    }

    /// A group that specs only refer to comes into being with its first server.
    pub fn ensure_group(&mut self, name: &str, location: &str) {
        if self.group(name, View::Current).is_err() {
            self.store_group(&self.new_group(name, location));
        }
    }

    fn new_group(&self, name: &str, location: &str) -> Group {
        let (subscription, location) = (self.subscription.clone(), short_location(location));
        Group { subscription, name: name.to_owned(), location, tags: Value::Null }
    }

    fn store_group(&mut self, group: &Group) {
        let key = self.group_key(&group.name);
        self.store_settled(GROUPS, &key, group);
    }

    pub fn list_groups(&self) -> Answer {
        let groups = self.all_standing::<Group>(GROUPS, View::Lagging).into_iter();
        let groups = groups.filter(|group| group.object.subscription == self.subscription);
        self.page(groups.map(|group| group.object.describe(group.passing.as_deref())))
    }

    pub fn list_resources(&self, group: &str) -> Answer {
        self.require_group(group)?;
        let servers = self.servers_in(Some(group), View::Lagging).into_iter().map(|server| server.object);
        let kind = format!("{POSTGRES}/flexibleServers");
        let servers = servers.map(|server| json!({ "id": server.id(), "name": server.name, "type": kind }));
        self.page(servers.chain(self.managed_in(group)).chain(self.other_resources_in(group)))
    }

    pub fn on_group(&mut self, name: &str) -> Answer {
        let body = &self.request.body;
        match self.request.method.as_str() {
            "GET" => {
                let group = self.group(name, View::Lagging)?;
                Ok(Reply::json(200, &group.object.describe(group.passing.as_deref())))
            }
            "PUT" => {
                let location = body["location"].as_str().unwrap_or_default();
                require(!location.is_empty(), "A resource group needs a location.")?;
                let group = Group { tags: body["tags"].clone(), ..self.new_group(name, location) };
                let earlier = self.group(name, View::Current).ok();
                if earlier.as_ref().is_some_and(|earlier| earlier.object.location != group.location) {
                    return Err(error(409, "InvalidResourceGroupLocation", "The group exists in another location."));
                }
                self.store_group(&group);
                Ok(Reply::json(if earlier.is_some() { 200 } else { 201 }, &group.describe(None)))
            }
            "PATCH" => {
                let mut group = self.group(name, View::Current)?.object;
                group.tags = body.get("tags").unwrap_or(&group.tags).clone();
                self.store_group(&group);
                Ok(Reply::json(200, &group.describe(None)))
            }
            "DELETE" => self.delete_group(name),
            _ => Err(no_route()),
        }
    }

    /// Everything inside goes too.
    fn delete_group(&mut self, name: &str) -> Answer {
        self.group(name, View::Current)?;
        let operation = self.begin(name, seconds(15));
        for server in self.servers_in(Some(name), View::Current) {
            self.stage::<Server>(&operation, SERVERS, &server.object.name, "Dropping", None);
        }
        self.delete_all_within(&operation, &format!("/subscriptions/{}/resourceGroups/{name}", self.subscription));
        self.remove_managed_in(name);
        self.stage::<Group>(&operation, GROUPS, &self.group_key(name), "Deleting", None);
        Ok(self.accepted_at_location(&operation))
    }
}
