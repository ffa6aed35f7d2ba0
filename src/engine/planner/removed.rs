//! What a plan says of the `Removed` documents that have nothing left to do.

use std::collections::{HashMap, HashSet};

use super::Draft;
use crate::engine::plan::Warning;
use crate::yaml::suggest;

impl Draft<'_, '_> {
    /// Returns the notes. An address that resembles an orphan's is more likely misspelt than done, and is warned of.
    pub(super) fn note_finished_removals(&mut self) -> Vec<String> {
        let all = self.specs.removals.all();
        let orphans =
            self.steps.iter().map(|step| &step.resource).filter(|it| !all.is_empty() && it.document.is_none());
        let (due, others): (Vec<_>, Vec<_>) = orphans.partition(|orphan| orphan.removed.is_some());
        let due: HashSet<_> = due.iter().filter_map(|orphan| Some(&orphan.removed?.text)).collect();
        let others: Vec<_> = others.iter().map(|orphan| &orphan.address).collect();
        let renamed =
            self.steps.iter().map(|step| &step.resource).filter(|it| !all.is_empty() && it.document.is_some());
        let renamed: HashMap<_, _> = renamed
            .filter_map(|it| Some((&self.specs.removals.of(&it.record.as_ref()?.address)?.text, &it.address)))
            .collect();
        let mut notes = Vec::new();
        for removed in all.into_iter().filter(|removed| !due.contains(&removed.text)) {
            if let Some(address) = renamed.get(&removed.text) {
                notes.push(format!("{}: {} is now {address}, so it is not removed", removed.span, removed.text));
                continue;
            }
            let (kind, name) = removed.text.split_once('/').unwrap_or_default();
            let alike = others.iter().filter(|orphan| orphan.kind == kind).map(|orphan| orphan.name.as_str());
            let place = format!("{}: {} has no record", removed.span, removed.text);
            match suggest(name.rsplit_once('@').map_or(name, |(name, _)| name), alike) {
                Some(meant) => {
                    let orphan = others.iter().find(|orphan| orphan.kind == kind && orphan.name == meant);
                    self.warnings
                        .extend(orphan.map(|it| Warning::general(format!("{place}; did you mean the orphan {it}?"))));
                }
                None => notes.push(format!("{place}, so its removal is done")),
            }
        }
        notes
    }
}
