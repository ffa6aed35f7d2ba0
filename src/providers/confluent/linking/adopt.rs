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
use crate::providers::kafka::adopt::site::kafka_rest;
use crate::resource::{
    Adoptable, Conversion, Draft, Import, Instance, Live, LiveValue, Placeholder, ProviderError, Released, Site,
    TerraformState,
};

const LINK_TYPE: &str = "confluent_cluster_link";
const MIRROR_TYPE: &str = "confluent_kafka_mirror_topic";

#[async_trait]
impl Adoptable for ClusterLink {
    async fn discover(&self, rest: &KafkaRest, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let mut rows = rest.links().await?;
        rows.retain(|row| !managed.contains(&row.link_name));
        let links = try_join_all(rows.iter().map(|row| link::read(rest, row)).collect::<Vec<_>>()).await?;
        let inward = |live: &Live| live.value(&format!("config.{LINK_MODE_KEY}")) != Some("SOURCE");
        let declarable = rows.iter().zip(&links).filter(|(_, live)| inward(live));
        Ok(declarable.map(|(row, live)| Draft::new(&row.link_name, live_link(live))).collect())
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        state.convert_each(&[LINK_TYPE], convert_link)
    }

    /// Terraform's importer takes the source cluster's details from variables.
    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let applied = |path: &str| released.applied.get(path).and_then(Option::as_deref);
        let [link_mode, connection_mode] = MODES.map(|(key, usual)| applied(&format!("config.{key}")).unwrap_or(usual));
        let source = applied(CLUSTER_ID).ok_or("its source cluster is not recorded")?;
        let (first, second) =
            if link_mode == "BIDIRECTIONAL" { (released.scope, source) } else { (source, released.scope) };
        let id = format!("{}/{link_mode}/{connection_mode}/{first}/{second}", released.name);
        Ok(vec![Import { resource_type: LINK_TYPE, id }])
    }
}

#[async_trait]
impl Adoptable for MirrorTopic {
    /// A stopped mirror is left to be found as the topic that it now is.
    async fn discover(&self, rest: &KafkaRest, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let running = rest.mirrors().await?.into_iter().filter(|row| row.mirror_status != STOPPED);
        Ok(running
            .map(|row| mirror(&row.mirror_topic_name, &row.link_name, &row.source_topic_name, &row.mirror_status))
            .collect())
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        state.convert_each(&[MIRROR_TYPE], |instance| {
            let source = instance.require("source_kafka_topic.topic_name")?;
            let name = instance.text("mirror_topic_name").unwrap_or(source);
            let link = instance.require("cluster_link.link_name")?;
            let draft = mirror(name, link, source, instance.text("status").unwrap_or_default());
            Ok((site(instance, "kafka_cluster")?, draft))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let link = released.outputs.get(LINK).ok_or("it has never been seen as a mirror")?;
        Ok(vec![Import { resource_type: MIRROR_TYPE, id: format!("{}/{link}/{}", released.scope, released.name) }])
    }
}

fn mirror(name: &str, link: &str, source: &str, status: &str) -> Draft {
    let state = match status {
        "PAUSED" => "paused",
        "FAILED_OVER" => "failed_over",
        "PROMOTED" | "PENDING_STOPPED" | STOPPED => "promoted",
        _ => "active",
    };
    Draft::new(name, json!({ LINK: link, SOURCE_TOPIC: Some(source).filter(|source| *source != name), STATE: state }))
}

fn site(instance: &Instance, block: &str) -> Result<Site, String> {
    Ok(kafka_rest(instance.require(&format!("{block}.id"))?, instance, block))
}

/// Without what a create sends anyway.
fn link_spec(source: Value, mut config: BTreeMap<&str, Value>) -> Value {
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

fn convert_link(instance: &Instance) -> Result<(Site, Draft), String> {
    let (from, to) = match instance.text("link_mode") {
        Some("SOURCE") => return Err("the source's half of a source-initiated link is not supported".into()),
        Some("BIDIRECTIONAL") => ("remote_kafka_cluster", "local_kafka_cluster"),
        _ => ("source_kafka_cluster", "destination_kafka_cluster"),
    };
    let text = |path: &str| instance.text(&format!("{from}.{path}"));
    let credential = |path: &str| text(path).map(|value| Placeholder::secret(Some(value)));
    let source = json!({
        "cluster_id": instance.require(&format!("{from}.id"))?,
        "bootstrap_servers": text("bootstrap_endpoint"),
        "api_key": credential("credentials.key"),
        "api_secret": credential("credentials.secret"),
    });
    let modes = MODES.into_iter().filter_map(|(key, _)| Some((key, instance.text(&key.replace('.', "_"))?)));
    let config = instance.map("config").chain(modes).map(|(key, value)| (key, value.into()));
    Ok((site(instance, to)?, Draft::new(instance.require("link_name")?, link_spec(source, config.collect()))))
}
