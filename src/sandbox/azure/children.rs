//! Databases, firewall rules and virtual endpoints.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::server::{DNS_SUFFIX, Endpoint, Server};
use super::{Answer, Call, error, no_route, not_found, require};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

const BUILT_IN: [&str; 3] = ["azure_maintenance", "azure_sys", "postgres"];

impl Call<'_> {
    fn read_children(
        &self,
        server: &Server,
        collection: &str,
        all: &BTreeMap<String, Value>,
        route: &[&str],
    ) -> Answer {
        let describe = |(name, properties): (&String, &Value)| server.describe_child(collection, name, properties);
        match route {
            [] => self.page(all.iter().map(describe)),
            [name] => Ok(Reply::json(200, &describe(all.get_key_value(*name).ok_or_else(|| not_found(name))?))),
            _ => Err(no_route()),
        }
    }

    /// The server takes no other write meanwhile, although it reads as ready.
    pub fn change_child(&mut self, name: &str, server: Server) -> Answer {
        self.change(name, seconds(10), "Ready", vec![server])
    }

    pub fn on_databases(&mut self, mut server: Server, route: &[&str]) -> Answer {
        let with_defaults = |given: &Value| {
            let or = |key: &str, usual| given[key].as_str().unwrap_or(usual).to_owned();
            json!({ "charset": or("charset", "UTF8").to_uppercase(), "collation": or("collation", "en_US.utf8") })
        };
        let method = self.request.method.as_str();
        if method == "GET" {
            let mut databases = self.primary(&server, View::Lagging).databases;
            databases.extend(BUILT_IN.map(|name| (name.to_owned(), with_defaults(&Value::Null))));
            return self.read_children(&server, "databases", &databases, route);
        }
        require(server.source.is_none(), "A replica is read-only.")?;
        match (method, route) {
            ("PUT", [name]) => {
                let properties = with_defaults(&self.request.body["properties"]);
                let earlier = server.databases.insert((*name).to_owned(), properties.clone());
                require(earlier.is_none_or(|earlier| earlier == properties), "A database cannot be changed.")?;
                self.change_child(name, server)
            }
            ("DELETE", [name]) if server.databases.remove(*name).is_some() => self.change_child(name, server),
            ("DELETE", [_]) => Ok(Reply::empty(204)),
            _ => Err(no_route()),
        }
    }

    pub fn on_rules(&mut self, mut server: Server, route: &[&str]) -> Answer {
        let stored = |name: &str| server.rules.keys().find(|other| other.eq_ignore_ascii_case(name)).cloned();
        let stored = route.first().and_then(|name| stored(name));
        match (self.request.method.as_str(), route, stored) {
            ("GET", [_], Some(name)) => self.read_children(&server, "firewallRules", &server.rules, &[&name]),
            ("GET", ..) => self.read_children(&server, "firewallRules", &server.rules, route),
            ("PUT", [name], stored) => {
                let given = &self.request.body["properties"];
                let address = |key: &str| given[key].as_str()?.parse::<Ipv4Addr>().ok();
                let range = address("startIpAddress").zip(address("endIpAddress"));
                require(range.is_some_and(|(start, end)| start <= end), "The range of addresses is not valid.")?;
                server.rules.insert(stored.unwrap_or_else(|| (*name).to_owned()), given.clone());
                self.change_child(name, server)
            }
            ("DELETE", [_], Some(name)) => {
                server.rules.remove(&name);
                self.change_child(&name, server)
            }
            ("DELETE", [_], None) => Ok(Reply::empty(204)),
            _ => Err(no_route()),
        }
    }

    /// An endpoint is reachable only under the current primary.
    pub fn on_endpoints(&mut self, mut server: Server, route: &[&str]) -> Answer {
        require(server.source.is_none(), "Virtual endpoints are managed on the primary server.")?;
        let named = |endpoint: &Endpoint| route.iter().all(|name| endpoint.name.eq_ignore_ascii_case(name));
        let existing = server.endpoint.clone().filter(named);
        match (self.request.method.as_str(), route, existing) {
            ("GET", [], Some(endpoint)) => self.page([describe_endpoint(&server, &endpoint)]),
            ("GET", [_], Some(endpoint)) => Ok(Reply::json(200, &describe_endpoint(&server, &endpoint))),
            ("GET" | "PATCH", _, None) => Err(not_found(&self.request.path)),
            ("PUT", [_], None) if server.endpoint.is_some() => {
                Err(error(409, "Conflict", "The server has a virtual endpoint already."))
            }
            ("PUT" | "PATCH", [name], _) => {
                let members =
                    self.request.body["properties"]["members"].as_array().filter(|members| members.len() == 1);
                let reader = members.and_then(|members| members[0].as_str()).unwrap_or_default().to_lowercase();
                let is_replica = self.replicas(&server, View::Current).iter().any(|other| other.object.name == reader);
                require(is_replica || reader == server.name, "The one member is the server or a replica of it.")?;
                server.endpoint = Some(Endpoint { name: (*name).to_owned(), reader });
                self.change_child(name, server)
            }
            ("DELETE", [name], Some(_)) => self.change_child(name, Server { endpoint: None, ..server }),
            ("DELETE", [_], None) => Ok(Reply::empty(204)),
            _ => Err(no_route()),
        }
    }
}

fn describe_endpoint(server: &Server, Endpoint { name, reader }: &Endpoint) -> Value {
    let mut members = vec![&server.name, reader];
    members.dedup();
    let hosts = ["writer", "reader"].map(|role| format!("{name}.{role}.{DNS_SUFFIX}"));
    let properties = json!({ "endpointType": "ReadWrite", "virtualEndpoints": hosts, "members": members });
    server.describe_child("virtualendpoints", name, &properties)
}
