//! Flink's regional gateway. Any environment and compute pool that a request names exists, until it is deleted.

mod connections;
mod statements;

use serde_json::{Value, json};

use super::replies::{error, forbidden, is_deleted};
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::{Reply, Request};

/// One environment in one region.
struct Place<'r> {
    request: &'r Request,
    organization: &'r str,
    environment: &'r str,
}

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    let route = request.route();
    let ["sql", "v1", "organizations", organization, "environments", environment, rest @ ..] = route.as_slice() else {
        return None;
    };
    if request.header("authorization").is_none() {
        return Some(error(401, "Unauthorized"));
    } else if is_deleted(cloud, environment) {
        return Some(forbidden());
    }
    let place = Place { request, organization, environment };
    let reply = match rest {
        ["statements", name @ ..] if name.len() < 2 => statements::handle(cloud, &place, name.first().copied())?,
        ["connections", name @ ..] if name.len() < 2 => connections::handle(cloud, &place, name.first().copied())?,
        _ => return None,
    };
    Some(reply.unwrap_or_else(|refusal| refusal))
}

impl Place<'_> {
    /// Hosts that name no region are all one.
    fn collection(&self, name: &str) -> String {
        let labels: Vec<_> = self.request.host().split('.').collect();
        let cloud = labels.iter().position(|label| ["aws", "gcp", "azure"].contains(label)).filter(|at| *at > 0);
        let region = cloud.map_or_else(|| "anywhere".to_owned(), |at| labels[at - 1..=at].join("."));
        format!("confluent/{}/flink/{region}/{name}", self.environment)
    }

    fn metadata(&self, collection: &str, name: &str, uid: &str, version: u64) -> Value {
        let Self { request, organization, environment } = self;
        let root = format!("{}/sql/v1/organizations/{organization}/environments/{environment}", request.origin);
        json!({ "self": format!("{root}/{collection}/{name}"), "uid": uid, "resource_version": version.to_string() })
    }

    /// The name of what is to be made.
    fn new_name(&self) -> Result<&str, Reply> {
        let name = self.request.body["name"].as_str().filter(|name| (1..=100).contains(&name.len()));
        name.ok_or_else(|| error(400, "name is required, and has at most 100 characters"))
    }

    fn require_version(&self, version: u64) -> Result<(), Reply> {
        match self.request.body["metadata"]["resource_version"].as_str() {
            Some(given) if given.parse() != Ok(version) => Err(error(409, "It has changed since it was fetched")),
            _ => Ok(()),
        }
    }
}
