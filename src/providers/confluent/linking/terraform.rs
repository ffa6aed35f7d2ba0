//! Links and mirrors in the state of Confluent's Terraform provider.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::adopt::{link_spec, mirror};
use super::link::ClusterLink;
use super::link_spec::{API_KEY, API_SECRET, CLUSTER_ID, JAAS_KEY, KEY_SECURITY, MODES, SERVERS, canonical_servers};
use super::mirror::{LINK, MirrorTopic};
use crate::providers::kafka::terraform::confluent::{KEY_TYPE, Places, cluster, kafka_variables};
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Origin, Placeholder, Released, Site, TerraformState,
    TerraformType,
};

const LINK_TYPE: &str = "confluent_cluster_link";
const MIRROR_TYPE: &str = "confluent_kafka_mirror_topic";
const BOTH_WAYS: &str = "BIDIRECTIONAL";

impl Convertible for ClusterLink {
    /// `*` is each of the four blocks for a cluster. Either end has both addresses, of which a link uses one.
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[LINK_TYPE],
        carried: &[
            "link_name",
            "link_mode",
            "connection_mode",
            "config",
            "*.id",
            "*.rest_endpoint",
            "*.bootstrap_endpoint",
            "*.credentials.key",
            "*.credentials.secret",
        ],
        computed: &["id", "cluster_link_id"],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| convert_link(instance, &places, instances.state))
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let applied = |path: &str| released.applied.get(path).and_then(Option::as_deref);
        let [link_mode, connection_mode] = MODES.map(|(key, usual)| applied(&format!("config.{key}")).unwrap_or(usual));
        let source = applied(CLUSTER_ID).ok_or("its source cluster is not recorded")?;
        let ((first, second), (own, other)) = match link_mode {
            BOTH_WAYS => ((released.scope, source), ("LOCAL", "REMOTE")),
            _ => ((source, released.scope), ("DESTINATION", "SOURCE")),
        };
        let mut variables = kafka_variables(&format!("IMPORT_{own}_KAFKA"));
        for (ending, path) in [("BOOTSTRAP_ENDPOINT", SERVERS), ("API_KEY", API_KEY), ("API_SECRET", API_SECRET)] {
            let variable = (format!("IMPORT_{other}_KAFKA_{ending}"), Origin::Spec(path));
            variables.extend((connection_mode != "INBOUND" || path == SERVERS).then_some(variable));
        }
        let id = format!("{}/{link_mode}/{connection_mode}/{first}/{second}", released.name);
        Ok(vec![Import::new(LINK_TYPE, id).through(variables)])
    }
}

impl Convertible for MirrorTopic {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[MIRROR_TYPE],
        carried: &[
            "mirror_topic_name",
            "source_kafka_topic.topic_name",
            "cluster_link.link_name",
            "status",
            "kafka_cluster.id",
            "kafka_cluster.rest_endpoint",
            "kafka_cluster.credentials.key",
            "kafka_cluster.credentials.secret",
        ],
        computed: &["id"],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let source = instance.require("source_kafka_topic.topic_name")?;
            let name = instance.text("mirror_topic_name").unwrap_or(source);
            let link = instance.require("cluster_link.link_name")?;
            let draft = mirror(name, link, source, instance.text("status").unwrap_or_default());
            Ok((site(&places, instance, "kafka_cluster")?, draft))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let link = released.outputs.get(LINK).ok_or("it has never been seen as a mirror")?;
        let id = format!("{}/{link}/{}", released.scope, released.name);
        Ok(vec![Import::new(MIRROR_TYPE, id).through(kafka_variables("IMPORT_KAFKA"))])
    }
}

fn site(places: &Places, instance: &Instance, block: &str) -> Result<Site, String> {
    Ok(places.kafka_rest(instance.require(&format!("{block}.id"))?, instance, block))
}

fn convert_link(instance: &Instance, places: &Places, state: &TerraformState) -> Result<(Site, Draft), String> {
    let (from, to) = match instance.text("link_mode") {
        Some("SOURCE") => return Err("the source's half of a source-initiated link is not supported".into()),
        Some(BOTH_WAYS) => ("remote_kafka_cluster", "local_kafka_cluster"),
        _ => ("source_kafka_cluster", "destination_kafka_cluster"),
    };
    let key_of = |block: &str| {
        instance.text(&format!("{block}.credentials.key")).zip(instance.text(&format!("{block}.credentials.secret")))
    };
    let dials_out = instance.text("connection_mode") != Some("INBOUND");
    // The provider then puts its own OAuth client into the link's settings, and not into the state.
    if dials_out && key_of(from).is_none() && instance.map("config").all(|(key, _)| key != JAAS_KEY) {
        return Err(format!(
            "it has no `{from}.credentials`, so it signs in with the provider's OAuth client, which the state does not hold"
        ));
    }
    let source_id = instance.require(&format!("{from}.id"))?;
    let servers = instance.text(&format!("{from}.bootstrap_endpoint")).map(canonical_servers);
    let source = json!({
        "cluster_id": Value::from(cluster(source_id)),
        "bootstrap_servers": servers.map(|servers| Value::from(cluster(source_id).sibling("bootstrap_servers", &servers))),
        "api_key": key_of(from).map(|(key, _)| Placeholder::secret(Some(key))),
        "api_secret": key_of(from).map(|(_, secret)| Placeholder::secret(Some(secret))),
    });
    let modes = MODES.into_iter().filter_map(|(key, _)| Some((key, instance.text(&key.replace('.', "_"))?)));
    let own =
        key_of(to).filter(|(key, _)| dials_out && from.starts_with("remote") && state.find(KEY_TYPE, key).is_some());
    let own = own.map(local_sign_in).unwrap_or_default();
    let config =
        own.iter().map(|(key, value)| (key.as_str(), value.as_str())).chain(instance.map("config")).chain(modes);
    let spec = link_spec(source, config.map(|(key, value)| (key, value.into())).collect());
    Ok((site(places, instance, to)?, Draft::new(instance.require("link_name")?, spec)))
}

/// A link that dials out and runs both ways holds the key of its own cluster too, which a rotation has to reach.
fn local_sign_in((key, secret): (&str, &str)) -> BTreeMap<String, String> {
    let module = "org.apache.kafka.common.security.plain.PlainLoginModule";
    let jaas = format!("{module} required username=\"{key}\" password=\"{secret}\";");
    let settings = KEY_SECURITY.into_iter().chain([(JAAS_KEY, jaas.as_str())]);
    settings.map(|(key, value)| (format!("local.{key}"), value.to_owned())).collect()
}
