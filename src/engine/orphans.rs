//! Decides what to do about a record that has left the specs, or that `destroy` is to delete.

use super::compare::compare;
use super::planner::Planner;
use super::resource_state::Query;
use super::{Action, ResourceState, Step, Warning};
use crate::resource::{Identity, Observation, Pattern};
use crate::state::Status;

impl<'a> Planner<'_, 'a> {
    pub fn departing(&mut self, subject: ResourceState<'a>) -> Step<'a> {
        let Some(record) = subject.record.clone().filter(|_| subject.selected) else {
            return Step::new(subject, Action::Excluded);
        };
        let gone = matches!(subject.observation, Some(Observation::Absent)) && !self.is_settling(&subject);
        let asked = self.guards.prune || self.guards.destroy;
        let unfinished = record.retired || (gone && record.status == Status::Deleting);
        let mut step = Step::new(subject, Action::Delete);
        if step.subject.kind.info().identity == Identity::Entries
            && let Some(live) = step.subject.live()
        {
            let query = Query { desired: None, record: Some(record.clone()) };
            step.changes = compare(step.subject.kind, &query, live, &self.engine.vault).changes;
        }
        if !(asked || unfinished) {
            return self.kept(step);
        }
        step.changes.retain(|change| !self.claims.is_held(&step.subject, &change.path));

        if step.subject.observation.is_none() {
            let reason = format!(
                "no connection in the specs reaches {}, so it is kept; `reconcile state forget` drops the record",
                record.scope
            );
            return step.because(Action::Orphan, reason);
        }
        if let Some(reason) =
            step.subject.unreadable().map(|error| error.message.clone()).or_else(|| self.possible_heir(&step.subject))
        {
            return step.because(Action::Unknown, reason);
        }
        let declared_protection = step.subject.resource.and_then(|resource| resource.protect);
        let obstacle =
            self.still_named(&step.subject).or_else(|| self.obstacle_to_deleting(&step.subject, declared_protection));
        match obstacle.filter(|_| !unfinished && (record.protect || !gone)) {
            Some(obstacle) => step.because(Action::Blocked, obstacle),
            None if gone => step.because(Action::Delete, "it is gone already, so only its record is removed"),
            None if record.retired => step.because(Action::Delete, "it has been replaced"),
            None => step,
        }
    }

    fn kept(&mut self, mut step: Step<'a>) -> Step<'a> {
        let changes = std::mem::take(&mut step.changes);
        let subject = &step.subject;
        let info = subject.kind.info();
        let only_its_own = changes.iter().any(|change| !self.claims.is_declared(subject, &change.path));
        step.grants_access =
            info.grants_access && subject.live().is_some() && (info.identity != Identity::Entries || only_its_own);
        if step.grants_access {
            self.warnings
                .push(Warning::about(subject, "it has left the specs and still grants access; revoke it with --prune"));
        } else if info.grants_access
            && !matches!(subject.observation, Some(Observation::Present(_) | Observation::Absent))
        {
            self.warnings
                .push(Warning::about(subject, "it has left the specs, was not read, and may still grant access"));
        }
        let scope = subject.scope.clone().unwrap_or_default();
        let moved = self.engine.specs.position(&subject.address).is_some();
        let reason = if moved {
            format!("the earlier object of this address, in {scope}, is kept")
        } else {
            "it has left the specs, and is kept".into()
        };
        step.because(Action::Orphan, reason)
    }

    /// Specs that name an object as managed elsewhere still need it.
    fn still_named(&self, orphan: &ResourceState) -> Option<String> {
        let id = orphan.live()?.id.as_ref().filter(|_| !self.guards.destroy)?;
        let mut external = self.engine.specs.externals().filter_map(|at| self.steps.get(at)).map(|step| &step.subject);
        external
            .any(|other| other.scope == orphan.scope && other.live().is_some_and(|live| live.id.as_ref() == Some(id)))
            .then(|| {
                format!(
                    "other specs still name it; change those, or let go of it with `reconcile state forget {}`",
                    orphan.address
                )
            })
    }

    /// A resource whose identity could not be worked out may be this object under a new address.
    fn possible_heir(&self, orphan: &ResourceState) -> Option<String> {
        let heir = self.unidentified.get(orphan.kind.info().family)?;
        Some(format!("it may be {heir} under an earlier address, which could not be read"))
    }

    pub fn obstacle_to_deleting(&self, subject: &ResourceState, declared_protection: Option<bool>) -> Option<String> {
        let address = &subject.address;
        if subject.record.as_ref().is_some_and(|record| record.protect) || declared_protection == Some(true) {
            Some("it is protected; to lift that, declare it with `protect: false` and apply".into())
        } else if subject.kind.info().holds_data && !Pattern::any_matches(&self.guards.allow_data_loss, address) {
            Some(format!("deleting it loses its data; to accept that, pass --allow-data-loss '{address}'"))
        } else {
            None
        }
    }
}
