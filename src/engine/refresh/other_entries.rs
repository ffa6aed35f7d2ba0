//! Lists what else the principal of an entry set has, where that matters.

use std::collections::{BTreeSet, HashMap};

use futures::future::join_all;

use crate::engine::resource_state::ResourceState;
use crate::engine::runtime::Engine;
use crate::resource::Observation;

pub async fn read(engine: &Engine<'_>, resources: &mut [ResourceState<'_>], orphans_may_go: bool) {
    let matters = |resource: &ResourceState| match resource.document {
        Some(document) => !document.external && (engine.reads_whole || document.exclusive),
        None => orphans_may_go && resource.is_exclusive(),
    };
    let wanted = resources.iter().enumerate().filter(|(_, resource)| {
        let was_read = matches!(resource.observation, Some(Observation::Present(_) | Observation::Absent));
        resource.info().is_entry_set() && was_read && matters(resource)
    });
    let batches = engine.batches(wanted);
    let lists = join_all(batches.iter().map(|(clients, members)| resources[members[0]].kind.entries(clients))).await;
    for ((_, members), list) in batches.iter().zip(lists) {
        let entries = match list {
            Ok(entries) => entries,
            Err(error) => {
                members.iter().for_each(|at| resources[*at].observation = Some(Observation::Unknown(error.clone())));
                continue;
            }
        };
        let mut by_principal: HashMap<_, Vec<_>> = HashMap::new();
        for entry in entries {
            let principal = resources[members[0]].kind.parties(&entry, "").into_iter().next();
            by_principal.entry(principal.unwrap_or_default()).or_default().push(entry);
        }
        for at in members {
            let resource = &mut resources[*at];
            let query = resource.query();
            let own = query.target().paths();
            // A principal that an exclusive document has dropped keeps nothing either.
            let recorded = resource.record.iter().filter(|it| it.exclusive).flat_map(|record| record.applied.keys());
            let recorded = recorded.filter(|_| resource.is_exclusive());
            let earlier = recorded.filter_map(|path| resource.kind.parties(path, "").into_iter().next());
            let principals: BTreeSet<_> = earlier.chain(resource.principal()).collect();
            let all = principals.iter().filter_map(|principal| by_principal.get(principal)).flatten();
            resource.other_entries = all.filter(|entry| !own.contains(entry.as_str())).cloned().collect();
            resource.other_entries.sort();
        }
    }
}
