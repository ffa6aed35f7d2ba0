//! Links and mirrors in the state of Confluent's Terraform provider.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::adopt::{link_spec, mirror};
use super::link::ClusterLink;
use super::link_spec::{DESTINATION, FROM_SOURCE, JAAS_KEY, LOCAL, MODES, Peer, canonical_servers};
use super::mirror::{LINK, MirrorTopic};
use crate::providers::kafka::terraform::confluent::{Places, cluster, kafka_variables};
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Origin, Placeholder, Released, Site, TerraformType,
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
        instances.convert_each(|instance| convert_link(instance, &places))
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let applied = |path: &str| released.applied.get(path).and_then(Option::as_deref);
        let [link_mode, connection_mode] = MODES.map(|(key, usual)| applied(&format!("config.{key}")).unwrap_or(usual));
        let link_mode = if applied(DESTINATION.cluster_id).is_some() { FROM_SOURCE } else { link_mode };
        let peer = Peer::in_mode(Some(link_mode));
        let theirs = applied(peer.cluster_id).ok_or("the cluster at its other end is not recorded")?;
        let ((first, second), (own, other)) = match link_mode {
            BOTH_WAYS => ((released.scope, theirs), ("LOCAL", "REMOTE")),
            FROM_SOURCE => ((released.scope, theirs), ("SOURCE", "DESTINATION")),
            _ => ((theirs, released.scope), ("DESTINATION", "SOURCE")),
        };
        let mut variables = kafka_variables(&format!("IMPORT_{own}_KAFKA"));
        let paths = [("BOOTSTRAP_ENDPOINT", peer.servers), ("API_KEY", peer.key.id), ("API_SECRET", peer.key.secret)];
        for (ending, path) in paths {
            let variable = (format!("IMPORT_{other}_KAFKA_{ending}"), Origin::Spec(path));
            variables.extend((connection_mode != "INBOUND" || path == peer.servers).then_some(variable));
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

fn convert_link(instance: &Instance, places: &Places) -> Result<(Site, Draft), String> {
    let link_mode = instance.text("link_mode");
    let (theirs, own) = match link_mode {
        Some(FROM_SOURCE) => ("destination_kafka_cluster", "source_kafka_cluster"),
        Some(BOTH_WAYS) => ("remote_kafka_cluster", "local_kafka_cluster"),
        _ => ("source_kafka_cluster", "destination_kafka_cluster"),
    };
    let key_of = |block: &str| {
        instance.text(&format!("{block}.credentials.key")).zip(instance.text(&format!("{block}.credentials.secret")))
    };
    let hidden = |(id, secret): (&str, &str)| (Placeholder::secret(Some(id)), Placeholder::secret(Some(secret)));
    let dials_out = instance.text("connection_mode") != Some("INBOUND");
    let sends = dials_out && matches!(link_mode, Some(FROM_SOURCE | BOTH_WAYS));
    let modes = MODES.into_iter().filter_map(|(key, _)| Some((key, instance.text(&key.replace('.', "_"))?)));
    let mut config: BTreeMap<_, Value> =
        instance.map("config").chain(modes).map(|(key, value)| (key.to_owned(), value.into())).collect();
    // Without a key, the provider puts its own OAuth client into the link's settings, and not into the state.
    if dials_out && key_of(theirs).is_none() && !config.contains_key(JAAS_KEY) {
        let prefixes = [""].into_iter().chain(sends.then_some(LOCAL.prefix));
        config = prefixes.flat_map(oauth_settings).chain(config).collect();
    }
    let peer_id = instance.require(&format!("{theirs}.id"))?;
    let servers = instance.text(&format!("{theirs}.bootstrap_endpoint")).map(canonical_servers);
    let (api_key, api_secret) = key_of(theirs).map(hidden).unzip();
    let peer = json!({
        "cluster_id": Value::from(cluster(peer_id)),
        "bootstrap_servers": servers.map(|servers| Value::from(cluster(peer_id).sibling("bootstrap_servers", &servers))),
        "api_key": api_key,
        "api_secret": api_secret,
    });
    let (api_key, api_secret) =
        key_of(own).filter(|_| sends && !config.contains_key(&LOCAL.jaas())).map(hidden).unzip();
    let blocks =
        json!({ Peer::in_mode(link_mode).block: peer, "local": { "api_key": api_key, "api_secret": api_secret } });
    Ok((site(places, instance, own)?, Draft::new(instance.require("link_name")?, link_spec(blocks, config))))
}

/// The token's URL is a stand-in: as with any value that differs, the adoption puts the live one in its place.
fn oauth_settings(prefix: &str) -> [(String, Value); 5] {
    let handler = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler";
    [
        ("security.protocol", "SASL_SSL".into()),
        ("sasl.mechanism", "OAUTHBEARER".into()),
        ("sasl.login.callback.handler.class", handler.into()),
        ("sasl.oauthbearer.token.endpoint.url", "https://oauth.invalid".into()),
        (JAAS_KEY, Placeholder::secret(None)),
    ]
    .map(|(key, value)| (format!("{prefix}{key}"), value))
}
