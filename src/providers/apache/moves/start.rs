//! Sets the throttles of moves, and sends them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use kafka_protocol::messages::alter_partition_reassignments_request::{ReassignablePartition, ReassignableTopic};
use kafka_protocol::messages::{AlterPartitionReassignmentsRequest, BrokerId};

use super::throttle::{self, Rates};
use super::{Checkpoint, MOVING_NEEDS, Shared, another_under_way, reads};
use crate::providers::apache::batch::{Answers, Item, in_order};
use crate::providers::apache::calls::text;
use crate::providers::apache::cluster::Cluster;
use crate::providers::apache::errors::{needing, of_write};
use crate::providers::kafka::admin::{Mode, Topic};
use crate::providers::kafka::replicas::{Broker, Shift};
use crate::resource::{Cause, ProviderError};

pub struct Start {
    pub shared: Arc<Shared>,
    pub checkpoint: Checkpoint,
}

/// The moves of a batch, of which each drops out at its first failure.
struct Batch<'a> {
    going: Vec<&'a Checkpoint>,
    failures: HashMap<&'a str, ProviderError>,
}

impl<'a> Batch<'a> {
    /// Takes one answer for each that is still going.
    fn sift(&mut self, answers: Answers<()>) {
        let failed = self.going.iter().zip(answers).filter_map(|(it, answer)| Some((it.topic.as_str(), answer.err()?)));
        self.failures.extend(failed);
        self.going.retain(|it| !self.failures.contains_key(it.topic.as_str()));
    }

    fn each<T>(&self, of: impl Fn(&'a Checkpoint) -> T) -> Vec<T> {
        self.going.iter().copied().map(of).collect()
    }
}

#[async_trait]
impl Item for Start {
    type Answer = ();

    fn records(&self) -> usize {
        2 + self.checkpoint.shifts.len()
    }

    async fn send(cluster: &Cluster, starts: Vec<Self>, _: Mode) -> Result<Answers<()>, ProviderError> {
        let _turn = starts[0].shared.throttling.lock().await;
        let mut batch =
            Batch { going: starts.iter().map(|start| &start.checkpoint).collect(), failures: HashMap::new() };

        let brokers = batch.going.iter().flat_map(|it| it.throttle.brokers().chain(it.throttle.lenders())).collect();
        let rates = Rates::read(cluster, brokers).await;
        batch.sift(batch.each(|it| it.throttle.check(&rates)));
        let outcomes = throttle::set_rates(cluster, &batch.each(|it| &it.throttle)).await;
        batch.sift(batch.each(|it| outcomes.of(&it.throttle)));
        let listed = throttle::alter_lists(cluster, batch.each(|it| it.throttle.listing(&it.topic))).await;
        batch.sift(listed);

        // Kafka lets a reassignment overwrite another, so these reads come as late as they can.
        let shifts = batch.going.iter().flat_map(|it| &it.shifts);
        let keepers = shifts.filter(|it| !it.dropped().is_empty()).flat_map(|it| it.to.iter().copied()).collect();
        let silent = reads::silent(cluster, keepers).await;
        let is_listed = |at: usize, topic: &Topic| batch.going[at].throttle.is_listed_by(topic);
        let topics = reads::described_when(cluster, &batch.each(|it| it.topic.as_str()), is_listed).await?;
        let ongoing = reads::reassignments(cluster).await?;
        let verdicts = batch.going.iter().zip(topics).map(|(it, topic)| match ongoing.contains_key(&it.topic) {
            true => Err(another_under_way()),
            false => still_fits(it, topic?.as_ref(), &silent),
        });
        batch.sift(verdicts.collect());

        if !batch.going.is_empty() {
            let answers = reassign(cluster, &batch.going).await;
            batch.sift(answers.unwrap_or_else(|error| batch.each(|_| Err(error.clone()))));
        }
        Ok(starts
            .iter()
            .map(|start| batch.failures.remove(start.checkpoint.topic.as_str()).map_or(Ok(()), Err))
            .collect())
    }
}

/// Whether the topic is as it was when the move was worked out, and would keep all the in-sync replicas that it can.
fn still_fits(checkpoint: &Checkpoint, topic: Option<&Topic>, silent: &BTreeSet<Broker>) -> Result<(), ProviderError> {
    let busy = |message: String| Err(ProviderError::new(Cause::Busy, message));
    let Some(Topic { layout, .. }) = topic.filter(|topic| checkpoint.is_of(topic)) else {
        return busy("the cluster no longer lists it".into());
    };
    for shift @ Shift { partition: index, from, to } in &checkpoint.shifts {
        let partition = layout.binary_search_by_key(index, |it| it.index).ok().map(|at| &layout[at]);
        let Some(partition) = partition.filter(|it| it.replicas == *from && it.leader.is_some()) else {
            return busy(format!("the replicas of partition {index} have just changed"));
        };
        let sound = partition.in_sync.iter().filter(|it| to.contains(it) && !silent.contains(it)).count();
        if !shift.dropped().is_empty() && sound < partition.in_sync.len().min(to.len()) {
            return busy(format!("a broker that is to keep partition {index} is out of sync, or does not answer"));
        }
    }
    Ok(())
}

async fn reassign(cluster: &Cluster, moves: &[&Checkpoint]) -> Result<Answers<()>, ProviderError> {
    let partition = |shift: &Shift| {
        let replicas = shift.to.iter().copied().map(BrokerId).collect();
        ReassignablePartition::default().with_partition_index(shift.partition).with_replicas(Some(replicas))
    };
    let topics = moves.iter().map(|it| {
        ReassignableTopic::default()
            .with_name(text(&it.topic))
            .with_partitions(it.shifts.iter().map(partition).collect())
    });
    let request = AlterPartitionReassignmentsRequest::default()
        .with_timeout_ms(cluster.timeout_ms())
        .with_topics(topics.collect());
    let reply = cluster.change(&request, Mode::Write).await?;
    of_write(reply.error_code, reply.error_message.as_ref()).map_err(needing(MOVING_NEEDS))?;
    let answered = reply.responses.iter().map(|topic| {
        let outcome = topic.partitions.iter().try_for_each(|it| of_write(it.error_code, it.error_message.as_ref()));
        (topic.name.as_str(), outcome)
    });
    Ok(in_order(moves.iter().map(|it| it.topic.as_str()), answered))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::kafka::replicas::Partition;

    #[test]
    fn no_replica_is_dropped_while_one_that_stays_is_behind_or_silent() {
        let shifts = vec![Shift { partition: 0, from: vec![1, 2, 3], to: vec![1, 2] }];
        let checkpoint = Checkpoint {
            topic: "t".into(),
            id: None,
            shifts,
            throttle: Default::default(),
            leftovers: None,
            accepted: false,
        };
        for (replicas, in_sync, silent, fits) in [
            (&[1, 2, 3][..], &[1, 2, 3][..], &[][..], true),
            (&[1, 2, 3], &[1], &[2], true),
            (&[1, 2, 3], &[1, 3], &[], false),
            (&[1, 2, 3], &[3], &[], false),
            (&[1, 2, 3], &[1, 2, 3], &[1], false),
            (&[1, 2, 4], &[1, 2, 4], &[], false),
        ] {
            let partition =
                Partition { index: 0, leader: Some(in_sync[0]), replicas: replicas.into(), in_sync: in_sync.into() };
            let topic = Topic { layout: vec![partition], ..Topic::default() };
            let verdict = still_fits(&checkpoint, Some(&topic), &silent.iter().copied().collect());
            assert_eq!(verdict.is_ok(), fits, "{replicas:?} {in_sync:?} {silent:?}");
        }
    }
}
