//! A renamed resource is a new object. Until the old one is pruned, both do the same work.

use super::Draft;
use crate::engine::plan::{Action, Step, Warning};
use crate::resource::{Effect, Observation};

impl Draft<'_, '_> {
    pub(super) fn mark_same_work(&mut self) {
        let is_left = |step: &Step| {
            let resource = &step.resource;
            let is_gone = matches!(resource.observation, Some(Observation::Absent));
            resource.document.is_none() && !resource.info().same_work.is_empty() && !is_gone
        };
        let orphans: Vec<_> = (0..self.steps.len()).filter(|at| is_left(&self.steps[*at])).collect();
        for orphan in orphans {
            let Some(heir) = self.steps.iter().position(|step| does_the_work_of(step, &self.steps[orphan])) else {
                continue;
            };
            let (old, is_pruned) =
                (self.steps[orphan].resource.address.clone(), self.steps[orphan].action == Action::Delete);
            let step = &mut self.steps[heir];
            let first = step.resource.info().same_work[0];
            match step.changes.iter_mut().find(|change| step.action == Action::Create && change.path == first) {
                Some(change) if is_pruned => {
                    change.effect = Effect::Risk(format!("it starts afresh, and may repeat the work of {old}"));
                }
                Some(change) => {
                    change.effect = Effect::Risk(format!("it runs beside {old}, which is kept and does the same work"));
                }
                None if is_pruned || !step.resource.exists() => {}
                None => self.warnings.push(Warning::about(
                    &step.resource,
                    format!("{old} has left the specs and may still do the same work; remove it with --prune"),
                )),
            }
        }
    }
}

fn does_the_work_of(step: &Step, orphan: &Step) -> bool {
    let (info, resource) = (orphan.resource.info(), &step.resource);
    let Some((desired, record)) = resource.desired.as_ref().zip(orphan.resource.record.as_ref()) else { return false };
    let is_alike = |path: &&str| match (desired.fields.get(*path), record.applied.get(*path)) {
        (Some(declared), Some(Some(applied))) => declared.plain().is_none_or(|it| info.same(path, it, applied)),
        (declared, applied) => declared.is_some() == applied.is_some(),
    };
    resource.selected && resource.place() == orphan.resource.place() && info.same_work.iter().all(is_alike)
}
