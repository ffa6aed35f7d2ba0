//! Revokes the entries of an exclusive document's principal that nobody claims.

use super::Draft;
use crate::engine::entries::{Unclaimed, unwanted};
use crate::engine::plan::{Action, Step, Warning};
use crate::gate::{Case, Entry, Purpose, Reading};

impl Draft<'_, '_> {
    /// Comes after every step is drafted, since only then all claims are known.
    pub(super) fn revoke_unclaimed_entries(&mut self) {
        let resources: Vec<_> = self.steps.iter().map(|step| &step.resource).collect();
        let answers = |at: usize| {
            let Step { action, resource, .. } = &self.steps[at];
            resource.is_exclusive() && (action.is_work() || *action == Action::Unchanged)
        };
        let Unclaimed { entries, in_doubt } =
            Unclaimed::new(&resources, answers, |at| !self.steps[at].action.is_work());
        for (at, path, other) in in_doubt {
            let other = &resources[other].address;
            let message = format!("`{path}` is not checked, as {other} may declare it and could not be worked out");
            self.warnings.push(Warning::about(resources[at], message));
        }
        let mut steps = std::mem::take(&mut self.steps);
        entries.into_iter().for_each(|(at, paths)| self.revoke(&mut steps[at], paths));
        self.steps = steps;
    }

    /// Entries that lose their record would be unclaimed, and so go with the next apply.
    pub(super) fn refuse_to_keep_what_would_be_revoked(&mut self) {
        for at in 0..self.steps.len() {
            let Step { resource, action, .. } = &self.steps[at];
            let is_kept = resource.removed.is_some_and(|removed| removed.keep) && action.is_work();
            if !is_kept || !resource.live().is_some_and(|live| self.claims.grants_undeclared(resource, live)) {
                continue;
            }
            let Some(principal) = resource.principal() else { continue };
            let mut exclusive = self.steps.iter().map(|step| &step.resource).filter(|it| it.is_exclusive());
            let other =
                exclusive.find(|it| it.place() == resource.place() && it.principal().as_ref() == Some(&principal));
            if let Some(other) = other.map(|other| other.address.clone()) {
                self.steps[at].block(format!(
                    "{other} is exclusive, and would revoke the entries that are to be kept; \
                     in place of `keep`, declare this one with `external: true`"
                ));
            }
        }
    }

    fn revoke(&self, step: &mut Step, paths: Vec<String>) {
        let resource = &step.resource;
        let (mut case, handovers) = match (step.removal.take(), &resource.record) {
            (Some(removal), _) => (removal.case, removal.handovers),
            (None, Some(record)) => (self.case(Purpose::Revoke, resource, record), Vec::new()),
            (None, None) => {
                let (scope, key) = (resource.scope.as_deref().unwrap_or_default(), &resource.address.name);
                (Case::new(Purpose::Revoke, &resource.address, scope, key, Reading::Present), Vec::new())
            }
        };
        // The list has just shown these entries, whatever became of the declared ones.
        case.is_grant = true;
        let after_entries = step.changes.iter().take_while(|change| change.is_entry).count();
        step.changes.splice(after_entries..after_entries, unwanted(resource, &paths));
        case.entries.extend(paths.into_iter().map(|path| Entry { path, shared: false }));
        if matches!(step.action, Action::Unchanged | Action::Wait) {
            (step.action, step.reason) = (Action::Update, None);
        }
        self.consult_gate(step, case).into_iter().for_each(|hold| step.hold(hold));
        if let Some(removal) = &mut step.removal {
            removal.handovers = handovers;
        }
    }
}
