//! Asks the servers what the planner cannot know: whether they would accept a write, and what a
//! delete would take with it.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;

use super::plan::{Action, Step};
use super::planner::{Answers, Questions};
use super::resource_state::{Query, ResourceState};
use super::runtime::Engine;
use crate::resource::{Cascade, Clients, Dependent, Proposal, ProviderError, Verdict};

pub async fn ask(engine: &Engine<'_>, steps: &[Step<'_>], questions: Questions) -> Answers {
    let batches = engine.batches(questions.writes.iter().map(|at| (*at, &steps[*at].resource)));
    let verdicts = join_all(batches.iter().map(|(clients, members)| preflight(steps, clients, members)));
    let contents = questions.deletes.iter().map(async |at| (*at, contents(engine, steps, &steps[*at].resource).await));
    let (verdicts, contents) = tokio::join!(verdicts, join_all(contents));
    Answers { verdicts: verdicts.into_iter().flatten().collect(), contents }
}

async fn preflight(steps: &[Step<'_>], clients: &Clients, members: &[usize]) -> Vec<(usize, Verdict)> {
    let queries = members.iter().map(|at| (*at, steps[*at].resource.query()));
    let (members, queries): (Vec<_>, Vec<_>) = queries.filter(|(_, query)| query.desired.is_some()).unzip();
    let Some(kind) = members.first().map(|at| steps[*at].resource.kind) else { return Vec::new() };
    let proposals = members.iter().zip(&queries).filter_map(|(at, query)| {
        let Step { resource, action, changes, .. } = &steps[*at];
        let live = resource.live().filter(|_| !matches!(action, Action::Create | Action::Replace));
        let target = query.target();
        Some(Proposal { spec: target.spec?, target, live: live.map(Arc::as_ref), changes })
    });
    let verdicts = kind.preflight(clients, &proposals.collect::<Vec<_>>()).await;
    members.into_iter().zip(verdicts).collect()
}

async fn contents(
    engine: &Engine<'_>,
    steps: &[Step<'_>],
    resource: &ResourceState<'_>,
) -> Result<Cascade, ProviderError> {
    let read = engine.clients(resource).zip(resource.live());
    let (clients, live) = read.ok_or_else(|| ProviderError::refused("it was not read"))?;
    let mut cascade =
        resource.kind.cascade(&clients, &Query::new(None, resource.record.clone()).target(), live).await?;
    for scope in cascade.scopes.clone() {
        let inside = steps.iter().map(|step| &step.resource).filter(|it| it.scope.as_ref() == Some(&scope));
        add_unrecorded_data(engine, &inside.collect::<Vec<_>>(), &mut cascade).await?;
    }
    Ok(cascade)
}

/// A scope that goes may hold data that only the connections of the resources inside it can see.
async fn add_unrecorded_data(
    engine: &Engine<'_>,
    inside: &[&ResourceState<'_>],
    cascade: &mut Cascade,
) -> Result<(), ProviderError> {
    let recorded = inside.iter().filter_map(|it| Some((it.info().family, it.record.as_ref()?.name.clone())));
    let mut known: HashSet<_> = recorded.chain(cascade.objects.iter().map(|it| (it.kind, it.name.clone()))).collect();
    for info in engine.registry.kinds.iter().map(|kind| kind.info()).filter(|info| info.holds_data) {
        let serves = |resource: &&&ResourceState| {
            let connection = resource.connection.and_then(|name| engine.specs.connections.get(name));
            connection.is_some_and(|connection| info.connections.contains(&connection.connection_type.name()))
        };
        let readable = inside.iter().filter(|resource| resource.unreadable().is_none() && resource.record.is_some());
        let clients = readable.filter(serves).find_map(|resource| engine.clients(resource));
        let Some((clients, kind)) = clients.zip(engine.registry.adoptable(info.name)) else { continue };
        let names = kind.discover(&clients, &HashSet::new()).await?.into_iter().map(|draft| draft.name);
        let strangers = names.filter(|name| known.insert((info.family, name.clone())));
        cascade.objects.extend(strangers.map(|name| Dependent { kind: info.name, id: name.clone(), name }));
    }
    Ok(())
}
