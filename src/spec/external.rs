//! Resources that are managed elsewhere, and that a field names without a document declaring them.

use std::collections::{BTreeMap, HashSet};

use super::{ConnectionSpec, Resource};
use crate::address::Address;
use crate::resource::Registry;
use crate::yaml::{Diagnostic, Value};

/// Adds an `external` resource for each undeclared name in a field that the kind has `looked_up`.
pub fn add_implied(
    resources: &mut Vec<Resource>,
    connections: &BTreeMap<String, ConnectionSpec>,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) {
    let mut known: Option<HashSet<_>> = None;
    let mut implied = Vec::new();
    for resource in resources.iter() {
        let info = resource.kind.info();
        for parent in info.parents.iter().filter(|parent| info.looked_up.contains(&parent.path)) {
            let (Some(node), Some(kind)) = (resource.spec.get(parent.path), registry.kind(parent.kind)) else {
                continue;
            };
            let Value::Scalar(name) = &node.value else { continue };
            let known = known.get_or_insert_with(|| resources.iter().map(|it| it.address.short()).collect());
            if name.trim().is_empty() || !known.insert(format!("{}/{name}", parent.kind)) {
                continue;
            }
            let types = kind.info().connections;
            let serving = connections.values().filter(|connection| types.contains(&connection.connection_type.name()));
            let mut serving: Vec<_> = serving.map(|connection| &connection.name).collect();
            if serving.contains(&&resource.address.connection) {
                serving = vec![&resource.address.connection];
            }
            let problem = |help: String| {
                Diagnostic::at(
                    &node.span,
                    format!("no {} `{name}` is declared, so it has to be looked up", parent.kind),
                )
                .help(help)
            };
            match serving.as_slice() {
                [only] => {
                    let address =
                        Address { kind: parent.kind.to_owned(), name: name.to_string(), connection: (*only).clone() };
                    implied.push(Resource::external(address, kind, node));
                }
                [] => problems.push(problem(format!("declare a Connection of type {}", types.join(" or ")))),
                _ => problems.push(problem("declare it with `external: true` and the `connection` to ask".into())),
            }
        }
    }
    resources.extend(implied);
}
