//! Subjects that turn out, once they are read, to be one object.

use std::collections::HashMap;

use super::ResourceState;
use crate::resource::Identity;
use crate::secret::is_unknown;
use crate::yaml::Diagnostic;

/// An object that was renamed both by hand and in the specs is found under its new name while its
/// record looks orphaned. Pruning that record would delete it.
pub fn reunite(subjects: &mut Vec<ResourceState>) {
    let identity = |subject: &ResourceState, id: &Option<String>| {
        Some((subject.scope.clone(), subject.kind.info().family, id.clone()?))
    };
    let unrecorded =
        subjects.iter().enumerate().filter(|(_, subject)| subject.record.is_none() && !subject.is_external());
    let found: HashMap<_, _> =
        unrecorded.filter_map(|(at, subject)| Some((identity(subject, &subject.live()?.id)?, at))).collect();
    for at in (0..subjects.len()).rev() {
        let orphan = &subjects[at];
        let record = orphan.record.as_ref().filter(|record| orphan.resource.is_none() && !record.retired);
        if let Some(owner) = record.and_then(|record| found.get(&identity(orphan, &record.id)?)) {
            subjects[*owner].record = subjects.remove(at).record;
        }
    }
}

/// Catches the twins that only outputs or the servers reveal.
pub fn refuse_twins(subjects: &[ResourceState]) -> Result<(), Vec<Diagnostic>> {
    let mut seen = HashMap::new();
    let mut problems = Vec::new();
    for subject in subjects {
        let (Some(resource), Some(desired), Some(scope)) = (subject.resource, &subject.desired, &subject.scope) else {
            continue;
        };
        let info = subject.kind.info();
        let id = subject.live().and_then(|live| live.id.as_ref()).filter(|_| info.identity == Identity::Id);
        let key = id.unwrap_or(&desired.key);
        if let Some(other) = seen.insert((scope, info.family, key), resource).filter(|_| !is_unknown(key)) {
            problems.push(resource.clash_with(other, "are the same object"));
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}
