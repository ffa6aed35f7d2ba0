use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{links, only_validates};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::kafka_rest::{Cluster, broker_refusal, error, parse};
use crate::sandbox::confluent::topics;
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Timeline, Trigger};
use crate::units::seconds;

const STOPPED: &str = "STOPPED";
const STOPPING: &str = "PENDING_STOPPED";

#[derive(Serialize, Deserialize)]
pub struct Mirror {
    link: String,
    source: String,
    partitions: u32,
    timeline: Timeline,
}

#[derive(Deserialize)]
struct Creation {
    source_topic_name: String,
    mirror_topic_name: Option<String>,
}

#[derive(Deserialize)]
struct Names {
    mirror_topic_names: Vec<String>,
}

pub fn handle(cloud: &mut Cloud, cluster: &Cluster, route: &[&str]) -> Option<Result<Reply, Reply>> {
    Some(match (cluster.request.method.as_str(), route) {
        ("GET", [link, "mirrors"]) => {
            let rows =
                of_link(cloud, cluster, link, View::Lagging).map(|(name, mirror)| row(cloud, cluster, &name, &mirror));
            Ok(cluster.list("KafkaMirrorDataList", rows.map(|row| row.to_string())))
        }
        ("GET", [link, "mirrors", name]) => find(cloud, cluster, link, name, View::Lagging)
            .map(|mirror| Reply::json(200, &row(cloud, cluster, name, &mirror)))
            .map_err(|message| error(40403, &message)),
        ("POST", [link, "mirrors"]) => create(cloud, cluster, link),
        ("POST", [link, action]) => {
            let verb = action.strip_prefix("mirrors:")?;
            matches!(verb, "pause" | "resume" | "promote" | "failover")
                .then(|| shift_all(cloud, cluster, link, verb))?
        }
        _ => return None,
    })
}

/// The link `-` is every link.
pub fn of_link<'l>(
    cloud: &Cloud,
    cluster: &Cluster,
    link: &'l str,
    view: View,
) -> impl Iterator<Item = (String, Mirror)> + use<'l> {
    let all = cloud.list::<Mirror>(&cluster.collection("mirrors"), view).into_iter();
    all.filter(move |(_, mirror)| link == "-" || mirror.link == link)
}

pub fn is_mirroring(cloud: &Cloud, cluster: &Cluster, name: &str) -> bool {
    let mirror = cloud.get::<Mirror>(&cluster.collection("mirrors"), name, View::Current);
    mirror.is_some_and(|mirror| status(cloud, cluster, name, &mirror) != STOPPED)
}

pub fn forget_mirror(cloud: &mut Cloud, cluster: &Cluster, name: &str) {
    let mirrors = cluster.collection("mirrors");
    if cloud.get::<Mirror>(&mirrors, name, View::Current).is_some() {
        cloud.remove(&mirrors, name);
    }
}

fn find(cloud: &Cloud, cluster: &Cluster, link: &str, name: &str, view: View) -> Result<Mirror, String> {
    let mirror = cloud.get::<Mirror>(&cluster.collection("mirrors"), name, view).filter(|mirror| mirror.link == link);
    mirror.ok_or_else(|| format!("Topic '{name}' is not a mirror of the link '{link}'."))
}

fn link_state(cloud: &Cloud, cluster: &Cluster, name: &str) -> String {
    links::find(cloud, cluster, name, View::Current).map(|link| link.stage(cloud, name).state).unwrap_or_default()
}

fn status(cloud: &Cloud, cluster: &Cluster, name: &str, mirror: &Mirror) -> String {
    let own = cloud.stage(&format!("MirrorTopic/{name}"), &mirror.timeline).state;
    match (own.as_str(), link_state(cloud, cluster, &mirror.link).as_str()) {
        ("ACTIVE", "UNAVAILABLE") => "SOURCE_UNAVAILABLE".into(),
        ("ACTIVE", "FAILED") => "LINK_FAILED".into(),
        ("ACTIVE", "PAUSED") => "LINK_PAUSED".into(),
        _ => own,
    }
}

fn row(cloud: &Cloud, cluster: &Cluster, name: &str, mirror: &Mirror) -> Value {
    let lag = |partition| json!({ "partition": partition, "lag": 0, "last_source_fetch_offset": -1 });
    json!({
        "kind": "KafkaMirrorData",
        "metadata": { "self": cluster.url(&format!("links/{}/mirrors/{name}", mirror.link)) },
        "link_name": mirror.link,
        "mirror_topic_name": name,
        "source_topic_name": mirror.source,
        "num_partitions": mirror.partitions,
        "mirror_lags": Vec::from_iter((0..mirror.partitions).map(lag)),
        "mirror_status": status(cloud, cluster, name, mirror),
        "mirror_topic_error": "NO_ERROR",
        "state_time_ms": mirror.timeline.began / 1000,
    })
}

fn create(cloud: &mut Cloud, cluster: &Cluster, link_name: &str) -> Result<Reply, Reply> {
    let Creation { source_topic_name: source, mirror_topic_name } = parse(&cluster.request.body)?;
    let link = links::find_or_assume(cloud, cluster, link_name)?;
    if link.mode() == "SOURCE" {
        return Err(broker_refusal(&format!("Mirrors of the cluster link '{link_name}' are made at its destination.")));
    }
    let name = mirror_topic_name.unwrap_or_else(|| source.clone());
    let expected = format!("{}{source}", link.config("cluster.link.prefix").unwrap_or_default());
    if name != expected {
        return Err(broker_refusal(&format!("The mirror of '{source}' on this link must be named '{expected}'.")));
    }
    if matches!(link_state(cloud, cluster, link_name).as_str(), "UNAVAILABLE" | "FAILED") {
        return Err(broker_refusal(&format!("The source of the cluster link '{link_name}' is unavailable.")));
    }
    let from = Cluster { id: &link.source, request: cluster.request };
    let partitions = topics::copy(cloud, &from, &source, cluster, &name)?;
    let timeline = cloud.begin_timeline(&format!("MirrorTopic/{name}"), Trigger::Create, &[("ACTIVE", Duration::ZERO)]);
    let mirror = Mirror { link: link_name.to_owned(), source, partitions, timeline };
    cloud.put(&cluster.collection("mirrors"), &name, &mirror);
    Ok(Reply::empty(201))
}

/// A failure is a row of a successful reply.
fn shift_all(cloud: &mut Cloud, cluster: &Cluster, link: &str, verb: &str) -> Result<Reply, Reply> {
    links::find(cloud, cluster, link, View::Current)?;
    let rows = parse::<Names>(&cluster.request.body)?.mirror_topic_names.into_iter().map(|name| {
        let failure = shift(cloud, cluster, link, &name, verb).err();
        json!({
            "kind": "KafkaPartitionLagData",
            "metadata": { "self": cluster.url(&format!("links/{link}/mirrors/{name}")) },
            "mirror_topic_name": name,
            "error_code": failure.as_ref().map(|_| 400),
            "error_message": failure,
            "mirror_lags": [],
            "messages_truncated": null,
            "partition_level_truncation_data": [],
        })
        .to_string()
    });
    Ok(cluster.list("KafkaPartitionLagList", rows))
}

fn shift(cloud: &mut Cloud, cluster: &Cluster, link: &str, name: &str, verb: &str) -> Result<(), String> {
    let mut mirror = find(cloud, cluster, link, name, View::Current)?;
    let states: &[_] = match (verb, status(cloud, cluster, name, &mirror).as_str()) {
        (_, STOPPED) | ("pause" | "resume" | "promote", STOPPING) => {
            return Err(format!("Topic '{name}' has already stopped its mirror from '{link}'."));
        }
        ("promote", _) if link_state(cloud, cluster, link) != "ACTIVE" => {
            return Err(format!("The source of the mirror topic '{name}' cannot be reached."));
        }
        ("pause", _) => &[("PAUSED", Duration::ZERO)],
        ("resume", _) => &[("ACTIVE", Duration::ZERO)],
        ("promote", _) => &[(STOPPING, seconds(10)), (STOPPED, Duration::ZERO)],
        _ => &[(STOPPING, seconds(2)), (STOPPED, Duration::ZERO)],
    };
    if !only_validates(cluster) {
        mirror.timeline = cloud.begin_timeline(&format!("MirrorTopic/{name}"), Trigger::Update, states);
        cloud.put(&cluster.collection("mirrors"), name, &mirror);
    }
    Ok(())
}
