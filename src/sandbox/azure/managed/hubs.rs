//! Event hubs. A write is over at once, and a PUT resets what it leaves out.

use serde_json::{Value, json};

use super::{HUBS, Resource, merge, require_objects, without};
use crate::sandbox::azure::{Answer, Call, error, no_route, require};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

/// What Azure gives as the days of a compacted hub. It is beyond the int64 that its contract promises.
const ENDLESS_DAYS: u64 = 9_223_372_036_854_776_000;

fn as_read(hub: &Resource) -> Value {
    let mut body = hub.describe(HUBS);
    let count = body["properties"]["partitionCount"].as_u64().unwrap_or_default();
    body["properties"]["partitionIds"] = (0..count).map(|id| id.to_string()).collect();
    body
}

/// Both forms of retention come back, whichever was given.
fn properties_from(given: &Value, most_hours: i64) -> Result<Value, Reply> {
    require_objects(given, &["", "/retentionDescription"])?;
    let days = &given["messageRetentionInDays"];
    require(days.is_null() || days.is_i64(), "messageRetentionInDays is not a 64-bit integer.")?;
    let mut properties =
        json!({ "partitionCount": 4, "status": "Active", "retentionDescription": { "cleanupPolicy": "Delete" } });
    merge(&mut properties, &without(given, &["partitionIds", "createdAt", "updatedAt"]));
    let retention = &mut properties["retentionDescription"];
    let days = if retention["cleanupPolicy"] == "Compact" {
        retention["retentionTimeInHours"] = json!(-1);
        ENDLESS_DAYS
    } else {
        let hours = retention["retentionTimeInHours"].as_i64().or(days.as_i64().map(|days| days.saturating_mul(24)));
        let hours = hours.unwrap_or(most_hours.min(168));
        require((1..=most_hours).contains(&hours), "The retention is beyond the namespace's tier.")?;
        retention["retentionTimeInHours"] = json!(hours);
        hours.unsigned_abs().div_ceil(24)
    };
    properties["messageRetentionInDays"] = json!(days);
    Ok(properties)
}

impl Call<'_> {
    pub(super) fn on_hubs(&mut self, namespace: &Resource, route: &[&str]) -> Answer {
        let id = format!("{}/eventhubs/{}", namespace.id, route.first().unwrap_or(&""));
        match (self.request.method.as_str(), route) {
            ("GET", []) => self.page(self.children(HUBS, namespace, View::Lagging).iter().map(as_read)),
            ("GET", [_]) => Ok(Reply::json(200, &as_read(&self.existing(HUBS, &id)?))),
            ("PUT", [_]) => self.put_hub(namespace, &id),
            ("DELETE", [_]) if self.resource(HUBS, &id, View::Current).is_none() => Ok(Reply::empty(204)),
            ("DELETE", [_]) => {
                self.require_quiet(namespace)?;
                self.cloud.remove(HUBS.stored_in, &id.to_lowercase());
                self.remove_all_within(&id);
                Ok(Reply::empty(200))
            }
            _ => Err(no_route()),
        }
    }

    fn put_hub(&mut self, namespace: &Resource, id: &str) -> Answer {
        self.require_quiet(namespace)?;
        let (most_partitions, most_hours, is_shared) = match namespace.text("/sku/name") {
            _ if !namespace.text("/properties/clusterArmId").is_empty() => (1024, 2160, false),
            "Premium" => (100, 2160, false),
            "Basic" => (32, 24, true),
            _ => (32, 168, true),
        };
        let properties = properties_from(&self.request.body["properties"], most_hours)?;
        let count = properties["partitionCount"].as_u64().unwrap_or_default();
        require((1..=most_partitions).contains(&count), "The partitions are beyond the namespace's tier.")?;
        let mut hub = match self.resource(HUBS, id, View::Current) {
            Some(hub) => {
                let before = &hub.body["properties"];
                let had = before["partitionCount"].as_u64().unwrap_or_default();
                require(count == had || (count > had && !is_shared), "The partitions cannot be changed so.")?;
                let policy = |of: &Value| of["retentionDescription"]["cleanupPolicy"].clone();
                require(policy(before) == policy(&properties), "The cleanup policy cannot be changed.")?;
                hub
            }
            None if is_shared && self.children(HUBS, namespace, View::Current).len() >= 10 => {
                return Err(error(409, "Conflict", "The namespace has reached its quota of event hubs."));
            }
            None => Resource::new(id, json!({ "location": namespace.text("/location") })),
        };
        hub.body["properties"] = properties;
        self.keep(HUBS, &hub);
        Ok(Reply::json(200, &as_read(&hub)))
    }
}
