//! Resolves what resources say about each other: `depends_on`, outputs and parent fields.

use std::collections::BTreeMap;

use super::expression::from_parts;
use super::resource::listed;
use super::{ConnectionSpec, Resource};
use crate::address::Address;
use crate::resource::{KindInfo, Parent};
use crate::yaml::{Diagnostic, Node, Part, Reference, Span, Value};

/// Suggestions compare a name with every other, so only the first few get one.
const MOST_SUGGESTIONS: usize = 100;

struct Known {
    address: Address,
    info: &'static KindInfo,
    /// Its remote name, unless that waits for an output.
    remote_name: Option<String>,
    /// Those that its spec adds to its kind's.
    own_outputs: Vec<String>,
}

/// Every resource, by `Kind/name`.
struct Directory(BTreeMap<String, Vec<Known>>);

pub fn link(
    resources: &mut [Resource],
    connections: &mut BTreeMap<String, ConnectionSpec>,
    problems: &mut Vec<Diagnostic>,
) {
    let mut directory = Directory(BTreeMap::new());
    for Resource { address, kind, remote_name, spec, .. } in resources.iter() {
        let own_outputs = kind.info().outputs_in_spec.and_then(|key| spec.get(key)).map_or(&[][..], Node::entries);
        let own_outputs = own_outputs.iter().map(|entry| entry.key.clone()).collect();
        let known = Known {
            address: address.clone(),
            info: kind.info(),
            remote_name: remote_name.as_str().map(String::from),
            own_outputs,
        };
        directory.0.entry(address.short()).or_default().push(known);
    }
    for connection in connections.values_mut() {
        let mut linker = Linker::new(&directory, "", problems);
        linker.outputs(&mut connection.spec);
        connection.references = sorted(linker.references);
    }
    for resource in resources {
        let declared = listed(resource.envelope.get("depends_on"), problems);
        let mut linker = Linker::new(&directory, &resource.address.connection, problems);
        for parent in resource.kind.info().parents {
            linker.parent(&mut resource.spec, parent.path, parent, &resource.address);
        }
        linker.outputs(&mut resource.spec);
        linker.outputs(&mut resource.remote_name);
        for (text, span) in declared {
            linker.depend_on(&text, &span);
        }
        let through_connection = connections.get(&resource.address.connection).map(|connection| &connection.references);
        linker.references.extend(through_connection.into_iter().flatten().cloned());
        linker.depends_on.extend(linker.references.iter().cloned());
        (resource.references, resource.depends_on) = (sorted(linker.references), sorted(linker.depends_on));
    }
}

fn sorted(mut addresses: Vec<Address>) -> Vec<Address> {
    addresses.sort();
    addresses.dedup();
    addresses
}

struct Linker<'a> {
    directory: &'a Directory,
    /// The connection that an address without one prefers.
    connection: &'a str,
    references: Vec<Address>,
    depends_on: Vec<Address>,
    problems: &'a mut Vec<Diagnostic>,
}

impl<'a> Linker<'a> {
    fn new(directory: &'a Directory, connection: &'a str, problems: &'a mut Vec<Diagnostic>) -> Self {
        Self { directory, connection, references: Vec::new(), depends_on: Vec::new(), problems }
    }

    fn find(&self, text: &str, span: &Span) -> Result<&'a Known, Diagnostic> {
        let named = |short: &str| self.directory.0.get(short).map_or(&[][..], Vec::as_slice);
        let on = |candidates: &'a [Known], connection: &str| {
            candidates.iter().find(|known| known.address.connection == connection)
        };
        let found = match named(text) {
            [] => text.rsplit_once('@').and_then(|(short, connection)| on(named(short), connection)),
            [only] => Some(only),
            several => Some(on(several, self.connection).ok_or_else(|| {
                let whole: Vec<_> = several.iter().map(|known| known.address.to_string()).collect();
                Diagnostic::at(span, format!("`{text}` is ambiguous"))
                    .help(format!("write one of {}", whole.join(", ")))
            })?),
        };
        found.ok_or_else(|| {
            let problem = Diagnostic::at(span, format!("`{text}` is not declared in the specs"));
            let problem = problem.help("an address is Kind/name, or Kind/name@connection");
            let names = self.directory.0.keys().map(String::as_str);
            if self.problems.len() < MOST_SUGGESTIONS { problem.suggesting(text, names) } else { problem }
        })
    }

    fn depend_on(&mut self, text: &str, span: &Span) {
        match self.find(text, span) {
            Ok(known) => self.depends_on.push(known.address.clone()),
            Err(problem) => self.problems.push(problem),
        }
    }

    /// Turns a parent's name into a reference to its output. A schema may name itself, for an earlier version.
    fn parent(&self, node: &mut Node, path: &str, parent: &Parent, own: &Address) {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        match &mut node.value {
            Value::List(items) => items.iter_mut().for_each(|item| self.parent(item, path, parent, own)),
            Value::Map(entries) => {
                entries
                    .iter_mut()
                    .filter(|entry| first == "*" || entry.key == first)
                    .for_each(|entry| self.parent(&mut entry.node, rest, parent, own));
            }
            Value::Scalar(name) if path.is_empty() => {
                let resource = format!("{}/{name}", parent.kind);
                if self.directory.0.contains_key(&resource) && !(parent.output == "name" && resource == own.short()) {
                    let reference = Reference { resource, output: parent.output.to_owned(), secret: false };
                    node.value = Value::Template(vec![Part::Output(reference)]);
                }
            }
            _ => {}
        }
    }

    fn outputs(&mut self, node: &mut Node) {
        node.for_each_leaf(&mut |leaf| {
            let Value::Template(parts) = &leaf.value else { return };
            let linked = parts.iter().map(|part| match part {
                Part::Output(reference) => {
                    self.output(reference, &leaf.span).map_err(|problem| self.problems.push(problem)).ok()
                }
                other => Some(other.clone()),
            });
            let linked: Vec<_> = linked.collect();
            leaf.value = linked.into_iter().collect::<Option<_>>().map_or(Value::Broken, from_parts);
        });
    }

    fn output(&mut self, reference: &Reference, span: &Span) -> Result<Part, Diagnostic> {
        let Known { address, info, remote_name, own_outputs } = self.find(&reference.resource, span)?;
        let output = reference.output.as_str();
        if let ("name", Some(name)) = (output, remote_name) {
            self.depends_on.push(address.clone());
            return Ok(Part::Literal(name.clone()));
        }
        if info.fetched_secrets.contains(&output) {
            let problem = Diagnostic::at(span, format!("`{output}` is not stored, so a spec cannot use it"));
            return Err(problem.help(format!("read it with `reconcile output {}.{output}`", address.short())));
        }
        let known = || {
            let of_its_kind = info.outputs.iter().chain(info.issued_secrets).copied().chain(info.generated_secret);
            own_outputs.iter().map(String::as_str).chain(of_its_kind).chain(["name"])
        };
        if !known().any(|name| name == output) {
            return Err(
                Diagnostic::at(span, format!("{} has no output `{output}`", info.name)).suggesting(output, known())
            );
        }
        self.references.push(address.clone());
        let secret = info.issued_secrets.contains(&output) || info.generated_secret == Some(output);
        Ok(Part::Output(Reference { resource: address.to_string(), output: output.to_owned(), secret }))
    }
}
