//! What a kind sees of a Terraform state, and what it hands back.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Applied, Draft, Kind, Site};

/// A kind's way out of Terraform and back.
pub trait Convertible: Kind {
    /// The instances that belong to this kind, without a request. `TerraformState::convert_each` does the usual case.
    fn convert(&self, state: &TerraformState) -> Vec<Conversion>;

    /// The blocks with which Terraform takes the object over, or why there are none.
    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String>;
}

/// The managed instances of a state.
pub struct TerraformState {
    pub instances: Vec<Instance>,
}

pub struct Instance {
    /// Such as `module.kafka.confluent_kafka_topic.all["orders"]`.
    pub address: String,
    /// The address without instance keys, as a `removed` block takes it.
    pub block: String,
    pub resource_type: String,
    /// The alias of its provider block.
    pub provider_alias: Option<String>,
    pub attributes: Value,
}

/// One document, or the instance that cannot become one and why.
pub type Conversion = Result<(Site, Draft), Refusal>;

pub struct Refusal {
    pub address: String,
    pub reason: String,
}

impl TerraformState {
    pub fn of_types<'a>(&'a self, types: &'a [&str]) -> impl Iterator<Item = &'a Instance> {
        self.instances.iter().filter(|instance| types.contains(&instance.resource_type.as_str()))
    }

    /// One document for each instance of these types. An error says why that instance is not adopted.
    pub fn convert_each(
        &self,
        types: &[&str],
        mut convert: impl FnMut(&Instance) -> Result<(Site, Draft), String>,
    ) -> Vec<Conversion> {
        let conversion = |instance: &Instance| {
            let (site, mut draft) = convert(instance).map_err(|reason| instance.refused(reason))?;
            draft.absorb(instance);
            Ok((site, draft))
        };
        self.of_types(types).map(conversion).collect()
    }
}

impl Instance {
    /// The attribute at a dotted path, or null. A block, which is a list of one, is stepped
    /// through: `kafka_cluster.id` reads `kafka_cluster[0].id`.
    pub fn get(&self, path: &str) -> &Value {
        path.split('.').fold(&self.attributes, |value, key| if value.is_array() { &value[0][key] } else { &value[key] })
    }

    /// Terraform writes "unset" as the empty string too.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.get(path).as_str().filter(|text| !text.is_empty())
    }

    pub fn require(&self, path: &str) -> Result<&str, String> {
        self.text(path).ok_or_else(|| format!("Terraform's state has no `{path}` for it"))
    }

    /// Older providers wrote numbers as text.
    pub fn number(&self, path: &str) -> Option<i64> {
        self.get(path).as_i64().or_else(|| self.text(path)?.parse().ok())
    }

    /// The entries of a map of strings.
    pub fn map(&self, path: &str) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.get(path).as_object().into_iter().flatten();
        entries.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
    }

    pub fn refused(&self, reason: impl Into<String>) -> Refusal {
        Refusal { address: self.address.clone(), reason: reason.into() }
    }
}

/// A record that `state forget` releases.
pub struct Released<'a> {
    /// The remote name.
    pub name: &'a str,
    pub key: &'a str,
    pub id: Option<&'a str>,
    pub scope: &'a str,
    pub applied: &'a Applied,
    pub outputs: &'a BTreeMap<String, String>,
    /// The plain fields of its connection, `type` among them. Empty if the specs no longer have it.
    pub connection: &'a BTreeMap<String, String>,
}

impl<'a> Released<'a> {
    pub fn known_id(&self) -> Result<&'a str, String> {
        self.id.ok_or_else(|| "it has not been seen since it was created; apply first".to_owned())
    }
}

/// One Terraform `import` block.
pub struct Import {
    pub resource_type: &'static str,
    pub id: String,
}
