//! A spec for an object that exists already, before it has a name and a file.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Instance;
use crate::secret::{Text, remember};

#[derive(Clone, Debug)]
pub struct Draft {
    /// The remote name. It is written as `spec.name` if the document cannot be called that.
    pub name: String,
    /// What to call the document, if not by the remote name.
    pub label: Option<String>,
    /// What `Live::id` will be. References to it become names, and a kind that is identified by id is read by it.
    pub id: Option<String>,
    /// Raw values, without `name`: the writer quotes and escapes them, and drops nulls and empty
    /// collections. Parents are given as the kind sees them, by id.
    pub spec: Value,
    /// The `issued_secrets` that Terraform's state holds. They are sealed.
    pub issued: BTreeMap<String, Text>,
    /// The addresses of the Terraform instances that it stands for.
    pub sources: Vec<String>,
}

impl Draft {
    pub fn new(name: impl Into<String>, spec: Value) -> Self {
        Self { name: name.into(), label: None, id: None, spec, issued: BTreeMap::new(), sources: Vec::new() }
    }

    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn issuing(mut self, output: &str, secret: &str) -> Self {
        self.issued.insert(output.to_owned(), Text::secret(secret));
        self
    }

    /// Notes one more instance whose values went into this spec.
    pub fn absorb(&mut self, instance: &Instance) {
        self.sources.push(instance.address.clone());
    }
}

/// The connection that a Terraform instance needs. A declared one that reaches the same place is preferred.
#[derive(Clone, Debug)]
pub struct Site {
    pub connection_type: &'static str,
    /// What to call it. Sites of one type and name are one connection, and fill each other's gaps.
    pub name: String,
    /// The connection's scope, if the instance tells.
    pub scope: Option<String>,
    /// Without `type`. Leave out a credential that the state lacks: it falls back to the provider's variable.
    pub spec: Value,
}

/// A value in a draft or a site that is not written as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeholder<'a> {
    /// Becomes `$(secret.NAME)`. Its value, if it is known, is used for this run and never written.
    Secret(Option<&'a str>),
    /// Terraform keeps it in the provider block and not in its state, so it is read from this variable.
    Setting { variable: &'a str, example: &'a str },
}

/// No server's map has this key.
const MARK: &str = "\0placeholder";

impl<'a> Placeholder<'a> {
    pub fn secret(value: Option<&str>) -> Value {
        value.into_iter().for_each(remember);
        json!({ MARK: { "secret": value } })
    }

    /// `example` must be valid, with a host that ends in `.invalid`: a dry run checks the specs with it.
    pub fn setting(variable: &str, example: &str) -> Value {
        json!({ MARK: { "variable": variable, "example": example } })
    }

    pub fn of(value: &'a Value) -> Option<Self> {
        let content = value.get(MARK)?;
        Some(match (content["variable"].as_str(), content["example"].as_str()) {
            (Some(variable), Some(example)) => Self::Setting { variable, example },
            _ => Self::Secret(content["secret"].as_str()),
        })
    }
}
