//! Who holds each entry of the kinds whose documents can share entries.

use std::collections::HashMap;

use super::ResourceState;
use crate::resource::{Desired, Identity};

/// For each place and entry, how many hold it.
type Entries = HashMap<(String, &'static str), HashMap<String, usize>>;

#[derive(Default)]
pub struct Claims {
    declared: Entries,
    /// Held by a record that this plan leaves alone.
    kept: Entries,
    recorded: Entries,
}

impl Claims {
    pub fn new(subjects: &[ResourceState], goes: impl Fn(&ResourceState) -> bool) -> Self {
        let mut claims = Self::default();
        for subject in subjects.iter().filter(|subject| subject.kind.info().identity == Identity::Entries) {
            let Some(place) = place(subject) else { continue };
            let declared = subject.desired.iter().flat_map(|desired| desired.fields.keys().cloned());
            let recorded = subject.record.iter().flat_map(|record| record.applied.keys().cloned());
            add(claims.recorded.entry(place.clone()).or_default(), recorded.clone());
            if !goes(subject) {
                add(claims.declared.entry(place.clone()).or_default(), declared);
                if subject.resource.is_none() || !subject.selected {
                    add(claims.kept.entry(place).or_default(), recorded);
                }
            }
        }
        claims
    }

    /// The subject's spec has been completed anew, from outputs that this plan changes.
    pub fn redeclare(&mut self, subject: &ResourceState, earlier: &Desired) {
        let Some(paths) = place(subject).and_then(|place| self.declared.get_mut(&place)) else { return };
        for path in earlier.fields.keys() {
            paths.entry(path.clone()).and_modify(|holders| *holders = holders.saturating_sub(1));
        }
        add(paths, subject.desired.iter().flat_map(|desired| desired.fields.keys().cloned()));
    }

    pub fn is_declared(&self, subject: &ResourceState, path: &str) -> bool {
        holds(&self.declared, subject, path)
    }

    /// Whether the entry must stay although this subject lets go of it.
    pub fn is_held(&self, subject: &ResourceState, path: &str) -> bool {
        self.is_declared(subject, path) || holds(&self.kept, subject, path)
    }

    pub fn is_recorded(&self, subject: &ResourceState, path: &str) -> bool {
        holds(&self.recorded, subject, path)
    }
}

pub fn place(subject: &ResourceState) -> Option<(String, &'static str)> {
    let scope = subject.scope.as_ref().or(subject.record.as_ref().map(|record| &record.scope))?;
    Some((scope.clone(), subject.kind.info().family))
}

fn add(holders: &mut HashMap<String, usize>, paths: impl Iterator<Item = String>) {
    paths.for_each(|path| *holders.entry(path).or_default() += 1);
}

fn holds(entries: &Entries, subject: &ResourceState, path: &str) -> bool {
    place(subject)
        .and_then(|place| entries.get(&place))
        .is_some_and(|paths| paths.get(path).is_some_and(|holders| *holders > 0))
}
