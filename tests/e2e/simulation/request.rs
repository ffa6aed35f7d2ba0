//! A command line, as the user means it.

use wildmatch::WildMatch;

use super::catalog::{SHRINKING, Slot};
use super::dice::{Dice, Themes};
use super::specs::Specs;
use super::team::Record;

/// An address that nothing ever has.
pub const MISSPELT: &str = "KafkaTopic/misspelt";

#[derive(Clone, Default, PartialEq)]
pub enum Verb {
    /// Anything that is to change nothing.
    #[default]
    Look,
    Apply,
    Destroy,
    Adopt,
    /// The record at this address.
    Forget(String),
}

#[derive(Clone, Default)]
pub struct Request {
    pub verb: Verb,
    pub prune: bool,
    pub adopt: bool,
    pub allow_stale: bool,
    /// A label that picks just what `target` does, and is given in its place.
    pub select: Option<&'static str>,
    pub target: Vec<String>,
    pub exclude: Vec<String>,
    pub replace: Vec<String>,
    pub allow_data_loss: Vec<String>,
    /// With a saved plan: each action in it.
    pub reviewed: Option<Vec<(String, &'static Slot)>>,
}

/// Whether a flag's globs fit any of the addresses.
pub fn fits(globs: &[String], addresses: &[String]) -> bool {
    let fit = |glob: &String, address: &String| {
        WildMatch::new(glob).matches(if glob.contains('@') { address } else { address.split('@').next().unwrap() })
    };
    globs.iter().any(|glob| addresses.iter().any(|address| fit(glob, address)))
}

impl Request {
    pub fn to(verb: Verb) -> Self {
        Self { verb, ..Self::default() }
    }

    /// With every guard that the specs need lifted, so that only the plan stands between an object and its deletion.
    pub fn apply(specs: &Specs, prune: bool) -> Self {
        let shrinking = specs.managed().filter(|document| document.slot.name == SHRINKING);
        let replace = shrinking.map(|document| specs.address(document)).collect();
        Self { prune, replace, allow_data_loss: vec!["*".into()], ..Self::to(Verb::Apply) }
    }

    /// `lost` are the slots whose objects someone else has deleted.
    pub fn random(dice: &mut Dice, themes: Themes, specs: &Specs, records: &[Record], lost: &[String]) -> Self {
        let mut request = Self::apply(specs, dice.chance(0.55));
        if !records.is_empty() && dice.chance(if themes.selection { 0.2 } else { 0.12 }) {
            request = Self { allow_data_loss: request.allow_data_loss, ..Self::to(Verb::Destroy) };
        } else {
            request.adopt = themes.allow_unrecorded_objects() && dice.chance(0.5);
            for document in specs.managed() {
                let (rotates, is_lost) = (document.slot.rotates(), lost.iter().any(|name| name == document.slot.name));
                if (rotates && dice.chance(0.15)) || (is_lost && dice.chance(0.6)) {
                    request.replace.push(specs.address(document));
                }
            }
        }
        if themes.selection {
            request.narrow(dice, specs, records);
        }
        request
    }

    fn narrow(&mut self, dice: &mut Dice, specs: &Specs, records: &[Record]) {
        // People copy addresses from the specs, and from `state list`.
        let declared = specs.documents.iter().filter(|document| document.declared && document.slot.is_resource());
        let known = declared.map(|it| specs.address(it)).chain(records.iter().map(|record| record.address.clone()));
        let known = Vec::from_iter(known);
        let globs = |dice: &mut Dice, most: usize| -> Vec<String> {
            let count = if known.is_empty() { 0 } else { 1 + dice.early(most - 1) };
            (0..count).map(|_| glob_for(dice.pick(&known).as_str(), dice)).collect()
        };
        if dice.chance(0.3) {
            self.target = globs(dice, 3);
        }
        if dice.chance(0.5) {
            self.exclude = globs(dice, 2);
        }
        if dice.chance(0.05) {
            self.exclude.push(MISSPELT.into());
        }
        match dice.below(10) {
            0 => self.allow_data_loss.clear(),
            1 => self.allow_data_loss = globs(dice, 4),
            2 => self.replace.clear(),
            _ => {}
        }
    }

    pub fn flags(&self) -> String {
        let switches = [(" --prune", self.prune), (" --adopt", self.adopt), (" --allow-stale", self.allow_stale)];
        let team = Vec::from_iter(self.select.map(|team| format!("team={team}")));
        let lists = [
            if team.is_empty() { ("target", &self.target) } else { ("select", &team) },
            ("exclude", &self.exclude),
            ("replace", &self.replace),
            ("allow-data-loss", &self.allow_data_loss),
        ];
        let given = lists.into_iter().flat_map(|(flag, all)| all.iter().map(move |glob| format!(" --{flag} {glob}")));
        switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned()).chain(given).collect()
    }

    /// For an apply or a destroy.
    pub fn arguments(&self) -> String {
        format!("{} --yes{}", if self.verb == Verb::Destroy { "destroy" } else { "apply" }, self.flags())
    }

    pub fn takes_everything(&self) -> bool {
        self.target.is_empty() && self.exclude.is_empty()
    }
}

fn glob_for(address: &str, dice: &mut Dice) -> String {
    match dice.below(6) {
        0 => format!("{}/*", address.split('/').next().unwrap()),
        1 | 2 => address.to_owned(),
        _ => address.split('@').next().unwrap().to_owned(),
    }
}
