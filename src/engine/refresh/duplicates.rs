//! Resources that turn out, once they are read, to be one object.

use std::collections::HashMap;

use crate::engine::resource_state::ResourceState;
use crate::resource::Identity;
use crate::yaml::Diagnostic;

/// An object that was renamed both by hand and in the specs is found under its new name while its
/// record looks orphaned. Pruning that record would delete it.
pub fn reunite(resources: &mut Vec<ResourceState>) {
    let identity = |resource: &ResourceState, id: Option<&str>| {
        Some((resource.scope.clone(), resource.info().family, id?.to_owned()))
    };
    let is_unmatched = |resource: &ResourceState| {
        resource.record.is_none() && resource.former.is_none() && resource.document.is_some_and(|it| !it.implied)
    };
    let unmatched = resources.iter().enumerate().filter(|(_, resource)| is_unmatched(resource));
    let mut found: HashMap<_, _> =
        unmatched.filter_map(|(at, resource)| Some((identity(resource, resource.id())?, at))).collect();
    for at in (0..resources.len()).rev() {
        let orphan = &resources[at];
        let record = orphan.record.as_ref().filter(|record| orphan.document.is_none() && !record.retired);
        if let Some(owner) = record.and_then(|record| found.remove(&identity(orphan, record.id())?)) {
            let record = resources.remove(at).record;
            let owner = &mut resources[owner];
            *(if owner.is_external() { &mut owner.former } else { &mut owner.record }) = record;
        }
    }
}

/// Catches the duplicates that only outputs or the servers reveal.
pub fn refuse_duplicates(resources: &[ResourceState]) -> Result<(), Vec<Diagnostic>> {
    let mut seen = HashMap::new();
    let mut problems = Vec::new();
    for resource in resources {
        let info = resource.info();
        let id = resource.live().and_then(|live| live.id.as_deref()).filter(|_| info.identity == Identity::Id);
        if let (Some(document), Some(scope), Some(key)) =
            (resource.document, &resource.scope, id.or(resource.known_key()))
            && let Some(other) = seen.insert((scope, info.family, key), document)
        {
            problems.push(document.clash_with(other, "are the same object"));
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}
