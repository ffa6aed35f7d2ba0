//! Asks the servers what the planner cannot know: whether they would accept a write, and what a
//! delete would take with it.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;

use super::plan::{Action, Step};
use super::planner::{Answers, Questions};
use super::resource_state::{Query, ResourceState};
use super::runtime::Engine;
use crate::resource::{Cascade, Clients, Dependent, Neighbour, Proposal, ProviderError, Verdict};
use crate::state::Status;

pub async fn ask(engine: &Engine<'_>, steps: &[Step<'_>], questions: Questions) -> Answers {
    let batches = engine.batches(questions.writes.iter().map(|at| (*at, &steps[*at].resource)));
    let verdicts = join_all(batches.iter().map(|(clients, members)| preflight(steps, clients, members)));
    let contents = questions.deletes.iter().map(async |at| (*at, contents(engine, steps, &steps[*at].resource).await));
    let (verdicts, contents) = tokio::join!(verdicts, join_all(contents));
    Answers { verdicts: verdicts.into_iter().flatten().collect(), contents, ..Answers::default() }
}

async fn preflight(steps: &[Step<'_>], clients: &Clients, members: &[usize]) -> Vec<(usize, Verdict)> {
    let query = |resource: &ResourceState| Query::new(resource.desired.clone(), resource.record.clone());
    let queries = members.iter().map(|at| (*at, query(&steps[*at].resource)));
    let (members, queries): (Vec<_>, Vec<_>) = queries.filter(|(_, query)| query.desired.is_some()).unzip();
    let Some(kind) = members.first().map(|at| steps[*at].resource.kind) else { return Vec::new() };
    let scope = &steps[members[0]].resource.scope;
    let neighbours: Vec<_> = steps.iter().filter(|step| step.resource.scope == *scope).map(neighbour).collect();
    let proposals = members.iter().zip(&queries).filter_map(|(at, query)| {
        let Step { resource, action, changes, .. } = &steps[*at];
        let live = resource.live().filter(|_| !matches!(action, Action::Create | Action::Replace));
        let target = query.target();
        let (uses, neighbours) = (resource.document?.references.as_slice(), neighbours.as_slice());
        Some(Proposal { spec: target.spec?, target, live: live.map(Arc::as_ref), changes, uses, neighbours })
    });
    let verdicts = kind.preflight(clients, &proposals.collect::<Vec<_>>()).await;
    members.into_iter().zip(verdicts).collect()
}

fn neighbour<'s>(step: &'s Step) -> Neighbour<'s> {
    let resource = &step.resource;
    Neighbour {
        address: &resource.address,
        id: resource.id(),
        live: resource.live().map(Arc::as_ref),
        uses: resource.document.map_or(&[], |document| &document.references),
        declared: resource.desired.as_ref().map(|desired| &desired.fields),
        spared: resource.is_external() || !resource.selected,
        written: resource.desired.as_ref().filter(|_| step.writes()).map(|desired| &desired.fields),
        changes: if step.writes() { &step.changes } else { &[] },
        goes: step.action == Action::Delete,
    }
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
    let mut was_read = cascade.scopes.is_empty();
    for scope in cascade.scopes.clone() {
        was_read |= add_unrecorded_data(engine, steps, &scope, &mut cascade).await?;
    }
    cascade
        .notes
        .extend((!was_read).then(|| "no connection in the specs can list those, so they were not read".into()));
    Ok(cascade)
}

/// A scope that goes may hold data that only a connection to it can see. False if there is none.
async fn add_unrecorded_data(
    engine: &Engine<'_>,
    steps: &[Step<'_>],
    scope: &str,
    cascade: &mut Cascade,
) -> Result<bool, ProviderError> {
    let inside = steps.iter().map(|step| &step.resource).filter(|resource| resource.scope.as_deref() == Some(scope));
    let recorded = inside.clone().filter_map(|it| {
        let external = || it.desired.as_ref().filter(|_| it.is_external()).map(|desired| &desired.name);
        Some((it.info().family, it.record.as_ref().map(|record| &record.name).or_else(external)?.clone()))
    });
    let mut known: HashSet<_> = recorded.chain(cascade.objects.iter().map(|it| (it.kind, it.name.clone()))).collect();
    // What is recorded there and cannot be read holds the delete back by itself.
    if inside.clone().any(|resource| resource.record.is_some() && resource.unreadable().is_some()) {
        return Ok(true);
    }
    let in_use: HashSet<_> = inside.filter_map(|resource| resource.connection).collect();
    let scopes = engine.scopes(&[]);
    let is_ready = |address| {
        engine.specs.position(address).map(|at| &steps[at].resource).is_some_and(|it| {
            it.exists() && it.status().is_none_or(|status| matches!(status, Status::Ready | Status::Updating))
        })
    };
    let reaching = engine.specs.connections.values().filter(|connection| {
        let leads_there =
            in_use.contains(connection.name.as_str()) || scopes.scope(connection).as_deref() == Some(scope);
        leads_there && connection.references.iter().all(is_ready)
    });
    let reaching: Vec<_> = reaching.collect();
    let mut was_read = false;
    for info in engine.registry.kinds.iter().map(|kind| kind.info()).filter(|info| info.holds_data) {
        let serving = reaching.iter().find(|connection| info.connections.contains(&connection.connection_type.name()));
        let Some((connection, kind)) = serving.zip(engine.registry.adoptable(info.name)) else { continue };
        let clients = match engine.connections.first_opened(&connection.name) {
            Some(clients) => clients,
            None => scopes.open(connection).await.map_err(|_| ProviderError::refused("its connection is invalid"))??.0,
        };
        let names = kind.discover(&clients, &HashSet::new()).await?.into_iter().map(|draft| draft.name);
        let strangers = names.filter(|name| known.insert((info.family, name.clone())));
        cascade.objects.extend(strangers.map(|name| Dependent { kind: info.name, id: name.clone(), name }));
        was_read = true;
    }
    Ok(was_read)
}
