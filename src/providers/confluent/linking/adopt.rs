//! Specs for links and mirrors that exist already.

use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::api::STOPPED;
use super::link::{self, ClusterLink};
use super::link_spec::{FROM_SOURCE, KEYS, KeyPaths, LINK_MODE_KEY, LOCAL, MODES, Peer};
use super::mirror::{LINK, MirrorTopic, SOURCE_TOPIC, STATE};
use crate::providers::confluent::kafka_rest::KafkaRest;
use crate::resource::{Adoptable, Draft, Live, LiveValue, Placeholder, ProviderError};

#[async_trait]
impl Adoptable for ClusterLink {
    async fn discover(&self, rest: &KafkaRest, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let mut rows = rest.unless_unserved(rest.links().await).await?;
        rows.retain(|row| !managed.contains(&row.link_name));
        let links = try_join_all(rows.iter().map(|row| link::read(rest, row)).collect::<Vec<_>>()).await?;
        Ok(rows.iter().zip(&links).map(|(row, live)| Draft::new(&row.link_name, live_link(live))).collect())
    }
}

#[async_trait]
impl Adoptable for MirrorTopic {
    /// A stopped mirror is left to be found as the topic that it now is.
    async fn discover(&self, rest: &KafkaRest, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let running =
            rest.unless_unserved(rest.mirrors().await).await?.into_iter().filter(|row| row.mirror_status != STOPPED);
        Ok(running
            .map(|row| mirror(&row.mirror_topic_name, &row.link_name, &row.source_topic_name, &row.mirror_status))
            .collect())
    }
}

pub fn mirror(name: &str, link: &str, source: &str, status: &str) -> Draft {
    let state = match status {
        "PAUSED" => "paused",
        "FAILED_OVER" => "failed_over",
        "PROMOTED" | "PENDING_STOPPED" | STOPPED => "promoted",
        _ => "active",
    };
    Draft::new(name, json!({ LINK: link, SOURCE_TOPIC: Some(source).filter(|source| *source != name), STATE: state }))
}

/// `blocks` are the spec without its `config`, which loses what a create sends anyway.
pub fn link_spec(mut blocks: Value, mut config: BTreeMap<String, Value>) -> Value {
    let keys = KEYS.iter().filter(|key| key.id.split('.').fold(&blocks, |value, step| &value[step]).is_object());
    let modes = MODES.into_iter().chain([(LINK_MODE_KEY, FROM_SOURCE)]).map(|(key, usual)| (key.to_owned(), usual));
    let implied: Vec<_> = modes.chain(keys.flat_map(|key| key.security())).collect();
    config.retain(|key, value| !implied.iter().any(|(other, usual)| key == other && value == usual));
    blocks["config"] = json!(config);
    blocks
}

fn live_link(live: &Live) -> Value {
    let overrides = live.fields.iter().filter_map(|(path, seen)| {
        let key = path.strip_prefix("config.")?.to_owned();
        match seen {
            LiveValue::Set(value) => Some((key, value.as_str().into())),
            LiveValue::Hidden | LiveValue::Secret(_) => Some((key, Placeholder::secret(None))),
            LiveValue::Inherited(_) => None,
        }
    });
    let mut config: BTreeMap<_, _> = overrides.collect();
    let mut credential = |key: &KeyPaths| {
        let is_plain = config.get(&format!("{}sasl.mechanism", key.prefix)).is_some_and(|it| it == "PLAIN");
        is_plain.then(|| config.remove(&key.jaas())).flatten()
    };
    let peer = Peer::in_mode(live.value(&format!("config.{LINK_MODE_KEY}")));
    let (theirs, own) = (credential(&peer.key), credential(&LOCAL));
    let cluster = json!({
        "cluster_id": live.value(peer.cluster_id),
        "bootstrap_servers": live.value(peer.servers),
        "api_key": theirs,
        "api_secret": theirs,
    });
    link_spec(json!({ peer.block: cluster, "local": { "api_key": own, "api_secret": own } }), config)
}
