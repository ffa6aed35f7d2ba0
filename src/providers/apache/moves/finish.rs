//! Watches moves, and removes the throttle of each that has ended.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use indicatif::HumanBytes;

use super::reads::{self, Sizes};
use super::throttle::{self, Rates};
use super::{Checkpoint, Shared};
use crate::providers::apache::batch::{Answers, Item};
use crate::providers::apache::cluster::Cluster;
use crate::providers::apache::topics::alteration;
use crate::providers::kafka::admin::{Mode, Topic};
use crate::providers::kafka::replicas::{Broker, Reassignment, Reassignments, Shift};
use crate::resource::{Progress, ProviderError};
use crate::words::counted;

pub struct Poll {
    pub shared: Arc<Shared>,
    pub checkpoint: Checkpoint,
}

/// By topic.
type Findings<'a> = HashMap<&'a str, Result<Progress, ProviderError>>;

#[async_trait]
impl Item for Poll {
    type Answer = Progress;

    async fn send(cluster: &Cluster, polls: Vec<Self>, _: Mode) -> Result<Answers<Progress>, ProviderError> {
        let turn = polls[0].shared.throttling.lock().await;
        let ongoing = reads::reassignments(cluster).await?;
        let (running, ended): (Vec<_>, Vec<_>) =
            polls.iter().map(|poll| &poll.checkpoint).partition(|it| ongoing.contains_key(&it.topic));
        let mut findings = if ended.is_empty() { Findings::new() } else { conclude(cluster, ended, &ongoing).await? };
        drop(turn);

        let mut logs = Vec::new();
        for Checkpoint { topic, .. } in &running {
            for (partition, moving) in &ongoing[topic] {
                logs.extend(moving.replicas.iter().map(|broker| (*broker, topic.as_str(), *partition)));
            }
        }
        let sizes = Sizes::read(cluster, logs).await;
        findings.extend(running.iter().map(|it| (it.topic.as_str(), Ok(under_way(it, &ongoing[&it.topic], &sizes)))));
        Ok(polls.iter().map(|poll| findings[poll.checkpoint.topic.as_str()].clone()).collect())
    }
}

fn under_way(
    Checkpoint { topic, shifts, .. }: &Checkpoint,
    moving: &BTreeMap<i32, Reassignment>,
    sizes: &Sizes,
) -> Progress {
    let to_copy = |(partition, moving): (&i32, &Reassignment)| {
        let size = |broker: &Broker| sizes.of(*broker, topic, *partition).ok();
        let whole = moving.before().iter().filter_map(size).max()?;
        let each = moving.adding.iter().map(|broker| whole.saturating_sub(size(broker).unwrap_or(0)));
        Some(each.fold(0, u64::saturating_add))
    };
    let bytes = moving.iter().map(to_copy).try_fold(0, |sum: u64, bytes| Some(sum.saturating_add(bytes?)));
    let bytes = bytes.map(|bytes| format!(", with {} to copy", HumanBytes(bytes))).unwrap_or_default();
    let all = counted(shifts.len().max(moving.len()), "partition");
    Progress::Running(format!("moving {} of {all}{bytes}", moving.len()))
}

async fn conclude<'a>(
    cluster: &Cluster,
    ended: Vec<&'a Checkpoint>,
    ongoing: &Reassignments,
) -> Result<Findings<'a>, ProviderError> {
    let rates = Rates::read(cluster, ended.iter().flat_map(|it| it.throttle.brokers()).collect()).await;
    let has_rates = ended.iter().any(|it| it.throttle.brokers().next().is_some());
    let users = if has_rates { rate_users(cluster, ongoing).await? } else { HashMap::new() };
    let (mut findings, mut free) = (Findings::new(), Vec::new());
    for checkpoint in ended {
        // Nobody else knows that this rate is to go, so its owner stays until it can.
        match checkpoint.throttle.held(&rates).iter().find_map(|broker| users.get(broker)) {
            Some(user) => {
                let state = format!("keeping its throttle for the move of {user}");
                findings.insert(&checkpoint.topic, Ok(Progress::Running(state)));
            }
            None => free.push(checkpoint),
        }
    }

    let names: Vec<_> = free.iter().map(|it| it.topic.as_str()).collect();
    let topics = reads::described_when(cluster, &names, |at, topic| free[at].has_landed(topic)).await?;
    let unlistings = free.iter().zip(&topics).map(|(it, topic)| match topic {
        Ok(Some(topic)) if it.is_of(topic) => it.throttle.unlisting(&it.topic, topic),
        _ => alteration(&it.topic, &[]),
    });
    let unlisted = throttle::alter_lists(cluster, unlistings.collect()).await;
    let throttles: Vec<_> = free.iter().map(|it| &it.throttle).collect();
    let removed = throttle::remove_rates(cluster, &throttles, &rates).await;
    // The next move must not take these entries for someone else's.
    let is_clear = |at: usize, topic: &Topic| unlisted[at].is_err() || throttles[at].is_cleared_from(topic);
    reads::described_when(cluster, &names, is_clear).await?;

    for ((checkpoint, topic), unlisted) in free.into_iter().zip(topics).zip(unlisted) {
        let cleared = unlisted.and(removed.of(&checkpoint.throttle));
        let progress = cleared.and(topic).map(|topic| match topic {
            Some(topic) if checkpoint.has_landed(&topic) => Progress::Done,
            Some(_) => Progress::Failed(ProviderError::outdated("someone has cancelled or changed its move")),
            None => Progress::Failed(ProviderError::outdated("it has vanished during its move")),
        });
        findings.insert(&checkpoint.topic, progress);
    }
    Ok(findings)
}

/// By broker, a topic whose move is held to that broker's rates. One that cannot be read may be.
async fn rate_users<'o>(
    cluster: &Cluster,
    ongoing: &'o Reassignments,
) -> Result<HashMap<Broker, &'o str>, ProviderError> {
    let mut names: Vec<_> = ongoing.keys().map(String::as_str).collect();
    names.sort_unstable();
    let mut users = HashMap::new();
    for (name, topic) in names.iter().zip(reads::described(cluster, &names).await?) {
        if topic.map_or(true, |topic| topic.as_ref().is_some_and(throttle::applies_to)) {
            users.extend(ongoing[*name].values().flat_map(|moving| &moving.replicas).map(|broker| (*broker, *name)));
        }
    }
    Ok(users)
}

impl Checkpoint {
    /// Of one that may never have been sent, nothing is expected.
    fn has_landed(&self, Topic { layout, .. }: &Topic) -> bool {
        let has_count = |Shift { partition, to, .. }: &Shift| {
            layout.binary_search_by_key(partition, |it| it.index).is_ok_and(|at| layout[at].replicas.len() == to.len())
        };
        !self.accepted || self.shifts.iter().all(has_count)
    }
}
