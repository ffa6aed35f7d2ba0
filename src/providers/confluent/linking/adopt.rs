//! Specs for links and mirrors that exist already.

use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::api::STOPPED;
use super::link::{self, ClusterLink};
use super::link_spec::{CLUSTER_ID, JAAS_KEY, KEY_SECURITY, LINK_MODE_KEY, MODES, SERVERS};
use super::mirror::{LINK, MirrorTopic, SOURCE_TOPIC, STATE};
use crate::providers::confluent::kafka_rest::KafkaRest;
use crate::resource::{Adoptable, Draft, Live, LiveValue, Placeholder, ProviderError};

#[async_trait]
impl Adoptable for ClusterLink {
    async fn discover(&self, rest: &KafkaRest, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let mut rows = rest.unless_unserved(rest.links().await).await?;
        rows.retain(|row| !managed.contains(&row.link_name));
        let links = try_join_all(rows.iter().map(|row| link::read(rest, row)).collect::<Vec<_>>()).await?;
        let inward = |live: &Live| live.value(&format!("config.{LINK_MODE_KEY}")) != Some("SOURCE");
        let declarable = rows.iter().zip(&links).filter(|(_, live)| inward(live));
        Ok(declarable.map(|(row, live)| Draft::new(&row.link_name, live_link(live))).collect())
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

/// Without what a create sends anyway.
pub fn link_spec(source: Value, mut config: BTreeMap<&str, Value>) -> Value {
    let keyed = !source["api_key"].is_null();
    let implied = MODES.iter().chain(KEY_SECURITY.iter().filter(|_| keyed));
    config.retain(|key, value| !implied.clone().any(|(other, usual)| key == other && value == usual));
    json!({ "source": source, "config": config })
}

fn live_link(live: &Live) -> Value {
    let overrides = live.fields.iter().filter_map(|(path, seen)| {
        let key = path.strip_prefix("config.")?;
        match seen {
            LiveValue::Set(value) => Some((key, value.as_str().into())),
            LiveValue::Hidden | LiveValue::Secret(_) => Some((key, Placeholder::secret(None))),
            LiveValue::Inherited(_) => None,
        }
    });
    let mut config: BTreeMap<_, _> = overrides.collect();
    let keyed = config.get("sasl.mechanism").is_some_and(|mechanism| mechanism == "PLAIN");
    let credential = keyed.then(|| config.remove(JAAS_KEY)).flatten();
    let source = json!({
        "cluster_id": live.value(CLUSTER_ID),
        "bootstrap_servers": live.value(SERVERS),
        "api_key": credential,
        "api_secret": credential,
    });
    link_spec(source, config)
}
