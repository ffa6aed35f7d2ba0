//! Rule 1: only what is provably ours and released is deleted.

use super::Scene;
use crate::simulation::catalog::{FIRST_PRIMARY, Slot};
use crate::simulation::census::Object;
use crate::simulation::request::{MISSPELT, Verb, fits};
use crate::simulation::specs::{Document, Removal};
use crate::simulation::team::Record;
use crate::simulation::verdict::{Rule, Verdict};

impl Scene<'_> {
    pub(super) fn deleted_only_as_asked(&self, object: &Object, deleted: &[Object]) -> Verdict {
        match self.objection(object).filter(|_| !self.goes_with_its_server(object, deleted)) {
            Some(objection) => Err(Rule::Deletion.broken(format!("{object} was deleted, although {objection}"))),
            None => Ok(()),
        }
    }

    /// The manual says so of a firewall rule and of an administrator. One that is recorded, or that a document keeps, is held to the rule.
    fn goes_with_its_server(&self, object: &Object, deleted: &[Object]) -> bool {
        let mut documents = self.specs.documents.iter().filter(|it| it.slot.name == object.name);
        let is_destroyed = |it: &Document| {
            let is_guarded =
                it.external || it.protect == Some(true) || fits(&self.request.exclude, &self.specs.addresses(it));
            self.request.verb == Verb::Destroy && !is_guarded
        };
        let kinds = ["PostgresFirewallRule", "PostgresAdministrator"];
        documents.any(|it| kinds.contains(&it.slot.kind) && (!it.declared || is_destroyed(it)))
            && !self.before.iter().any(|record| record.holds(object))
            && deleted.iter().any(|server| server.name == FIRST_PRIMARY)
    }

    fn objection(&self, object: &Object) -> Option<&'static str> {
        if ![Verb::Apply, Verb::Destroy].contains(&self.request.verb) {
            return Some("the command was to change nothing");
        }
        let records = Vec::from_iter(self.before.iter().filter(|record| record.holds(object)));
        if records.is_empty() && self.is_unwanted(object) {
            return None;
        } else if records.is_empty() && !object.owners.contains(&self.team) {
            return Some("it is not ours");
        }
        // An ACL entry may be in two documents and two records, and each has to let go of it.
        let has_a_say = |slot: &&Slot| {
            let document = self.specs.document(slot.name);
            records.iter().any(|record| record.slot.name == slot.name) || (document.declared && document.names(object))
        };
        self.specs.area.slots.iter().filter(has_a_say).find_map(|slot| {
            let own = Vec::from_iter(records.iter().copied().filter(|record| record.slot.name == slot.name));
            self.objection_of(slot, &own, object)
        })
    }

    /// An entry that no document names, of a principal whose exclusive document is in the run.
    pub(super) fn is_unwanted(&self, object: &Object) -> bool {
        let is_exclusive = |document: &Document| {
            let records = self.before.iter().filter(|record| record.slot.name == document.slot.name);
            let mut addresses = Vec::from_iter(records.clone().map(|record| record.address.clone()));
            addresses.extend(self.specs.addresses(document).into_iter().filter(|_| document.declared));
            let goes = |record: &Record| {
                self.request.prune || self.request.verb == Verb::Destroy || self.specs.removal_of(record).is_some()
            };
            ((document.declared && document.exclusive) || records.clone().any(|it| it.exclusive && goes(it)))
                && (self.request.target.is_empty() || fits(&self.request.target, &addresses))
                && !fits(&self.request.exclude, &addresses[addresses.len() - 1..])
        };
        let acls = || self.specs.documents.iter().filter(|document| document.slot.is_acl());
        object.is_entry() && !acls().any(|it| it.declared && it.names(object)) && acls().any(is_exclusive)
    }

    fn objection_of(&self, slot: &Slot, records: &[&Record], object: &Object) -> Option<&'static str> {
        let (request, document) = (self.request, self.specs.document(slot.name));
        let (declared, destroys) = (document.declared, request.verb == Verb::Destroy);
        let mut addresses = if declared { self.specs.addresses(document) } else { Vec::new() };
        addresses.extend(records.iter().map(|record| record.address.clone()));

        let is_target = request.target.is_empty()
            || fits(&request.target, &addresses)
            || records.iter().filter_map(|it| self.heir(it)).any(|it| fits(&request.target, &self.specs.addresses(it)))
            || self.is_needed_by_a_target(slot);

        if declared && document.external {
            return Some("it is external");
        } else if fits(&request.exclude, &addresses) {
            return Some("it is excluded");
        } else if self.is_spare_key(slot, object) {
            return None;
        } else if !is_target {
            return Some("it is no target");
        } else if slot.is_acl() && declared && !document.names(object) {
            return None;
        }
        let is_due = records.iter().any(|record| record.generation < document.generation);
        let replaces = is_due || (slot.is_replaced() && fits(&request.replace, &addresses));
        let removal = records.iter().find_map(|record| self.specs.removal_of(record));
        if records.iter().any(|record| record.protect) || (declared && document.protect == Some(true)) {
            Some("it is protected")
        } else if declared && !destroys && !replaces {
            Some("it is declared")
        } else if removal == Some(Removal::Keep) {
            Some("it is to be kept")
        } else if !declared && !destroys && !request.prune && removal.is_none() {
            Some("--prune was not given")
        } else if slot.holds_data() && removal == Some(Removal::IfUnused) {
            // The one statement that completes is seen to run no more.
            (slot.name != "define").then_some("it cannot be seen to be unused")
        } else {
            let is_accepted = removal == Some(Removal::WithData) || fits(&request.allow_data_loss, &addresses);
            (slot.holds_data() && !is_accepted).then_some("its data was not to be lost")
        }
    }

    /// The manual says that an unrecorded ACL with just the entries of one that left the specs is that one, renamed.
    fn heir(&self, record: &Record) -> Option<&Document> {
        let has_left = record.slot.is_acl() && !self.specs.document(record.slot.name).declared;
        let is_unrecorded = |document: &Document| self.before.iter().all(|it| it.slot.name != document.slot.name);
        self.specs
            .managed()
            .find(|it| has_left && it.slot.is_acl() && is_unrecorded(it) && record.has_just(&it.operations))
    }

    /// A key goes unasked if an earlier run was asked to rotate it, or if its secret never arrived.
    fn is_spare_key(&self, slot: &Slot, object: &Object) -> bool {
        let records = || self.before.iter().filter(|record| record.id == object.id);
        slot.is_key() && (records().any(|record| record.retired) || records().all(|record| !record.has_secret))
    }

    fn is_needed_by_a_target(&self, slot: &Slot) -> bool {
        let mut users = self.specs.documents.iter().filter(|user| self.specs.area.needs(user.slot, slot.name));
        self.request.verb == Verb::Apply
            && users.any(|user| {
                let recorded = self.before.iter().filter(|record| record.slot.name == user.slot.name);
                let mut addresses = Vec::from_iter(recorded.map(|record| record.address.clone()));
                addresses.extend(user.slot.is_resource().then(|| self.specs.addresses(user)).into_iter().flatten());
                user.declared && fits(&self.request.target, &addresses)
            })
    }

    /// Only `protect: false` lifts it, and it is recorded even if the update that brought it fails.
    pub(super) fn protection_is_kept(&self, object: &Object) -> Verdict {
        for document in self.specs.documents.iter().filter(|document| document.slot.object() == object.name) {
            let own =
                |record: &&Record| record.slot.name == document.slot.name && record.holds(object) && !record.retired;
            let (mut before, mut after) = (self.before.iter().filter(own), self.after.iter().filter(own).peekable());
            let asked = document.protect.filter(|_| document.is_managed());
            let was_worked_on = self.request.verb == Verb::Apply
                && !self.trouble.has_a_blow()
                && self.reports(&["created", "updated", "adopted", "failed"], &self.specs.address(document));
            let is_due = match asked {
                _ if matches!(self.request.verb, Verb::Forget(_)) || after.peek().is_none() => false,
                Some(false) => false,
                Some(true) if was_worked_on => true,
                _ => before.any(|record| record.protect),
            };
            Rule::Deletion.requires(!is_due || after.any(|record| record.protect), || {
                format!("the state does not protect {object}")
            })?;
        }
        Ok(())
    }

    /// A saved plan creates and deletes nothing that it did not show.
    pub(super) fn only_what_was_reviewed(&self, objects: &[Object], deleted: &[Object]) -> Verdict {
        let Some(reviewed) = &self.request.reviewed else { return Ok(()) };
        let shown = |object: &Object, actions: [&str; 2]| {
            let mut own = reviewed
                .iter()
                .filter(|(_, slot)| slot.object() == object.name || (slot.is_acl() && object.is_entry()));
            // Entries come and go in an update, and a key whose secret was lost goes in a create.
            own.any(|(action, slot)| actions.contains(&action.as_str()) || slot.is_acl() || slot.is_key())
        };
        // The wait for an unfinished create says that it may be sent again.
        let is_resumed = |object: &Object| {
            let has_intent = self.before.iter().any(|it| it.slot.object() == object.name && it.status == "creating");
            has_intent && shown(object, ["wait", "wait"])
        };
        let made = objects.iter().filter(|it| it.is_new && !shown(it, ["create", "replace"]) && !is_resumed(it));
        let mut unshown = deleted.iter().filter(|object| !shown(object, ["delete", "replace"])).chain(made);
        unshown.next().map_or(Ok(()), |object| {
            Err(Rule::Deletion.broken(format!("{object} was made or deleted, although the saved plan did not say so")))
        })
    }

    pub(super) fn idle_selector_is_reported(&self) -> Verdict {
        let is_due = self.run.code == Some(0) && self.run.arguments.contains(MISSPELT);
        let is_reported = self.run.stdout.contains(MISSPELT) || self.run.stderr.contains(MISSPELT);
        Rule::Deletion.requires(!is_due || is_reported, || "an --exclude that fits nothing is not reported".into())
    }
}
