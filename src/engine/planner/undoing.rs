//! Changes that take back what an earlier run did. From a checkout that lacks that run's commit, they are accidents.

use std::collections::{BTreeSet, HashMap};

use super::Draft;
use crate::engine::plan::{Action, Step, Warning};
use crate::engine::replaced::replaced_values;
use crate::history::{Index, Lineage, Object, Stamp};
use crate::resource::{Change, Effect, Observation};
use crate::secret::MASK;

/// One thing that a step takes back.
pub(super) struct Undone {
    step: usize,
    /// `None` for the object as a whole.
    change: Option<usize>,
    run: Stamp,
}

fn may_undo(step: &Step) -> bool {
    step.action.is_work() || step.action == Action::Blocked
}

impl Draft<'_, '_> {
    /// Whether the history has anything to say. A `destroy` is meant to undo everything.
    pub fn needs_history(&self) -> bool {
        !self.request.guards.destroy && !self.request.only_drift && self.steps.iter().any(may_undo)
    }

    /// Finds what the plan undoes, and returns the commits of those runs.
    pub fn take_history(&mut self, index: &Index) -> BTreeSet<String> {
        for (at, step) in self.steps.iter().enumerate().filter(|(_, step)| may_undo(step)) {
            let of_fields = step.changes.iter().enumerate().map(|(at, it)| (Some(at), undone_field(index, step, it)));
            let found = [(None, undone_object(index, step))].into_iter().chain(of_fields);
            self.undone.extend(found.filter_map(|(change, run)| Some(Undone { step: at, change, run: run?.clone() })));
        }
        self.undone.iter().filter_map(|undone| deciding_commit(&undone.run).cloned()).collect()
    }

    pub fn warn(&mut self, message: String) {
        self.warnings.push(Warning::general(message));
    }

    /// After the rules: one that forbids a risky change of retention must not forbid a revert that lengthens it.
    pub(super) fn mark_undoing(&mut self) {
        for Undone { step, change, run } in &self.undone {
            let step = &mut self.steps[*step];
            if !may_undo(step) {
                continue;
            }
            let risk = undoes(run);
            let change = change.or((!step.changes.is_empty()).then_some(0));
            match change.and_then(|at| step.changes.get_mut(at)).map(|change| &mut change.effect) {
                Some(effect @ Effect::Plain) => *effect = Effect::Risk(risk),
                Some(Effect::Risk(other)) => *other = format!("{other}; {risk}"),
                _ => add_reason(step, &format!("it {risk}")),
            }
        }
    }

    /// Last of all, so that the plan is otherwise the one that `--allow-stale` would give.
    pub(super) fn block_stale(&mut self, lineages: &HashMap<String, Lineage>) {
        let mut unknown = BTreeSet::new();
        for Undone { step, run, .. } in &self.undone {
            let step = &mut self.steps[*step];
            let Some(commit) = deciding_commit(run).filter(|_| may_undo(step) && step.unless_stale.is_none()) else {
                continue;
            };
            let short = run.short_commit().unwrap_or_default();
            match lineages.get(commit) {
                Some(Lineage::Missing) => {
                    step.unless_stale = Some(std::mem::replace(&mut step.action, Action::Blocked));
                    add_reason(step, &format!("it {}", undoes(run)));
                    step.reason.get_or_insert_default().push_str(&format!(
                        "; this checkout is stale, as it lacks the commit {short}: merge or rebase, or pass --allow-stale"
                    ));
                }
                Some(Lineage::Unknown) => drop(unknown.insert(short)),
                Some(Lineage::Included) | None => {}
            }
        }
        if !unknown.is_empty() {
            self.warnings.push(Warning::general(format!(
                "`refuse_stale` is not checked: git cannot tell whether this checkout has {}; use a clone with its whole history",
                Vec::from_iter(unknown).join(", ")
            )));
        }
    }
}

/// `adopt` runs before its specs are committed, often on a branch that is squashed, so its commit proves nothing.
fn deciding_commit(run: &Stamp) -> Option<&String> {
    run.commit.as_ref().filter(|_| run.command != "adopt")
}

fn undoes(Stamp { command, at, actor, .. }: &Stamp) -> String {
    format!("undoes the {command} of {at} by {actor}")
}

/// In front, since a reason may end in a flag to copy.
fn add_reason(step: &mut Step, reason: &str) {
    match &mut step.reason {
        Some(earlier) if earlier.contains(reason) => {}
        Some(earlier) => *earlier = format!("{reason}; {earlier}"),
        None => step.reason = Some(reason.to_owned()),
    }
}

fn object<'s>(Step { resource, .. }: &'s Step) -> Option<Object<'s>> {
    let key = resource.record.as_ref().map(|record| record.key.as_str()).or(resource.known_key())?;
    Some(Object { kind: &resource.address.kind, scope: resource.scope.as_deref()?, key })
}

fn undone_object<'i>(index: &'i Index, step @ Step { resource, .. }: &Step) -> Option<&'i Stamp> {
    let object = object(step).filter(|_| !resource.info().is_entry_set())?;
    match (&resource.record, &resource.observation) {
        (None, None | Some(Observation::Absent)) if resource.document.is_some() => index.removed_by(object),
        (Some(record), Some(Observation::Present(_))) if resource.document.is_none() => {
            index.added_by(object).filter(|_| !record.retired && !resource.is_let_go())
        }
        _ => None,
    }
}

fn undone_field<'i>(index: &'i Index, step: &Step, change: &Change) -> Option<&'i Stamp> {
    let object = object(step)?;
    if change.is_entry {
        let entry = Object { key: &change.path, ..object };
        return match (&change.live, &change.desired) {
            (_, None) => index.added_by(entry),
            (None, Some(_)) => index.removed_by(entry),
            (Some(_), Some(_)) => None,
        };
    }
    let (run, earlier) = index.set_by(object, &change.path)?;
    let replaced = replaced_values(step, change);
    let is_desired = |earlier: &Option<String>| match (earlier.as_deref(), change.desired.as_deref()) {
        // Which secret it was is not known, only that the field was there.
        (Some(MASK), Some(MASK)) => replaced.contains(&None),
        (Some(earlier), Some(desired)) => !change.unknown && step.resource.info().same(&change.path, earlier, desired),
        (earlier, desired) => earlier == desired,
    };
    (!replaced.is_empty() && earlier.iter().any(is_desired)).then_some(run)
}
