//! Works out the moves of many topics from one picture of the cluster.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;

use super::placement::{Load, Racks, place};
use super::reads::{self, Sizes};
use super::throttle::{Rates, Throttle};
use super::{Checkpoint, Shared, another_under_way};
use crate::providers::apache::batch::{Answers, Item};
use crate::providers::apache::calls::metadata_of_all;
use crate::providers::apache::cluster::{Cluster, Route};
use crate::providers::apache::topics;
use crate::providers::kafka::admin::Mode;
use crate::providers::kafka::replicas::{Goal, Partition, Preview, Reassignments, Shift};
use crate::resource::{Cause, ProviderError};
use crate::sync::locked;
use crate::words::counted;

/// What this run has worked out. It is what the plan showed, so it stands for as long as its grounds do.
#[derive(Default)]
pub struct Intentions {
    by_topic: HashMap<String, Intention>,
    lowest_rate: Option<u64>,
}

struct Intention {
    factor: usize,
    racks: Racks,
    partitions: Vec<Partition>,
    shifts: Vec<Shift>,
}

/// The cluster as the reassignments under way will leave it.
struct Picture {
    racks: Racks,
    topics: HashMap<String, (Option<String>, Vec<Partition>)>,
}

impl Picture {
    async fn read(cluster: &Cluster, ongoing: &Reassignments) -> Result<Self, ProviderError> {
        let reply = cluster.read(Route::Controller, &metadata_of_all()).await?;
        let racks = reply.brokers.iter().map(|it| (it.node_id.0, it.rack.as_ref().map(ToString::to_string)));
        let topics = reply.topics.iter().filter_map(|topic| {
            let (name, mut partitions) = (topic.name.as_ref()?.to_string(), topics::layout(topic));
            for partition in &mut partitions {
                if let Some(moving) = ongoing.get(&name).and_then(|all| all.get(&partition.index)) {
                    partition.replicas = moving.after();
                    partition.in_sync.clone_from(&partition.replicas);
                }
            }
            Some((name, (topics::id_text(topic.topic_id.as_bytes()), partitions)))
        });
        Ok(Self { racks: racks.collect(), topics: topics.collect() })
    }

    fn partitions(&self, goal: &Goal) -> Result<&[Partition], ProviderError> {
        let is_it = |id: &Option<String>| id.is_none() || goal.id.is_none() || *id == goal.id;
        let (_, partitions) = (self.topics.get(&goal.topic).filter(|(id, _)| is_it(id)))
            .ok_or_else(|| ProviderError::new(Cause::Busy, "the cluster no longer lists it"))?;
        if goal.factor > self.racks.len() {
            let live = counted(self.racks.len(), "live broker");
            return Err(ProviderError::refused(format!(
                "a replication factor of {} needs as many brokers, and the cluster has {live}",
                goal.factor
            )));
        }
        match partitions.iter().find(|it| it.leader.is_none() && it.replicas.len() != goal.factor) {
            Some(Partition { index, .. }) => Err(ProviderError::refused(format!(
                "partition {index} has no leader, so its replicas cannot be changed safely; bring back a broker that holds it"
            ))),
            None => Ok(partitions),
        }
    }

    /// The shifts for each goal, and the rate of those that are throttled.
    fn place(&self, shared: &Shared, goals: &[Goal]) -> (Answers<Vec<Shift>>, Option<u64>) {
        let mut intentions = locked(&shared.intentions);
        intentions.lowest_rate = goals.iter().filter_map(|goal| goal.rate).chain(intentions.lowest_rate).min();
        for goal in goals {
            let stands = |it: &Intention| {
                it.factor == goal.factor && it.racks == self.racks && self.partitions(goal).ok() == Some(&it.partitions)
            };
            if !intentions.by_topic.get(&goal.topic).is_some_and(stands) {
                intentions.by_topic.remove(&goal.topic);
            }
        }
        let mut load = Load::default();
        for (name, (_, partitions)) in &self.topics {
            let shifts = intentions.by_topic.get(name).map_or(&[][..], |it| &it.shifts);
            for Partition { index, replicas, .. } in partitions {
                let shifted = shifts.binary_search_by_key(index, |shift| shift.partition);
                load.count(shifted.map_or(replicas, |at| &shifts[at].to), 1);
            }
        }
        let shifts = goals.iter().map(|goal| {
            let partitions = self.partitions(goal)?;
            let intention = intentions.by_topic.entry(goal.topic.clone()).or_insert_with(|| Intention {
                factor: goal.factor,
                racks: self.racks.clone(),
                partitions: partitions.to_vec(),
                shifts: place(partitions, goal.factor, &self.racks, &mut load),
            });
            Ok(intention.shifts.clone())
        });
        (shifts.collect(), intentions.lowest_rate)
    }

    async fn rates(&self, cluster: &Cluster, goals: &[Goal], shifts: &Answers<Vec<Shift>>) -> Rates {
        let throttled = goals.iter().zip(shifts).filter(|(goal, _)| goal.rate.is_some());
        let brokers = throttled.flat_map(|(_, shifts)| shifts.iter().flatten()).flat_map(|shift| &shift.to);
        Rates::read(cluster, brokers.copied().filter(|broker| self.racks.contains_key(broker)).collect()).await
    }
}

pub async fn preview(cluster: &Cluster, shared: &Shared, goals: &[Goal]) -> Result<Answers<Preview>, ProviderError> {
    let ongoing = reads::reassignments(cluster).await?;
    let picture = Picture::read(cluster, &ongoing).await?;
    let (shifts, rate) = picture.place(shared, goals);
    let leader = |goal: &Goal, shift: &Shift| {
        let partitions = &picture.topics[&goal.topic].1;
        let at = partitions.binary_search_by_key(&shift.partition, |it| it.index);
        at.ok().and_then(|at| partitions[at].leader).unwrap_or(-1)
    };
    let mut logs = Vec::new();
    for (goal, shifts) in goals.iter().zip(&shifts) {
        logs.extend(shifts.iter().flatten().map(|shift| (leader(goal, shift), goal.topic.as_str(), shift.partition)));
    }
    let (sizes, rates) = tokio::join!(Sizes::read(cluster, logs), picture.rates(cluster, goals, &shifts));
    let previews = goals.iter().zip(shifts).map(|(goal, shifts)| {
        let shifts = shifts?;
        Ok(Preview {
            sizes: shifts.iter().map(|shift| sizes.of(leader(goal, shift), &goal.topic, shift.partition)).collect(),
            rate: goal.rate.and(rate),
            kept_rates: goal.rate.map(|_| rates.set_for(&shifts)).unwrap_or_default(),
            waits: ongoing.contains_key(&goal.topic),
            shifts,
        })
    });
    Ok(previews.collect())
}

/// Asks for the checkpoint of a move that is about to start.
pub struct Prepare {
    pub shared: Arc<Shared>,
    pub goal: Goal,
}

#[async_trait]
impl Item for Prepare {
    type Answer = Checkpoint;

    async fn send(cluster: &Cluster, requests: Vec<Self>, _: Mode) -> Result<Answers<Checkpoint>, ProviderError> {
        let ongoing = reads::reassignments(cluster).await?;
        let free = requests.iter().filter(|request| !ongoing.contains_key(&request.goal.topic));
        let goals: Vec<_> = free.map(|request| request.goal.clone()).collect();
        if goals.is_empty() {
            return Err(another_under_way());
        }
        let picture = Picture::read(cluster, &ongoing).await?;
        let (shifts, rate) = picture.place(&requests[0].shared, &goals);
        let names: Vec<_> = goals.iter().map(|goal| goal.topic.as_str()).collect();
        let (rates, topics) = tokio::join!(picture.rates(cluster, &goals, &shifts), reads::described(cluster, &names));
        let mut checkpoints = goals.iter().zip(shifts).zip(topics?).map(|((goal, shifts), topic)| {
            // The plan found no obstacle, so a broker has gone since, and may be back soon.
            let shifts = shifts.map_err(|error| error.because(Cause::Busy))?;
            let throttle = match goal.rate.and(rate).zip(topic?) {
                Some((rate, topic)) => Throttle::lacking(rate, &shifts, &topic, &rates)?,
                None => Throttle::default(),
            };
            Ok(Checkpoint {
                topic: goal.topic.clone(),
                id: goal.id.clone(),
                shifts,
                leftovers: throttle.in_words(),
                throttle,
                accepted: false,
            })
        });
        let answer = |request: &Prepare| {
            let checkpoint = if ongoing.contains_key(&request.goal.topic) { None } else { checkpoints.next() };
            checkpoint.unwrap_or_else(|| Err(another_under_way()))
        };
        Ok(requests.iter().map(answer).collect())
    }
}
