//! The errors and pages that the control plane, Flink and Tableflow have in common.

use serde_json::{Value, json};

use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};

/// The collection that holds every id which the control plane has deleted.
pub const DELETED: &str = "confluent/deleted";

pub fn error(status: u16, detail: &str) -> Reply {
    Reply::json(
        status,
        &json!({ "errors": [{ "id": "0", "status": status.to_string(), "detail": detail, "source": {} }] }),
    )
}

pub fn forbidden() -> Reply {
    error(403, "Forbidden Access")
}

/// Whether the control plane has deleted what had this id.
pub fn is_deleted(cloud: &Cloud, id: &str) -> bool {
    cloud.get::<Value>(DELETED, id, View::Current).is_some()
}

/// `all` is in the order of its keys.
pub fn page(request: &Request, version: &str, kind: &str, all: Vec<(String, Value)>) -> Result<Reply, Reply> {
    let size = request.parameter("page_size").map_or(Some(10), |size| size.parse().ok());
    let size: usize = size.filter(|size| (1..=100).contains(size)).ok_or_else(|| error(400, "Invalid page_size"))?;
    let after = request.parameter("page_token").unwrap_or_default();
    let mut rest: Vec<_> = all.into_iter().filter(|(key, _)| *key > after).collect();
    let mut metadata = json!({});
    if rest.len() > size {
        rest.truncate(size);
        metadata["next"] = format!("{}{}?page_token={}", request.origin, request.path, rest[size - 1].0).into();
    }
    Ok(list_reply(version, kind, metadata, rest.into_iter().map(|(_, object)| object).collect()))
}

pub fn list_reply(version: &str, kind: &str, metadata: Value, data: Vec<Value>) -> Reply {
    let kind = format!("{kind}List");
    Reply::json(200, &json!({ "api_version": version, "kind": kind, "metadata": metadata, "data": data }))
}
