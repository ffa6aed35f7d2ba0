//! What the user asks of a plan: which resources, and what may be done to them.

use std::collections::HashSet;

use crate::address::{Address, Pattern};
use crate::gate::Flags;
use crate::spec::{Resource, Specs};
use crate::state::State;
use crate::yaml::Diagnostic;

#[derive(Clone, Default)]
pub struct Request {
    pub selection: Selection,
    pub guards: Guards,
    /// Only what changed behind the specs' back is wanted. Such a plan is for showing.
    pub only_drift: bool,
}

/// What the user has allowed.
#[derive(Clone, Default)]
pub struct Guards {
    pub prune: bool,
    pub adopt: bool,
    pub allow_data_loss: Vec<Pattern>,
    pub replace: Vec<Pattern>,
    pub allow_restart: bool,
    pub restart_failed: bool,
    /// Delete what is recorded, declared or not.
    pub destroy: bool,
}

/// `--target` and `--exclude`.
#[derive(Clone, Default)]
pub struct Selection {
    pub targets: Vec<Pattern>,
    pub excludes: Vec<Pattern>,
    /// Leaves out what the targets depend on, as a command that deletes or only reads must.
    pub exact: bool,
}

impl Request {
    pub(super) fn flags(&self) -> Flags<'_> {
        Flags { excludes: &self.selection.excludes, allow_data_loss: &self.guards.allow_data_loss }
    }
}

impl Guards {
    pub(super) fn deletes_orphans(&self) -> bool {
        self.prune || self.destroy
    }
}

impl Selection {
    /// Everything of these resources' kinds on their connections: a few globs, however many resources.
    pub(super) fn kinds_of<'s>(addresses: impl Iterator<Item = &'s Address>) -> Self {
        let globs: HashSet<_> = addresses.map(|address| format!("{}/*@{}", address.kind, address.connection)).collect();
        Self { targets: globs.iter().filter_map(|glob| glob.parse().ok()).collect(), ..Self::default() }
    }

    pub fn includes(&self, address: &Address) -> bool {
        (self.targets.is_empty() || Pattern::any_matches(&self.targets, address)) && !self.leaves_out(address)
    }

    pub(super) fn leaves_out(&self, address: &Address) -> bool {
        Pattern::any_matches(&self.excludes, address)
    }

    /// For each resource, whether it is selected.
    pub(super) fn over(&self, specs: &Specs) -> Vec<bool> {
        let allowed = |resource: &Resource| !resource.addresses().any(|address| self.leaves_out(address));
        let mut selected: Vec<bool> =
            specs.resources.iter().map(|resource| self.includes(&resource.address) && allowed(resource)).collect();
        for (at, resource) in specs.resources.iter().enumerate().rev() {
            if selected[at] && !self.exact {
                for needed in resource.depends_on.iter().filter_map(|address| specs.position(address)) {
                    selected[needed] = allowed(&specs.resources[needed]);
                }
            }
        }
        selected
    }

    /// A mistyped target must not pass for "nothing to do", nor a mistyped exclusion for protection.
    pub(super) fn check(&self, specs: &Specs, state: &State) -> Result<(), Vec<Diagnostic>> {
        let declared =
            specs.resources.iter().flat_map(|resource| resource.previously.iter().chain([&resource.address]));
        let known = declared.chain(state.records.values().map(|record| &record.address));
        let strict = self.targets.iter().chain(self.excludes.iter().filter(|pattern| pattern.is_exact()));
        let unmatched = strict.filter(|pattern| !known.clone().any(|address| pattern.matches(address)));
        let problem = |pattern: &Pattern| {
            let names: Vec<_> = known.clone().map(Address::short).collect();
            Diagnostic::general(format!("`{pattern}` matches nothing in the specs or the state"))
                .suggesting(&pattern.to_string(), names.iter().map(String::as_str))
        };
        let problems: Vec<_> = unmatched.map(problem).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}
