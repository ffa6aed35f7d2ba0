//! Resources that turn out, once they are read, to be one object, or not the recorded one.

use std::collections::{HashMap, HashSet};

use crate::engine::resource_state::ResourceState;
use crate::resource::{Identity, Observation};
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

/// A key that is on its way out has the name of its successor, and is not to be adopted as that.
pub fn pass_over_retired(resources: &mut [ResourceState]) {
    let retired = resources.iter().filter(|it| it.record.as_ref().is_some_and(|record| record.retired));
    let retired: HashSet<_> = retired.filter_map(|it| Some((it.info().family, it.id()?.to_owned()))).collect();
    let is_unmatched = |it: &&mut ResourceState| it.info().rotates && it.record.is_none() && !it.is_external();
    for resource in resources.iter_mut().filter(is_unmatched) {
        if resource.id().is_some_and(|id| retired.contains(&(resource.info().family, id.to_owned()))) {
            resource.observation = Some(Observation::Absent);
        }
    }
}

/// An object without an id of its own is not the recorded one if its parent is not.
pub fn disown_children_of_namesakes(resources: &mut [ResourceState]) {
    let superseded = resources
        .iter()
        .filter(|resource| resource.confirmed_absent)
        .filter_map(|resource| resource.former.as_ref().or(resource.namesake.as_ref().and(resource.record.as_ref())));
    let superseded: HashSet<_> = superseded.map(|record| record.address.clone()).collect();
    for resource in resources.iter_mut().filter(|_| !superseded.is_empty()) {
        let info = resource.info();
        let parents = resource.record.iter().flat_map(|record| &record.depends_on);
        let mut parents = parents.filter(|used| info.parents.iter().any(|parent| parent.kind == used.kind));
        let is_anonymous = !info.is_entry_set() && resource.live().is_some_and(|live| live.id.is_none());
        if !(is_anonymous && parents.any(|parent| superseded.contains(parent))) {
            continue;
        }
        resource.confirmed_absent = true;
        match resource.document {
            Some(_) => resource.former = resource.record.take(),
            None => resource.namesake = resource.observation.replace(Observation::Absent),
        }
    }
}

/// Catches the duplicates that only outputs or the servers reveal.
pub fn refuse_duplicates(resources: &[ResourceState]) -> Result<(), Vec<Diagnostic>> {
    let mut seen = HashMap::new();
    let mut problems = Vec::new();
    let inline = resources.iter().flat_map(|outer| outer.inline().filter_map(|it| Some((it, outer.document?))));
    let inline: HashMap<_, _> = inline.collect();
    for resource in resources {
        let info = resource.info();
        if let (Some(document), Some(scope), Some(key)) = (resource.document, &resource.scope, resource.known_key())
            && let Some(outer) = inline.get(&[scope.as_str(), info.family, key]).filter(|_| !document.external)
        {
            problems.push(document.clash_with(outer, "both declare this object"));
        }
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
