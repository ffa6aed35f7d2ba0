//! What the specs said of a field before a change. This tells an edit from the correction of drift.

use super::diff::is_never_applied;
use super::plan::{Action, PROTECT, Step};
use crate::history::shown;
use crate::resource::{Change, LiveValue};

/// The values that would set a change back, where `None` is to leave the field out.
/// There are none if the specs say what they said before, or if only a secret differs, which no checkout holds.
pub fn replaced_values(Step { resource, action, .. }: &Step, change: &Change) -> Vec<Option<String>> {
    let Change { path, live, desired, .. } = change;
    let last = resource.record.as_ref().and_then(|record| record.applied.get(path));
    if change.is_entry {
        let is_drift = change.drift && desired.is_some() == last.is_some();
        return if is_drift { Vec::new() } else { vec![live.clone()] };
    }
    let is_declared = resource.desired.as_ref().is_some_and(|desired| desired.fields.contains_key(path));
    let is_set =
        || resource.live().and_then(|it| it.fields.get(path)).is_some_and(|it| !matches!(it, LiveValue::Inherited(_)));
    let mut values = match last {
        _ if matches!(action, Action::Create | Action::Delete) => return Vec::new(),
        None if path == PROTECT => vec![live.as_deref()],
        None if !is_declared => return Vec::new(),
        None => vec![None, live.as_deref()],
        Some(last) if is_never_applied(last) && is_set() => vec![live.as_deref()],
        Some(last) if is_never_applied(last) => vec![None, live.as_deref()],
        Some(last) => vec![last.as_deref().map(|last| shown(path, last))],
    };
    values.dedup();
    let is_desired = |value: &Option<&str>| match (value, desired) {
        (Some(value), Some(desired)) => resource.info().same(path, value, desired),
        (value, desired) => value.is_none() && desired.is_none(),
    };
    values.retain(|value| !is_desired(value));
    values.into_iter().map(|value| value.map(String::from)).collect()
}
