//! The `import` blocks with which Terraform takes objects over, and what its providers need for them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::quoted;
use crate::adopt::documents::{ascii_words, reserve};
use crate::adopt::{NewFile, OutFolder};
use crate::resource::{Import, Origin, Registry, Released};
use crate::secret::is_secret;
use crate::spec::Specs;
use crate::state::{Record, Rendered, State};
use crate::words::{inert, shell_word};
use crate::yaml::{Node, Part, Reference, Value};

/// Where the sealed secrets of forgotten records are kept.
const KEEPING_FOLDER: &str = ".reconcile";

const IN_TURNS: &str = "\
# Some of these groups give one variable different values, so Terraform cannot import them in one run.
# Keep one group in this file at a time, or a key may be recorded with another's secret.";

pub struct WayBack<'a> {
    pub registry: &'a Registry,
    pub specs: Option<&'a Specs>,
    pub state: &'a State,
    pub records: &'a [Arc<Record>],
    /// The flags with which `reconcile output` reads the state.
    pub flags: String,
    /// The same for `keepsake`, if the records are about to be dropped.
    pub flags_of_keepsake: Option<String>,
}

/// The blocks that need the same of Terraform.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group<'r> {
    provider: &'static str,
    /// The scope that the provider block must be configured for, if it decides the place.
    place: Option<&'r str>,
    /// By name: a word for a shell, or else what to put there.
    variables: Vec<(String, Result<String, String>)>,
}

impl<'a> WayBack<'a> {
    /// A state of only those records that hold a sealed secret. Terraform asks for it, and no server gives it again.
    pub fn keepsake(state: &State, records: &[Arc<Record>]) -> Option<NewFile> {
        let sealed = records.iter().filter(|record| !record.sealed.is_empty());
        let records: BTreeMap<_, _> = sealed.map(|record| (record.record_key(), Arc::clone(record))).collect();
        let kept = State { records, environment: None, serial: 0, salt: state.salt.clone() };
        let text = String::from_utf8(Rendered::new(&kept).ok()?.next_version().ok()?).ok()?;
        (!kept.records.is_empty())
            .then(|| OutFolder::new(Path::new(KEEPING_FOLDER)).file("forgotten-keys", "json", text))
    }

    /// The text, in which a comment stands for what cannot be imported, and the names of the variables that it sets.
    pub fn blocks(&self) -> (String, BTreeSet<String>) {
        let (mut groups, mut refusals) = (BTreeMap::<Group, Vec<_>>::new(), Vec::new());
        let (mut names, mut imported) = (HashSet::new(), HashSet::new());
        for record in self.records {
            let imports = self.imports(record).unwrap_or_else(|reason| {
                refusals.push(comment(&format!("{} cannot be imported: {reason}", record.address)));
                Vec::new()
            });
            for Import { resource_type, id, variables, needs_own_provider } in imports {
                if imported.insert((resource_type, record.scope.as_str(), id.clone())) {
                    let to = reserve(&format!("{resource_type}.{}", identifier(&record.address.name)), "_", &mut names);
                    let group = Group {
                        provider: resource_type.split('_').next().unwrap_or(resource_type),
                        place: needs_own_provider.then_some(&record.scope),
                        variables: variables
                            .into_iter()
                            .map(|(name, origin)| (name, self.word(record, &origin)))
                            .collect(),
                    };
                    groups.entry(group).or_default().push((to, id, &record.address.connection));
                }
            }
        }
        let settings: BTreeSet<_> = groups.keys().flat_map(|group| &group.variables).collect();
        let variables: BTreeSet<_> = settings.iter().map(|(name, _)| name.clone()).collect();
        let mut paragraphs = Vec::from_iter((variables.len() < settings.len()).then(|| IN_TURNS.to_owned()));
        let (mut aliases, mut used) = (HashMap::new(), HashSet::new());
        for (group, blocks) in &groups {
            let is_elsewhere =
                |other: &Group| other.provider == group.provider && other.place.is_some() && other.place != group.place;
            let alias = group.place.filter(|_| groups.keys().any(is_elsewhere)).map(|place| {
                aliases
                    .entry((group.provider, place))
                    .or_insert_with(|| reserve(&identifier(blocks[0].2), "_", &mut used))
                    .clone()
            });
            let provider =
                alias.iter().fold(group.provider.to_owned(), |provider, alias| format!("{provider}.{alias}"));
            paragraphs.push(group.heading(alias.as_deref()));
            let block = |(to, id, _): &(String, String, _)| {
                format!("import {{\n  to = {to}\n  id = {}\n  provider = {provider}\n}}", quoted(id))
            };
            paragraphs.extend(blocks.iter().map(block));
        }
        paragraphs.extend(refusals);
        (paragraphs.join("\n\n"), variables)
    }

    fn imports(&self, record: &Record) -> Result<Vec<Import>, String> {
        let connection = self.specs.and_then(|specs| specs.connections.get(&record.address.connection));
        let connection = connection.into_iter().flat_map(|connection| {
            let fields = connection.spec.entries().iter();
            let plain = fields.filter_map(|entry| Some((entry.key.clone(), self.known_text(&entry.node)?)));
            plain.chain([("type".to_owned(), connection.connection_type.name().to_owned())])
        });
        let released = Released {
            name: &record.name,
            key: &record.key,
            id: record.id(),
            scope: &record.scope,
            applied: &record.applied,
            outputs: &record.outputs,
            connection: &connection.collect(),
        };
        self.registry.adoptable(&record.address.kind).ok_or("Terraform has no type for it")?.imports(&released)
    }

    /// A word for a shell that gives the value and shows no secret, or else what to put there.
    fn word(&self, record: &Record, origin: &Origin) -> Result<String, String> {
        let address = &record.address;
        match *origin {
            Origin::Known(ref value) => Ok(shell_word(value)),
            Origin::Asked(what) => Err(what.to_owned()),
            Origin::Issued(output) => self.opening(record, output).ok_or(format!("the `{output}` of {address}")),
            Origin::Connection(field, usual) => {
                let spec = self.specs.and_then(|specs| specs.connections.get(&address.connection)).map(|it| &it.spec);
                let word = match spec.and_then(|spec| spec.get(field)) {
                    Some(node) => self.word_for(field, node),
                    None => usual.filter(|_| spec.is_some()).map(|variable| format!("\"${variable}\"")),
                };
                word.ok_or(format!("the `{field}` of the connection {}", address.connection))
            }
            Origin::Spec(path) => {
                let document = self.specs.and_then(|specs| Some(&specs.resources[specs.position(address)?]));
                let node = document.and_then(|it| path.split('.').try_fold(&it.spec, |node, key| node.get(key)));
                node.and_then(|node| self.word_for(path, node)).ok_or(format!("the `{path}` of {address}"))
            }
        }
    }

    fn word_for(&self, path: &str, node: &Node) -> Option<String> {
        match (&node.value, self.known_text(node)) {
            (Value::Scalar(text), _) if is_secret(path, text) => None,
            (_, Some(text)) => Some(shell_word(text)),
            (Value::Template(parts), None) => match parts.as_slice() {
                [Part::Secret(variable)] => Some(format!("\"${variable}\"")),
                [Part::Output(reference)] => self.opening(self.owner(reference)?, &reference.output),
                _ => None,
            },
            _ => None,
        }
    }

    /// The command that prints a sealed secret.
    fn opening(&self, record: &Record, output: &str) -> Option<String> {
        let is_dropped = self.records.iter().any(|other| other.record_key() == record.record_key());
        let flags = self.flags_of_keepsake.as_ref().filter(|_| is_dropped).unwrap_or(&self.flags);
        let wanted = shell_word(format!("{}.{output}", record.address));
        record.sealed.contains_key(output).then(|| format!("\"$(reconcile output {wanted}{flags})\""))
    }

    fn owner(&self, reference: &Reference) -> Option<&'a Record> {
        let mut records = self.state.records.values().map(Arc::as_ref);
        records.find(|record| {
            !record.retired
                && reference.resource.starts_with(&record.address.kind)
                && record.address.to_string() == reference.resource
        })
    }

    /// Plain text, or an output that the state records.
    fn known_text(&self, node: &Node) -> Option<String> {
        let Value::Template(parts) = &node.value else { return node.as_str().map(String::from) };
        let [Part::Output(reference)] = parts.as_slice() else { return None };
        let record = self.owner(reference)?;
        let output = record.outputs.get(&reference.output).map(String::as_str);
        output.or(record.id().filter(|_| reference.output == "id")).map(String::from)
    }
}

impl Group<'_> {
    fn heading(&self, alias: Option<&str>) -> String {
        let block = format!("a `provider \"{}\"` block", self.provider);
        let first = match (self.place, alias) {
            (Some(place), Some(alias)) => {
                format!("The next blocks need {block} with `alias = \"{alias}\"`, for {place}.")
            }
            (Some(place), None) => format!("The next blocks need {block} for {place}."),
            (None, _) => format!("The next blocks need {block}."),
        };
        let variables = self.variables.iter().map(|(name, word)| match word {
            Ok(word) => format!("  export {name}={word}"),
            Err(what) => format!("  export {name}=  # {what}"),
        });
        [first].into_iter().chain(variables).map(|line| comment(&line)).collect::<Vec<_>>().join("\n")
    }
}

fn comment(text: &str) -> String {
    format!("# {}", inert(text))
}

fn identifier(name: &str) -> String {
    let words = ascii_words(name, "_");
    if words.starts_with(|letter: char| letter.is_ascii_alphabetic()) { words } else { format!("_{words}") }
}
