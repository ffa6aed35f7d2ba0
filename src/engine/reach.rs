//! Tells the reviewer how many existing topics each new prefixed or wildcard grant reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::future::join_all;

use super::plan::{Action, Step};
use super::runtime::Engine;
use crate::resource::{Cause, Clients, ProviderError};
use crate::secret::KNOWN_AFTER_APPLY;
use crate::units::seconds;
use crate::words::counted;

/// Asks nothing of a cluster in which the plan adds no such grant, and lists the topics of any other once.
pub async fn note(engine: &Engine<'_>, steps: &mut [Step<'_>]) {
    let mut by_cluster: BTreeMap<String, BTreeSet<(usize, String)>> = BTreeMap::new();
    for (at, step) in steps.iter().enumerate().filter(|(_, it)| it.writes() || it.action == Action::Blocked) {
        let resource = &step.resource;
        let granting = engine.registry.grantings.iter().find(|it| it.kind_name() == resource.info().name);
        let Some((granting, desired)) = granting.zip(resource.desired.as_ref()) else { continue };
        for grant in granting.added(desired, &step.changes).iter().filter(|grant| grant.resource == "topic") {
            let cluster = if granting.is_in_cluster() { &resource.scope } else { &grant.cluster };
            let prefix = grant.prefix().filter(|prefix| !prefix.contains(KNOWN_AFTER_APPLY));
            if let Some((cluster, prefix)) = cluster.as_ref().zip(prefix) {
                by_cluster.entry(cluster.clone()).or_default().insert((at, prefix.to_owned()));
            }
        }
    }
    let listings = join_all(by_cluster.keys().map(|cluster| topics(engine, steps, cluster))).await;
    for (prefixes, listing) in by_cluster.into_values().zip(listings) {
        let Some(listing) = listing else { continue };
        for (at, prefix) in prefixes {
            let what = if prefix.is_empty() { "the wildcard".to_owned() } else { format!("the prefix `{prefix}`") };
            steps[at].notes.push(match &listing {
                Ok(topics) => {
                    let from_first = &topics[topics.partition_point(|topic| *topic < prefix)..];
                    let count = from_first.partition_point(|topic| topic.starts_with(&prefix));
                    format!("{what} reaches {}", counted(count, "existing topic"))
                }
                Err(error) => format!("the topics that {what} reaches could not be counted: {error}"),
            });
        }
    }
}

/// In order. `None` if no connection leads to the cluster yet.
async fn topics(engine: &Engine<'_>, steps: &[Step<'_>], cluster: &str) -> Option<Result<Vec<String>, ProviderError>> {
    let lister = engine.registry.grantings.iter().find(|granting| granting.is_in_cluster())?;
    let types = engine.registry.kind(lister.kind_name())?.info().connections;
    let listing = async {
        let clients = clients_of(engine, steps, cluster, types).await?;
        Some(async { lister.topics(&*clients?).await }.await)
    };
    // A count is not worth the time for which a failing request is tried again.
    let too_slow = || Some(Err(ProviderError::new(Cause::TimedOut, "the cluster did not list them within 15s")));
    let mut topics = tokio::time::timeout(seconds(15), listing).await.unwrap_or_else(|_| too_slow())?;
    topics.iter_mut().for_each(|topics| topics.sort_unstable());
    Some(topics)
}

async fn clients_of(
    engine: &Engine<'_>,
    steps: &[Step<'_>],
    cluster: &str,
    types: &[&str],
) -> Option<Result<Arc<Clients>, ProviderError>> {
    let mut serving = engine.specs.connections.values().filter(|it| types.contains(&it.connection_type.name()));
    let inside = steps.iter().map(|step| &step.resource).filter(|resource| resource.scope.as_deref() == Some(cluster));
    let mut open = inside.filter_map(|resource| resource.connection);
    if let Some(name) = open.find(|name| serving.clone().any(|connection| connection.name == *name)) {
        return engine.connections.first_opened(name).map(Ok);
    }
    let scopes = engine.scopes(&[]);
    let is_there = |address| engine.specs.position(address).is_some_and(|at| steps[at].resource.exists());
    let connection =
        serving.find(|it| scopes.scope(it).as_deref() == Some(cluster) && it.references.iter().all(is_there))?;
    Some(scopes.open(connection).await.ok()?.map(|(clients, _)| clients))
}
