//! `adopt --write`: copies live values into the spec files.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::references::Directory;
use super::{edit, emit, files, origin, tree};
use crate::address::Address;
use crate::engine::{Adoption, Engine, Selection};
use crate::resource::{Change, LiveValue, Registry, Rewrite};
use crate::secret::{MASK, is_secret, redact};
use crate::spec::{Resource, Specs, Variables};
use crate::yaml::{Diagnostic, Source, Span};

/// The spec files as they would be with the live values.
pub struct Drift {
    /// Each changed file, before and after.
    files: Vec<(Arc<Source>, Arc<Source>)>,
    pub left: HashMap<Address, Vec<Left>>,
}

/// A difference that is not copied.
#[derive(serde::Serialize)]
pub struct Left {
    pub path: String,
    /// Why not, and what to do.
    pub reason: String,
    /// The file and line to edit.
    pub place: Option<String>,
    /// What to write there.
    pub value: Option<String>,
}

/// By file and then by start: each edited document's range and new text.
type Edited = HashMap<PathBuf, BTreeMap<usize, (Range<usize>, String)>>;

impl Drift {
    pub fn new(engine: &Engine, adoptions: &[Adoption], selection: &Selection, variables: &Variables) -> Self {
        let directory = Directory::of_managed(engine, adoptions.iter().map(|adoption| &adoption.resource));
        let mut edited = Edited::new();
        let mut all_left = HashMap::new();
        // What the selected resources depend on is adopted with them, but its files stay as they are.
        let selected = adoptions
            .iter()
            .filter(|adoption| adoption.resource.document.is_some_and(|it| selection.includes_document(it)));
        for adoption in selected.filter(|adoption| adoption.changes.len() + adoption.undeclared.len() > 0) {
            let Some(resource) = adoption.resource.document else { continue };
            let (rewrites, mut left) = rewrites(engine.registry, adoption);
            let range = document_around(&resource.span);
            let mut text = resource.span.source.text[range.clone()].to_owned();
            let written = in_place(&resource.span, &range);
            for Rewrite { path, value } in rewrites.into_iter().rev() {
                let value = if value.is_object() { tree::pruned(value) } else { value };
                let value = directory.express(&resource.address, &path, &value, &mut |_, _| Value::Null);
                let origin =
                    written.as_ref().and_then(|written| origin::elsewhere(resource, written, &path, variables));
                let (reason, span) = match origin {
                    Some(origin) => (format!("it comes from {}", origin.what), origin.span),
                    None => match set(&text, &path, &value) {
                        Some(changed) => {
                            text = changed;
                            continue;
                        }
                        None => (
                            "it cannot be changed alone, as when an anchor shares it".to_owned(),
                            resource.spec.locate(&path).0.span.clone(),
                        ),
                    },
                };
                let value = (!value.is_null()).then(|| emit::inline(&value, false));
                left.push(Left { path, reason, place: Some(span.to_string()), value });
            }
            note_edit(&mut edited, resource, range, text);
            all_left.insert(resource.address.clone(), left);
        }
        let files = engine.specs.sources.iter().filter_map(|source| {
            let mut text = source.text.clone();
            for (range, document) in edited.get(&source.path)?.values().rev() {
                text.replace_range(range.clone(), document);
            }
            Some((Arc::clone(source), Source::new(&source.path, text)))
        });
        Self { files: files.collect(), left: all_left }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|(before, _)| before.path.clone()).collect()
    }

    pub fn specs(&self, engine: &Engine, variables: &Variables) -> Result<Specs, Vec<Diagnostic>> {
        let newest = |source: &Arc<Source>| {
            let changed = self.files.iter().find(|(before, _)| Arc::ptr_eq(before, source));
            Arc::clone(changed.map_or(source, |(_, after)| after))
        };
        Specs::from_sources(&engine.specs.sources.iter().map(newest).collect::<Vec<_>>(), variables, engine.registry)
            .map_err(|mut problems| {
                let refusal =
                    Diagnostic::general("with the live values the specs would not be valid, so nothing was written");
                problems.push(refusal.help("leave that resource out with --exclude"));
                problems
            })
    }

    pub fn save(&self) -> Result<(), Diagnostic> {
        files::replace_all(&self.files)
    }
}

fn note_edit(edited: &mut Edited, resource: &Resource, range: Range<usize>, text: String) {
    let source = &resource.span.source;
    if text != source.text[range.clone()] {
        edited.entry(source.path.clone()).or_default().insert(range.start, (range, text));
    }
}

fn set(document: &str, path: &str, value: &Value) -> Option<String> {
    let mut steps = tree::steps(&tree::of_node(&tree::parse_one(document)?)["spec"], path);
    steps.insert(0, "spec".into());
    edit::set(document, &steps, value)
}

/// The edits that take in what is live, and the differences that no edit should or can take in.
pub(super) fn rewrites(registry: &Registry, adoption: &Adoption) -> (Vec<Rewrite>, Vec<Left>) {
    let resource = &adoption.resource;
    let (Some(desired), Some(live)) = (&resource.desired, resource.live()) else { return Default::default() };
    let rewrite = |changes: &[Change]| {
        let adoptable = registry.adoptable(&resource.address.kind);
        adoptable.map_or_else(Vec::new, |adoptable| adoptable.rewrite(desired, live, changes))
    };
    let obstacle = |change: &Change| {
        let never_applied = adoption.never_applied(&change.path);
        let declared = desired.fields.get(&change.path);
        if !adoption.is_undeclared(change) && (declared.is_none() || !(change.drift || never_applied)) {
            Some("it is an edit to the spec that has not been applied; `reconcile apply` makes it")
        } else if declared.is_none() && change.live.as_deref() == Some(MASK) {
            Some("it is a secret; declare it with $(secret.NAME)")
        } else if declared.is_some_and(|value| value.plain().is_none() || value.is_secret_at(&change.path))
            || matches!(live.fields.get(&change.path), Some(LiveValue::Secret(_)))
            || live.value(&change.path).is_some_and(|value| is_secret(&change.path, value) || redact(value) != value)
        {
            Some("it is a secret; change its variable, or put it back with `reconcile apply`")
        } else if rewrite(std::slice::from_ref(change)).is_empty() {
            Some("a spec cannot take the live value as it is; edit it by hand")
        } else {
            None
        }
    };
    let (mut copied, mut left) = (Vec::new(), Vec::new());
    for change in adoption.changes.iter().chain(&adoption.undeclared) {
        match obstacle(change) {
            Some(reason) => {
                left.push(Left { path: change.path.clone(), reason: reason.into(), place: None, value: None })
            }
            None => copied.push(change.clone()),
        }
    }
    (rewrite(&copied), left)
}

/// From one `---` or `...` to the next. At the start of a line they end a document wherever they stand.
fn document_around(span: &Span) -> Range<usize> {
    let (text, inside) = (span.source.text.as_str(), span.range().start);
    let is_marker = |line_start: &usize| {
        let rest = text[*line_start..].strip_prefix("---").or_else(|| text[*line_start..].strip_prefix("..."));
        rest.is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
    };
    let start = text[..inside].rmatch_indices('\n').map(|(at, _)| at + 1).find(is_marker);
    let end = text[inside..].match_indices('\n').map(|(at, _)| inside + at + 1).find(is_marker);
    start.unwrap_or(0)..end.unwrap_or(text.len())
}

/// The document as it is written, before any expansion. The items of a `for_each` have their file's line numbers.
fn in_place(span: &Span, range: &Range<usize>) -> Option<crate::yaml::Node> {
    let text = &span.source.text;
    let has_items = text[range.clone()].contains("for_each");
    let lines_before = if has_items { "\n".repeat(text[..range.start].matches('\n').count()) } else { String::new() };
    let source = Source::new(&span.source.path, lines_before + &text[range.clone()]);
    crate::yaml::parse(&source, &mut Vec::new()).pop()
}
