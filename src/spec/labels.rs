//! What teams tell their resources apart by: `labels`, and the file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::noting;
use super::resource::Resource;
use crate::paths::with_slashes;
use crate::secret::is_secret;
use crate::selector::{FILE, Labels};
use crate::yaml::{Diagnostic, Node, Span, decode, suggest};

pub fn read(node: Option<&Node>, problems: &mut Vec<Diagnostic>) -> Labels {
    let labels: Labels = node.and_then(|node| noting(decode(node), problems)).unwrap_or_default();
    for entry in node.map(Node::entries).unwrap_or_default() {
        let key = entry.key.as_str();
        let message = match labels.get(key) {
            _ if key == FILE => "`file` cannot be a label, since `--select file=` means the resource's file",
            _ if key.is_empty() || key.trim() != key || key.contains('=') => {
                "a label's key cannot be empty, begin or end with a space, or hold `=`"
            }
            Some(value) if is_secret("", value) => "a label is shown and stored, so it cannot hold a secret",
            _ => continue,
        };
        problems.push(Diagnostic::at(&entry.key_span, message));
    }
    labels
}

/// Each file's path from the project's folder, with `/`, so that it is the same in every checkout.
#[derive(Default)]
pub struct Files(HashMap<PathBuf, Arc<str>>);

impl Files {
    pub fn of(&mut self, span: &Span) -> Arc<str> {
        let path = &span.source.path;
        if let Some(known) = self.0.get(path) {
            return Arc::clone(known);
        }
        Arc::clone(self.0.entry(path.clone()).or_insert(from_project(path).into()))
    }
}

/// `specs/a/../b` is `specs/b`, or a rule about folders could be fooled.
fn from_project(path: &Path) -> String {
    let root = std::env::current_dir().unwrap_or_default();
    let whole = without_detours(&root.join(path));
    let within = whole.strip_prefix(without_detours(&root)).map_or_else(|_| without_detours(path), PathBuf::from);
    with_slashes(&within).to_string_lossy().into_owned()
}

fn without_detours(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.iter().collect()
}

/// A key that is written once, and looks like one that is written more often, hides its resource from `--select`.
pub fn misspelt(resources: &[Resource]) -> Vec<Diagnostic> {
    let mut places: BTreeMap<&str, (&Span, HashSet<_>)> = BTreeMap::new();
    for entry in resources.iter().filter_map(|resource| resource.envelope.get("labels")).flat_map(Node::entries) {
        let span = &entry.key_span;
        places.entry(&entry.key).or_insert_with(|| (span, HashSet::new())).1.insert((&span.source.path, span.range()));
    }
    let common = || places.iter().filter(|(_, (_, all))| all.len() > 1).map(|(key, _)| *key);
    let rare = places.iter().filter(|(_, (_, all))| all.len() == 1);
    let warnings = rare.filter_map(|(key, (span, _))| {
        let meant = suggest(key, common())?;
        Some(
            Diagnostic::at(span, format!("no other resource has the label `{key}`"))
                .help(format!("did you mean `{meant}`?")),
        )
    });
    warnings.collect()
}
