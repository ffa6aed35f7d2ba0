//! What teams do who run everything by pull request.

use serde_json::json;

use super::catalog::FIRST_PRIMARY;
use super::census::Census;
use super::dice::{Dice, Themes};
use super::edits::may_release;
use super::request::{Request, Verb};
use super::specs::{Removal, Specs};
use super::strangers::{Deed, KAFKA};
use super::team::Record;

/// A setting of the topic `orders` that no spec has.
pub const UNDECLARED: &str = "retention.bytes";
const LOOKS: [&str; 5] = [
    "plan --unmanaged",
    "plan --unmanaged --only-drift",
    "history",
    "history --since 1d",
    "access --principal User:sa-1",
];

pub struct Platform {
    pub dice: Dice,
    pub themes: Themes,
}

impl Platform {
    pub fn edit(&mut self, specs: &mut Specs, records: &[Record], census: &Census) {
        let Self { dice, themes } = self;
        specs.has_teams = themes.teams;
        for document in specs.documents.iter_mut().filter(|document| document.slot.is_resource()) {
            if themes.teams && dice.chance(0.3) {
                document.is_layered ^= true;
            }
            if themes.exclusive && document.slot.can_be_exclusive() && dice.chance(0.4) {
                document.exclusive ^= true;
            }
            if themes.by_review {
                document.generation += u64::from(document.slot.rotates() && dice.chance(0.3));
                document.restarts |= document.slot.name == FIRST_PRIMARY && dice.chance(0.2);
            }
        }
        for record in records.iter().filter(|_| themes.by_review) {
            let document = specs.document(record.slot.name);
            if !document.declared && dice.chance(0.5) {
                let may_keep = themes.releases && may_release(document, *themes, census);
                let removal = match dice.below(8) {
                    0 => Removal::Plain,
                    1 => Removal::IfUnused,
                    2 | 3 if may_keep => Removal::Keep,
                    _ => Removal::WithData,
                };
                census.outlast_the_lag();
                specs.removed.insert(record.address.clone(), removal);
            }
        }
        specs.drop_removals_of_the_declared();
    }

    pub fn deeds(&mut self, census: &Census) -> Vec<Deed> {
        if !(self.themes.exclusive && census.holds("orders") && self.dice.chance(0.5)) {
            return Vec::new();
        }
        let data = json!([{ "name": UNDECLARED, "value": "1000000" }]);
        vec![Deed {
            method: "POST",
            target: format!("{KAFKA}/topics/orders/configs:alter"),
            body: json!({ "data": data }),
        }]
    }

    pub fn adjust(&mut self, request: &mut Request, specs: &Specs) {
        if self.themes.by_review && request.verb == Verb::Apply {
            request.prune &= self.dice.chance(0.3);
            request.allow_stale = self.dice.chance(0.2);
            if !request.prune && request.replace.is_empty() {
                request.allow_data_loss.clear();
            }
        }
        if self.themes.teams && request.target.is_empty() && self.dice.chance(0.4) {
            let team = *self.dice.pick(&["even", "odd"]);
            let members = specs.area.slots.iter().filter(|slot| slot.is_resource() && slot.team() == team);
            request.target = members.map(|slot| format!("{}/{}*", slot.kind, slot.name)).collect();
            request.select = Some(team).filter(|_| !request.target.is_empty());
        }
    }

    /// A command that only reads.
    pub fn look(&mut self) -> Option<&'static str> {
        let is_on = self.themes.exclusive || self.themes.by_review;
        (is_on && self.dice.chance(0.4)).then(|| *self.dice.pick(&LOOKS))
    }
}
