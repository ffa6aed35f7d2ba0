//! What the history keeps of a plan, of its outcomes, and of commands that change only records.

use std::collections::BTreeSet;

use super::apply::{self, Standing};
use super::plan::{Action, Plan, Step};
use super::replaced::replaced_values;
use crate::history::{Change, Field, Outcome, shown};
use crate::resource::{self, DIGEST_PREFIX, Registry};
use crate::secret::redact;
use crate::state::{Record, State, Status};

/// Every change that the plan would make to an object or a record, with no result yet.
pub fn planned(plan: &Plan) -> Vec<Change> {
    let mut changes: Vec<_> = plan.steps.iter().filter_map(|step| of_step(step, plan.request.guards.destroy)).collect();
    changes.sort_by(|one, other| one.address.cmp(&other.address));
    changes
}

fn of_step(step @ Step { resource, .. }: &Step, destroying: bool) -> Option<Change> {
    let record = resource.record.as_ref().or(resource.former.as_ref());
    let previously = record.map(|record| &record.address).filter(|address| **address != resource.address);
    let agreed = if step.action == Action::Unchanged && !destroying { newly_agreed(step) } else { Vec::new() };
    let action = match step.action {
        action if action.is_work() => action.word(),
        Action::Unchanged if previously.is_some() => "rename",
        Action::Unchanged if !agreed.is_empty() => "record",
        _ => return None,
    };
    let field = |change: &resource::Change| Field {
        path: change.path.clone(),
        live: change.live.clone(),
        desired: change.desired.clone(),
        drift: change.drift,
        entry: change.is_entry,
        replaces: replaced_values(step, change),
    };
    let recorded_key = record.map(|record| record.key.as_str());
    let key = match step.action {
        Action::Delete => recorded_key,
        _ => resource.known_key().or(recorded_key),
    };
    let exists = match step.action {
        _ if resource.info().is_entry_set() => None,
        Action::Create | Action::Adopt if record.is_none() => Some(true),
        Action::Create | Action::Wait if resource.status() == Some(Status::Creating) => Some(true),
        Action::Delete if !record.is_some_and(|record| record.retired) => Some(false),
        _ => None,
    };
    let (labels, file) = match resource.document {
        Some(document) => (document.labels.clone(), document.file.to_string()),
        None => record.map(|record| (record.labels.clone(), record.file.clone())).unwrap_or_default(),
    };
    Some(Change {
        address: resource.address.clone(),
        previously: previously.cloned(),
        action: action.to_owned(),
        result: Outcome::Unknown,
        reason: None,
        scope: resource.scope.clone(),
        key: key.map(String::from),
        former_key: recorded_key.filter(|recorded| Some(*recorded) != key).map(String::from),
        labels,
        file,
        exists,
        in_effect: false,
        named_entries: named_entries(step),
        before: record.map(|record| Change::fingerprint(record)),
        fields: step.changes.iter().chain(&agreed).map(field).collect(),
    })
}

fn named_entries(Step { resource, .. }: &Step) -> Option<BTreeSet<String>> {
    let desired = resource.desired.as_ref().filter(|_| resource.info().is_entry_set())?;
    let (named, unnamed): (Vec<_>, Vec<_>) = desired.fields.keys().partition(|path| desired.knows_path(path));
    let recorded = resource.record.iter().flat_map(|record| record.applied.keys());
    (!unnamed.is_empty()).then(|| recorded.chain(named).cloned().collect())
}

/// Fields whose spec has caught up with the object, so that only the record changes.
fn newly_agreed(Step { resource, .. }: &Step) -> Vec<resource::Change> {
    let info = resource.info();
    let (Some(record), Some(desired), Some(_)) = (&resource.record, &resource.desired, resource.live()) else {
        return Vec::new();
    };
    let agreed = desired.fields.iter().filter(|_| !info.is_entry_set()).filter_map(|(path, wanted)| {
        let value = wanted.plain()?;
        let last = match record.applied.get(path) {
            Some(last) => {
                Some(last.as_deref().filter(|it| !it.starts_with(DIGEST_PREFIX) && !info.same(path, it, value))?)
            }
            None => None,
        };
        let is_kept = info.creation_only.contains(&path.as_str()) || wanted.is_secret_at(path);
        (!is_kept).then(|| resource::Change::new(path, last.map(|last| shown(path, last)), Some(value)))
    });
    agreed.collect()
}

/// Gives each change the result of its step.
pub fn conclude(changes: &mut [Change], mut outcomes: Vec<apply::Outcome>) {
    outcomes.sort_by(|one, other| one.address.cmp(&other.address));
    let mut taken = vec![false; outcomes.len()];
    for change in changes {
        let first = outcomes.partition_point(|outcome| outcome.address < change.address);
        let named = (first..outcomes.len()).take_while(|at| outcomes[*at].address == change.address);
        let alike = named.filter(|at| !taken[*at] && outcomes[*at].action.word() == change.action);
        let Some(at) = alike.min_by_key(|at| outcomes[*at].scope != change.scope) else { continue };
        taken[at] = true;
        let outcome = &outcomes[at];
        change.scope = outcome.scope.clone().or(change.scope.take());
        (change.result, change.reason) = match &outcome.standing {
            Standing::Done => (Outcome::Done, None),
            Standing::Failed(reason) => (Outcome::Failed, Some(redact(reason))),
            Standing::Skipped(reason) => (Outcome::Skipped, Some(redact(reason))),
            Standing::Interrupted(_) => (Outcome::Interrupted, None),
        };
    }
}

/// What a command did that changes only records.
pub fn between(before: &State, after: &State, registry: &Registry) -> Vec<Change> {
    let keys: BTreeSet<_> = before.records.keys().chain(after.records.keys()).collect();
    let mut changes: Vec<_> = keys
        .into_iter()
        .filter_map(|key| {
            let [earlier, later] = [before, after].map(|state| state.records.get(key).map(AsRef::as_ref));
            let record = later.or(earlier).filter(|_| earlier != later)?;
            let is_entry_set = registry.kind(&record.address.kind).is_some_and(|kind| kind.info().is_entry_set());
            Some(of_records(record, earlier, later, is_entry_set))
        })
        .collect();
    changes.sort_by(|one, other| one.address.cmp(&other.address));
    changes
}

fn of_records(record: &Record, earlier: Option<&Record>, later: Option<&Record>, is_entry_set: bool) -> Change {
    let paths: BTreeSet<_> = later.iter().chain(later.and(earlier).iter()).flat_map(|it| it.applied.keys()).collect();
    let field = |path: &String| {
        let [was, is] = [earlier, later].map(|record| record?.applied.get(path)?.as_deref());
        let [live, desired] = [was, is].map(|value| value.map(|value| shown(path, value).to_owned()));
        let replaces = if earlier.is_some() || is_entry_set { vec![live.clone()] } else { Vec::new() };
        (was != is).then(|| Field { path: path.clone(), live, desired, drift: false, entry: is_entry_set, replaces })
    };
    let action = match (earlier, later) {
        (None, _) => "adopt",
        (_, None) => "forget",
        _ => "record",
    };
    Change {
        address: record.address.clone(),
        previously: earlier.map(|earlier| earlier.address.clone()).filter(|address| *address != record.address),
        action: action.to_owned(),
        result: Outcome::Done,
        reason: None,
        scope: Some(record.scope.clone()),
        key: Some(record.key.clone()),
        former_key: None,
        labels: record.labels.clone(),
        file: record.file.clone(),
        exists: (earlier.is_none() && !is_entry_set).then_some(true),
        in_effect: false,
        named_entries: None,
        before: None,
        fields: paths.into_iter().filter_map(field).collect(),
    }
}
