//! Which record belongs to which declared resource.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::address::Address;
use crate::resource::{Desired, Identity, Registry};
use crate::scope;
use crate::spec::{Resource, Specs};
use crate::state::{Record, State};

pub struct Matcher<'a> {
    /// `None` once it is taken.
    records: Vec<Option<&'a Arc<Record>>>,
    by_name: HashMap<(&'a str, &'a str), Vec<usize>>,
    /// By family and key.
    by_key: HashMap<(&'a str, &'a str), Vec<usize>>,
    /// The records of `Entries` kinds whose document is gone, by their first entry.
    by_entry: HashMap<&'a str, Vec<usize>>,
    /// Current and earlier addresses. Their records are for those resources alone.
    spoken_for: HashSet<&'a Address>,
    /// The keys of the declared entry sets, by kind. A record with one of them is for that document alone.
    set_keys: HashSet<(&'a str, &'a str)>,
}

impl<'a> Matcher<'a> {
    pub fn new(specs: &'a Specs, state: &'a State, registry: &Registry) -> Self {
        let sets = specs.resources.iter().filter(|resource| resource.kind.info().is_entry_set());
        let mut matcher = Self {
            records: state.records.values().map(Some).collect(),
            by_name: HashMap::new(),
            by_key: HashMap::new(),
            by_entry: HashMap::new(),
            set_keys: sets.filter_map(|it| Some((it.address.kind.as_str(), it.remote_name.as_str()?))).collect(),
            spoken_for: specs.resources.iter().flat_map(Resource::addresses).collect(),
        };
        let declared: HashSet<_> = matcher.spoken_for.iter().map(|address| (&address.kind, &address.name)).collect();
        for (at, record) in state.records.values().enumerate().filter(|(_, record)| !record.retired) {
            let Some(info) = registry.kind(&record.address.kind).map(|kind| kind.info()) else { continue };
            matcher.by_name.entry((&record.address.kind, &record.address.name)).or_default().push(at);
            matcher.by_key.entry((info.family, &record.key)).or_default().push(at);
            if info.is_entry_set() && !declared.contains(&(&record.address.kind, &record.address.name)) {
                matcher.by_entry.entry(record.applied.keys().next().map_or("", String::as_str)).or_default().push(at);
            }
        }
        matcher
    }

    pub fn take(&mut self, resource: &Resource, desired: &Desired, scope: &str) -> Option<Arc<Record>> {
        let info = resource.kind.info();
        let same_key = desired.known_key().and_then(|key| self.by_key.get(&(info.family, key)));
        let in_scope = |record: &Record| scope::is_within(scope, &record.scope);
        let by_key = || self.find(same_key, |record| record.scope == scope).or_else(|| self.find(same_key, in_scope));
        let at_address =
            |address: &Address| self.find(self.named(address), |record| in_scope(record) && record.address == *address);
        let unclaimed = |record: &Record| in_scope(record) && !self.spoken_for.contains(&record.address);
        let previously = || resource.previously.iter().find_map(at_address);
        let found = match info.identity {
            Identity::Name => by_key(),
            Identity::Id => at_address(&resource.address)
                .or_else(previously)
                .or_else(|| self.find(same_key, unclaimed))
                .or_else(|| self.find(self.named(&resource.address), unclaimed)),
            Identity::Entries => by_key().or_else(|| {
                let is_free = |record: &Record| !self.set_keys.contains(&(&record.address.kind, &record.key));
                let is_alike = |record: &Record| record.applied.keys().eq(desired.fields.keys());
                let same_start = desired.fields.keys().next().and_then(|first| self.by_entry.get(first.as_str()));
                (previously().filter(|at| self.records[*at].is_some_and(|record| is_free(record)))).or_else(|| {
                    self.find(same_start, |record| unclaimed(record) && is_free(record) && is_alike(record))
                })
            }),
        };
        self.records[found?].take().cloned()
    }

    /// For a resource whose identity could not be worked out, so that its record does not pass for an orphan.
    pub fn take_by_address(&mut self, address: &Address, scope: Option<&str>) -> Option<Arc<Record>> {
        let fits = |record: &Record| {
            record.address == *address && scope.is_none_or(|scope| scope::is_within(scope, &record.scope))
        };
        let found = self.find(self.named(address), fits)?;
        self.records[found].take().cloned()
    }

    pub fn leftovers(&self) -> impl Iterator<Item = &'a Arc<Record>> {
        self.records.iter().flatten().copied()
    }

    fn named<'s>(&'s self, address: &'s Address) -> Option<&'s Vec<usize>> {
        self.by_name.get(&(address.kind.as_str(), address.name.as_str()))
    }

    fn find(&self, candidates: Option<&Vec<usize>>, fits: impl Fn(&Record) -> bool) -> Option<usize> {
        candidates?.iter().copied().find(|at| self.records[*at].is_some_and(|record| fits(record)))
    }
}
