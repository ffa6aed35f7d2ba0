//! The envelope: `kind`, `name` and `spec`, after `for_each`, presets and variables.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::expression::{Each, Expander, Variables};
use super::merge::lay_under;
use super::noting;
use super::overlay::Overlay;
use crate::resource::Registry;
use crate::yaml::{Diagnostic, Node, Span, Value, decode};

pub const CONNECTION: &str = "Connection";
pub const WAIT_POLICY: &str = "WaitPolicy";
pub const PRESET: &str = "Preset";
pub const RULE: &str = "Rule";
pub const OVERLAY: &str = "Overlay";
pub const REMOVED: &str = "Removed";
pub const SETTING_KINDS: [&str; 6] = [CONNECTION, WAIT_POLICY, PRESET, RULE, OVERLAY, REMOVED];

const PRESET_KEYS: [&str; 3] = ["kind", "name", "spec"];
const SETTING_KEYS: [&str; 5] = ["kind", "name", "spec", "for_each", "preset"];
const RESOURCE_KEYS: [&str; 16] = [
    "kind",
    "name",
    "spec",
    "for_each",
    "preset",
    "connection",
    "depends_on",
    "wait",
    "protect",
    "previously",
    "external",
    "labels",
    "waive",
    "allow_restart",
    "generation",
    "exclusive",
];
pub const OVERLAY_KEYS: [&str; 11] = [
    "spec",
    "connection",
    "depends_on",
    "wait",
    "protect",
    "external",
    "labels",
    "waive",
    "allow_restart",
    "generation",
    "exclusive",
];

const MOST_DOCUMENTS: usize = 200_000;
/// One mistake under a `for_each` is met once for each item. Past this many, loading gives up.
const MOST_PROBLEMS: usize = 10_000;
/// How much `for_each` and presets may copy in all.
const BUDGET: usize = 512 << 20;

pub struct Document {
    pub kind: String,
    pub name: String,
    pub name_node: Node,
    pub spec: Node,
    /// The envelope's other keys.
    pub rest: Node,
    /// Those that have been laid on it.
    pub overlays: Vec<Arc<Overlay>>,
}

pub fn expand_all(
    nodes: Vec<Node>,
    variables: &Variables,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Document> {
    let known: Vec<_> = nodes.into_iter().filter_map(|node| check_envelope(node, registry, problems)).collect();
    let (presets, others): (Vec<_>, Vec<_>) = known.into_iter().partition(|(kind, _)| kind == PRESET);
    let mut expansion = Expansion { variables, presets: BTreeMap::new(), problems };
    presets.into_iter().for_each(|(_, node)| expansion.add_preset(node));

    let mut documents = Vec::new();
    let mut weight = 0;
    for (kind, mut node) in others {
        let span = node.span.clone();
        let mut add = |document: Option<Document>| {
            weight += document.as_ref().map_or(0, |document| document.spec.weight() + document.rest.weight());
            documents.extend(document);
            documents.len() <= MOST_DOCUMENTS && weight <= BUDGET
        };
        let fits = match node.take("for_each") {
            None => add(expansion.document(&kind, node, None)),
            Some(items) => expansion.items(items).iter().all(|each| {
                expansion.problems.len() <= MOST_PROBLEMS && add(expansion.document(&kind, node.clone(), Some(each)))
            }),
        };
        if expansion.problems.len() > MOST_PROBLEMS {
            return Vec::new();
        }
        if !fits {
            let problem =
                Diagnostic::at(&span, format!("the specs expand to more than {MOST_DOCUMENTS} resources or 512 MiB"));
            problems.push(problem.help("split them into several projects"));
            return Vec::new();
        }
    }
    documents
}

/// The document's kind, and the document without the keys that do not belong.
fn check_envelope(mut node: Node, registry: &Registry, problems: &mut Vec<Diagnostic>) -> Option<(String, Node)> {
    let kind = node.get("kind").cloned();
    let keys: &[&str] = match kind.as_ref().and_then(Node::as_str) {
        Some(PRESET) => &PRESET_KEYS,
        Some(CONNECTION | WAIT_POLICY | RULE | OVERLAY | REMOVED) => &SETTING_KEYS,
        _ => &RESOURCE_KEYS,
    };
    let entries = match &mut node.value {
        Value::Map(entries) => entries,
        Value::Broken => return None,
        _ => {
            let problem = Diagnostic::at(
                &node.span,
                format!("expected a document with `kind`, `name` and `spec`, found {}", node.describe()),
            );
            problems.push(problem.help("separate documents with a line of `---`"));
            return None;
        }
    };
    entries.retain(|entry| {
        let known = keys.contains(&entry.key.as_str());
        if !known {
            let problem = Diagnostic::at(&entry.key_span, format!("unknown key `{}`", entry.key));
            problems.push(problem.suggesting(&entry.key, keys.iter().copied()));
        }
        known
    });
    for required in ["kind", "name"] {
        if node.get(required).is_none() {
            problems.push(Diagnostic::at(&node.span, format!("this document has no `{required}`")));
        }
    }
    let kind_node = kind?;
    let kind: String = noting(decode(&kind_node), problems)?;
    if registry.kind(&kind).is_none() && !SETTING_KINDS.contains(&kind.as_str()) {
        let problem = Diagnostic::at(&kind_node.span, format!("unknown kind `{kind}`"));
        problems.push(problem.suggesting(&kind, registry.kind_names().chain(SETTING_KINDS)));
        return None;
    }
    Some((kind, node))
}

struct Expansion<'a> {
    variables: &'a Variables,
    /// Not expanded: a preset may use the `each` of the document that takes it.
    presets: BTreeMap<String, Node>,
    problems: &'a mut Vec<Diagnostic>,
}

impl Expansion<'_> {
    fn text(&mut self, node: &mut Node, each: Option<&Each>) -> Option<String> {
        Expander::new(self.variables, each, self.problems).expand(node);
        self.name(node)
    }

    fn name(&mut self, node: &Node) -> Option<String> {
        if matches!(node.value, Value::Template(_)) {
            self.problems.push(
                Diagnostic::at(&node.span, "a name cannot hold a secret or an output")
                    .help("`spec.name` can hold an output"),
            );
            return None;
        }
        noting(decode(node), self.problems)
    }

    fn add_preset(&mut self, mut node: Node) {
        let Some(mut name_node) = node.take("name") else { return };
        let Some(name) = self.text(&mut name_node, None) else { return };
        let spec = node.take("spec").unwrap_or_else(|| Node::new(&node.span, Value::Null));
        if let Some(first) = self.presets.insert(name.clone(), spec) {
            self.problems.push(declared_twice(&format!("{PRESET}/{name}"), &name_node.span, &first.span));
        }
    }

    fn items(&mut self, mut node: Node) -> Vec<Each> {
        Expander::new(self.variables, None, self.problems).expand(&mut node);
        let mut seen = HashSet::new();
        let mut listed = |value: Node| {
            let problem = match value.as_str() {
                Some(key) if seen.insert(key.to_owned()) => return Some(Each { key: key.to_owned(), value }),
                Some(key) => Diagnostic::at(&value.span, format!("`{key}` is listed twice")),
                None => Diagnostic::at(&value.span, "a for_each list holds plain values")
                    .help("use a map to give each item fields"),
            };
            self.problems.push(problem);
            None
        };
        match node.value {
            Value::Map(entries) => {
                entries.into_iter().map(|entry| Each { key: entry.key, value: entry.node }).collect()
            }
            Value::List(items) => items.into_iter().filter_map(&mut listed).collect(),
            Value::Broken => Vec::new(),
            _ => {
                self.problems.push(Diagnostic::at(
                    &node.span,
                    format!("`for_each` takes a map or a list, not {}", node.describe()),
                ));
                Vec::new()
            }
        }
    }

    fn document(&mut self, kind: &str, mut rest: Node, each: Option<&Each>) -> Option<Document> {
        rest.take("kind");
        let mut name_node = rest.take("name")?;
        let name = self.text(&mut name_node, each);
        let mut spec = match rest.take_entry("spec") {
            Some(entry) => Node::new(&entry.key_span, entry.node.value),
            None => Node::new(&name_node.span, Value::Null),
        };
        let presets = rest.take("preset").map(|node| self.presets(node, each)).unwrap_or_default();
        if kind == OVERLAY {
            self.empty_if_unchosen(&mut spec, each);
        }
        let mut expander = Expander::new(self.variables, each, self.problems);
        expander.expand(&mut spec);
        expander.expand(&mut rest);
        for mut preset in presets.into_iter().rev() {
            expander.expand(&mut preset);
            lay_under(&mut spec, preset);
        }
        if let Value::Map(entries) = &mut rest.value {
            entries.shrink_to_fit();
        }
        let name = name?;
        if name.is_empty() || name.trim() != name || name.contains(char::is_control) {
            let problem = Diagnostic::at(
                &name_node.span,
                "a name cannot be empty, begin or end with a space, or hold a control character",
            );
            self.problems.push(problem);
        }
        Some(Document { kind: kind.to_owned(), name, name_node, spec, rest, overlays: Vec::new() })
    }

    /// Another environment's overlay may use variables that only that environment has.
    fn empty_if_unchosen(&self, spec: &mut Node, each: Option<&Each>) {
        let Some(mut names) = spec.get("environments").cloned() else { return };
        Expander::new(self.variables, each, &mut Vec::new()).expand(&mut names);
        let is_chosen = |name: &Node| name.as_str().is_some() && name.as_str() == self.variables.environment.as_deref();
        let Value::Map(entries) = &mut spec.value else { return };
        if !names.items().iter().any(is_chosen) {
            let layers = entries.iter_mut().filter(|entry| matches!(entry.key.as_str(), "defaults" | "set"));
            layers.for_each(|layer| layer.node.for_each_leaf(&mut |leaf| leaf.value = Value::Null));
        }
    }

    /// One name or a list of them, in order.
    fn presets(&mut self, mut node: Node, each: Option<&Each>) -> Vec<Node> {
        Expander::new(self.variables, each, self.problems).expand(&mut node);
        match &node.value {
            Value::List(names) => names.iter().map(|name| self.preset(name)).collect(),
            _ => vec![self.preset(&node)],
        }
    }

    fn preset(&mut self, node: &Node) -> Node {
        let found = self.name(node).and_then(|name| {
            let found = self.presets.get(&name).cloned();
            if found.is_none() {
                let problem = Diagnostic::at(&node.span, format!("there is no Preset named `{name}`"));
                self.problems.push(problem.suggesting(&name, self.presets.keys().map(String::as_str)));
            }
            found
        });
        found.unwrap_or_else(|| Node::new(&node.span, Value::Broken))
    }
}

/// Of the documents that are no resources and are known by their names.
pub fn repeated_settings(documents: &[Document]) -> Vec<Diagnostic> {
    let mut seen = HashMap::new();
    let named = documents.iter().filter(|it| [CONNECTION, WAIT_POLICY, RULE, OVERLAY].contains(&it.kind.as_str()));
    let repeats = named.filter_map(|Document { kind, name, name_node, .. }| {
        let first = seen.insert((kind, name), &name_node.span)?;
        Some(declared_twice(&format!("{kind}/{name}"), &name_node.span, first))
    });
    repeats.collect()
}

pub fn declared_twice(what: &str, second: &Span, first: &Span) -> Diagnostic {
    let help = if first.range() == second.range() && first.source.path == second.source.path {
        "put $(each.key) in the name".to_owned()
    } else {
        format!("it is also declared at {first}; remove or rename one")
    };
    Diagnostic::at(second, format!("{what} is declared twice")).help(help)
}
