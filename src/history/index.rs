//! The run that last changed each object, entry and field, so that a plan need not read the runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::run::{Change, Field, Run, Stamp};

/// How many of a field's earlier values are known as such.
const MOST_EARLIER: usize = 20;

/// An object, or one entry of a set, whichever document holds that.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub kind: &'a str,
    pub scope: &'a str,
    /// Of an entry, its path.
    pub key: &'a str,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Index {
    /// The number of the last run that it has taken in.
    pub(super) through: u64,
    /// By id, the runs that the marks name.
    runs: BTreeMap<String, Stamp>,
    /// By kind, scope and key.
    objects: BTreeMap<String, BTreeMap<String, BTreeMap<String, Marks>>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Marks {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    added: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    removed: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    fields: BTreeMap<String, FieldMark>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct FieldMark {
    run: String,
    /// Newest first.
    earlier: Vec<Option<String>>,
}

impl Index {
    fn marks(&self, Object { kind, scope, key }: Object) -> Option<&Marks> {
        self.objects.get(kind)?.get(scope)?.get(key)
    }

    pub fn added_by(&self, object: Object) -> Option<&Stamp> {
        self.runs.get(self.marks(object)?.added.as_ref()?)
    }

    pub fn removed_by(&self, object: Object) -> Option<&Stamp> {
        self.runs.get(self.marks(object)?.removed.as_ref()?)
    }

    /// The run that gave a field its value, and the values that it had before.
    pub fn set_by(&self, object: Object, path: &str) -> Option<(&Stamp, &[Option<String>])> {
        let mark = self.marks(object)?.fields.get(path)?;
        Some((self.runs.get(&mark.run)?, &mark.earlier))
    }

    pub(super) fn take_in(&mut self, run: &Run) {
        self.runs.insert(run.id.clone(), run.stamp.clone());
        run.changes.iter().filter(|change| change.has_taken_effect()).for_each(|change| self.mark(&run.id, change));
    }

    fn mark(&mut self, run: &str, change: &Change) {
        let Some((scope, key)) = change.scope.as_ref().zip(change.key.as_ref()) else { return };
        let objects = self.objects.entry(change.address.kind.clone()).or_default().entry(scope.clone()).or_default();
        if let Some(marks) = change.former_key.as_ref().and_then(|former| objects.remove(former)) {
            objects.insert(key.clone(), marks);
        }
        if let Some(exists) = change.exists {
            objects.insert(key.clone(), Marks::new(run, exists));
        }
        for field in change.fields.iter().filter(|field| !field.replaces.is_empty()) {
            if field.entry {
                objects.insert(field.path.clone(), Marks::new(run, field.desired.is_some()));
            } else {
                objects.entry(key.clone()).or_default().fields.entry(field.path.clone()).or_default().set(run, field);
            }
        }
    }

    pub(super) fn drop_unnamed_runs(&mut self) {
        let all = self.objects.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values);
        let named: BTreeSet<_> =
            all.flat_map(|it| it.added.iter().chain(&it.removed).chain(it.fields.values().map(|it| &it.run))).collect();
        self.runs.retain(|id, _| named.contains(id));
    }
}

impl Marks {
    fn new(run: &str, exists: bool) -> Self {
        Self { added: exists.then(|| run.into()), removed: (!exists).then(|| run.into()), fields: BTreeMap::new() }
    }
}

impl FieldMark {
    fn set(&mut self, run: &str, field: &Field) {
        run.clone_into(&mut self.run);
        self.earlier.retain(|value| *value != field.desired && !field.replaces.contains(value));
        self.earlier.splice(..0, field.replaces.iter().cloned());
        self.earlier.truncate(MOST_EARLIER);
    }
}
