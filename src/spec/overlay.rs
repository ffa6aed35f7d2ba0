//! `Overlay` documents: values for many resources at once, under or over their own.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::connection::ConnectionSpec;
use super::document::{Document, OVERLAY_KEYS};
use super::expression::Variables;
use super::labels::Files;
use super::merge::{disagreement, lay_over, lay_under};
use super::resource::choose_connection;
use super::{labels, noting, rule};
use crate::address::{Address, Pattern};
use crate::resource::Registry;
use crate::selector::{FILE, Selector};
use crate::yaml::{Diagnostic, Node, Span, Value, decode};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Spec {
    /// The kinds that it changes, or globs over addresses as in a rule. The default is every resource.
    applies_to: Option<Vec<String>>,
    /// Narrows the overlay as `--select` would, such as `team=payments`. It sees a document's own labels, but not
    /// labels that an overlay adds.
    #[serde(default)]
    select: Vec<String>,
    /// The overlay applies only when `--env` names one of these, and it may then use that environment's variables.
    environments: Option<Vec<String>>,
    /// Values that are used where the document and its presets give none.
    #[serde(rename = "defaults")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    _defaults: Option<IgnoredAny>,
    /// Values that override the document's own.
    #[serde(rename = "set")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    _set: Option<IgnoredAny>,
}

pub struct Overlay {
    pub name: String,
    /// From the project's folder and with `/`.
    pub file: Arc<str>,
    applies_to: Option<Vec<Pattern>>,
    select: Vec<Selector>,
    /// Its spec, as it is written.
    node: Node,
}

const LAYERS: [&str; 2] = ["defaults", "set"];

impl Overlay {
    /// Whether the value at this path of a spec, written at `span`, is one of its own.
    pub fn gives(&self, path: &str, span: &Span) -> bool {
        let specs = LAYERS.iter().filter_map(|layer| self.node.get(layer)?.get("spec"));
        let is_it = |(node, found): (&Node, bool)| {
            found && node.span.range() == span.range() && Arc::ptr_eq(&node.span.source, &span.source)
        };
        specs.map(|spec| spec.locate(path)).any(is_it)
    }

    fn covers(&self, addresses: &[Address]) -> bool {
        let fits = |patterns: &Vec<Pattern>| addresses.iter().any(|address| Pattern::any_matches(patterns, address));
        self.applies_to.as_ref().is_none_or(fits)
    }
}

/// Those of the chosen environment. The others are only checked.
pub(super) fn collect<'a>(
    documents: impl Iterator<Item = &'a Document>,
    variables: &Variables,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Arc<Overlay>> {
    documents.filter_map(|document| read(document, variables, registry, problems)).map(Arc::new).collect()
}

fn read(
    document: &Document,
    variables: &Variables,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) -> Option<Overlay> {
    let node = &document.spec;
    let spec: Spec = noting(decode(node), problems)?;
    let items = |key: &str| node.get(key).map(Node::items).unwrap_or_default().iter();
    for (key, list) in [("applies_to", &spec.applies_to), ("environments", &spec.environments)] {
        if list.as_ref().is_some_and(Vec::is_empty) {
            problems.push(
                Diagnostic::at(&node.locate(key).0.span, "this overlay applies to nothing")
                    .help(format!("fill in `{key}`, or leave it out")),
            );
        }
    }
    for (name, item) in spec.environments.iter().flatten().zip(items("environments")) {
        if !variables.environments.contains(name) {
            let problem = Diagnostic::at(&item.span, format!("reconcile.yaml has no environment `{name}`"));
            problems.push(
                problem
                    .help("declare it under `environments`")
                    .suggesting(name, variables.environments.iter().map(String::as_str)),
            );
        }
    }
    check_layers(node, problems);
    let applies_to = spec.applies_to.map(|texts| {
        let patterns = texts.iter().zip(items("applies_to")).map(|(text, item)| rule::pattern(text, item, registry));
        patterns.filter_map(|pattern| noting(pattern, problems)).collect()
    });
    let select = spec.select.iter().zip(items("select")).filter_map(|(text, item)| {
        noting(text.parse().map_err(|reason: String| vec![Diagnostic::at(&item.span, reason)]), problems)
    });
    let select = select.collect();
    let is_chosen = |names: Vec<String>| variables.environment.as_ref().is_some_and(|chosen| names.contains(chosen));
    spec.environments.is_none_or(is_chosen).then(|| Overlay {
        file: Files::default().of(&document.name_node.span),
        name: document.name.clone(),
        applies_to,
        select,
        node: node.clone(),
    })
}

fn check_layers(node: &Node, problems: &mut Vec<Diagnostic>) {
    if LAYERS.iter().all(|layer| node.get(layer).is_none()) {
        problems.push(Diagnostic::at(&node.span, "this overlay has neither `defaults` nor `set`"));
    }
    for layer in LAYERS.iter().filter_map(|layer| node.get(layer)) {
        if !matches!(layer.value, Value::Map(_) | Value::Broken) {
            problems.push(Diagnostic::at(
                &layer.span,
                format!("expected envelope keys and `spec`, found {}", layer.describe()),
            ));
        }
        for entry in layer.entries().iter().filter(|entry| !OVERLAY_KEYS.contains(&entry.key.as_str())) {
            let problem = Diagnostic::at(&entry.key_span, format!("an overlay cannot give `{}`", entry.key));
            problems.push(problem.suggesting(&entry.key, OVERLAY_KEYS));
        }
    }
}

/// Lays each overlay on the documents that it fits. They are picked as they are written, so order means nothing.
pub(super) fn apply(
    overlays: &[Arc<Overlay>],
    documents: &mut [Document],
    connections: &BTreeMap<String, ConnectionSpec>,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let (mut files, mut used, mut keys) = (Files::default(), vec![false; overlays.len()], Vec::new());
    let mut agreeing = HashMap::new();
    for document in documents.iter_mut().filter(|_| !overlays.is_empty()) {
        let Some(kind) = registry.kind(&document.kind) else { continue };
        let connection = choose_connection(kind, &document.name_node, document.rest.get("connection"), connections);
        let address = Address {
            kind: document.kind.clone(),
            name: document.name.clone(),
            connection: connection.unwrap_or_default(),
        };
        let remote = document.spec.get("name").and_then(Node::as_str).map(|name| address.named(name));
        let addresses: Vec<_> = remote.into_iter().chain([address]).collect();
        let (own, file) =
            (labels::read(document.rest.get("labels"), &mut Vec::new()), files.of(&document.name_node.span));
        keys.extend(own.keys().filter(|key| !keys.contains(*key)).cloned().collect::<Vec<_>>());

        let fits = |overlay: &Overlay| Selector::all_fit(&overlay.select, &own, &file) && overlay.covers(&addresses);
        let fitting: Vec<_> = (0..overlays.len()).filter(|at| fits(&overlays[*at])).collect();
        fitting.iter().for_each(|at| used[*at] = true);
        document.overlays = fitting.iter().map(|at| Arc::clone(&overlays[*at])).collect();
        if *agreeing.entry(fitting).or_insert_with(|| agree(document, problems)) {
            lay_on(document);
        }
    }
    overlays.iter().zip(used).filter(|(_, used)| !used).map(|(overlay, _)| idle(overlay, &keys)).collect()
}

fn agree(document: &Document, problems: &mut Vec<Diagnostic>) -> bool {
    let before = problems.len();
    for (at, later) in document.overlays.iter().enumerate() {
        for (earlier, layer) in document.overlays[..at].iter().flat_map(|earlier| LAYERS.map(|layer| (earlier, layer)))
        {
            let both = later.node.get(layer).zip(earlier.node.get(layer));
            let Some((path, ours, theirs)) = both.and_then(|(ours, theirs)| disagreement(ours, theirs)) else {
                continue;
            };
            let message = format!(
                "the overlays `{}` and `{}` give `{}` of {}/{} different values",
                earlier.name,
                later.name,
                path.join("."),
                document.kind,
                document.name
            );
            let help = format!(
                "the other is at {}; narrow one of them, or make the wider one `defaults` and the other `set`",
                theirs.span
            );
            problems.push(Diagnostic::at(&ours.span, message).help(help));
        }
    }
    problems.len() == before
}

fn lay_on(document: &mut Document) {
    let lays: [fn(&mut Node, Node); 2] = [lay_under, lay_over];
    for (layer, lay) in LAYERS.into_iter().zip(lays) {
        for given in document.overlays.iter().filter_map(|overlay| overlay.node.get(layer)) {
            let mut given = given.clone();
            if let Some(spec) = given.take("spec") {
                lay(&mut document.spec, spec);
            }
            if matches!(given.value, Value::Map(_)) {
                lay(&mut document.rest, given);
            }
        }
    }
}

fn idle(overlay: &Overlay, keys: &[String]) -> Diagnostic {
    let mut selectors = overlay.select.iter().enumerate();
    match selectors.find(|(_, selector)| selector.key != FILE && !keys.contains(&selector.key)) {
        Some((at, Selector { key, .. })) => {
            let message = format!("no resource has the label `{key}`, so the overlay `{}` has no effect", overlay.name);
            Diagnostic::at(&overlay.node.locate(&format!("select.{at}")).0.span, message)
                .suggesting(key, keys.iter().map(String::as_str))
        }
        None => Diagnostic::at(
            &overlay.node.locate("applies_to").0.span,
            format!("the overlay `{}` fits no resource in the specs", overlay.name),
        )
        .help("check its `applies_to` and `select`"),
    }
}
