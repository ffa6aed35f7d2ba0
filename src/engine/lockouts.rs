//! Finds the steps that would shut a connection out of its cluster. It takes the whole plan to tell.

use std::collections::BTreeMap;

use super::plan::{Action, Step};
use super::planner::Draft;
use super::runtime::Engine;
use crate::resource::{Change, SignedInAs, Verdict};
use crate::spec::ConnectionSpec;

pub async fn find(engine: &Engine<'_>, draft: &Draft<'_, '_>) -> Vec<(usize, Verdict)> {
    let (rights, users) = tokio::join!(of_own_rights(engine, draft.steps()), of_other_users(engine, draft));
    rights.into_iter().chain(users).map(|(at, reason)| (at, Verdict::Blocked(reason))).collect()
}

/// A connection that takes away its own right to grant cannot give it back.
async fn of_own_rights(engine: &Engine<'_>, steps: &[Step<'_>]) -> Vec<(usize, String)> {
    let mut found = Vec::new();
    for granting in &engine.registry.grantings {
        let work = steps.iter().enumerate();
        let work = work.filter(|(_, it)| it.action.is_work() && it.resource.info().name == granting.kind_name());
        let mut by_scope: BTreeMap<_, Vec<&Change>> = BTreeMap::new();
        work.clone().for_each(|(_, step)| by_scope.entry(&step.resource.scope).or_default().extend(&step.changes));
        for (clients, members) in engine.batches(work.map(|(at, step)| (at, &step.resource))) {
            let lockouts = granting.lockouts(&clients, &by_scope[&steps[members[0]].resource.scope]).await;
            let reason = |at: &usize| steps[*at].changes.iter().find_map(|change| lockouts.get(&change.path));
            found.extend(members.iter().filter_map(|at| Some((*at, reason(at)?.clone()))));
        }
    }
    found
}

/// A kind guards the user of the connection that manages it. This guards those of the other connections.
async fn of_other_users(engine: &Engine<'_>, draft: &Draft<'_, '_>) -> Vec<(usize, String)> {
    let is_at_stake = |step: &Step| {
        let has_secret = step.resource.info().generated_secret.is_some() && step.resource.live().is_some();
        has_secret && (step.action == Action::Delete || step.writes())
    };
    let at_stake: Vec<_> = draft.steps().iter().enumerate().filter(|(_, step)| is_at_stake(step)).collect();
    if at_stake.is_empty() {
        return Vec::new();
    }
    let (scopes, mut found) = (engine.scopes(&[]), Vec::new());
    for connection in engine.specs.connections.values().filter(|connection| draft.still_needs(connection)) {
        let Some(user) = scopes.signed_in_as(connection) else { continue };
        for (at, step) in &at_stake {
            let Some(reason) = lockout(draft, step, connection, &user) else { continue };
            let scope = match scopes.scope(connection) {
                None => scopes.open(connection).await.ok().and_then(Result::ok).map(|(_, scope)| scope),
                known => known,
            };
            found.extend((scope == step.resource.scope).then_some((*at, reason)));
        }
    }
    found
}

/// What the step does to the connection, if the two are of one scope.
fn lockout(draft: &Draft, step: &Step, connection: &ConnectionSpec, user: &SignedInAs) -> Option<String> {
    let (resource, name) = (&step.resource, &connection.name);
    let key = resource.record.as_ref().map(|record| record.key.as_str()).or_else(|| resource.known_key());
    if resource.info().name != user.kind || key != Some(&user.key) || resource.connection == Some(name) {
        return None;
    }
    let start = format!("the connection `{name}` is signed in as this user");
    if step.action == Action::Delete {
        // What goes through a connection that refers to the user is deleted before it.
        return (!connection.references.contains(&resource.address)).then(|| {
            format!("{start}, and would be locked out; first sign it in as another, or delete what it manages")
        });
    }
    let path = resource.info().generated_secret?;
    match resource.desired.as_ref()?.fields.get(path) {
        Some(given) => (given.reveal().ok()? != user.secret.reveal().ok()?)
            .then(|| format!("{start}, and another {path} would lock it out; give both the same")),
        None => (step.renews_secret() && !draft.rebuilds(connection)).then(|| {
            let output = format!("$({}.{path})", resource.address.short());
            format!("{start}, and a new {path} would lock it out; give it `{output}`, so that it follows")
        }),
    }
}
