//! Which document or record stands behind a grant.

use std::collections::HashMap;

use crate::address::Address;
use crate::engine::Scopes;
use crate::resource::grant::Granting;
use crate::scope;
use crate::spec::Resource;
use crate::state::State;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// `FILE:LINE`.
    Declared(String),
    /// It is recorded, and has left the specs.
    Orphan(Address),
    Unmanaged,
}

/// By `Grant::key`, for one kind in one scope.
pub struct Sources(HashMap<String, Source>);

impl Sources {
    /// `documents` are those of the kind in that scope. The first that declares a grant is its source.
    pub fn new(granting: &dyn Granting, scope: &str, documents: &[&Resource], scopes: &Scopes, state: &State) -> Self {
        let mut sources = HashMap::new();
        for document in documents {
            // What cannot be filled in names something that does not exist yet.
            let Ok(desired) = scopes.desire(document) else { continue };
            for (key, path) in granting.declared(&desired) {
                let rule = &document.spec.locate(&path).0.span;
                // A rule from a preset or an overlay does not say whose it is.
                let is_its_own = !path.is_empty() && rule.source.path == document.span.source.path;
                let span = if is_its_own { rule } else { &document.span };
                sources.entry(key).or_insert_with(|| Source::Declared(span.to_string()));
            }
        }
        let of_kind = state.records.values().filter(|record| record.address.kind == granting.kind_name());
        for record in of_kind.filter(|record| scope::is_within(scope, &record.scope)) {
            for key in record.applied.keys().chain([&record.key]) {
                sources.entry(key.clone()).or_insert_with(|| Source::Orphan(record.address.clone()));
            }
        }
        Self(sources)
    }

    pub fn of(&self, key: &str) -> Source {
        self.0.get(key).cloned().unwrap_or(Source::Unmanaged)
    }
}
