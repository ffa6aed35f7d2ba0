//! Finds the records that an address on the command line means.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::workspace::Workspace;
use crate::resource::{Address, Pattern};
use crate::state::{Record, State};
use crate::yaml::Diagnostic;

/// Where an orphan shares its address with a current resource, the address means the current one,
/// and with `scope` it means the other.
pub fn matching(
    workspace: &Workspace,
    state: &State,
    pattern: &Pattern,
    scope: Option<&str>,
) -> Result<Vec<Arc<Record>>, Diagnostic> {
    let mut by_address: BTreeMap<&Address, Vec<&Arc<Record>>> = BTreeMap::new();
    for record in state
        .records
        .values()
        .filter(|record| pattern.matches(&record.address) && scope.is_none_or(|scope| record.scope == scope))
    {
        by_address.entry(&record.address).or_default().push(record);
    }
    if by_address.is_empty() {
        let known: Vec<_> = state.records.values().map(|record| record.address.short()).collect();
        let place = scope.map(|scope| format!(" in {scope}")).unwrap_or_default();
        let problem = Diagnostic::general(format!("the state has no record of {pattern}{place}"))
            .help("`reconcile state list` shows what it has");
        return Err(
            problem.suggesting(&pattern.to_string(), known.iter().map(String::as_str).filter(|_| scope.is_none()))
        );
    }
    if pattern.is_exact() && by_address.len() > 1 {
        let whole: Vec<_> = by_address.keys().map(ToString::to_string).collect();
        return Err(
            Diagnostic::general(format!("{pattern} is ambiguous")).help(format!("write one of {}", whole.join(", ")))
        );
    }
    let specs = by_address.values().any(|records| records.len() > 1).then(|| workspace.specs().ok()).flatten();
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

pub fn one(
    workspace: &Workspace,
    state: &State,
    pattern: &Pattern,
    scope: Option<&str>,
) -> Result<Arc<Record>, Diagnostic> {
    match matching(workspace, state, pattern, scope)?.as_slice() {
        [only] => Ok(Arc::clone(only)),
        several => Err(Diagnostic::general(format!("{pattern} matches {} records", several.len())).help("name one")),
    }
}
