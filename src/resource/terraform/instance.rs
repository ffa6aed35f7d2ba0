//! What a kind sees of a Terraform state.

use std::collections::HashMap;

use serde_json::Value;

use super::{Conversion, Refusal, Site};
use crate::resource::Draft;

#[derive(Default)]
pub struct TerraformState {
    instances: Vec<Instance>,
    by_address: HashMap<String, usize>,
    by_type: HashMap<String, Vec<usize>>,
    /// By type.
    data_sources: HashMap<String, Vec<Instance>>,
}

#[derive(Default)]
pub struct Instance {
    /// Such as `module.kafka.confluent_kafka_topic.all["orders"]`.
    pub address: String,
    /// The address without instance keys, as a `removed` block takes it.
    pub block: String,
    /// Such as `module.team["a"]`. Empty in the root module.
    pub module: String,
    pub resource_type: String,
    pub provider: ProviderBlock,
    /// The blocks that Terraform applies before it, directly or not.
    pub dependencies: Vec<String>,
    /// The paths of what Terraform hides: an attribute, and perhaps a key in it.
    pub sensitive: Vec<String>,
    pub attributes: Value,
}

/// The `provider` block through which an instance is managed. The default is the root module's block without an alias.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProviderBlock {
    /// The names of the modules that it is in, from the outermost.
    pub modules: Vec<String>,
    /// With its key, where OpenTofu's `for_each` makes several of it.
    pub alias: Option<String>,
}

impl TerraformState {
    pub fn add(&mut self, instance: Instance) {
        self.by_address.insert(instance.address.clone(), self.instances.len());
        self.by_type.entry(instance.resource_type.clone()).or_default().push(self.instances.len());
        self.instances.push(instance);
    }

    pub fn add_data_source(&mut self, instance: Instance) {
        self.data_sources.entry(instance.resource_type.clone()).or_default().push(instance);
    }

    /// Every managed instance.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    pub fn at(&self, address: &str) -> Option<&Instance> {
        self.by_address.get(address).map(|at| &self.instances[*at])
    }

    pub fn managed(&self, resource_type: &str) -> impl Iterator<Item = &Instance> + use<'_> {
        self.by_type.get(resource_type).into_iter().flatten().map(|at| &self.instances[*at])
    }

    /// The managed instances of a type, and then its data sources.
    pub fn known(&self, resource_type: &str) -> impl Iterator<Item = &Instance> + use<'_> {
        self.managed(resource_type).chain(self.data_sources.get(resource_type).into_iter().flatten())
    }

    pub fn find(&self, resource_type: &str, id: &str) -> Option<&Instance> {
        self.known(resource_type).find(|instance| instance.text("id") == Some(id))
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

    /// A state from before Terraform 0.12 has these as text too.
    pub fn is_on(&self, path: &str) -> bool {
        self.get(path) == true || self.get(path) == "true"
    }

    /// The entries of a map of strings.
    pub fn map(&self, path: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let entries = self.get(path).as_object().into_iter().flatten();
        entries.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
    }

    pub fn is_sensitive(&self, path: &str) -> bool {
        self.sensitive.iter().any(|hidden| hidden == path)
    }

    pub fn refused(&self, reason: impl Into<String>) -> Refusal {
        Refusal { address: self.address.clone(), reason: reason.into() }
    }

    pub fn converted(&self, convert: impl FnOnce(&Self) -> Result<(Site, Draft), String>) -> Conversion {
        let (site, mut draft) = convert(self).map_err(|reason| self.refused(reason))?;
        draft.absorb(self);
        Ok((site, draft))
    }
}
