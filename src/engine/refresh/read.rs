//! The reads of a refresh: one for each connection and kind, and a second for each recorded object that the first lacked.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures::future::join_all;

use crate::engine::resource_state::{Found, Query, ResourceState, observe};
use crate::engine::runtime::Engine;
use crate::resource::{Cause, Identity, Live, Observation, ProviderError};
use crate::scope;
use crate::secret::Text;
use crate::spec::Wait;
use crate::state::Status;

type Resources<'a> = BTreeMap<usize, ResourceState<'a>>;

pub async fn selected(engine: &Engine<'_>, resources: &mut Resources<'_>, unread: &[usize]) {
    let (first, ()) =
        tokio::join!(read(engine, resources, unread, unprobed_if_unawaited), digest_secrets(engine, resources, unread));
    let mut lacking = Vec::new();
    for (at, found) in first {
        let Some(resource) = resources.get_mut(&at) else { continue };
        lacking.extend((resource.record.is_some() && matches!(found.observation, Observation::Absent)).then_some(at));
        resource.observation = Some(found.observation);
    }
    confirm(engine, resources, &lacking).await;
}

pub async fn unselected(engine: &Engine<'_>, resources: &mut Resources<'_>, unread: &[usize]) {
    for (at, found) in read(engine, resources, unread, |resource| resource.query()).await {
        resources.entry(at).and_modify(|resource| resource.namesake = Some(found.observation));
    }
}

/// One read that lacks an object is no proof. If it is gone, another object may have its name by now.
async fn confirm(engine: &Engine<'_>, resources: &mut Resources<'_>, lacking: &[usize]) {
    let now = engine.context.clock.moment();
    // Asked first, so that the recorded object cannot come into view afterwards and pass for another.
    let by_name: Vec<_> = lacking.iter().copied().filter(|at| is_not_found_by_name(&resources[at])).collect();
    let by_name = read(engine, resources, &by_name, |resource| Query::new(resource.desired.clone(), None)).await;
    let mut by_name: HashMap<_, _> = by_name.into_iter().map(|(at, found)| (at, found.observation)).collect();

    let again = |resource: &ResourceState| Query { confirming: true, ..unprobed_if_unawaited(resource) };
    let mut others = Vec::new();
    for (at, Found { mut observation, other }) in read(engine, resources, lacking, again).await {
        let Some(resource) = resources.get_mut(&at) else { continue };
        resource.confirmed_absent = matches!(observation, Observation::Absent);
        match other.map(Observation::Present).or(by_name.remove(&at)).filter(|_| resource.confirmed_absent) {
            Some(Observation::Present(live)) if !resource.is_settling(now) => others.push((at, live)),
            Some(Observation::Present(live))
                if resource.status() == Some(Status::Creating) && !is_recorded(engine, resource, &live) =>
            {
                let reason =
                    "another object has its name, and one that an earlier run sent may yet appear; try again soon";
                observation = Observation::Unknown(ProviderError::new(Cause::Unreachable, reason));
            }
            Some(unknown @ Observation::Unknown(_)) => observation = unknown,
            _ => {}
        }
        resource.observation = Some(observation);
    }
    note_others(engine, resources, others);
}

/// Its record has an id or a marker to look for. Keys that rotate may share a name, so a namesake says nothing about them.
fn is_not_found_by_name(resource: &ResourceState) -> bool {
    resource.info().identity == Identity::Id && !resource.info().rotates && resource.known_key().is_some()
}

/// Whether some record has this object, as that of a predecessor does.
fn is_recorded(engine: &Engine, resource: &ResourceState, live: &Live) -> bool {
    let scope = resource.scope.as_deref().unwrap_or_default();
    engine.state.records.values().any(|record| {
        record.id().is_some_and(|id| Some(id) == live.id.as_deref())
            && record.address.kind == resource.address.kind
            && scope::is_within(scope, &record.scope)
    })
}

fn note_others(engine: &Engine, resources: &mut Resources, others: Vec<(usize, Arc<Live>)>) {
    for (at, live) in others {
        let Some(resource) = resources.get_mut(&at) else { continue };
        let Some(record) = resource.record.clone() else { continue };
        let id = live.id.as_deref().unwrap_or_default();
        if record.id() == Some(id) {
            (resource.observation, resource.confirmed_absent) = (Some(Observation::Present(live)), false);
        } else if resource.document.is_none() {
            resource.namesake = Some(Observation::Present(live));
        } else if !is_recorded(engine, resource, &live) {
            (resource.former, resource.observation) = (resource.record.take(), Some(Observation::Present(live)));
        }
    }
}

async fn read(
    engine: &Engine<'_>,
    resources: &Resources<'_>,
    positions: &[usize],
    query: impl Fn(&ResourceState) -> Query,
) -> Vec<(usize, Found)> {
    let batches = engine.batches(positions.iter().map(|at| (*at, &resources[at])));
    let reads = batches.iter().map(async |(clients, members)| {
        let queries: Vec<_> =
            members.iter().map(|at| Query { whole: engine.reads_whole, ..query(&resources[at]) }).collect();
        observe(resources[&members[0]].kind, clients, &queries, &engine.vault).await
    });
    let found = join_all(reads).await.into_iter().flatten();
    batches.into_iter().flat_map(|(_, members)| members).zip(found).collect()
}

/// Digests are slow, so they are worked out while the reads are in flight.
async fn digest_secrets(engine: &Engine<'_>, resources: &Resources<'_>, unread: &[usize]) {
    let fields = unread.iter().filter_map(|at| resources[at].desired.as_ref()).flat_map(|it| it.fields.values());
    let secrets: Vec<Text> = fields.filter(|value| matches!(value, Text::Secret(_))).cloned().collect();
    if !secrets.is_empty() {
        let vault = Arc::clone(&engine.vault);
        let digest_all =
            move || vault.digests.prepare(&secrets.iter().filter_map(|it| it.reveal().ok()).collect::<Vec<_>>());
        tokio::task::spawn_blocking(digest_all).await.ok();
    }
}

/// `wait: none` may mean that a probe cannot get through, so the secret for one is held back.
fn unprobed_if_unawaited(resource: &ResourceState) -> Query {
    let mut query = resource.query();
    if resource.document.is_some_and(|document| matches!(document.wait, Wait::Never)) {
        query.record.iter_mut().for_each(|record| Arc::make_mut(record).sealed.clear());
    }
    query
}
