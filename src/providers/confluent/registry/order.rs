//! A subject's writes come after the settings above it, and before a mode that would refuse them.

use super::subject::{self, REGISTRY};
use crate::resource::Turn;

#[derive(Clone, Copy)]
pub enum Rank {
    Setting,
    Write,
    Closing,
}

/// The subject or context, and each level above it, from the nearest.
pub fn levels(name: &str) -> Vec<&str> {
    let mut levels = vec![name, subject::split(name).0, REGISTRY];
    levels.retain(|level| !level.is_empty());
    levels.dedup();
    levels
}

/// `rank` holds at its own level. At those above, it is a write like any other.
pub fn turns(name: &str, rank: Rank) -> Vec<Turn> {
    let rank_at = |level: &str| if level == name { rank } else { Rank::Write };
    levels(name)
        .into_iter()
        .map(|level| Turn { queue: format!("registry {level}"), rank: rank_at(level) as i8 })
        .collect()
}
