//! Finds the records that an address on the command line means.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::request::Selection;
use crate::address::{Address, Pattern};
use crate::gate::{self, Case, Decision, Flags, Purpose, Reading};
use crate::spec::Specs;
use crate::state::{Edit, Record, State};
use crate::yaml::Diagnostic;

/// Where an orphan shares its address with a current resource, the address means the current one,
/// and with `scope` it means the other.
pub struct NamedRecords<'a> {
    pub state: &'a State,
    pub scope: Option<&'a str>,
    /// Loaded only to tell those two apart, so that broken specs do not stand in the way.
    pub specs: Box<dyn Fn() -> Option<&'a Specs> + 'a>,
}

impl NamedRecords<'_> {
    pub fn one(&self, pattern: &Pattern) -> Result<Arc<Record>, Diagnostic> {
        match self.matching(pattern)?.as_slice() {
            [only] => Ok(Arc::clone(only)),
            several => {
                Err(Diagnostic::general(format!("{pattern} matches {} records", several.len())).help("name one"))
            }
        }
    }

    /// The records that `state forget` drops, and the edits that drop them.
    pub fn release(
        &self,
        patterns: &[Pattern],
        selection: &Selection,
    ) -> Result<(Vec<Arc<Record>>, Vec<Edit>), Diagnostic> {
        let mut named = BTreeMap::new();
        for pattern in patterns {
            named.extend(self.matching(pattern)?.into_iter().map(|record| (record.record_key(), record)));
        }
        let flags = Flags { excludes: &selection.excludes, ..Flags::default() };
        let released = named.into_values().filter(|record| selection.includes_record(record)).filter_map(|record| {
            let case = Case::new(Purpose::Release, &record.address, &record.scope, &record.key, Reading::Unread);
            let Decision::Forget(permit) = gate::decide(&case, flags) else { return None };
            Some(Edit::remove(&record, &permit).map(|edit| (record, edit)))
        });
        released.collect::<Result<_, _>>().map_err(|error| Diagnostic::general(error.to_string()))
    }

    fn matching(&self, pattern: &Pattern) -> Result<Vec<Arc<Record>>, Diagnostic> {
        let Self { state, scope, .. } = *self;
        let fits = |record: &&Arc<Record>| {
            pattern.matches(&record.address) && scope.is_none_or(|it| crate::scope::is_within(&record.scope, it))
        };
        let mut by_address: BTreeMap<&Address, Vec<&Arc<Record>>> = BTreeMap::new();
        state
            .records
            .values()
            .filter(fits)
            .for_each(|record| by_address.entry(&record.address).or_default().push(record));
        if by_address.is_empty() {
            let known: Vec<_> = state.records.values().map(|record| record.address.short()).collect();
            let place = scope.map(|scope| format!(" in {scope}")).unwrap_or_default();
            return Err(Diagnostic::general(format!("the state has no record of {pattern}{place}"))
                .help("`reconcile state list` shows what it has")
                .suggesting(&pattern.to_string(), known.iter().map(String::as_str).filter(|_| scope.is_none())));
        }
        if pattern.is_exact() && by_address.len() > 1 {
            let whole: Vec<_> = by_address.keys().map(ToString::to_string).collect();
            return Err(Diagnostic::general(format!("{pattern} is ambiguous"))
                .help(format!("write one of {}", whole.join(", "))));
        }
        let specs = by_address.values().any(|records| records.len() > 1).then(&self.specs).flatten();
        let is_current = |record: &Record| {
            !record.retired && specs.is_none_or(|specs| specs.may_declare(&record.address, &record.scope, &record.key))
        };
        let choose = |(address, records): (&Address, Vec<&Arc<Record>>)| {
            let meant: Vec<_> =
                records.iter().filter(|record| records.len() == 1 || is_current(record) == scope.is_none()).collect();
            if let [only] = meant.as_slice() {
                return Ok(Arc::clone(only));
            }
            let scopes: Vec<_> = records.iter().map(|record| record.scope.as_str()).collect();
            Err(Diagnostic::general(format!("{address} has several records"))
                .help(format!("pass --scope with one of {}", scopes.join(", "))))
        };
        by_address.into_iter().map(choose).collect()
    }
}
