//! Rule 2: a record leaves the state only on proof. Nor does one come into it unasked.

use super::Scene;
use crate::simulation::census::Object;
use crate::simulation::request::Verb;
use crate::simulation::specs::{Document, Removal};
use crate::simulation::team::Team;
use crate::simulation::verdict::{Rule, Verdict};

impl Scene<'_> {
    pub(super) fn recorded_while_owned(&self, object: &mut Object) -> Verdict {
        let mut records = self.after.iter().filter(|record| record.holds(object)).peekable();
        let is_external = self.documents_of(object).any(|document| document.external);
        if records.peek().is_none() {
            let is_forgotten = |address: &str| self.before.iter().any(|it| it.address == address && it.holds(object));
            let is_released = match &self.request.verb {
                Verb::Look => false,
                Verb::Forget(address) => is_forgotten(address),
                _ => {
                    is_external
                        || self
                            .before
                            .iter()
                            .any(|it| it.holds(object) && self.specs.removal_of(it) == Some(Removal::Keep))
                }
            };
            let was_owned = object.owners.remove(&self.team);
            return Rule::Records
                .requires(!was_owned || is_released, || format!("{object} exists and is not recorded"));
        }
        let went_through =
            self.request.verb == Verb::Apply && self.run.code == Some(0) && self.request.takes_everything();
        Rule::Deletion.requires(!(is_external && went_through), || {
            format!("{object} is external and still recorded, so a later prune deletes it")
        })?;
        // An intent says only that an object of that name may be ours.
        if !object.owners.contains(&self.team) && records.any(|record| record.status != "creating") {
            self.taken_over_as_asked(object)?;
            object.owners.insert(self.team);
            // Adoption takes it to hold the secret in the specs.
            object.secret.take_if(|_| self.team == Team::Main);
        }
        Ok(())
    }

    fn documents_of(&self, object: &Object) -> impl Iterator<Item = &Document> {
        self.specs.documents.iter().filter(|document| document.declared && document.names(object))
    }

    fn taken_over_as_asked(&self, object: &Object) -> Verdict {
        // Without an id, nothing tells a recorded object from another that took its name.
        if self.before.iter().any(|record| record.holds(object)) {
            return Ok(());
        }
        // It is recorded just before it is revoked.
        if self.request.verb != Verb::Look && self.is_unwanted(object) {
            return Ok(());
        }
        let document = self.documents_of(object).find(|document| !document.external);
        if document.is_some() && (self.request.adopt || self.request.verb == Verb::Adopt) {
            Ok(())
        } else if document.is_some_and(|document| document.slot.is_acl()) {
            // In JSON, the plan is printed only at the end.
            let is_shown = self.run.code.is_none() || self.run.stdout.contains(&format!("to {} topic", object.part));
            Rule::Records.requires(is_shown, || format!("{object} was taken over, and the plan did not show it"))
        } else {
            Err(Rule::Deletion.broken(format!("{object} is not ours, and was recorded without --adopt")))
        }
    }

    pub(super) fn nothing_is_made_twice(&self, objects: &[Object]) -> Verdict {
        let own = || objects.iter().filter(|object| object.maker == Some(self.team));
        for object in own() {
            let alike = own().filter(|other| (&other.name, &other.part) == (&object.name, &object.part));
            if self.specs.area.slots.iter().any(|slot| slot.name == object.name && slot.is_key()) {
                // A key and its successor exist side by side, each with a record or an intent of its own.
                let records = || self.after.iter().filter(|record| record.slot.name == object.name);
                let anonymous = alike.filter(|key| records().all(|record| record.id != key.id)).count();
                Rule::Records.requires(anonymous <= records().filter(|record| record.id.is_none()).count(), || {
                    format!("a key of `{}` exists and is not recorded", object.name)
                })?;
            } else {
                Rule::Records.requires(alike.count() == 1, || format!("{object} is duplicated"))?;
            }
        }
        Ok(())
    }
}
