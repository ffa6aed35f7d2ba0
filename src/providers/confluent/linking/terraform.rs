//! Links and mirrors in the state of Confluent's Terraform provider.

use serde_json::json;

use super::adopt::{link_spec, mirror};
use super::link::ClusterLink;
use super::link_spec::{CLUSTER_ID, MODES};
use super::mirror::{LINK, MirrorTopic};
use crate::providers::kafka::terraform::site::kafka_rest;
use crate::resource::{Conversion, Convertible, Draft, Import, Instance, Placeholder, Released, Site, TerraformState};

const LINK_TYPE: &str = "confluent_cluster_link";

const MIRROR_TYPE: &str = "confluent_kafka_mirror_topic";

impl Convertible for ClusterLink {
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

impl Convertible for MirrorTopic {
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

fn site(instance: &Instance, block: &str) -> Result<Site, String> {
    Ok(kafka_rest(instance.require(&format!("{block}.id"))?, instance, block))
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
