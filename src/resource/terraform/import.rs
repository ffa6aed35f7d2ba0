//! What Terraform needs to take an object back.

use std::collections::BTreeMap;

use crate::resource::Applied;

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
    /// The variables that the provider's importer reads.
    pub variables: Vec<(String, Origin)>,
    /// Whether the `provider` block decides the place, and not the id and the variables.
    pub needs_own_provider: bool,
}

/// Where the value of such a variable is.
pub enum Origin {
    /// A field of the resource's connection, and the variable that it falls back to.
    Connection(&'static str, Option<&'static str>),
    /// A path in the resource's spec.
    Spec(&'static str),
    /// One of the resource's `issued_secrets`.
    Issued(&'static str),
    /// The value itself, which is no secret.
    Known(String),
    /// Only the user has it, and this says what it is.
    Asked(&'static str),
}

impl Import {
    pub fn new(resource_type: &'static str, id: impl Into<String>) -> Self {
        Self { resource_type, id: id.into(), variables: Vec::new(), needs_own_provider: true }
    }

    /// For an object that any block of its provider reaches, given these variables.
    pub fn through(self, variables: Vec<(String, Origin)>) -> Self {
        Self { variables, needs_own_provider: false, ..self }
    }
}
