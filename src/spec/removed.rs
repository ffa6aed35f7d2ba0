//! `Removed` documents: `--prune` for a few addresses, written down for review.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::Document;
use super::noting;
use super::resource::Resource;
use crate::address::Address;
use crate::resource::Registry;
use crate::yaml::{Diagnostic, Node, Span, decode};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Spec {
    /// The resources, as `state list` shows them. Globs are not allowed, and you write a `*` that is part of a name as
    /// `\*`. You need `@connection` only if the state has that name on several connections.
    addresses: Vec<String>,
    /// With `true`, this acts as `--allow-data-loss` for these addresses only.
    #[serde(default)]
    allow_data_loss: bool,
    /// With `true`, an object that holds data is not deleted while it has records, an active consumer group or
    /// committed offsets. The delete is also blocked if `reconcile` cannot check this, and it can check only topics on
    /// a `kafka` connection. To remove the offsets of a group that is no longer used, run `kafka-consumer-groups
    /// --delete-offsets`.
    #[serde(default)]
    only_if_unused: bool,
    /// With `true`, the records are dropped from the state and the objects are kept.
    #[serde(default)]
    keep: bool,
}

/// One address of a `Removed` document.
pub struct Removed {
    /// As it is written.
    pub text: String,
    pub span: Span,
    connection: Option<String>,
    pub allow_data_loss: bool,
    pub only_if_unused: bool,
    pub keep: bool,
}

/// By kind and then by name.
#[derive(Default)]
pub struct Removals(HashMap<String, HashMap<String, Vec<Removed>>>);

impl Removals {
    pub fn of(&self, address: &Address) -> Option<&Removed> {
        let named = self.0.get(&address.kind)?.get(&address.name)?;
        named.iter().find(|it| it.connection.as_ref().is_none_or(|connection| *connection == address.connection))
    }

    /// In the order of the files.
    pub fn all(&self) -> Vec<&Removed> {
        let mut all: Vec<_> = self.0.values().flat_map(HashMap::values).flatten().collect();
        all.sort_by_key(|it| (&it.span.source.path, it.span.range().start, &it.text));
        all
    }

    pub(super) fn collect<'a>(
        documents: impl Iterator<Item = &'a Document>,
        registry: &Registry,
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut removals = Self::default();
        for Document { spec: node, .. } in documents {
            let Some(spec) = noting(decode::<Spec>(node), problems) else { continue };
            if spec.keep && (spec.allow_data_loss || spec.only_if_unused) {
                let message = "with `keep` nothing is deleted, so `allow_data_loss` and `only_if_unused` mean nothing";
                problems.push(Diagnostic::at(&node.locate("keep").0.span, message).help("remove one or the other"));
            }
            for (text, item) in spec.addresses.iter().zip(node.get("addresses").map(Node::items).unwrap_or_default()) {
                problems.extend(removals.add(text, &item.span, &spec, registry).err());
            }
        }
        removals
    }

    fn add(&mut self, text: &str, span: &Span, spec: &Spec, registry: &Registry) -> Result<(), Diagnostic> {
        let (literal, is_glob) = (text.replace("\\*", "*"), text.replace("\\*", "").contains('*'));
        let Some((kind, name, connection)) = Address::split(&literal).filter(|_| !is_glob) else {
            let problem = Diagnostic::at(span, format!("`{text}` is not an exact address"));
            return Err(problem.help("write Kind/name or Kind/name@connection, with no glob"));
        };
        let Some(info) = registry.kind(kind).map(|kind| kind.info()) else {
            return Err(Diagnostic::at(span, format!("unknown kind `{kind}`")).suggesting(kind, registry.kind_names()));
        };
        let named = self.0.entry(kind.to_owned()).or_default().entry(name.to_owned()).or_default();
        let overlaps =
            |other: &&Removed| other.connection.as_deref().zip(connection).is_none_or(|(one, other)| one == other);
        if let Some(first) = named.iter().find(overlaps) {
            return Err(Diagnostic::at(span, format!("`{text}` is removed twice"))
                .help(format!("the other is at {}", first.span)));
        }
        named.push(Removed {
            text: text.to_owned(),
            span: span.clone(),
            connection: connection.map(String::from),
            allow_data_loss: spec.allow_data_loss,
            // What holds no data loses none, so an ACL can share a document with its topic.
            only_if_unused: spec.only_if_unused && info.holds_data,
            keep: spec.keep,
        });
        Ok(())
    }

    pub(super) fn also_declared(&self, resources: &[Resource]) -> Vec<Diagnostic> {
        let clash = |resource: &Resource| {
            let removed = resource.addresses().find_map(|address| self.of(address))?;
            let problem =
                Diagnostic::at(&removed.span, format!("`{}` is removed here, and is still in the specs", removed.text));
            Some(problem.help(format!("it is at {}; delete one of the two", resource.span)))
        };
        resources.iter().filter_map(clash).collect()
    }
}
