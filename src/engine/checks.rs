//! What only the servers can say about a plan: whether they would accept a write, and what a
//! delete would take with it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;

use super::compare::missing_secret;
use super::refresh::group_by_link;
use super::resource_state::Query;
use super::{Action, Engine, Guards, Plan, Step, Warning};
use crate::resource::{Cascade, Clients, Dependent, Effect, Proposal, ProviderError, Verdict};

pub async fn run(engine: &Engine<'_>, plan: &mut Plan<'_>, guards: &Guards) {
    let (verdicts, cascades) = tokio::join!(preflight(&plan.steps), cascades(engine, &plan.steps, guards));
    let mut unchecked: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, verdict) in verdicts {
        match verdict {
            Verdict::Accepted => {}
            Verdict::Refused(reason) => plan.steps[at].block(format!("the server would refuse it: {reason}")),
            Verdict::NotChecked(reason) => unchecked.entry(reason).or_default().push(at),
        }
    }
    for (reason, members) in unchecked {
        let others = if members.len() > 1 { format!(", nor are {} like it", members.len() - 1) } else { String::new() };
        plan.warnings.push(Warning::about(
            &plan.steps[members[0]].subject,
            format!("not checked by the server{others}: {reason}"),
        ));
    }
    weigh_cascades(plan, cascades);
}

async fn preflight(steps: &[Step<'_>]) -> Vec<(usize, Verdict)> {
    let checkable = |step: &Step| {
        let writes = matches!(step.action, Action::Create | Action::Replace)
            || (step.action.is_work() && step.changes.iter().any(|change| change.path != super::planner::PROTECT));
        let complete = step.subject.desired.as_ref().is_some_and(|desired| {
            let known = !desired.is_incomplete() || step.subject.kind.info().preflights_incomplete;
            known && missing_secret(desired).is_none()
        });
        writes && complete && step.action != Action::Delete && step.subject.observation.is_some()
    };
    let groups = group_by_link(
        steps.iter().enumerate().filter(|(_, step)| checkable(step)).map(|(at, step)| (at, &step.subject)),
    );
    join_all(groups.iter().map(|(clients, members)| ask(steps, clients, members))).await.into_iter().flatten().collect()
}

async fn ask(steps: &[Step<'_>], clients: &Clients, members: &[usize]) -> Vec<(usize, Verdict)> {
    let queries: Vec<_> = members.iter().map(|at| steps[*at].subject.query()).collect();
    let proposals = members.iter().zip(&queries).filter_map(|(at, query)| {
        let Step { subject, action, changes, .. } = &steps[*at];
        let live = subject.live().filter(|_| !matches!(action, Action::Create | Action::Replace));
        let target = query.target();
        Some(Proposal { spec: target.spec?, target, live: live.map(Arc::as_ref), changes })
    });
    let verdicts = steps[members[0]].subject.kind.preflight(clients, &proposals.collect::<Vec<_>>()).await;
    members.iter().copied().zip(verdicts).collect()
}

async fn cascades(
    engine: &Engine<'_>,
    steps: &[Step<'_>],
    guards: &Guards,
) -> Vec<(usize, Result<Cascade, ProviderError>)> {
    // A blocked delete is asked about too: the user is deciding whether to allow it.
    let deletes = |step: &Step| {
        let replaced = step.changes.iter().any(|change| matches!(change.effect, Effect::Replace(_)));
        let would_go = guards.destroy || step.subject.resource.is_none() || replaced;
        matches!(step.action, Action::Delete | Action::Replace) || (step.action == Action::Blocked && would_go)
    };
    let asking = steps.iter().enumerate().filter(|(_, step)| deletes(step)).filter_map(|(at, Step { subject, .. })| {
        let (clients, live) = (subject.clients.as_ref()?, subject.live()?);
        let query = Query { desired: None, record: subject.record.clone() };
        let cascade = async move {
            let mut cascade = subject.kind.cascade(clients, &query.target(), live).await?;
            add_unrecorded_data(engine, steps, &mut cascade).await?;
            Ok(cascade)
        };
        Some(async move { (at, cascade.await) })
    });
    join_all(asking).await
}

/// The scopes that go may hold data that only the plan's other connections can see.
async fn add_unrecorded_data(
    engine: &Engine<'_>,
    steps: &[Step<'_>],
    cascade: &mut Cascade,
) -> Result<(), ProviderError> {
    for scope in &cascade.scopes {
        let inside = || steps.iter().map(|step| &step.subject).filter(|subject| subject.scope.as_ref() == Some(scope));
        let mut known: HashSet<_> = inside()
            .filter_map(|subject| Some((subject.kind.info().family, subject.record.as_ref()?.name.clone())))
            .chain(cascade.objects.iter().map(|object| (object.kind, object.name.clone())))
            .collect();
        for info in engine.registry.kinds.iter().map(|kind| kind.info()).filter(|info| info.holds_data) {
            let serves = |connection: &str| {
                let declared = engine.specs.connections.get(connection);
                declared.is_some_and(|declared| info.connections.contains(&declared.connection_type.name()))
            };
            let mut readable = inside().filter(|subject| subject.unreadable().is_none() && subject.record.is_some());
            let clients =
                readable.find_map(|subject| subject.clients.as_ref().filter(|_| serves(&subject.address.connection)));
            let Some((clients, kind)) = clients.zip(engine.registry.adoptable(info.name)) else { continue };
            let names = kind.discover(clients, &HashSet::new()).await?.into_iter().map(|draft| draft.name);
            let strangers = names.filter(|name| known.insert((info.family, name.clone())));
            cascade.objects.extend(strangers.map(|name| Dependent { kind: info.name, id: name.clone(), name }));
        }
    }
    Ok(())
}

fn weigh_cascades(plan: &mut Plan, cascades: Vec<(usize, Result<Cascade, ProviderError>)>) {
    if cascades.is_empty() {
        return;
    }
    let mut by_identity = HashMap::new();
    for (at, step) in plan.steps.iter().enumerate() {
        if let Some(record) = &step.subject.record {
            // After a lost reply, only the sighting has the id.
            let seen = step.subject.live().and_then(|live| live.id.as_ref());
            for id in record.id.iter().chain(seen).chain([&record.key]) {
                by_identity.insert((record.scope.clone(), record.address.kind.clone(), id.clone()), at);
            }
        }
    }
    for (at, cascade) in cascades {
        let steps = &mut plan.steps;
        let cascade = match cascade {
            Ok(cascade) => cascade,
            Err(_) if steps[at].action == Action::Blocked => continue,
            Err(error) => {
                (steps[at].action, steps[at].reason) =
                    (Action::Unknown, Some(format!("what it holds could not be read: {error}")));
                continue;
            }
        };
        let scope = steps[at].subject.scope.clone().unwrap_or_default();
        let mut spared = Vec::new();
        let mut contained = Vec::new();
        for object in cascade.objects {
            let ids = || [&object.id].into_iter().chain(cascade.aliases.get(&object.id).into_iter().flatten());
            let mut places = cascade.scopes.iter().chain([&scope]).flat_map(|scope| ids().map(move |id| (scope, id)));
            match places.find_map(|(scope, id)| by_identity.get(&(scope.clone(), object.kind.to_owned(), id.clone()))) {
                Some(inner) => contained.push(*inner),
                None => spared.push(format!("the unmanaged {} {}", object.kind, object.name)),
            }
        }
        if !cascade.scopes.is_empty() {
            let in_scope =
                |step: &Step| step.subject.record.as_ref().is_some_and(|record| cascade.scopes.contains(&record.scope));
            contained.extend((0..steps.len()).filter(|inner| in_scope(&steps[*inner])));
        }
        contained.sort_unstable();
        contained.dedup();
        let staying = contained.iter().map(|inner| &steps[*inner]).filter(|inner| inner.action != Action::Delete);
        spared.extend(staying.map(|inner| inner.subject.address.to_string()));

        let step = &mut steps[at];
        step.notes.extend(cascade.notes);
        step.contains = contained;
        if !spared.is_empty() && step.action != Action::Blocked {
            let more = if spared.len() > 5 { format!(" and {} more", spared.len() - 5) } else { String::new() };
            spared.truncate(5);
            step.block(format!(
                "deleting it would take {}{more} with it; delete or move those first",
                spared.join(", ")
            ));
        }
    }
}
