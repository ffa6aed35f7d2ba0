use std::collections::BTreeMap;

use super::document::Document;
use super::{locate_errors, noting};
use crate::address::Address;
use crate::resource::{AnyConnectionType, AnySpec, FieldError, Registry, Settings};
use crate::yaml::{Diagnostic, Lookup, Node, Offline, OtherPlaceholder, Value, decode, decode_with};

/// A `Connection` document.
pub struct ConnectionSpec {
    pub name: String,
    pub name_node: Node,
    pub connection_type: &'static dyn AnyConnectionType,
    /// Without `type`.
    pub spec: Node,
    /// The resources whose outputs it is built from.
    pub references: Vec<Address>,
    /// Its scope, if the files alone tell.
    pub(super) offline_scope: Option<String>,
}

impl ConnectionSpec {
    /// The type's own spec, and the settings that all types share.
    pub fn resolve(&self, lookup: &dyn Lookup) -> Result<(Box<AnySpec>, Settings), Vec<Diagnostic>> {
        let mut own = self.spec.clone();
        let shared = Settings::KEYS.iter().filter_map(|key| own.take_entry(key)).collect();
        let mut problems = Vec::new();
        let settings: Option<Settings> =
            noting(decode_with(&Node::new(&own.span, Value::Map(shared)), lookup, &[]), &mut problems);
        let spec = noting(self.connection_type.decode(&own, lookup), &mut problems);

        let mut errors = spec.as_ref().map_or_else(Vec::new, |spec| self.connection_type.check(spec.as_ref()));
        errors.extend(settings.iter().flat_map(check_settings));
        problems.extend(locate_errors(errors, &self.spec, &self.name_node, lookup));
        spec.zip(settings).filter(|_| problems.is_empty()).ok_or(problems)
    }

    pub(super) fn check(&mut self, problems: &mut Vec<Diagnostic>) {
        self.offline_scope = noting(self.scope(&Offline), problems).flatten();
    }

    pub(super) fn cautions(&self) -> Vec<Diagnostic> {
        let Ok((spec, _)) = self.resolve(&Offline) else { return Vec::new() };
        locate_errors(self.connection_type.cautions(spec.as_ref()), &self.spec, &self.name_node, &Offline)
    }

    /// Its scope, unless that waits for an output or only the server can tell.
    pub fn scope(&self, lookup: &dyn Lookup) -> Result<Option<String>, Vec<Diagnostic>> {
        let under = |lookup| self.resolve(lookup).map(|(spec, _)| self.connection_type.scope(spec.as_ref()));
        let (scope, other) = (under(lookup)?, OtherPlaceholder(lookup));
        let waits = self.spec.any(&mut |node| lookup.lacks_output_for(node));
        Ok(if waits && under(&other)? != scope { None } else { scope })
    }
}

fn check_settings(settings: &Settings) -> Vec<FieldError> {
    let mut errors = Vec::new();
    if settings.requests_per_second.is_some_and(|rate| !(0.001..=1e9).contains(&rate)) {
        errors.push(FieldError::new("requests_per_second", "`requests_per_second` must be 0.001 or more"));
    }
    if settings.request_timeout().is_zero() {
        errors.push(FieldError::new("request_timeout", "`request_timeout` must be longer than 0s"));
    }
    errors
}

pub fn collect<'a>(
    documents: impl Iterator<Item = &'a Document>,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) -> BTreeMap<String, ConnectionSpec> {
    let connections = documents.filter_map(|document| noting(read(document, registry), problems));
    connections.map(|connection| (connection.name.clone(), connection)).collect()
}

fn read(document: &Document, registry: &Registry) -> Result<ConnectionSpec, Vec<Diagnostic>> {
    let names = || registry.connection_types.iter().map(|known| known.name());
    let Document { name, name_node, .. } = document;
    if name.contains(['@', '/']) {
        return Err(vec![Diagnostic::at(&name_node.span, "a connection's name cannot hold `@` or `/`")]);
    }
    if matches!(document.spec.value, Value::Broken) {
        return Err(Vec::new());
    }
    let mut spec = document.spec.clone();
    let missing = || vec![Diagnostic::at(&document.spec.span, "`type` is missing here").suggesting("", names())];
    let type_node = spec.take("type").ok_or_else(missing)?;
    let typed: String = decode(&type_node)?;
    let found = registry.connection_types.iter().copied().find(|known| known.name().eq_ignore_ascii_case(&typed));
    let unknown = || {
        vec![Diagnostic::at(&type_node.span, format!("unknown connection type `{typed}`")).suggesting(&typed, names())]
    };
    Ok(ConnectionSpec {
        name: name.clone(),
        name_node: name_node.clone(),
        connection_type: found.ok_or_else(unknown)?,
        spec,
        references: Vec::new(),
        offline_scope: None,
    })
}
