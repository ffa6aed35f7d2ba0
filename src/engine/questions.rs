//! Asks the servers what the planner cannot know: whether they would accept a write, and what a
//! delete would take with it.

use std::sync::Arc;

use futures::future::join_all;

use super::contents;
use super::plan::{Action, Step};
use super::planner::{Answers, Questions};
use super::resource_state::{Query, ResourceState};
use super::runtime::Engine;
use crate::resource::{Clients, Neighbour, Proposal, Verdict};

pub async fn ask(engine: &Engine<'_>, steps: &[Step<'_>], questions: Questions) -> Answers {
    let batches = engine.batches(questions.writes.iter().map(|at| (*at, &steps[*at].resource)));
    let verdicts = join_all(batches.iter().map(|(clients, members)| preflight(steps, clients, members)));
    let (verdicts, contents) = tokio::join!(verdicts, contents::read(engine, steps, &questions.deletes));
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
