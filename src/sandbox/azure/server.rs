//! A stored server, with all that it holds, and its replication set.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::operations::Standing;
use super::{Answer, Call, POSTGRES, require};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::Timeline;

/// By name, which is unique across subscriptions.
pub const SERVERS: &str = "azure/servers";
pub const DNS_SUFFIX: &str = "postgres.database.azure.com";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Server {
    pub subscription: String,
    pub group: String,
    pub name: String,
    /// Its `location`, `sku`, `tags`, `identity` and `properties`, as they are read.
    pub settings: Value,
    /// The id of the server that it replicates.
    pub source: Option<String>,
    pub stopped: bool,
    /// A primary's. Its replicas show the same.
    pub databases: BTreeMap<String, Value>,
    pub rules: BTreeMap<String, Value>,
    /// By object id.
    #[serde(default)]
    pub administrators: BTreeMap<String, Value>,
    pub parameters: BTreeMap<String, String>,
    pub awaiting_restart: BTreeSet<String>,
    pub endpoint: Option<Endpoint>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Endpoint {
    pub name: String,
    pub reader: String,
}

pub fn last_segment(id: &str) -> String {
    id.rsplit('/').next().unwrap_or_default().to_lowercase()
}

impl Server {
    pub fn id(&self) -> String {
        let Self { subscription, group, name, .. } = self;
        format!("/subscriptions/{subscription}/resourceGroups/{group}/providers/{POSTGRES}/flexibleServers/{name}")
    }

    pub fn properties(&self) -> &Value {
        &self.settings["properties"]
    }

    pub fn disk(&self) -> u64 {
        self.properties()["storage"]["storageSizeGB"].as_u64().unwrap_or_default()
    }

    pub fn grows(&self) -> bool {
        self.properties()["storage"]["autoGrow"] == "Enabled"
    }

    pub fn describe_child(&self, collection: &str, name: &str, properties: &Value) -> Value {
        json!({
            "id": format!("{}/{collection}/{name}", self.id()),
            "name": name,
            "type": format!("{POSTGRES}/flexibleServers/{collection}"),
            "properties": properties,
        })
    }
}

impl Call<'_> {
    pub fn server(&self, name: &str, view: View) -> Option<Standing<Server>> {
        self.standing(SERVERS, name, view)
    }

    pub fn servers_in(&self, group: Option<&str>, view: View) -> Vec<Standing<Server>> {
        let mut servers = self.all_standing::<Server>(SERVERS, view);
        servers.retain(|Standing { object, hidden, .. }| {
            !hidden
                && object.subscription == self.subscription
                && group.is_none_or(|group| object.group.to_lowercase() == group.to_lowercase())
        });
        servers
    }

    pub fn replicas(&self, server: &Server, view: View) -> Vec<Standing<Server>> {
        let mut servers = self.all_standing::<Server>(SERVERS, view);
        servers.retain(|other| other.object.source.as_ref() == Some(&server.id()));
        servers
    }

    pub fn source(&self, server: &Server, view: View) -> Option<Standing<Server>> {
        self.server(&last_segment(server.source.as_ref()?), view)
    }

    pub fn primary(&self, server: &Server, view: View) -> Server {
        let chain = std::iter::successors(Some(server.clone()), |server| Some(self.source(server, view)?.object));
        chain.take(3).last().unwrap_or_default()
    }

    /// A script with `on: now` for `PostgresServer/<name>` overrides it.
    pub fn state(&self, server: &Standing<Server>) -> String {
        let resting = if server.object.stopped { "Stopped" } else { "Ready" };
        let own = Timeline::new([(resting, Duration::ZERO, "")].into_iter(), 0, 1.0);
        let passing = server.passing.clone().filter(|state| state != "Ready");
        passing.unwrap_or_else(|| self.cloud.stage(&format!("PostgresServer/{}", server.object.name), &own).state)
    }

    /// One operation runs at a time on a whole replication set.
    pub fn ensure_idle(&self, server: &Server) -> Result<(), Reply> {
        let primary = self.primary(server, View::Current);
        let mut members = self.replicas(&primary, View::Current);
        members.extend([&primary.name, &server.name].into_iter().filter_map(|name| self.server(name, View::Current)));
        let busy = members.iter().any(|member| member.passing.is_some() || self.state(member) == "Updating");
        if busy { Err(self.busy()) } else { Ok(()) }
    }

    /// Azure's docs forbid a source that outgrows a replica, and do not say how it answers one.
    pub fn ensure_in_order(&self, before: &Server, after: &Server) -> Result<(), Reply> {
        let excess = |source: &Server, replica: &Server| {
            source.capacity().into_iter().zip(replica.capacity()).filter(|(above, below)| above > below).count()
        };
        let mut replicas = self.replicas(before, View::Current).into_iter().map(|replica| replica.object);
        require(replicas.all(|it| excess(after, &it) <= excess(before, &it)), "Scale the replicas up first.")?;
        let source = self.source(before, View::Current).map(|source| source.object);
        require(source.is_none_or(|it| excess(&it, after) <= excess(&it, before)), "Scale the source down first.")
    }

    /// An operation for `name` that leaves the servers like this, and shows `state` on them meanwhile.
    pub fn change(&mut self, name: &str, takes: Duration, state: &str, servers: Vec<Server>) -> Answer {
        let operation = self.begin(name, takes);
        for server in servers {
            self.stage(&operation, SERVERS, &server.name.clone(), state, Some(server));
        }
        self.accepted(&operation)
    }

    pub fn describe_server(&self, standing: &Standing<Server>) -> Value {
        let server = &standing.object;
        let mut body = server.settings.clone();
        body["id"] = json!(server.id());
        body["name"] = json!(server.name);
        body["type"] = json!(format!("{POSTGRES}/flexibleServers"));
        if let Some(body) = body.as_object_mut().filter(|body| body.get("tags") == Some(&json!({}))) {
            body.remove("tags");
        }
        let properties = &mut body["properties"];
        let role = if server.source.is_some() { "AsyncReplica" } else { "Primary" };
        properties["state"] = json!(self.state(standing));
        properties["fullyQualifiedDomainName"] = json!(format!("{}.{DNS_SUFFIX}", server.name));
        properties["replica"] = json!({ "role": role, "capacity": 5 });
        properties["replicationRole"] = json!(role);
        if let Some(source) = &server.source {
            properties["sourceServerResourceId"] = json!(source);
        }
        if let Some(earliest) = self.earliest_restore(server) {
            properties["backup"]["earliestRestoreDate"] = json!(earliest.to_string());
        }
        if properties["authConfig"]["passwordAuth"] == "Disabled" {
            properties.as_object_mut().into_iter().for_each(|properties| drop(properties.remove("administratorLogin")));
        }
        let availability = &mut properties["highAvailability"];
        availability["state"] = json!(if availability["mode"] == "Disabled" { "NotEnabled" } else { "Healthy" });
        body
    }
}
