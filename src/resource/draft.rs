//! A spec for an object that exists already, before it has a name and a file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Instance, Omission};
use crate::secret::{Text, remember};

#[derive(Clone, Debug, Default)]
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
    /// The outputs that Terraform's state knows of, to which other drafts may refer.
    pub outputs: BTreeMap<String, String>,
    pub omissions: Vec<Omission>,
    /// It is written with `wait: none`.
    pub never_waits: bool,
    /// Whose object it is, if discovery is to list it and not adopt it.
    pub kept_by: Option<&'static str>,
    /// Why discovery cannot tell whether there is such an object.
    pub unread: Option<String>,
}

impl Draft {
    pub fn new(name: impl Into<String>, spec: Value) -> Self {
        Self { name: name.into(), spec, ..Self::default() }
    }

    /// An object that a program, such as `Kafka Connect`, makes and tunes for itself.
    pub fn left_out(name: impl Into<String>, kept_by: &'static str) -> Self {
        Self { name: name.into(), kept_by: Some(kept_by), ..Self::default() }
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

    /// Reports a part of a carried attribute that the spec does not say, such as one key of a map.
    pub fn omit(&mut self, instance: &Instance, attribute: impl Into<String>) {
        self.omissions.push(Omission { source: instance.address.clone(), attribute: attribute.into(), vital: false });
    }
}

/// A value in a draft or a site that is not written as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Placeholder<'a> {
    /// Becomes `$(secret.NAME)`. Its value, if it is known, is used for this run and never written.
    Secret(Option<&'a str>),
    /// Becomes `$(secret.NAME)` with this name, which several fields may share.
    Variable(&'a str),
    /// Terraform keeps it in the provider block and not in its state, so it is read from this variable.
    Setting { variable: &'a str, example: &'a str },
    /// Becomes a reference if a resource in the specs has that output, and is else written as it is.
    Output(#[serde(borrow)] Output<'a>),
    /// It is in the specs' own language already.
    Expression(&'a str),
    /// Digits or a flag, in a field that takes any type and is to get text.
    Quoted(&'a str),
    /// An absolute path, which is written relative to the spec file.
    File(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output<'a> {
    pub kind: &'a str,
    /// The output and its value by which the resource is found, such as its `id`.
    #[serde(borrow)]
    pub found_by: (&'a str, &'a str),
    pub name: &'a str,
    pub value: &'a str,
}

impl<'a> Output<'a> {
    /// An output that tells by itself whose it is.
    pub fn identifying(kind: &'a str, name: &'a str, value: &'a str) -> Self {
        Self { kind, found_by: (name, value), name, value }
    }

    /// Another output of the same resource.
    pub fn sibling(self, name: &'a str, value: &'a str) -> Self {
        Self { name, value, ..self }
    }
}

/// No server's map has this key.
const MARK: &str = "\0placeholder";

impl<'a> Placeholder<'a> {
    pub fn secret(value: Option<&str>) -> Value {
        value.into_iter().for_each(remember);
        Placeholder::Secret(value).into()
    }

    /// `example` must be valid, with a host that ends in `.invalid`: a dry run checks the specs with it.
    pub fn setting(variable: &str, example: &str) -> Value {
        Placeholder::Setting { variable, example }.into()
    }

    pub fn of(value: &'a Value) -> Option<Self> {
        Self::deserialize(value.get(MARK)?).ok()
    }
}

impl From<Placeholder<'_>> for Value {
    fn from(placeholder: Placeholder) -> Self {
        json!({ MARK: placeholder })
    }
}

impl From<Output<'_>> for Value {
    fn from(output: Output) -> Self {
        Placeholder::Output(output).into()
    }
}
