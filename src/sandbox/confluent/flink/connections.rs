//! Connections to outside services, none of which is ever called.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Place;
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::replies::{error, page};
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Timeline, Trigger};

#[derive(Serialize, Deserialize)]
struct Connection {
    uid: String,
    version: u64,
    connection_type: String,
    endpoint: String,
    /// Their names. The values are never kept.
    credentials: Vec<String>,
    timeline: Timeline,
}

pub(super) fn handle(cloud: &mut Cloud, place: &Place, name: Option<&str>) -> Option<Result<Reply, Reply>> {
    let collection = place.collection("connections");
    let find = |cloud: &Cloud, name: &str, view| {
        cloud.get::<Connection>(&collection, name, view).ok_or_else(|| error(404, "Connection not found"))
    };
    Some(match (place.request.method.as_str(), name) {
        ("GET", None) => {
            let all = cloud.list::<Connection>(&collection, View::Lagging).into_iter();
            let all = all.map(|(name, it)| (name.clone(), shown(cloud, place, &name, &it)));
            page(place.request, "sql/v1", "Connection", all.collect())
        }
        ("GET", Some(name)) => {
            find(cloud, name, View::Lagging).map(|it| Reply::json(200, &shown(cloud, place, name, &it)))
        }
        ("POST", None) => place.new_name().and_then(|name| match find(cloud, name, View::Current) {
            Ok(_) => Err(error(409, &format!("Connection {name} already exists"))),
            Err(_) => write(cloud, place, name, None).map(|it| Reply::json(201, &shown(cloud, place, name, &it))),
        }),
        ("PUT", Some(name)) => find(cloud, name, View::Current)
            .and_then(|it| write(cloud, place, name, Some(it)))
            .map(|_| Reply::empty(200)),
        ("DELETE", Some(name)) => find(cloud, name, View::Current).map(|_| {
            cloud.remove(&collection, name);
            Reply::empty(200)
        }),
        _ => return None,
    })
}

fn write(cloud: &mut Cloud, place: &Place, name: &str, earlier: Option<Connection>) -> Result<Connection, Reply> {
    let spec = &place.request.body["spec"];
    let field = |key: &str, was: Option<&String>| match (spec[key].as_str(), was) {
        (Some(given), Some(was)) if given != was => Err(error(400, &format!("spec.{key} is immutable"))),
        (given, was) => {
            given.map(String::from).or(was.cloned()).ok_or_else(|| error(400, &format!("spec.{key} is required")))
        }
    };
    let connection_type = field("connection_type", earlier.as_ref().map(|it| &it.connection_type))?;
    let endpoint = field("endpoint", earlier.as_ref().map(|it| &it.endpoint))?;
    let data = spec["auth_data"]["data"].as_str().filter(|_| spec["auth_data"]["kind"] == "PlaintextProvider");
    let data = data.and_then(|data| serde_json::from_str::<BTreeMap<String, String>>(data).ok());
    let credentials = data.ok_or_else(|| error(400, "spec.auth_data is required, with its data as JSON"))?;
    earlier.iter().try_for_each(|earlier| place.require_version(earlier.version))?;
    let trigger = if earlier.is_some() { Trigger::Update } else { Trigger::Create };
    let (uid, version) = earlier.map_or_else(|| (cloud.next_id("connection-"), 1), |it| (it.uid, it.version + 1));
    let timeline = cloud.begin_timeline(&format!("FlinkConnection/{name}"), trigger, &[("ACTIVE", Duration::ZERO)]);
    let connection = Connection {
        uid,
        version,
        connection_type,
        endpoint,
        credentials: credentials.into_keys().collect(),
        timeline,
    };
    cloud.put(&place.collection("connections"), name, &connection);
    Ok(connection)
}

fn shown(cloud: &Cloud, place: &Place, name: &str, connection: &Connection) -> Value {
    let stage = cloud.stage(&format!("FlinkConnection/{name}"), &connection.timeline);
    json!({
        "api_version": "sql/v1",
        "kind": "Connection",
        "metadata": place.metadata("connections", name, &connection.uid, connection.version),
        "name": name,
        "spec": { "connection_type": connection.connection_type, "endpoint": connection.endpoint },
        "status": { "phase": stage.state, "detail": stage.message },
    })
}
