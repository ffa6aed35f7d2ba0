//! `plan --unmanaged`: adds to a plan what exists and is not declared.

use std::collections::HashSet;

use super::diff::undeclared_changes;
use super::entries::{Unclaimed, unwanted};
use super::plan::{Action, Plan, Step, Survey, Unmanaged, Warning};
use super::runtime::Engine;
use crate::address::Address;
use crate::resource::{Effect, Identity};
use crate::yaml::Diagnostic;

/// What the connections hold, and neither the specs nor the state have.
#[derive(Default)]
pub struct Inventory {
    pub strangers: Vec<Stranger>,
    /// What could not be listed, and why.
    pub unread: Vec<(String, String)>,
}

pub struct Stranger {
    /// The one that `adopt --discover` would give it.
    pub address: Address,
    pub scope: String,
    /// Of an entry set.
    pub entries: Vec<String>,
}

impl Engine<'_> {
    /// The plan must have been made with `reads_whole`.
    pub fn survey(&self, plan: &mut Plan, Inventory { strangers, unread }: Inventory) -> Result<(), Vec<Diagnostic>> {
        let addresses: Vec<_> = strangers.iter().map(|stranger| &stranger.address).collect();
        plan.request.selection.narrow_to_known(self.specs, self.state, &addresses, unread.is_empty())?;
        let mut found = self.undeclared_settings(&plan.steps);
        found.extend(self.whole_objects(&plan.steps, strangers));
        // Discovery takes an object under an orphan's name for the orphan's.
        let remade =
            plan.steps.iter().map(|step| &step.resource).filter(|it| it.document.is_none() && it.namesake.is_some());
        let listed: HashSet<_> = found.iter().map(|it| it.address.clone()).collect();
        let remade = remade.filter(|it| it.info().identity == Identity::Name && !listed.contains(&it.address));
        found.extend(remade.map(|it| Unmanaged {
            address: it.address.clone(),
            fields: Vec::new(),
            entries: Vec::new(),
        }));
        found.sort_by(|one, other| one.address.cmp(&other.address));
        plan.unmanaged = Some(Survey { found, incomplete: !unread.is_empty() });
        let warning = |(what, why)| Warning::general(format!("{what} is not checked for unmanaged objects: {why}"));
        plan.warnings.extend(unread.into_iter().map(warning));
        Ok(())
    }

    /// Without those that the plan resets.
    fn undeclared_settings(&self, steps: &[Step]) -> Vec<Unmanaged> {
        let is_managed = |step: &Step| {
            step.resource.document.is_some_and(|document| !document.external) && step.action != Action::Excluded
        };
        let resources: Vec<_> = steps.iter().map(|step| &step.resource).collect();
        let mut unclaimed = Unclaimed::new(&resources, |at| is_managed(&steps[at]), |_| false).entries;
        let settings = |(at, Step { resource, changes, .. }): (usize, &Step)| {
            let mut fields = match unclaimed.remove(&at) {
                Some(paths) => unwanted(resource, &paths),
                None => undeclared_changes(resource.info(), &resource.query(), resource.live()?, &self.vault),
            };
            fields.retain(|field| changes.iter().all(|change| change.path != field.path));
            fields.iter_mut().for_each(|field| field.effect = Effect::Plain);
            (!fields.is_empty()).then(|| Unmanaged { address: resource.address.clone(), fields, entries: Vec::new() })
        };
        steps.iter().enumerate().filter(|(_, step)| is_managed(step)).filter_map(settings).collect()
    }

    /// The entries of a principal that has a document count as that document's, and are left out with it.
    fn whole_objects(&self, steps: &[Step], mut strangers: Vec<Stranger>) -> Vec<Unmanaged> {
        let documented =
            steps.iter().map(|step| &step.resource).filter(|it| it.document.is_some() && !it.is_external());
        let principals: HashSet<_> = documented.filter_map(|it| Some((it.place()?, it.principal()?))).collect();
        let planned: HashSet<_> = steps
            .iter()
            .filter_map(|step| Some((step.resource.place()?.0, &step.changes)))
            .flat_map(|(scope, changes)| changes.iter().filter(|it| it.is_entry).map(move |it| (scope, &it.path)))
            .collect();
        strangers.retain_mut(|Stranger { address, scope, entries }| {
            let (Some(kind), Some(first)) = (self.registry.kind(&address.kind), entries.first()) else { return true };
            let principal = kind.parties(first, "").into_iter().next().unwrap_or_default();
            entries.retain(|entry| !planned.contains(&(scope.as_str(), entry)));
            !entries.is_empty() && !principals.contains(&((scope.as_str(), kind.info().family), principal))
        });
        let whole = |Stranger { address, entries, .. }| Unmanaged { address, fields: Vec::new(), entries };
        strangers.into_iter().map(whole).collect()
    }
}
