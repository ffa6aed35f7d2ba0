//! The dynamic settings of a cluster and of its three brokers. They have no effect on its topics.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::kafka_rest::{Alteration, Alterations, Cluster, broker_refusal, error, parse};
use super::self_managed;
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::Reply;

const BROKERS: [u64; 3] = [1, 2, 3];
const MIN_IN_SYNC: &str = "min.insync.replicas";
const OF_CLUSTER: &str = "DYNAMIC_DEFAULT_BROKER_CONFIG";

/// The usual ones of Kafka 4.1, with their defaults. A test holds them against a real broker.
const DYNAMIC: [(&str, Option<&str>); 18] = [
    ("background.threads", Some("10")),
    ("compression.type", Some("producer")),
    ("log.cleaner.delete.retention.ms", Some("86400000")),
    ("log.cleaner.max.compaction.lag.ms", Some("9223372036854775807")),
    ("log.cleaner.threads", Some("1")),
    ("log.cleanup.policy", Some("delete")),
    ("log.retention.bytes", Some("-1")),
    ("log.retention.ms", None),
    ("log.roll.ms", None),
    ("log.segment.bytes", Some("1073741824")),
    ("max.connections", Some("2147483647")),
    ("max.connections.per.ip", Some("2147483647")),
    ("message.max.bytes", Some("1048588")),
    (MIN_IN_SYNC, Some("1")),
    ("num.io.threads", Some("8")),
    ("num.network.threads", Some("3")),
    ("num.replica.fetchers", Some("1")),
    ("unclean.leader.election.enable", Some("false")),
];
const STATIC: [(&str, Option<&str>); 5] = [
    ("auto.create.topics.enable", Some("true")),
    ("default.replication.factor", Some("1")),
    ("delete.topic.enable", Some("true")),
    ("log.retention.hours", Some("168")),
    ("num.partitions", Some("1")),
];

/// A value that is hidden is not kept.
type Level = BTreeMap<String, Option<String>>;

pub fn handle(cloud: &mut Cloud, cluster: &Cluster, route: &[&str]) -> Option<Reply> {
    let has_brokers = self_managed::is(cluster);
    let broker = |id: &str| id.parse().ok().filter(|id| has_brokers && BROKERS.contains(id));
    Some(match (cluster.request.method.as_str(), route) {
        ("GET", ["brokers"]) if has_brokers => {
            let row = |id| json!({ "kind": "KafkaBroker", "cluster_id": cluster.id, "broker_id": id }).to_string();
            cluster.list("KafkaBrokerList", BROKERS.into_iter().map(row))
        }
        ("GET", ["broker-configs"]) => list(cloud, cluster, None),
        ("GET", ["brokers", id, "configs"]) => list(cloud, cluster, Some(broker(id)?)),
        ("POST", ["broker-configs:alter"]) => alter(cloud, cluster, None),
        ("POST", ["brokers", id, "configs:alter"]) => alter(cloud, cluster, Some(broker(id)?)),
        _ => return None,
    })
}

fn name_of(broker: Option<u64>) -> String {
    broker.map_or_else(|| "cluster".to_owned(), |id| format!("broker-{id}"))
}

fn level(cloud: &Cloud, cluster: &Cluster, broker: Option<u64>, view: View) -> Level {
    let mut level: Level = cloud.get(&cluster.collection("settings"), &name_of(broker), view).unwrap_or_default();
    if broker.is_none() && self_managed::is(cluster) {
        level.entry(MIN_IN_SYNC.into()).or_insert(Some("1".into()));
    }
    level
}

/// Kafka hides passwords, and the value of any key that it does not know.
fn is_hidden(key: &str) -> bool {
    let mut known = DYNAMIC.iter().chain(&STATIC).map(|(known, _)| *known);
    let is_known = known.any(|known| key == known || (key.starts_with("listener.name.") && key.ends_with(known)));
    !is_known && !key.ends_with(".replication.throttled.rate") && !key.ends_with(".location")
}

fn list(cloud: &Cloud, cluster: &Cluster, broker: Option<u64>) -> Reply {
    let mut rows = BTreeMap::new();
    for (key, value) in DYNAMIC.iter().chain(&STATIC).filter(|_| broker.is_some()) {
        rows.insert((*key).to_owned(), (value.map(String::from), "DEFAULT_CONFIG"));
    }
    for (at, source) in [(None, OF_CLUSTER)].into_iter().chain(broker.map(|id| (Some(id), "DYNAMIC_BROKER_CONFIG"))) {
        rows.extend(level(cloud, cluster, at, View::Lagging).into_iter().map(|(key, value)| (key, (value, source))));
    }
    let kind = if broker.is_some() { "KafkaBrokerConfig" } else { "KafkaClusterConfig" };
    let row = |(key, (value, source)): (String, (Option<String>, &str))| {
        let mut row = json!({
            "kind": kind,
            "metadata": { "self": format!("{}{}/{key}", cluster.request.origin, cluster.request.path) },
            "cluster_id": cluster.id,
            "name": key,
            "value": value,
            "is_default": source == "DEFAULT_CONFIG",
            "is_read_only": self_managed::is(cluster) && DYNAMIC.iter().all(|(known, _)| *known != key),
            "is_sensitive": is_hidden(&key),
            "source": source,
            "synonyms": [{ "name": key, "value": value, "source": source }],
        });
        let (field, place) = broker.map_or(("config_type", Value::from("BROKER")), |id| ("broker_id", id.into()));
        row[field] = place;
        row.to_string()
    };
    cluster.list(&format!("{kind}List"), rows.into_iter().map(row))
}

/// Like Kafka REST, it ignores `validate_only`.
fn alter(cloud: &mut Cloud, cluster: &Cluster, broker: Option<u64>) -> Reply {
    let mut level = match altered(cloud, cluster, broker) {
        Ok(level) => level,
        Err(refusal) => return refusal,
    };
    level.retain(|key, value| (broker, key.as_str(), value.as_deref()) != (None, MIN_IN_SYNC, Some("1")));
    match level.is_empty() {
        true => cloud.remove(&cluster.collection("settings"), &name_of(broker)),
        false => cloud.put(&cluster.collection("settings"), &name_of(broker), &level),
    }
    Reply::empty(204)
}

/// What the level would hold after the request.
pub fn altered(cloud: &Cloud, cluster: &Cluster, broker: Option<u64>) -> Result<Level, Reply> {
    let mut level = level(cloud, cluster, broker, View::Current);
    for Alteration { name, value, operation } in parse::<Alterations>(&cluster.request.body)?.data {
        let value = match operation.as_deref() {
            Some("DELETE") => None,
            _ => Some(value.ok_or_else(|| error(400, &format!("Null value not supported for : {name}")))?),
        };
        if let Some(refusal) = refusal(broker, &name, value.as_deref()).filter(|_| self_managed::is(cluster)) {
            return Err(broker_refusal(&refusal));
        }
        match value {
            Some(value) => level.insert(name.clone(), (!is_hidden(&name)).then_some(value)),
            None => level.remove(&name),
        };
    }
    Ok(level)
}

fn refusal(broker: Option<u64>, key: &str, value: Option<&str>) -> Option<String> {
    let Some(value) = value else {
        let is_pinned = broker.is_none() && key == MIN_IN_SYNC;
        return is_pinned.then(|| format!("Cluster-level {key} cannot be removed while ELR is enabled."));
    };
    let default = DYNAMIC.iter().find(|(known, _)| *known == key).map(|(_, default)| default.unwrap_or("0"));
    let is_number = |text: &str| text.parse::<i64>().is_ok();
    if STATIC.iter().any(|(known, _)| *known == key) {
        Some(format!("Cannot update these configs dynamically: Set({key})"))
    } else if broker.is_some() && key == MIN_IN_SYNC {
        Some(format!("Broker-level {key} cannot be altered while ELR is enabled."))
    } else if broker.is_none() && key.starts_with("listener.name.") && key.contains(".ssl.") {
        Some(format!("Cannot update these configs at default cluster level, broker id must be specified: Set({key})"))
    } else {
        (default.is_some_and(is_number) && !is_number(value))
            .then(|| format!("Invalid value {value} for configuration {key}: Not a number"))
    }
}
