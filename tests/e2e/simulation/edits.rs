//! What the teams do to their specs between runs.

use super::catalog::{ALIAS, MOVING};
use super::census::Census;
use super::dice::{Dice, Themes};
use super::secrets::{FORMS, UNDER_A_PLAIN_KEY};
use super::specs::{Document, Specs};
use super::team::Team;

const OPERATIONS: [&str; 4] = ["read", "write", "describe", "alter"];

pub struct Editor<'a> {
    pub dice: &'a mut Dice,
    pub themes: Themes,
    pub census: &'a Census,
    pub specs: &'a mut Specs,
    /// Tells a new name from every earlier one.
    pub round: usize,
}

impl Editor<'_> {
    pub fn edit_main(&mut self) {
        self.specs.remember_addresses();
        for slot in self.specs.area.slots {
            let eagerness = if self.round == 0 { 0.7 } else { 0.3 };
            match (self.specs.document(slot.name).declared, self.dice.below(8)) {
                (false, _) if self.dice.chance(eagerness) => self.specs.declare(slot.name),
                (true, 0) => self.specs.withdraw(slot.name),
                (true, 1..=3) => change(self.dice, self.specs.document_mut(slot.name)),
                _ => {}
            }
            self.edit_secrets(slot.name);
            if slot.is_resource() {
                self.edit_envelope(slot.name);
            }
            if self.themes.renames && self.round > 0 && self.dice.chance(0.2) {
                self.rename(slot.name);
            }
        }
        if self.dice.chance(0.4) {
            self.move_a_rule();
        }
        for (first, name) in &mut self.specs.connections {
            if self.themes.renames && self.dice.chance(0.15) {
                *name = format!("{first}-v{}", self.round);
            }
        }
        if self.specs.connections.contains_key(ALIAS) && self.dice.chance(0.4) {
            self.census.outlast_the_lag();
            let moving = self.specs.document_mut(MOVING);
            moving.connection = if moving.connection == ALIAS { moving.slot.connection } else { ALIAS };
        }
    }

    fn edit_secrets(&mut self, name: &str) {
        let document = self.specs.document_mut(name);
        document.rotations += usize::from(self.dice.chance(0.35));
        if self.themes.typed_secrets && self.dice.chance(if self.round == 0 { 0.9 } else { 0.4 }) {
            // A certificate that is typed is public, and is rightly shown.
            document.types_its_secret = self.dice.chance(0.4) && document.slot.kind != "CertificateAuthority";
            document.extra_secret = match self.dice.below(5) {
                0 => None,
                // Once its record is gone, or to another state, nothing tells it from any other setting.
                1 if !self.themes.allow_unrecorded_objects() => Some(UNDER_A_PLAIN_KEY),
                _ => Some(*self.dice.pick(&FORMS)),
            };
        }
    }

    fn edit_envelope(&mut self, name: &str) {
        let document = self.specs.document_mut(name);
        if self.themes.protection && !document.slot.lasting && self.dice.chance(0.2) {
            document.protect = *self.dice.pick(&[Some(true), Some(true), Some(false), None]);
        }
        if document.external {
            document.external = self.dice.chance(0.7);
        } else if self.themes.releases && may_release(document, self.themes, self.census) && self.dice.chance(0.15) {
            self.census.outlast_the_lag();
            document.external = true;
        }
    }

    /// Keeps `spec.name`, or renames the object too and says what it was called.
    fn rename(&mut self, name: &str) {
        let document = self.specs.document_mut(name);
        document.name = format!("{name}-v{}", self.round);
        document.lists_earlier |= document.slot.renames_in_place() && self.dice.chance(0.6);
        // Only a record leads from the new name to the object.
        if document.lists_earlier && !self.themes.allow_unrecorded_objects() && self.dice.chance(0.7) {
            document.remote.clone_from(&document.name);
        }
    }

    fn move_a_rule(&mut self) {
        let mut acls = Vec::from_iter(self.specs.documents.iter_mut().filter(|document| document.slot.is_acl()));
        if self.dice.chance(0.5) {
            acls.reverse();
        }
        let [from, to] = acls.as_mut_slice() else { return };
        let Some(operation) = self.dice.any(from.operations.iter().copied().filter(|_| from.declared)) else { return };
        if from.operations.len() > 1 {
            from.operations.remove(operation);
        } else {
            from.declared = false;
        }
        to.operations.insert(operation);
        to.declared = true;
    }

    /// The other team manages some objects inside the main team's, which it names as external.
    pub fn edit_other(&mut self) {
        let area = self.specs.area;
        self.specs.documents.iter_mut().for_each(|document| (document.declared, document.external) = (false, true));
        for slot in area.slots.iter().filter(|slot| slot.contested) {
            let mut needs = area.slots.iter().filter(|need| area.needs(slot, need.name));
            let has_a_place = needs.all(|need| self.census.holds(need.name));
            if has_a_place && self.dice.chance(0.6) {
                self.specs.declare(slot.name);
                let is_taken = self.census.find(slot.name).is_some_and(|it| !it.owners.contains(&Team::Other));
                let document = self.specs.document_mut(slot.name);
                document.external = is_taken && self.dice.chance(0.5);
                // Far from the main team's, since a registry refuses an earlier version.
                document.edits = document.edits.max(50);
                change(self.dice, document);
            }
        }
    }
}

fn change(dice: &mut Dice, document: &mut Document) {
    document.edits += 1;
    if document.slot.is_acl() {
        document.operations = (0..2).map(|_| *dice.pick(&OPERATIONS)).collect();
    }
}

pub fn may_release(document: &Document, themes: Themes, census: &Census) -> bool {
    let slot = document.slot;
    slot.may_be_released() && census.holds(slot.name) && !(themes.two_urls && slot.name == MOVING)
}
