//! A `ClusterLink` document, and the link configs that it stands for.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::resource::{Change, FieldError, Fields, Form, ProviderError};
use crate::secret::{Text, is_secret};
use crate::units::{parse_duration, parse_size};

/// The paths of the block that describes the cluster at a link's other end.
pub struct Peer {
    pub block: &'static str,
    pub cluster_id: &'static str,
    pub servers: &'static str,
    pub key: KeyPaths,
}

/// The paths of an API key, and what the names of the configs that it stands for begin with.
pub struct KeyPaths {
    pub id: &'static str,
    pub secret: &'static str,
    pub prefix: &'static str,
}

pub const SOURCE: Peer = Peer {
    block: "source",
    cluster_id: "source.cluster_id",
    servers: "source.bootstrap_servers",
    key: KeyPaths { id: "source.api_key", secret: "source.api_secret", prefix: "" },
};
pub const DESTINATION: Peer = Peer {
    block: "destination",
    cluster_id: "destination.cluster_id",
    servers: "destination.bootstrap_servers",
    key: KeyPaths { id: "destination.api_key", secret: "destination.api_secret", prefix: "" },
};
pub const LOCAL: KeyPaths = KeyPaths { id: "local.api_key", secret: "local.api_secret", prefix: "local." };
pub const KEYS: [&KeyPaths; 3] = [&SOURCE.key, &DESTINATION.key, &LOCAL];
pub const PREFIX: &str = "config.cluster.link.prefix";

pub const SERVERS_KEY: &str = "bootstrap.servers";
pub const JAAS_KEY: &str = "sasl.jaas.config";
pub const LINK_MODE_KEY: &str = "link.mode";
/// The mode of the source's half of a source-initiated link.
pub const FROM_SOURCE: &str = "SOURCE";
/// Sent with a create unless `config` says otherwise.
pub const MODES: [(&str, &str); 2] = [(LINK_MODE_KEY, "DESTINATION"), ("connection.mode", "OUTBOUND")];
/// Sent with an API key unless `config` says otherwise.
const KEY_SECURITY: [(&str, &str); 2] = [("security.protocol", "SASL_SSL"), ("sasl.mechanism", "PLAIN")];

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The cluster that the link copies from. The connection names the cluster that it copies to.
    source: Option<Cluster>,
    /// The cluster that the link copies to. Give it in place of `source` for the source's half of a source-initiated
    /// link, whose connection names the source.
    destination: Option<Cluster>,
    /// An API key of the connection's own cluster. It is for the source's half of a link, or for a bidirectional link
    /// that opens the connection. For another mechanism, set `local.sasl.*` in `config`.
    local: Option<LocalKey>,
    /// The link's settings, such as `consumer.offset.sync.enable`. Keys that end in `.ms` take durations.
    #[serde(default)]
    config: BTreeMap<String, Text>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "LinkedCluster")]
struct Cluster {
    /// The id of that cluster, such as `lkc-abc123`.
    cluster_id: String,
    /// Its brokers as `host:port`, separated by commas. They are optional with `connection.mode: INBOUND`.
    bootstrap_servers: Option<String>,
    /// An API key of that cluster, which is sent as SASL/PLAIN over TLS. A new key is applied in place. For another
    /// mechanism, leave it out and set `sasl.*` in `config`.
    api_key: Option<Text>,
    /// The key's secret.
    api_secret: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
struct LocalKey {
    /// The API key.
    api_key: Text,
    /// The key's secret.
    api_secret: Text,
}

/// `None` resets one.
pub type Configs = BTreeMap<String, Option<String>>;

impl Peer {
    pub fn in_mode(link_mode: Option<&str>) -> &'static Self {
        if link_mode == Some(FROM_SOURCE) { &DESTINATION } else { &SOURCE }
    }
}

impl KeyPaths {
    pub fn jaas(&self) -> String {
        format!("{}{JAAS_KEY}", self.prefix)
    }

    pub fn security(&self) -> [(String, &'static str); 2] {
        KEY_SECURITY.map(|(key, usual)| (format!("{}{key}", self.prefix), usual))
    }
}

pub fn canonical_servers(servers: &str) -> String {
    let addresses = servers.split(',').filter_map(|server| server.trim().rsplit("://").next());
    addresses.collect::<Vec<_>>().join(",")
}

pub fn form(key: &str) -> Form {
    match key.rsplit('.').next().unwrap_or(key) {
        "ms" => Form::Duration,
        "bytes" => Form::Size,
        "enable" | "paused" => Form::Boolean,
        "filters" => Form::Json,
        "include" => Form::Set(&Form::Text),
        "protocols" | "suites" => Form::List(&Form::Text),
        "fetchers" | "threshold" | "seconds" => Form::Integer,
        "factor" | "jitter" => Form::Decimal,
        _ if key.ends_with(".mode") || key.ends_with("security.protocol") => {
            Form::Own(|name| name.trim().to_ascii_uppercase())
        }
        _ => Form::Text,
    }
}

/// The value as the server takes it.
pub fn canonical_value(key: &str, value: &str) -> String {
    match form(key) {
        Form::Json => serde_json::from_str::<Value>(value).map_or_else(|_| value.into(), |filters| filters.to_string()),
        // Kafka trims every value that it reads.
        Form::Text | Form::Set(_) | Form::List(_) => value.trim().into(),
        form => form.canonical(value).into_owned(),
    }
}

fn mistake(key: &str, value: &str) -> Option<String> {
    match form(key) {
        _ if value.trim().parse::<i64>().is_ok() => None,
        Form::Duration => parse_duration(value.trim()).err(),
        Form::Size => parse_size(value.trim()).err(),
        _ => None,
    }
}

impl Spec {
    fn link_mode(&self) -> Option<String> {
        Some(canonical_value(LINK_MODE_KEY, self.config.get(LINK_MODE_KEY)?.plain()?))
    }

    fn peer(&self) -> Option<(&'static Peer, &Cluster)> {
        let source = self.source.as_ref().map(|cluster| (&SOURCE, cluster));
        source.or(self.destination.as_ref().map(|cluster| (&DESTINATION, cluster)))
    }

    fn keys(&self) -> impl Iterator<Item = (&'static KeyPaths, &Text, &Text)> {
        let peer = self.peer().and_then(|(peer, it)| Some((&peer.key, it.api_key.as_ref()?, it.api_secret.as_ref()?)));
        peer.into_iter().chain(self.local.as_ref().map(|key| (&LOCAL, &key.api_key, &key.api_secret)))
    }

    fn modes(&self) -> [(&'static str, &'static str); 2] {
        let [link, connection] = MODES;
        [if self.destination.is_some() { (LINK_MODE_KEY, FROM_SOURCE) } else { link }, connection]
    }

    /// The configs that it stands for without naming them.
    pub fn implied(&self) -> BTreeMap<String, &'static str> {
        let modes = self.modes().map(|(key, usual)| (key.to_owned(), usual));
        let security = self.keys().flat_map(|(paths, ..)| paths.security());
        modes.into_iter().chain(security).filter(|(key, _)| !self.config.contains_key(key)).collect()
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let one_peer = self.peer().filter(|_| self.source.is_none() || self.destination.is_none());
        let Some((peer, Cluster { cluster_id, bootstrap_servers, api_key, api_secret })) = one_peer else {
            let message = "give `source`, or for the source's half of a source-initiated link `destination`";
            return vec![FieldError::new("", message)];
        };
        let (block, from_source) = (peer.block, self.destination.is_some());
        let inbound =
            self.config.get("connection.mode").is_some_and(|mode| mode.shown().eq_ignore_ascii_case("inbound"));
        let rules = [
            (bootstrap_servers.is_none() && !inbound, block, format!("`{block}` needs `bootstrap_servers`")),
            (
                api_key.is_some() != api_secret.is_some(),
                block,
                "give both `api_key` and `api_secret`, or neither".into(),
            ),
            (
                self.config.contains_key(SERVERS_KEY),
                "config.bootstrap.servers",
                format!("give it as `{}`", peer.servers),
            ),
            (
                self.link_mode().is_some_and(|mode| (mode == FROM_SOURCE) != from_source),
                "config.link.mode",
                "a link has the mode SOURCE if it has `destination` in place of `source`, and only then".into(),
            ),
        ];
        let broken = rules.into_iter().filter(|rule| rule.0).map(|(_, path, message)| FieldError::new(path, message));
        let doubled = self.keys().filter(|(paths, ..)| self.config.contains_key(&paths.jaas())).map(|(paths, ..)| {
            FieldError::new(format!("config.{}", paths.jaas()), format!("give this or `{}`, not both", paths.id))
        });
        let values = self
            .config
            .iter()
            .filter_map(|(key, value)| Some(FieldError::new(format!("config.{key}"), mistake(key, value.plain()?)?)));
        broken.chain(doubled).chain(values).chain(FieldError::if_blank(peer.cluster_id, cluster_id)).collect()
    }

    pub fn fields(&self) -> Fields {
        let mut fields = Fields::new();
        if let Some((peer, Cluster { cluster_id, bootstrap_servers, .. })) = self.peer() {
            fields.insert(peer.cluster_id.into(), cluster_id.as_str().into());
            fields.extend(bootstrap_servers.as_deref().map(|it| (peer.servers.into(), canonical_servers(it).into())));
        }
        for (paths, id, secret) in self.keys() {
            fields.extend([(paths.id.into(), id.clone()), (paths.secret.into(), secret.concealed())]);
        }
        for (key, value) in &self.config {
            let path = format!("config.{key}");
            let value = match value.plain() {
                Some(plain) if !is_secret(&path, plain) => canonical_value(key, plain).into(),
                _ => value.clone(),
            };
            fields.insert(path, value);
        }
        fields
    }

    /// The link configs that give these fields their declared values.
    fn configs<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<Configs, ProviderError> {
        let (fields, implied) = (self.fields(), self.implied());
        let value = |path: &str| fields.get(path).map(Text::reveal).transpose();
        let mut configs = Configs::new();
        for path in paths {
            let is_servers = [SOURCE.servers, DESTINATION.servers].contains(&path);
            if let Some(key) = path.strip_prefix("config.").or(is_servers.then_some(SERVERS_KEY)) {
                let slot = configs.entry(key.to_owned()).or_default();
                *slot = value(path)?.or(implied.get(key).copied()).map(String::from).or(slot.take());
            } else if let Some((key, id, secret)) = self.keys().find(|(key, ..)| [key.id, key.secret].contains(&path)) {
                let module = "org.apache.kafka.common.security.plain.PlainLoginModule";
                let (id, secret) = (json!(id.reveal()?), json!(secret.reveal()?));
                configs.insert(key.jaas(), Some(format!("{module} required username={id} password={secret};")));
                let security = key.security().into_iter().filter(|(key, _)| implied.contains_key(key));
                configs.extend(security.map(|(key, usual)| (key, Some(usual.to_owned()))));
            }
        }
        Ok(configs)
    }

    pub fn alterations(&self, changes: &[Change]) -> Result<Configs, ProviderError> {
        self.configs(changes.iter().map(|change| change.path.as_str()))
    }

    /// The body of a create.
    pub fn creation(&self) -> Result<Value, ProviderError> {
        let fields = self.fields();
        let mut configs = self.configs(fields.keys().map(String::as_str))?;
        for (key, usual) in self.modes() {
            configs.entry(key.to_owned()).or_insert_with(|| Some(usual.to_owned()));
        }
        let configs: Vec<_> = configs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let peer = match self.link_mode().as_deref() {
            _ if self.destination.is_some() => "destination_cluster_id",
            Some("BIDIRECTIONAL") => "remote_cluster_id",
            _ => "source_cluster_id",
        };
        Ok(json!({ peer: self.peer().map(|(_, cluster)| &cluster.cluster_id), "configs": configs }))
    }
}
