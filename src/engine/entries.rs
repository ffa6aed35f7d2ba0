//! Entry sets: kinds, such as ACLs, that have no object but only entries, which documents may share.
//!
//! An entry is revoked when nobody needs it any more, and stays in a record until then.

use std::collections::{HashMap, HashSet};

use super::resource_state::{Query, ResourceState};
use crate::gate::Entry;
use crate::resource::{Change, Desired, Diff, Live, LiveValue, PRESENT};
use crate::state::Record;

/// Who has one entry, by their positions in the plan.
#[derive(Default)]
struct Holders {
    /// The documents that declare it, and are not being destroyed.
    declaring: Vec<usize>,
    /// The records that hold it, and that this plan leaves alone.
    keeping: Vec<usize>,
    recorded: bool,
}

/// By scope and family, and then by entry.
#[derive(Default)]
pub struct Claims(HashMap<&'static str, HashMap<String, HashMap<String, Holders>>>);

/// An entry that a record lets go of without revoking it, once one of `keepers` has it.
pub struct Handover {
    pub path: String,
    pub keepers: Vec<usize>,
}

impl Claims {
    pub fn new(resources: &[ResourceState], goes: impl Fn(&ResourceState) -> bool) -> Self {
        let mut claims = Self::default();
        for (at, resource) in resources.iter().enumerate() {
            let Some(holders) = claims.of_mut(resource) else { continue };
            let stays = !goes(resource);
            let untouched = stays && (resource.document.is_none() || !resource.selected || resource.is_external());
            for path in resource.record.iter().chain(&resource.former).flat_map(|record| record.applied.keys()) {
                let holders = holders.entry(path.clone()).or_default();
                holders.recorded = true;
                holders.keeping.extend(untouched.then_some(at));
            }
            for path in declared(resource).filter(|_| stays) {
                holders.entry(path.clone()).or_default().declaring.push(at);
            }
        }
        claims
    }

    /// The resource's spec has been completed anew, from outputs that this plan changes.
    pub fn redeclare(&mut self, at: usize, resource: &ResourceState, earlier: &Desired) {
        let Some(holders) = self.of_mut(resource) else { return };
        for path in earlier.fields.keys() {
            holders.get_mut(path).into_iter().for_each(|holders| holders.declaring.retain(|other| *other != at));
        }
        declared(resource).for_each(|path| holders.entry(path.clone()).or_default().declaring.push(at));
    }

    /// Whether every entry that the resource is seen to have is in some record.
    pub fn are_all_recorded(&self, resource: &ResourceState, live: &Live) -> bool {
        let is_recorded = |path| self.of(resource, path).is_some_and(|holders| holders.recorded);
        resource.info().is_entry_set() && live.fields.keys().map(String::as_str).all(is_recorded)
    }

    /// Whether an orphan gives access that no document declares.
    pub fn grants_undeclared(&self, orphan: &ResourceState, live: &Live) -> bool {
        let undeclared = |path| self.of(orphan, path).is_none_or(|holders| holders.declaring.is_empty());
        !orphan.info().is_entry_set() || live.fields.keys().map(String::as_str).any(undeclared)
    }

    /// The declared entries that exist already and that no record holds.
    pub fn takeovers(&self, resource: &ResourceState, live: &Live) -> Vec<Change> {
        let unrecorded = |path: &&String| self.of(resource, path).is_some_and(|holders| !holders.recorded);
        let takeover = |path: &String| {
            let value = Some(live.value(path)?);
            Some(Change { is_entry: true, ..Change::new(path, value, value) })
        };
        declared(resource).filter(unrecorded).filter_map(takeover).collect()
    }

    /// The entries that the record lets go of: all of them, or those that have left the spec.
    pub fn leaving(&self, resource: &ResourceState, all: bool) -> (Vec<Entry>, Vec<Handover>) {
        let Some(record) = resource.record.as_ref().filter(|_| resource.info().is_entry_set()) else {
            return Default::default();
        };
        let still_declared = |path: &String| resource.desired.as_ref().is_some_and(|it| it.fields.contains_key(path));
        let (mut entries, mut handovers) = (Vec::new(), Vec::new());
        for path in record.applied.keys().filter(|path| all || !still_declared(path)) {
            let holders = self.of(resource, path).into_iter();
            let keepers: Vec<_> = holders.flat_map(|it| it.declaring.iter().chain(&it.keeping)).copied().collect();
            entries.push(Entry { path: path.clone(), shared: !keepers.is_empty() });
            handovers.extend((!keepers.is_empty()).then(|| Handover { path: path.clone(), keepers }));
        }
        (entries, handovers)
    }

    fn of(&self, resource: &ResourceState, path: &str) -> Option<&Holders> {
        let (scope, family) = resource.place()?;
        self.0.get(family)?.get(scope)?.get(path)
    }

    fn of_mut(&mut self, resource: &ResourceState) -> Option<&mut HashMap<String, Holders>> {
        let (scope, family) = resource.place().filter(|_| resource.info().is_entry_set())?;
        Some(self.0.entry(family).or_default().entry(scope.to_owned()).or_default())
    }
}

fn declared<'r>(resource: &'r ResourceState) -> impl Iterator<Item = &'r String> {
    resource.desired.iter().flat_map(|desired| desired.fields.keys())
}

/// The revocation of each entry that nobody shares, whether or not it can be seen: a read may lag behind a grant.
pub fn revocations(resource: &ResourceState, entries: &[Entry]) -> Vec<Change> {
    let revocation = |Entry { path, .. }: &Entry| {
        let recorded = || resource.record.as_ref()?.applied.get(path)?.as_deref();
        let seen = resource.live().and_then(|live| live.value(path));
        Change { is_entry: true, ..Change::new(path, seen.or_else(recorded), None) }
    };
    let mut diff =
        Diff { changes: entries.iter().filter(|it| !it.shared).map(revocation).collect(), ..Diff::default() };
    if !diff.changes.is_empty() {
        resource.kind.review(&Query::new(None, resource.record.clone()).target(), &Live::default(), &mut diff);
    }
    diff.changes
}

/// Leaves out revocations, which are the gate's to decide and come after all else.
pub fn without_revocations(mut changes: Vec<Change>) -> Vec<Change> {
    changes.retain(|change| change.desired.is_some() || !change.is_entry);
    changes
}

/// A grant that reads as absent, as its record describes it.
pub fn as_recorded(record: &Record) -> Live {
    let field = |(path, value): (&String, &Option<String>)| Some((path.clone(), LiveValue::Set(value.clone()?)));
    Live {
        id: record.id().map(String::from),
        fields: record.applied.iter().filter_map(field).collect(),
        ..Live::default()
    }
}

/// The entries that exist and that no document or record has.
#[derive(Default)]
pub struct Unclaimed {
    /// By the position of the one resource that answers for them: of a principal's documents, an exclusive one if any.
    pub entries: HashMap<usize, Vec<String>>,
    /// Those that a document may declare whose spec cannot be completed, each with the positions of both resources.
    pub in_doubt: Vec<(usize, String, usize)>,
}

impl Unclaimed {
    /// `answers` picks the resources that may answer for entries. `is_stuck` picks those whose unknown values stay so.
    pub fn new(
        resources: &[&ResourceState],
        answers: impl Fn(usize) -> bool,
        is_stuck: impl Fn(usize) -> bool,
    ) -> Self {
        let mut askers: Vec<_> =
            (0..resources.len()).filter(|at| !resources[*at].other_entries.is_empty() && answers(*at)).collect();
        askers.sort_by_key(|at| !resources[*at].is_exclusive());
        let mut unclaimed = Self::default();
        if askers.is_empty() {
            return unclaimed;
        }
        // A document whose place is not known claims its entries everywhere.
        let (mut claimed, mut doubted) = (HashSet::new(), HashMap::new());
        for (at, resource) in resources.iter().enumerate().filter(|(_, resource)| resource.info().is_entry_set()) {
            let recorded = resource.record.iter().chain(&resource.former).flat_map(|record| record.applied.keys());
            claimed.extend(recorded.chain(declared(resource)).map(|path| (resource.place(), path.as_str())));
            let is_unknown = |path: &&String| resource.desired.as_ref().is_some_and(|it| !it.knows_path(path));
            let parties = declared(resource).filter(is_unknown).flat_map(|path| resource.kind.parties(path, ""));
            doubted.extend(parties.filter(|_| is_stuck(at)).map(|party| ((resource.place(), party), at)));
        }
        for at in askers {
            let (resource, place) = (resources[at], resources[at].place());
            for path in &resource.other_entries {
                if claimed.contains(&(None, path.as_str())) || !claimed.insert((place, path)) {
                    continue;
                }
                let parties = resource.kind.parties(path, "");
                let mut keys = parties.into_iter().flat_map(|party| [(place, party.clone()), (None, party)]);
                match keys.find_map(|key| doubted.get(&key)) {
                    Some(other) => unclaimed.in_doubt.push((at, path.clone(), *other)),
                    None => unclaimed.entries.entry(at).or_default().push(path.clone()),
                }
            }
        }
        unclaimed
    }
}

/// The revocation of entries that nobody claims.
pub fn unwanted(resource: &ResourceState, paths: &[String]) -> Vec<Change> {
    let entries: Vec<_> = paths.iter().map(|path| Entry { path: path.clone(), shared: false }).collect();
    let drifted = |change: Change| Change { live: Some(PRESENT.into()), drift: true, ..change };
    revocations(resource, &entries).into_iter().map(drifted).collect()
}
