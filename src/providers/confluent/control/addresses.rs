//! The addresses of a Kafka cluster, which has a pair of them for each way in.

use serde_json::{Value, json};

use super::object::Object;
use crate::resource::{Health, Level, Live};

const REST: &str = "http_endpoint";
const BOOTSTRAP: &str = "kafka_bootstrap_endpoint";

/// The cluster's main address of this sort, or else that of its first access point.
pub fn endpoint<'c>(cluster: &'c Object, field: &str) -> Option<&'c str> {
    cluster.text(&format!("/spec/{field}")).or_else(|| ways_in(cluster).find_map(|(_, way)| way[field].as_str()))
}

fn ways_in(cluster: &Object) -> impl Iterator<Item = (&String, &Value)> {
    cluster.body["spec"]["endpoints"].as_object().into_iter().flatten()
}

fn outputs(rest: Option<&str>, bootstrap: Option<&str>) -> impl Iterator<Item = (String, String)> + use<> {
    let servers = bootstrap.and_then(|address| address.rsplit("://").next());
    let pair = [("rest_endpoint", rest), ("bootstrap_servers", servers)];
    pair.map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).into_iter().flatten()
}

pub fn note(cluster: &Object, live: &mut Live) {
    live.outputs.extend(outputs(endpoint(cluster, REST), endpoint(cluster, BOOTSTRAP)));
    // One way in is the main address, and needs no list.
    if ways_in(cluster).count() > 1 {
        let pair = |way: &Value| Value::from_iter(outputs(way[REST].as_str(), way[BOOTSTRAP].as_str()));
        let mut all = Value::from_iter(ways_in(cluster).map(|(id, way)| (id, pair(way))));
        all.sort_all_objects();
        live.outputs.insert("endpoints".into(), all.to_string());
    }
    let zones = cluster.body.pointer("/spec/config/zones").filter(|zones| zones.is_array() && **zones != json!([]));
    live.outputs.extend(zones.map(|zones| ("zones".to_owned(), zones.to_string())));
}

/// Gives the outputs of one way in. Replies may have its id without the hyphen.
pub fn choose(cluster: &Object, access_point: &str, live: &mut Live) {
    match ways_in(cluster).find(|(id, _)| id.replace('-', "") == access_point.replace('-', "")) {
        Some((_, way)) => {
            live.set("access_point", access_point);
            live.outputs.extend(outputs(way[REST].as_str(), way[BOOTSTRAP].as_str()));
        }
        None if live.health.level == Level::Ready => {
            let others = Vec::from_iter(ways_in(cluster).map(|(id, _)| id.as_str())).join(", ");
            live.health = Health::new(Level::Pending, "AWAITING_ENDPOINT")
                .saying(format!("it has no address through {access_point} yet, only through: {others}"));
        }
        None => {}
    }
}
