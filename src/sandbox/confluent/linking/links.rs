use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{mirrors, only_validates};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::kafka_rest::{Alteration, Alterations, Cluster, broker_refusal, error, parse};
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Stage, Timeline, Trigger};

const DEFAULTS: [(&str, &str); 9] = [
    ("acl.sync.enable", "false"),
    ("acl.sync.ms", "5000"),
    ("auto.create.mirror.topics.enable", "false"),
    ("cluster.link.paused", "false"),
    ("connection.mode", "OUTBOUND"),
    ("consumer.offset.sync.enable", "false"),
    ("consumer.offset.sync.ms", "30000"),
    ("link.mode", "DESTINATION"),
    ("topic.config.sync.ms", "5000"),
];
const FIXED: [&str; 3] = ["link.mode", "connection.mode", "cluster.link.prefix"];

#[derive(Serialize, Deserialize)]
pub struct Link {
    id: String,
    /// The cluster at its other end, which for the source's half of a link is the destination.
    pub source: String,
    /// A secret's value is not kept.
    configs: BTreeMap<String, Option<String>>,
    timeline: Timeline,
}

#[derive(Deserialize)]
struct Creation {
    source_cluster_id: Option<String>,
    destination_cluster_id: Option<String>,
    remote_cluster_id: Option<String>,
    #[serde(default)]
    configs: Vec<Alteration>,
}

impl Link {
    fn new(cloud: &Cloud, name: &str, source: String) -> Self {
        let timeline = cloud.begin_timeline(&resource(name), Trigger::Create, &[("ACTIVE", Duration::ZERO)]);
        Self { id: format!("{:022x}", cloud.now), source, configs: BTreeMap::new(), timeline }
    }

    pub fn config(&self, key: &str) -> Option<&str> {
        self.configs.get(key)?.as_deref()
    }

    pub fn mode(&self) -> &str {
        self.config("link.mode").unwrap_or("DESTINATION")
    }

    pub fn stage(&self, cloud: &Cloud, name: &str) -> Stage {
        let mut stage = cloud.stage(&resource(name), &self.timeline);
        if self.config("cluster.link.paused") == Some("true") {
            stage.state = "PAUSED".into();
        }
        stage
    }

    fn set(&mut self, Alteration { name, value, operation }: Alteration) -> Result<(), Reply> {
        let Some(value) = value.filter(|_| operation.as_deref() != Some("DELETE")) else {
            self.configs.remove(&name);
            return Ok(());
        };
        let valid = match name.rsplit('.').next() {
            Some("enable" | "paused") => value.parse::<bool>().is_ok(),
            Some("ms") => value.parse::<u32>().is_ok(),
            Some("filters") => serde_json::from_str::<Value>(&value).is_ok_and(|filters| filters.is_object()),
            _ => true,
        };
        if !valid {
            return Err(broker_refusal(&format!("Invalid value {value} for configuration {name}")));
        }
        let secret = ["sasl.jaas.config", ".password", "ssl.keystore.key"].iter().any(|end| name.ends_with(end));
        self.configs.insert(name, Some(value).filter(|_| !secret));
        Ok(())
    }
}

fn resource(name: &str) -> String {
    format!("ClusterLink/{name}")
}

pub fn handle(cloud: &mut Cloud, cluster: &Cluster, route: &[&str]) -> Option<Result<Reply, Reply>> {
    Some(match (cluster.request.method.as_str(), route) {
        ("GET", []) => {
            let all = cloud.list::<Link>(&cluster.collection("links"), View::Lagging).into_iter();
            Ok(cluster.list("KafkaLinkDataList", all.map(|(name, link)| row(cloud, cluster, &name, &link).to_string())))
        }
        ("GET", [name]) => {
            find(cloud, cluster, name, View::Lagging).map(|link| Reply::json(200, &row(cloud, cluster, name, &link)))
        }
        ("GET", [name, "configs"]) => {
            find(cloud, cluster, name, View::Lagging).map(|link| configs(cluster, name, &link))
        }
        ("POST", []) => create(cloud, cluster),
        ("PUT", [name, "configs:alter"]) => alter(cloud, cluster, name),
        ("DELETE", [name]) => delete(cloud, cluster, name),
        _ => return None,
    })
}

pub fn find(cloud: &Cloud, cluster: &Cluster, name: &str, view: View) -> Result<Link, Reply> {
    let link = cloud.get(&cluster.collection("links"), name, view);
    link.ok_or_else(|| error(404, &format!("Cluster link '{name}' does not exist.")))
}

/// A link that the specs only refer to is there from the start.
pub fn find_or_assume(cloud: &mut Cloud, cluster: &Cluster, name: &str) -> Result<Link, Reply> {
    let was_deleted = cloud.get::<bool>(&cluster.collection("deleted-links"), name, View::Current).is_some();
    if !was_deleted && find(cloud, cluster, name, View::Current).is_err() {
        let mut link = Link::new(cloud, name, "lkc-elsewhere".into());
        link.configs.insert("bootstrap.servers".into(), Some("elsewhere.invalid:9092".into()));
        cloud.put(&cluster.collection("links"), name, &link);
    }
    find(cloud, cluster, name, View::Current)
}

fn row(cloud: &Cloud, cluster: &Cluster, name: &str, link: &Link) -> Value {
    let stage = link.stage(cloud, name);
    let failing = matches!(stage.state.as_str(), "UNAVAILABLE" | "FAILED");
    json!({
        "kind": "KafkaLinkData",
        "metadata": { "self": cluster.url(&format!("links/{name}")) },
        "source_cluster_id": Some(&link.source).filter(|_| link.mode() == "DESTINATION"),
        "destination_cluster_id": Some(&link.source).filter(|_| link.mode() == "SOURCE"),
        "remote_cluster_id": link.source,
        "link_name": name,
        "cluster_link_id": link.id,
        "topic_names": Vec::from_iter(mirrors::of_link(cloud, cluster, name, View::Lagging).map(|(topic, _)| topic)),
        "link_state": stage.state,
        "link_error": if failing { "BOOTSTRAP_TCP_CONNECTION_FAILED_ERROR" } else { "NO_ERROR" },
        "link_error_message": Some(&stage.message).filter(|message| !message.is_empty()),
    })
}

fn configs(cluster: &Cluster, name: &str, link: &Link) -> Reply {
    let set = link.configs.iter().map(|(key, value)| (key.as_str(), value.as_deref(), false));
    let unset = DEFAULTS.into_iter().filter(|(key, _)| !link.configs.contains_key(*key));
    let rows = set.chain(unset.map(|(key, value)| (key, Some(value), true))).map(|(key, value, is_default)| {
        json!({
            "kind": "KafkaLinkConfigData",
            "metadata": { "self": cluster.url(&format!("links/{name}/configs/{key}")) },
            "cluster_id": cluster.id,
            "link_name": name,
            "name": key,
            "value": value,
            "is_default": is_default,
            "is_read_only": false,
            "is_sensitive": value.is_none(),
            "source": if is_default { "DEFAULT_CONFIG" } else { "DYNAMIC_CLUSTER_LINK_CONFIG" },
            "synonyms": [],
        })
        .to_string()
    });
    cluster.list("KafkaLinkConfigDataList", rows)
}

fn save(cloud: &mut Cloud, cluster: &Cluster, name: &str, link: &Link) -> Reply {
    if !only_validates(cluster) {
        cloud.put(&cluster.collection("links"), name, link);
    }
    Reply::empty(204)
}

fn create(cloud: &mut Cloud, cluster: &Cluster) -> Result<Reply, Reply> {
    let Creation { source_cluster_id, destination_cluster_id, remote_cluster_id, configs } =
        parse(&cluster.request.body)?;
    let name = cluster.request.parameter("link_name").ok_or_else(|| error(400, "link_name is required"))?;
    let from_source =
        configs.iter().any(|config| config.name == "link.mode" && config.value.as_deref() == Some("SOURCE"));
    let named = if from_source { destination_cluster_id } else { source_cluster_id };
    let source = named.or(remote_cluster_id).ok_or_else(|| error(400, "A remote cluster is required"))?;
    if source == cluster.id {
        return Err(broker_refusal("A cluster cannot be linked to itself."));
    }
    let mut link = Link::new(cloud, &name, source);
    configs.into_iter().try_for_each(|config| link.set(config))?;
    // The two halves of a link share its id.
    let other_half = find(cloud, &Cluster { id: &link.source, request: cluster.request }, &name, View::Current);
    if let Some(half) = other_half.ok().filter(|half| half.source == cluster.id && link.mode() != "DESTINATION") {
        link.id = half.id;
    }
    if find(cloud, cluster, &name, View::Current).is_ok() {
        return Err(broker_refusal(&format!("Cluster link '{name}' already exists.")));
    }
    Ok(save(cloud, cluster, &name, &link))
}

fn alter(cloud: &mut Cloud, cluster: &Cluster, name: &str) -> Result<Reply, Reply> {
    let mut link = find(cloud, cluster, name, View::Current)?;
    for alteration in parse::<Alterations>(&cluster.request.body)?.data {
        if FIXED.contains(&alteration.name.as_str()) {
            return Err(broker_refusal(&format!("The configuration {} cannot be updated.", alteration.name)));
        }
        link.set(alteration)?;
    }
    Ok(save(cloud, cluster, name, &link))
}

fn delete(cloud: &mut Cloud, cluster: &Cluster, name: &str) -> Result<Reply, Reply> {
    find(cloud, cluster, name, View::Current)?;
    let topics: Vec<_> = mirrors::of_link(cloud, cluster, name, View::Current).map(|(topic, _)| topic).collect();
    if let Some(topic) = topics.iter().find(|topic| mirrors::is_mirroring(cloud, cluster, topic)) {
        return Err(broker_refusal(&format!("Cluster link '{name}' is in use by the mirror topic '{topic}'.")));
    }
    topics.iter().for_each(|topic| mirrors::forget_mirror(cloud, cluster, topic));
    cloud.remove(&cluster.collection("links"), name);
    cloud.put(&cluster.collection("deleted-links"), name, &true);
    Ok(Reply::empty(200))
}
