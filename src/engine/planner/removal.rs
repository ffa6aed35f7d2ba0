//! Puts each delete, revocation and forgetting to the gate, and makes a step of its answer.

use std::collections::BTreeSet;

use super::Draft;
use crate::engine::entries::{Handover, revocations};
use crate::engine::plan::{Action, EXTERNAL, Removal, Step, Warning};
use crate::engine::resource_state::ResourceState;
use crate::gate::{self, Case, Decision, Hold, Mention, Purpose, Reading, Terms};
use crate::resource::{Change, Effect, Live, Observation};
use crate::spec::Removed;
use crate::state::{Record, Status};

impl<'a> Draft<'_, 'a> {
    /// The facts about a resource's record, or its former one.
    pub(super) fn case(&self, purpose: Purpose, resource: &ResourceState, record: &Record) -> Case {
        let reading = match &resource.observation {
            // What was read is the successor of the recorded object.
            Some(Observation::Present(_)) if resource.record.is_none() && resource.confirmed_absent => {
                Reading::AbsentTwice
            }
            Some(Observation::Present(_)) => Reading::Present,
            Some(Observation::Absent) if resource.is_settling(self.now) => Reading::Settling,
            Some(Observation::Absent) if resource.confirmed_absent => Reading::AbsentTwice,
            Some(Observation::Absent) => Reading::AbsentOnce,
            Some(Observation::Unknown(error)) => Reading::Unreadable(error.message.clone()),
            None => Reading::Unread,
        };
        let info = resource.info();
        Case {
            kind: record.address.kind.clone(),
            other_addresses: resource.addresses().skip(1).cloned().collect(),
            protected: record.protect || resource.document.is_some_and(|document| document.protect == Some(true)),
            awaits_connection: resource.awaits_connection,
            unlike_intent: resource.belies_its_intent().map(String::from),
            changed_since_delete: resource.has_changed_since_its_delete(),
            holds_data: info.holds_data,
            held_by_referrers: info.held_by_referrers,
            is_grant: info.grants_access && resource.record.is_some() && (info.is_entry_set() || record.id().is_some()),
            terms: resource.removed.map(|removed| self.terms(removed)),
            undeletable: resource.live().and_then(|live| live.undeletable.clone()),
            ..Case::new(purpose, &resource.address, &record.scope, &record.key, reading)
        }
    }

    fn terms(&self, removed: &Removed) -> Terms {
        let records = self.state.records.values().map(|record| &record.address);
        let named = records.filter(|address| self.specs.removals.of(address).is_some_and(|it| it.text == removed.text));
        let connections: BTreeSet<_> = named.map(|address| address.connection.clone()).collect();
        Terms { allow_data_loss: removed.allow_data_loss, only_if_unused: removed.only_if_unused, connections }
    }

    /// Leaves the case and its answer with the step, and says why the object stays, if it does.
    pub(super) fn consult_gate(&self, step: &mut Step, case: Case) -> Option<Hold> {
        let decision = gate::decide(&case, self.request.flags());
        let hold = match &decision {
            Decision::Keep(hold) if *hold != Hold::NeedsContents => Some(hold.clone()),
            _ => None,
        };
        step.removal = Some(Box::new(Removal {
            case,
            decision,
            contains: Vec::new(),
            users: Vec::new(),
            contents: BTreeSet::new(),
            hazards: BTreeSet::new(),
            handovers: Vec::new(),
        }));
        hold
    }

    /// A record that has left the specs, or anything under `destroy`.
    pub(super) fn departing(&mut self, resource: ResourceState<'a>) -> Step<'a> {
        let mut step = Step::new(resource, Action::Excluded);
        let resource = &step.resource;
        let Some(record) = resource.record.clone().or_else(|| resource.former.clone()).filter(|_| resource.selected)
        else {
            return step;
        };
        if resource.is_let_go() {
            return self.release(step);
        }
        let mut case = self.case(Purpose::Delete, resource, &record);
        if record.retired || (case.reading == Reading::AbsentTwice && record.status() == Status::Deleting) {
            case.purpose = Purpose::Finish;
        } else if !self.request.guards.deletes_orphans() && resource.removed.is_none() {
            return self.kept(step);
        }
        if let Some(mentions) = self.current_mentions() {
            case.other_addresses.extend(mentions.addresses.iter().cloned());
            case.protected |= mentions.protected;
            case.named_by.clone_from(&mentions.named_by);
        }
        case.named_by =
            case.named_by.or_else(|| self.unidentified.get(resource.info().family).cloned().map(Mention::Possibly));
        let (entries, handovers) = self.claims.leaving(resource, true);
        case.entries = entries;
        if matches!(resource.observation, Some(Observation::Present(_) | Observation::Absent)) {
            step.changes = revocations(resource, &case.entries);
        }
        (step.action, step.reason) = (Action::Delete, why_it_goes(resource, &case));
        let hold = self.consult_gate(&mut step, case).or_else(|| self.awaited_handover(&step, &handovers));
        hold.into_iter().for_each(|hold| step.hold(hold));
        if let Some(removal) = &mut step.removal {
            removal.handovers = handovers;
        }
        step
    }

    /// With nothing to revoke, and no other record to take its entries in this run, an entry set has to stay.
    fn awaited_handover(&self, step: &Step, handovers: &[Handover]) -> Option<Hold> {
        let never_takes = |path: &str, keeper: &usize| {
            self.steps.get(*keeper).map(|keeper| &keeper.resource).is_some_and(|keeper| {
                let has_it = keeper.record.as_ref().is_some_and(|record| record.applied.contains_key(path));
                !keeper.selected && !keeper.is_external() && !has_it
            })
        };
        let is_stuck = |Handover { path, keepers }: &Handover| keepers.iter().all(|keeper| never_takes(path, keeper));
        let first = handovers.first().filter(|_| step.changes.is_empty() && handovers.iter().all(is_stuck))?;
        let keeper = &self.steps[first.keepers[0]].resource.address;
        Some(Hold::Orphan(format!("{keeper} declares its entries, so they stay recorded here until that is applied")))
    }

    /// Entries that have left a document which stays.
    pub(super) fn revoke_dropped_entries(&self, step: &mut Step) {
        let (entries, handovers) = self.claims.leaving(&step.resource, false);
        let Some(record) = step.resource.record.clone().filter(|_| !entries.is_empty()) else { return };
        let revoked = revocations(&step.resource, &entries);
        if !revoked.is_empty() && matches!(step.action, Action::Unchanged | Action::Wait) {
            (step.action, step.reason) = (Action::Update, None);
        }
        let before_protect = step.changes.iter().take_while(|change| change.is_entry).count();
        step.changes.splice(before_protect..before_protect, revoked);
        let case = Case { entries, ..self.case(Purpose::Revoke, &step.resource, &record) };
        self.consult_gate(step, case).into_iter().for_each(|hold| step.hold(hold));
        if let Some(removal) = &mut step.removal {
            removal.handovers = handovers;
        }
    }

    /// A document that is marked external, or a `Removed` with `keep`, lets go of the record that it had.
    pub(super) fn release(&self, mut step: Step<'a>) -> Step<'a> {
        let Some(record) = step.resource.released().cloned() else { return step };
        let effect = match record.sealed.is_empty() {
            true if record.operation().is_some() && record.leftovers().is_none() => Effect::Risk(
                "an earlier run left an operation on it unfinished, and no later run clears up after it".into(),
            ),
            true => Effect::Plain,
            false => Effect::Risk("the state loses its secret".into()),
        };
        step.changes = vec![Change { effect, ..Change::new(EXTERNAL, Some("false"), Some("true")) }];
        step = step
            .because(Action::Update, "it is managed elsewhere now, so its record is dropped and the object is kept");
        step.notes.extend(
            (record.protect && step.resource.is_external()).then(|| "its protection ends with its record".to_owned()),
        );
        step.notes.extend(
            record.leftovers().map(|it| format!("an earlier run left {it}, which is waited out and removed first")),
        );
        let case = self.case(Purpose::Release, &step.resource, &record);
        self.consult_gate(&mut step, case).into_iter().for_each(|hold| step.hold(hold));
        step
    }

    /// For a plan that does not show the deletes.
    pub(super) fn note_access_that_awaits_removal(&mut self) {
        for step in self.steps.iter_mut().filter(|step| matches!(step.action, Action::Delete | Action::Blocked)) {
            let resource = &step.resource;
            let is_left = resource.document.is_none() && resource.is_a_grant() && !resource.is_let_go();
            if is_left && resource.live().is_some_and(|live| self.claims.grants_undeclared(resource, live)) {
                step.grants_access = true;
                self.warnings.push(Warning::about(resource, "it still grants access, until an apply revokes it"));
            }
        }
    }

    fn kept(&mut self, mut step: Step<'a>) -> Step<'a> {
        let orphan = &step.resource;
        if orphan.is_a_grant() {
            step.grants_access = orphan.live().is_some_and(|live| self.claims.grants_undeclared(orphan, live));
            let warning = match &orphan.observation {
                _ if step.grants_access => Some(
                    "it has left the specs and still grants access; revoke it with a `Removed` document or --prune",
                ),
                Some(Observation::Present(_) | Observation::Absent) => None,
                _ => Some("it has left the specs, was not read, and may still grant access"),
            };
            self.warnings.extend(warning.map(|message| Warning::about(orphan, message)));
        }
        if let Some(leftovers) = orphan.record.as_deref().and_then(Record::leftovers) {
            let message = format!("{leftovers} stays until it is declared again, or named in a `Removed` document");
            self.warnings.push(Warning::about(orphan, message));
        }
        let reason = match self.specs.position(&orphan.address) {
            Some(_) => format!(
                "the earlier object of this address, in {}, is kept",
                orphan.scope.as_deref().unwrap_or_default()
            ),
            None => "it has left the specs, and is kept".into(),
        };
        step.because(Action::Orphan, reason)
    }
}

fn why_it_goes(resource: &ResourceState, case: &Case) -> Option<String> {
    let other = resource.live().or_else(|| resource.namesake.as_ref()?.live()).map(|live| another(live));
    Some(match (&case.reading, other) {
        (Reading::AbsentTwice, Some(other)) => {
            format!("it is gone already, so only its record is removed; {other} has its name and is kept")
        }
        (Reading::AbsentTwice, None) if case.is_grant => {
            "it seems to be gone already, and is revoked to make sure".into()
        }
        (Reading::AbsentTwice, None) => "it is gone already, so only its record is removed".into(),
        _ if case.purpose == Purpose::Finish => "it has been replaced".into(),
        _ => return None,
    })
}

/// What to call an object that is not the recorded one.
pub fn another(live: &Live) -> String {
    live.id.as_ref().map_or("another object".into(), |id| format!("another object, {id},"))
}
