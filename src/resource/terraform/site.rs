//! The connection that a Terraform instance needs.

use serde_json::Value;

use super::{Instance, ProviderBlock};

/// A declared connection that reaches the same place is preferred to a new one.
#[derive(Clone, Debug)]
pub struct Site {
    pub connection_type: &'static str,
    /// What to call it where its type has one place. Where it has several, the provider block is added.
    pub name: String,
    /// What to call it in any case, where the state has a name for the place.
    pub label: Option<String>,
    /// What to call it if nothing else tells it from others, such as a cluster's id. Sites that differ in it are apart.
    pub id: Option<String>,
    /// The connection's scope, if the instance tells. Without one, each provider block is a place of its own.
    pub scope: Option<String>,
    pub provider: ProviderBlock,
    /// Without `type`, and without a credential that the state lacks.
    pub spec: Value,
    pub credentials: &'static [Credential],
    pub inherits: Option<Inheritance>,
}

/// A field that the connection needs, and the variables that it falls back to.
pub type Credential = (&'static str, &'static [&'static str]);

/// The fields that one `provider` block gives to connections of several types.
#[derive(Clone, Debug)]
pub struct Inheritance {
    /// The type of the connection that has them.
    pub from: &'static str,
    pub provider: ProviderBlock,
    pub fields: &'static [&'static str],
}

impl Site {
    pub fn new(connection_type: &'static str, name: &str, instance: &Instance, spec: Value) -> Self {
        Self {
            connection_type,
            name: name.to_owned(),
            label: None,
            id: None,
            scope: None,
            provider: instance.provider.clone(),
            spec,
            credentials: &[],
            inherits: None,
        }
    }
}
