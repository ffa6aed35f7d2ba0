//! What a move needs to know of the cluster.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use futures::future::join_all;
use kafka_protocol::messages::describe_log_dirs_request::DescribableLogDirTopic;
use kafka_protocol::messages::{BrokerId, DescribeLogDirsRequest, ListPartitionReassignmentsRequest};

use crate::providers::apache::batch::Answers;
use crate::providers::apache::calls::{metadata_of, text};
use crate::providers::apache::cluster::{Cluster, Route};
use crate::providers::apache::errors::{needing, of_read};
use crate::providers::apache::topics;
use crate::providers::kafka::admin::{Topic, TopicQuery};
use crate::providers::kafka::replicas::{Broker, Reassignment, Reassignments};
use crate::resource::{Cause, ProviderError};
use crate::units::seconds;

const LISTING_NEEDS: &str = "it needs `describe` on the cluster";
/// How long the brokers are given to show what the controller has done.
const LONGEST_LAG: Duration = seconds(10);

/// The controller answers this itself, so it never lags.
pub async fn reassignments(cluster: &Cluster) -> Result<Reassignments, ProviderError> {
    let request = ListPartitionReassignmentsRequest::default().with_topics(None).with_timeout_ms(cluster.timeout_ms());
    let reply = cluster.read(Route::Controller, &request).await?;
    of_read(reply.error_code, reply.error_message.as_ref()).map_err(needing(LISTING_NEEDS))?;
    let topics = reply.topics.iter().filter(|topic| !topic.partitions.is_empty()).map(|topic| {
        let partitions = topic.partitions.iter().map(|it| {
            let [replicas, adding, removing] =
                [&it.replicas, &it.adding_replicas, &it.removing_replicas].map(|brokers| topics::numbers(brokers));
            (it.partition_index, Reassignment { replicas, adding, removing })
        });
        (topic.name.to_string(), partitions.collect())
    });
    Ok(topics.collect())
}

/// With their partitions and their overrides.
pub async fn described(cluster: &Cluster, names: &[&str]) -> Result<Answers<Option<Topic>>, ProviderError> {
    let mut all = Vec::new();
    for some in names.chunks(topics::TOPICS_PER_READ) {
        let queries: Vec<_> = some.iter().map(|name| TopicQuery { name, ..TopicQuery::default() }).collect();
        all.extend(topics::describe(cluster, Route::Controller, &queries).await?);
    }
    Ok(all)
}

/// Reads the topics until `is_current` holds for each by its position, or any lag is over.
pub async fn described_when(
    cluster: &Cluster,
    names: &[&str],
    is_current: impl Fn(usize, &Topic) -> bool,
) -> Result<Answers<Option<Topic>>, ProviderError> {
    let lags = |(at, read): (usize, &Result<Option<Topic>, _>)| matches!(read, Ok(Some(it)) if !is_current(at, it));
    let mut lag = Lag::begin();
    loop {
        let reads = described(cluster, names).await?;
        if !reads.iter().enumerate().any(lags) || !lag.may_last().await {
            return Ok(reads);
        }
    }
}

/// The time in which a read may still miss a write.
pub struct Lag {
    end: tokio::time::Instant,
    pause: Duration,
}

impl Lag {
    pub fn begin() -> Self {
        Self { end: tokio::time::Instant::now() + LONGEST_LAG, pause: Duration::from_millis(10) }
    }

    /// Pauses, and says whether another read is worth making.
    pub async fn may_last(&mut self) -> bool {
        tokio::time::sleep(self.pause).await;
        self.pause = (self.pause * 2).min(seconds(1));
        tokio::time::Instant::now() < self.end
    }
}

/// Those that do not answer. A broker that has died counts as in sync until it is fenced.
pub async fn silent(cluster: &Cluster, brokers: BTreeSet<Broker>) -> BTreeSet<Broker> {
    let request = metadata_of([]);
    let asking: Vec<_> = brokers.iter().map(|id| cluster.read(Route::Witness(BrokerId(*id)), &request)).collect();
    let replies = join_all(asking).await;
    brokers.into_iter().zip(replies).filter(|(_, reply)| reply.is_err()).map(|(id, _)| id).collect()
}

/// The bytes of one broker's replicas, by topic and partition.
type Logs = HashMap<(String, i32), u64>;

pub struct Sizes(HashMap<Broker, Result<Logs, ProviderError>>);

impl Sizes {
    /// One request for each broker.
    pub async fn read(cluster: &Cluster, replicas: Vec<(Broker, &str, i32)>) -> Self {
        let mut held: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
        for (broker, topic, partition) in replicas {
            held.entry(broker).or_default().entry(topic).or_default().push(partition);
        }
        let asking: Vec<_> = held.iter().map(|(broker, held)| sizes_at(cluster, *broker, held)).collect();
        Self(held.keys().copied().zip(join_all(asking).await).collect())
    }

    pub fn of(&self, broker: Broker, topic: &str, partition: i32) -> Result<u64, ProviderError> {
        let sizes = self.0.get(&broker).map(Result::as_ref).transpose().map_err(ProviderError::clone)?;
        let size = sizes.and_then(|sizes| sizes.get(&(topic.to_owned(), partition)));
        // Before Kafka 3.2, a refusal is an empty list.
        size.copied().ok_or_else(|| {
            ProviderError::new(Cause::Unreachable, format!("broker {broker} lists no log of partition {partition}"))
        })
    }
}

async fn sizes_at(cluster: &Cluster, broker: Broker, held: &BTreeMap<&str, Vec<i32>>) -> Result<Logs, ProviderError> {
    let topics = held.iter().map(|(topic, partitions)| {
        DescribableLogDirTopic::default().with_topic(text(topic)).with_partitions(partitions.clone())
    });
    let request = DescribeLogDirsRequest::default().with_topics(Some(topics.collect()));
    let reply = cluster.read(Route::Witness(BrokerId(broker)), &request).await?;
    of_read(reply.error_code, None).map_err(needing(LISTING_NEEDS))?;
    let mut sizes = HashMap::new();
    for topic in reply.results.iter().flat_map(|folder| &folder.topics) {
        for log in topic.partitions.iter().filter(|log| !log.is_future_key) {
            sizes.insert((topic.name.to_string(), log.partition_index), log.partition_size.try_into().unwrap_or(0));
        }
    }
    Ok(sizes)
}
