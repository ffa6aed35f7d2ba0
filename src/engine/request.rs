//! What the user asks of a plan: which resources, and what may be done to them.

use std::collections::HashSet;

use super::resource_state::ResourceState;
use crate::address::{Address, Pattern};
use crate::gate::Flags;
use crate::resource::{Change, Effect};
use crate::selector::{FILE, Labels, Selector};
use crate::spec::{Resource, Specs};
use crate::state::{Record, State};
use crate::words::shell_word;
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
    pub allow_stale: bool,
    /// Delete what is recorded, declared or not.
    pub destroy: bool,
}

/// `--target`, `--select` and `--exclude`.
#[derive(Clone, Default)]
pub struct Selection {
    pub targets: Vec<Pattern>,
    pub selectors: Vec<Selector>,
    pub excludes: Vec<Pattern>,
    /// Leaves out what the targets depend on, as a command that deletes or only reads must.
    pub exact: bool,
    /// Its patterns may mean objects that neither the specs nor the state have.
    pub reaches_unmanaged: bool,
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

    pub(super) fn may_replace(&self, resource: &ResourceState) -> bool {
        Pattern::any_matches(&self.replace, &resource.address) || resource.is_due_to_rotate()
    }

    /// Why the changes may not be made, if one of them loses data.
    pub(super) fn forbidden_loss(&self, resource: &ResourceState, changes: &[Change]) -> Option<String> {
        let address = &resource.address;
        changes.iter().find_map(|change| match &change.effect {
            Effect::Loss(loss) if resource.is_protected() => {
                Some(format!("{loss}, and it is protected; to lift that, first apply `protect: false` alone"))
            }
            Effect::Loss(loss) if !Pattern::any_matches(&self.allow_data_loss, address) => {
                Some(format!("{loss}; to accept that, pass --allow-data-loss {}", shell_word(address)))
            }
            _ => None,
        })
    }

    pub(super) fn may_restart(&self, resource: &ResourceState) -> bool {
        self.allow_restart || resource.document.is_some_and(|document| document.allow_restart)
    }
}

impl Selection {
    /// Everything of these resources' kinds on their connections: a few globs, however many resources.
    pub fn kinds_of<'s>(addresses: impl Iterator<Item = &'s Address>) -> Self {
        let globs: HashSet<_> = addresses.map(|address| format!("{}/*@{}", address.kind, address.connection)).collect();
        Self { targets: globs.iter().filter_map(|glob| glob.parse().ok()).collect(), ..Self::default() }
    }

    pub fn includes_document(&self, document: &Resource) -> bool {
        Selector::all_fit(&self.selectors, &document.labels, &document.file) && self.includes(&document.address)
    }

    pub fn includes_record(&self, record: &Record) -> bool {
        Selector::all_fit(&self.selectors, &record.labels, &record.file) && self.includes(&record.address)
    }

    /// By the address alone, as for an object that has neither a document nor a record.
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
            specs.resources.iter().map(|resource| self.includes_document(resource) && allowed(resource)).collect();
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
        let known = known_addresses(specs, state);
        let strict = self.targets.iter().chain(self.excludes.iter().filter(|pattern| pattern.is_exact()));
        let strict = strict.filter(|_| !self.reaches_unmanaged);
        let unmatched = strict.filter(|pattern| !known.clone().any(|address| pattern.matches(address)));
        let problem = |pattern: &Pattern| {
            let names: Vec<_> = known.clone().map(Address::short).collect();
            Diagnostic::general(format!("`{pattern}` matches nothing in the specs or the state"))
                .suggesting(&pattern.to_string(), names.iter().map(String::as_str))
        };
        let problems: Vec<_> = unmatched.map(problem).chain(self.idle_selectors(specs, state)).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    /// Once the unmanaged objects are known: checks the targets, and drops the exclusions that a saved plan cannot use.
    pub(super) fn narrow_to_known(
        &mut self,
        specs: &Specs,
        state: &State,
        unmanaged: &[&Address],
        all_listed: bool,
    ) -> Result<(), Vec<Diagnostic>> {
        self.excludes.retain(|it| !it.is_exact() || known_addresses(specs, state).any(|address| it.matches(address)));
        let is_idle = |target: &&Pattern| all_listed && !unmanaged.iter().any(|address| target.matches(address));
        Self { targets: self.targets.iter().filter(is_idle).cloned().collect(), ..Self::default() }.check(specs, state)
    }

    fn idle_selectors(&self, specs: &Specs, state: &State) -> Option<Diagnostic> {
        let declared = specs.resources.iter().map(|it| (&it.labels, &*it.file));
        let known = declared.chain(state.records.values().map(|it| (&it.labels, it.file.as_str())));
        if self.selectors.is_empty()
            || known.clone().any(|(labels, file)| Selector::all_fit(&self.selectors, labels, file))
        {
            return None;
        }
        let flags: Vec<_> =
            self.selectors.iter().map(|selector| format!("--select {}", shell_word(selector))).collect();
        let problem = Diagnostic::general(format!("{} matches nothing in the specs or the state", flags.join(" ")));
        let Some(idle) = self.selectors.iter().find(|it| !known.clone().any(|(labels, file)| it.fits(labels, file)))
        else {
            return Some(problem.help("a resource must fit every --select"));
        };
        let pairs = |(labels, file): (&Labels, &str)| -> Vec<_> {
            let file = (idle.key == FILE).then(|| format!("{FILE}={file}"));
            labels.iter().map(|(key, value)| format!("{key}={value}")).chain(file).collect()
        };
        let pairs: HashSet<_> = known.flat_map(pairs).collect();
        Some(problem.suggesting(&idle.to_string(), pairs.iter().map(String::as_str)))
    }
}

fn known_addresses<'k>(specs: &'k Specs, state: &'k State) -> impl Iterator<Item = &'k Address> + Clone {
    let declared = specs.resources.iter().flat_map(|resource| resource.previously.iter().chain([&resource.address]));
    declared.chain(state.records.values().map(|record| &record.address))
}
