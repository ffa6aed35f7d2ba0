//! Everything that a seed decides.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    /// From 0 to `most`, with the small numbers that short runs reach more likely.
    pub fn early(&mut self, most: usize) -> usize {
        self.below(most + 1).min(self.below(most + 1))
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    pub fn any<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices = Vec::from_iter(choices);
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }
}

/// What may happen in one history. With all of them at once, most runs would be blocked before they did anything.
#[derive(Clone, Copy, Debug)]
pub struct Themes {
    /// People who make and delete objects by hand.
    pub strangers: bool,
    pub second_state: bool,
    /// `external` and `state forget`.
    pub releases: bool,
    pub protection: bool,
    pub renames: bool,
    pub two_urls: bool,
    /// `--target`, `--exclude`, and guard flags that are left out.
    pub selection: bool,
    pub saved_plans: bool,
    /// Replies of 200 that are stale or malformed.
    pub false_replies: bool,
    pub typed_secrets: bool,
    /// `Removed`, `generation` and `allow_restart`.
    pub by_review: bool,
    /// Labels, `--select`, overlays, presets and waivers.
    pub teams: bool,
    /// `exclusive`, and the commands that look for what is undeclared.
    pub exclusive: bool,
}

impl Themes {
    /// `chosen` names the themes in place of the seed or, each after a `-`, those to leave out.
    /// The themes of `platform.rs` have dice of their own, so that a history without them stays the same.
    pub fn random(dice: &mut Dice, platform_dice: &mut Dice, chosen: Option<&str>) -> Self {
        let share = *dice.pick(&[0.1, 0.3, 0.5, 0.7]);
        let decide = |name: &str, rolled: bool| match chosen {
            Some(chosen) if chosen.starts_with('-') => rolled && chosen.split(',').all(|it| it != format!("-{name}")),
            Some(chosen) => chosen.split(',').any(|theme| theme == name),
            None => rolled,
        };
        let mut has = |name: &str| decide(name, dice.chance(share));
        Self {
            strangers: has("strangers"),
            second_state: has("second_state"),
            releases: has("releases"),
            protection: has("protection"),
            renames: has("renames"),
            two_urls: has("two_urls"),
            selection: has("selection"),
            saved_plans: has("saved_plans"),
            false_replies: has("false_replies"),
            typed_secrets: has("typed_secrets"),
            by_review: decide("by_review", platform_dice.chance(share)),
            teams: decide("teams", platform_dice.chance(share)),
            exclusive: decide("exclusive", platform_dice.chance(share)),
        }
    }

    /// Whether a declared object may exist that the state does not record.
    pub fn allow_unrecorded_objects(self) -> bool {
        self.strangers || self.second_state || self.releases || self.two_urls
    }
}
