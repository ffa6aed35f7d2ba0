use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::kafka_rest::{Alteration, Alterations, Cluster, broker_refusal, error, parse};
use super::topic_configs::{self, SERVER_OVERRIDES};
use super::{linking, self_managed};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::Reply;

const REPLICATION_FACTOR: u32 = 3;
const USUAL_PARTITIONS: u32 = 6;

#[derive(Default, Serialize, Deserialize)]
struct Topic {
    partitions: u32,
    /// The usual one unless given.
    replication_factor: Option<u32>,
    overrides: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Creation {
    topic_name: String,
    partitions_count: Option<i32>,
    replication_factor: Option<u32>,
    configs: Option<Vec<Alteration>>,
    #[serde(default)]
    validate_only: bool,
}

#[derive(Deserialize)]
struct Growth {
    partitions_count: u32,
}

pub fn handle(cloud: &mut Cloud, cluster: &Cluster, route: &[&str]) -> Option<Reply> {
    let topics = cluster.collection("topics");
    let config_list = |rows| cluster.list("KafkaTopicConfigList", Vec::into_iter(rows));
    let reply = match (cluster.request.method.as_str(), route) {
        ("GET", ["topics"]) => {
            let all = cloud.list::<Topic>(&topics, View::Lagging).into_iter();
            Ok(cluster.list("KafkaTopicList", all.map(|(name, topic)| row(cluster, &name, &topic).to_string())))
        }
        ("GET", ["topics", "-", "configs"]) => {
            let all = cloud.list::<Topic>(&topics, View::Lagging).into_iter();
            Ok(cluster.list(
                "KafkaTopicConfigList",
                all.flat_map(|(name, topic)| topic_configs::rows(cluster, &name, &topic.overrides)),
            ))
        }
        ("GET", ["topics", "-", "partitions", "-", "reassignment"]) if self_managed::is(cluster) => {
            Ok(cluster.list("KafkaReassignmentList", std::iter::empty()))
        }
        ("POST", ["topics"]) => create(cloud, cluster),
        ("GET", ["topics", name]) => {
            find(cloud, cluster, name, View::Lagging).map(|topic| Reply::json(200, &row(cluster, name, &topic)))
        }
        ("GET", ["topics", name, "configs"]) => find(cloud, cluster, name, View::Lagging)
            .map(|topic| config_list(topic_configs::rows(cluster, name, &topic.overrides))),
        ("GET", ["topics", name, "default-configs"]) if !self_managed::is(cluster) => {
            let name = json!(name).to_string();
            Ok(config_list(topic_configs::rows(cluster, &name[1..name.len() - 1], &BTreeMap::new())))
        }
        ("POST", ["topics", name, "configs:alter"]) => alter(cloud, cluster, name),
        ("PATCH", ["topics", name]) => grow(cloud, cluster, name),
        ("DELETE", ["topics", name]) => find(cloud, cluster, name, View::Current).map(|_| {
            cloud.remove(&topics, name);
            linking::forget_mirror(cloud, cluster, name);
            Reply::empty(204)
        }),
        _ => return None,
    };
    Some(reply.unwrap_or_else(|refusal| refusal))
}

fn find(cloud: &Cloud, cluster: &Cluster, name: &str, view: View) -> Result<Topic, Reply> {
    cloud
        .get(&cluster.collection("topics"), name, view)
        .ok_or_else(|| error(40403, "This server does not host this topic-partition."))
}

fn require_free(cloud: &Cloud, cluster: &Cluster, name: &str) -> Result<(), Reply> {
    if find(cloud, cluster, name, View::Current).is_ok() {
        return Err(broker_refusal(&format!("Topic '{name}' already exists.")));
    }
    if find(cloud, cluster, name, View::Lagging).is_ok() {
        return Err(broker_refusal(&format!("Topic '{name}' is marked for deletion.")));
    }
    Ok(())
}

/// Makes the topic of a mirror, like its source, and returns its number of partitions.
pub fn copy(cloud: &mut Cloud, from: &Cluster, source: &str, to: &Cluster, name: &str) -> Result<u32, Reply> {
    require_free(cloud, to, name)?;
    // A source that the specs only refer to is there from the start.
    let topic = find(cloud, from, source, View::Current)
        .unwrap_or_else(|_| Topic { partitions: USUAL_PARTITIONS, ..Topic::default() });
    cloud.put(&to.collection("topics"), name, &topic);
    Ok(topic.partitions)
}

fn find_writable(cloud: &Cloud, cluster: &Cluster, name: &str) -> Result<Topic, Reply> {
    if linking::is_mirroring(cloud, cluster, name) {
        return Err(broker_refusal(&format!("Cannot modify the mirror topic '{name}'.")));
    }
    find(cloud, cluster, name, View::Current)
}

fn row(cluster: &Cluster, name: &str, topic: &Topic) -> Value {
    let url = cluster.url(&format!("topics/{name}"));
    json!({
        "kind": "KafkaTopic",
        "metadata": { "self": url, "resource_name": format!("crn:///kafka={}/topic={name}", cluster.id) },
        "cluster_id": cluster.id,
        "topic_name": name,
        "is_internal": false,
        "replication_factor": if topic.partitions == 0 { 0 } else { topic.replication_factor.unwrap_or(REPLICATION_FACTOR) },
        "partitions_count": topic.partitions,
        "partitions": { "related": format!("{url}/partitions") },
        "configs": { "related": format!("{url}/configs") },
        "partition_reassignments": { "related": format!("{url}/partitions/-/reassignment") },
    })
}

fn create(cloud: &mut Cloud, cluster: &Cluster) -> Result<Reply, Reply> {
    let Creation { topic_name: name, partitions_count, replication_factor, configs, validate_only } =
        parse(&cluster.request.body)?;
    let legal = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if !legal || !(1..=249).contains(&name.len()) || name == "." || name == ".." {
        return Err(error(42206, "Payload error. Invalid topic name."));
    }
    require_free(cloud, cluster, &name)?;
    // Metrics spell a dot as an underscore, so Kafka keeps such names apart.
    let (spellings, spelling) = (cluster.collection("topic-spellings"), name.replace('.', "_"));
    let alike = cloud.get::<String>(&spellings, &spelling, View::Current);
    if let Some(other) = alike.filter(|other| find(cloud, cluster, other, View::Current).is_ok()) {
        return Err(broker_refusal(&format!("Topic '{name}' collides with existing topic: {other}")));
    }
    let confluent = !self_managed::is(cluster);
    if confluent && replication_factor.is_some_and(|factor| factor != REPLICATION_FACTOR) {
        return Err(broker_refusal("Topic replication factor must be 3"));
    }
    let partitions = partitions_count.map_or(Ok(USUAL_PARTITIONS), u32::try_from).ok().filter(|count| *count > 0);
    let mut topic = Topic {
        partitions: partitions
            .ok_or_else(|| broker_refusal("Number of partitions was set to an invalid non-positive value."))?,
        replication_factor,
        overrides: SERVER_OVERRIDES
            .iter()
            .filter(|_| confluent)
            .map(|(name, value)| ((*name).to_owned(), (*value).to_owned()))
            .collect(),
    };
    let mut editable = configs.into_iter().flatten().filter(|config| !topic_configs::is_fixed(cluster, &config.name));
    editable.try_for_each(|config| set(cluster, &mut topic, config))?;
    require_consistent(&topic)?;
    if !validate_only {
        if spelling.contains('_') {
            cloud.put(&spellings, &spelling, &name);
        }
        cloud.put(&cluster.collection("topics"), &name, &topic);
    }
    // The real reply can carry zero for both counts.
    Ok(Reply::json(if validate_only { 200 } else { 201 }, &row(cluster, &name, &Topic::default())))
}

fn require_consistent(topic: &Topic) -> Result<(), Reply> {
    topic_configs::conflict(&topic.overrides).map_or(Ok(()), |conflict| Err(broker_refusal(&conflict)))
}

fn set(cluster: &Cluster, topic: &mut Topic, Alteration { name, value, operation }: Alteration) -> Result<(), Reply> {
    match value.filter(|_| operation.as_deref() != Some("DELETE")) {
        Some(value) => {
            topic_configs::objection(cluster, &name, &value)
                .map_or(Ok(()), |objection| Err(broker_refusal(&objection)))?;
            topic.overrides.insert(name, value)
        }
        None => topic.overrides.remove(&name),
    };
    Ok(())
}

fn alter(cloud: &mut Cloud, cluster: &Cluster, name: &str) -> Result<Reply, Reply> {
    let Alterations { data, validate_only } = parse(&cluster.request.body)?;
    let mut topic = find_writable(cloud, cluster, name)?;
    let confluent = !self_managed::is(cluster);
    for alteration in data {
        if confluent && !topic_configs::is_known(cluster, &alteration.name) {
            return Err(error(
                404,
                &format!("Config {} cannot be found for TOPIC {name} in cluster {}.", alteration.name, cluster.id),
            ));
        }
        let deletes_only = topic.overrides.get("cleanup.policy").is_none_or(|policy| policy == "delete");
        if confluent
            && alteration.name == "cleanup.policy"
            && deletes_only
            && alteration.value.as_ref().is_some_and(|policy| policy.contains(','))
        {
            return Err(broker_refusal(
                "Altering topic configuration 'cleanup.policy' from `delete` to `compact,delete` is not allowed.",
            ));
        }
        set(cluster, &mut topic, alteration)?;
    }
    require_consistent(&topic)?;
    if !validate_only {
        cloud.put(&cluster.collection("topics"), name, &topic);
    }
    Ok(Reply::empty(204))
}

fn grow(cloud: &mut Cloud, cluster: &Cluster, name: &str) -> Result<Reply, Reply> {
    let Growth { partitions_count: wanted } = parse(&cluster.request.body)?;
    let topic = find_writable(cloud, cluster, name)?;
    match topic.partitions {
        current if current == wanted => Err(broker_refusal(&format!("Topic already has {current} partition(s)."))),
        current if current > wanted => Err(broker_refusal(&format!(
            "The topic {name} currently has {current} partition(s); {wanted} would not be an increase."
        ))),
        _ => {
            let grown = Topic { partitions: wanted, ..topic };
            cloud.put(&cluster.collection("topics"), name, &grown);
            Ok(Reply::json(200, &row(cluster, name, &grown)))
        }
    }
}
