//! Files to typed, located, ordered resources. Nothing here touches the network.

mod connection;
mod document;
mod expression;
mod external;
mod files;
mod idle;
mod labels;
mod link;
mod merge;
mod order;
mod overlay;
mod project;
mod removed;
mod render;
mod resource;
mod rule;
mod schema;
mod wait;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

pub use connection::ConnectionSpec;
#[cfg(test)]
pub use expression::Expander;
pub use expression::Variables;
pub use files::holds_specs;
pub use project::Project;
pub use removed::{Removals, Removed};
pub use render::{mask_typed_secrets, render};
pub use resource::Resource;
pub use rule::{CHANGE, RESOURCES, Rule, Severity};
pub use schema::json_schema;
#[cfg(test)]
pub use schema::{schema_generator, setting_schemas};
pub use wait::{Wait, overrides_from_text};

use crate::address::Address;
use crate::resource::{FieldError, Registry, WaitOverrides};
use crate::yaml::{self, Diagnostic, Node, Source, Value};

/// Everything that the spec files declare.
pub struct Specs {
    /// Each after those that it depends on.
    pub resources: Vec<Resource>,
    pub connections: BTreeMap<String, ConnectionSpec>,
    /// The `applies_to` policies, by kind.
    pub wait_defaults: HashMap<String, WaitOverrides>,
    pub rules: Vec<Rule>,
    pub removals: Removals,
    /// The files that hold a document.
    pub sources: Vec<Arc<Source>>,
    /// The resources whose outputs a spec or a connection uses.
    pub referenced: Arc<HashSet<Address>>,
    /// Keys that can have no effect.
    pub warnings: Vec<Diagnostic>,
    positions: HashMap<Address, usize>,
}

impl Specs {
    /// Reads every file, and reports every problem that it can find.
    pub fn load(paths: &[PathBuf], variables: &Variables, registry: &Registry) -> Result<Self, Vec<Diagnostic>> {
        let mut problems = Vec::new();
        let nodes = files::read(paths, &mut problems);
        Self::from_documents(nodes, problems, variables, registry)
    }

    /// For texts that are not on disk yet.
    pub fn from_sources(
        sources: &[Arc<Source>],
        variables: &Variables,
        registry: &Registry,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut problems = Vec::new();
        let nodes = sources.iter().flat_map(|source| yaml::parse(source, &mut problems)).collect();
        Self::from_documents(nodes, problems, variables, registry)
    }

    fn from_documents(
        nodes: Vec<Node>,
        mut problems: Vec<Diagnostic>,
        variables: &Variables,
        registry: &Registry,
    ) -> Result<Self, Vec<Diagnostic>> {
        let whole = problems.is_empty();
        let mut sources: Vec<_> = nodes.iter().map(|node| Arc::clone(&node.span.source)).collect();
        sources.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let mut documents = document::expand_all(nodes, variables, registry, &mut problems);

        problems.extend(document::repeated_settings(&documents));
        let of_kind = |kind: &'static str| documents.iter().filter(move |document| document.kind == kind);
        let policies = wait::Policies::collect(of_kind(document::WAIT_POLICY), registry, &mut problems);
        let rules = rule::collect(of_kind(document::RULE), registry, &mut problems);
        let mut connections = connection::collect(of_kind(document::CONNECTION), registry, &mut problems);
        let all_connections_read = whole && connections.len() == of_kind(document::CONNECTION).count();
        let removals = Removals::collect(of_kind(document::REMOVED), registry, &mut problems);
        let overlays = overlay::collect(of_kind(document::OVERLAY), variables, registry, &mut problems);
        let mut warnings = overlay::apply(&overlays, &mut documents, &connections, registry, &mut problems);

        let mut drafts =
            resource::draft_all(documents, &connections, all_connections_read, &policies, registry, &mut problems);
        external::add_implied(&mut drafts, &connections, registry, &mut problems);
        link::link(&mut drafts, &mut connections, &mut problems);
        connections.values_mut().for_each(|connection| connection.check(&mut problems));
        let drafts = order::sort(drafts, &mut problems);
        let resources = resource::finish_all(drafts, &connections, &mut problems, &mut warnings);
        problems.extend(removals.also_declared(&resources));

        if !problems.is_empty() {
            Diagnostic::tidy(&mut problems);
            return Err(problems);
        }
        let positions = resources.iter().enumerate().map(|(at, resource)| (resource.address.clone(), at)).collect();
        let by_connections = connections.values().flat_map(|connection| &connection.references);
        let referenced = Arc::new(
            resources.iter().flat_map(|resource| &resource.references).chain(by_connections).cloned().collect(),
        );
        warnings.extend(connections.values().flat_map(ConnectionSpec::cautions));
        warnings.extend(idle::keys(&resources, &rules));
        warnings.extend(labels::misspelt(&resources));
        Diagnostic::tidy(&mut warnings);
        let wait_defaults = policies.defaults;
        Ok(Self { resources, connections, wait_defaults, rules, removals, sources, referenced, warnings, positions })
    }

    pub fn position(&self, address: &Address) -> Option<usize> {
        self.positions.get(address).copied()
    }

    /// The name in each `$(secret.NAME)`.
    pub fn secret_names(&self) -> HashSet<String> {
        let mut names = HashSet::new();
        let connections = self.connections.values().map(|connection| &connection.spec);
        for spec in self.resources.iter().map(|resource| &resource.spec).chain(connections) {
            spec.any(&mut |node| {
                if let Value::Template(parts) = &node.value {
                    names.extend(parts.iter().filter_map(|part| match part {
                        yaml::Part::Secret(name) => Some(name.clone()),
                        _ => None,
                    }));
                }
                false
            });
        }
        names
    }

    /// Whether, for all that the files alone can tell, the resource at an address is this object.
    pub fn may_declare(&self, address: &Address, scope: &str, key: &str) -> bool {
        let Some(resource) = self.position(address).map(|at| &self.resources[at]) else { return false };
        let in_scope = self.connections[&address.connection]
            .offline_scope
            .as_ref()
            .is_none_or(|declared| crate::scope::is_within(declared, scope));
        in_scope
            && resource.desire(&yaml::Offline).is_ok_and(|desired| desired.known_key().is_none_or(|known| known == key))
    }
}

/// Points a provider's errors at the spec. A value that waits for an output is checked once it is known.
fn locate_errors(errors: Vec<FieldError>, spec: &Node, name: &Node, lookup: &dyn yaml::Lookup) -> Vec<Diagnostic> {
    let waits = |node: &Node| match &node.value {
        Value::List(items) => items.iter().any(|item| lookup.lacks_output_for(item)),
        _ => lookup.lacks_output_for(node),
    };
    let locate = |error: FieldError| {
        let node = if error.path == "name" { name } else { spec.locate(&error.path).0 };
        (!waits(node)).then(|| Diagnostic::at(&node.span, error.message))
    };
    errors.into_iter().filter_map(locate).collect()
}

/// Moves a result's problems to the list.
fn noting<T>(result: Result<T, Vec<Diagnostic>>, problems: &mut Vec<Diagnostic>) -> Option<T> {
    result.map_err(|found| problems.extend(found)).ok()
}
