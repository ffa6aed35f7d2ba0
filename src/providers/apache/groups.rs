//! Consumer groups' offsets over Kafka's own protocol.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use kafka_protocol::ResponseError as Code;
use kafka_protocol::messages::metadata_response::MetadataResponseTopic;
use kafka_protocol::messages::offset_commit_request::{OffsetCommitRequestPartition, OffsetCommitRequestTopic};
use kafka_protocol::messages::offset_delete_request::{OffsetDeleteRequestPartition, OffsetDeleteRequestTopic};
use kafka_protocol::messages::{
    ConsumerGroupDescribeRequest, DescribeGroupsRequest, FindCoordinatorRequest, OffsetCommitRequest,
    OffsetDeleteRequest,
};

use super::calls::{metadata_of, text};
use super::cluster::{Cluster, Route};
use super::errors::{lacks, of_group, unanswered};
use super::{topics, usage};
use crate::providers::kafka::groups::{Commits, Group, GroupAdmin, GroupReader, Lags, Place};
use crate::providers::kafka::position::Partition;
use crate::resource::{Cause, Clients, ProviderError};

/// A right's word, and its bit among the operations that a broker says are authorized.
type Right = (&'static str, i32);

const READ: Right = ("read", 1 << 3);
const DELETE: Right = ("delete", 1 << 6);

pub struct Groups(Arc<Cluster>);

/// What the coordinator says of a group, apart from its offsets.
struct Membership {
    /// `None` if it knows no such group.
    state: Option<String>,
    members: usize,
    rights: i32,
}

impl Groups {
    pub fn add_to(clients: Clients, cluster: &Arc<Cluster>) -> Clients {
        let groups = Arc::new(Self(Arc::clone(cluster)));
        clients.with::<dyn GroupReader>(groups.clone()).with::<dyn GroupAdmin>(groups)
    }

    /// Asks the group's coordinator, and again while that moves or loads its groups.
    async fn at_coordinator<T, F: Future<Output = Result<T, ProviderError>>>(
        &self,
        group: &str,
        ask: impl Fn(Route) -> F,
    ) -> Result<T, ProviderError> {
        self.0.persist(|| async { ask(self.coordinator(group).await?).await }).await
    }

    async fn coordinator(&self, group: &str) -> Result<Route, ProviderError> {
        let reply = self.0.read(Route::Controller, &FindCoordinatorRequest::default().with_key(text(group))).await?;
        of_group(reply.error_code, "describe", group, None).map(|()| Route::Broker(reply.node_id))
    }

    async fn membership(&self, coordinator: Route, group: &str) -> Result<Membership, ProviderError> {
        let request =
            DescribeGroupsRequest::default().with_groups(vec![text(group)]).with_include_authorized_operations(true);
        let classic = self.0.read(coordinator, &request).await?.groups.pop().ok_or_else(unanswered)?;
        of_group(classic.error_code, "describe", group, None)?;
        let absent = Membership { state: None, members: 0, rights: classic.authorized_operations };
        if classic.group_state.as_str() != "Dead" {
            let state = Some(classic.group_state.to_string());
            return Ok(Membership { state, members: classic.members.len(), ..absent });
        }
        // A group of the consumer protocol that came with Kafka 4 is dead to the older request.
        let request = ConsumerGroupDescribeRequest::default().with_group_ids(vec![text(group)]);
        let modern = match self.0.read(coordinator, &request).await {
            Err(error) if error.cause == Cause::Refused => return Ok(absent),
            reply => reply?.groups.pop().ok_or_else(unanswered)?,
        };
        if [Code::GroupIdNotFound.code(), Code::UnsupportedVersion.code()].contains(&modern.error_code) {
            return Ok(absent);
        }
        of_group(modern.error_code, "describe", group, Some("that the group reads"))?;
        Ok(Membership { state: Some(modern.group_state.to_string()), members: modern.members.len(), ..absent })
    }

    /// A place in each partition of the topics, or why a topic cannot be asked.
    async fn places(&self, names: &[&str], place: Place) -> Result<Places, ProviderError> {
        let timestamp = match place {
            Place::Latest => usage::LATEST,
            Place::Earliest => usage::EARLIEST,
            Place::At(time) => time.as_millisecond().max(0),
        };
        let topics = topics::metadata(&self.0, Route::Controller, names.iter().copied()).await?;
        Ok(Places { offsets: usage::offsets(&self.0, &topics, timestamp).await, topics })
    }

    async fn set(&self, coordinator: Route, group: &str, commits: &Commits) -> Result<(), ProviderError> {
        let topics = by_topic(commits, |index, offset| {
            Some(OffsetCommitRequestPartition::default().with_partition_index(index).with_committed_offset(offset?))
        });
        let mut due: BTreeSet<_> = commits.iter().filter(|(_, offset)| offset.is_some()).map(|(it, _)| it).collect();
        if due.is_empty() {
            return Ok(());
        }
        let topics = topics.into_iter().map(|(name, partitions)| {
            OffsetCommitRequestTopic::default().with_name(text(name)).with_partitions(partitions)
        });
        // It names no member, so the coordinator takes it only while the group has none.
        let request = OffsetCommitRequest::default().with_group_id(text(group)).with_topics(topics.collect());
        for topic in self.0.write_to(coordinator, &request).await.map_err(repeatable)?.topics {
            for partition in &topic.partitions {
                of_group(partition.error_code, READ.0, group, Some(topic.name.as_str()))?;
                due.remove(&(topic.name.to_string(), partition.partition_index));
            }
        }
        if due.is_empty() { Ok(()) } else { Err(unanswered()) }
    }

    async fn remove(&self, coordinator: Route, group: &str, commits: &Commits) -> Result<(), ProviderError> {
        let topics = by_topic(commits, |index, offset| {
            offset.is_none().then(|| OffsetDeleteRequestPartition::default().with_partition_index(index))
        });
        if topics.is_empty() {
            return Ok(());
        }
        let topics = topics.into_iter().map(|(name, partitions)| {
            OffsetDeleteRequestTopic::default().with_name(text(name)).with_partitions(partitions)
        });
        let request = OffsetDeleteRequest::default().with_group_id(text(group)).with_topics(topics.collect());
        let reply = self.0.write_to(coordinator, &request).await.map_err(repeatable)?;
        of_group(reply.error_code, DELETE.0, group, None)?;
        reply.topics.iter().try_for_each(|topic| {
            topic.partitions.iter().try_for_each(|it| of_group(it.error_code, READ.0, group, Some(topic.name.as_str())))
        })
    }
}

struct Places {
    topics: HashMap<String, MetadataResponseTopic>,
    offsets: HashMap<Partition, Result<i64, ProviderError>>,
}

impl Places {
    fn topic(&self, name: &str) -> Result<&MetadataResponseTopic, ProviderError> {
        let topic = self.topics.get(name).ok_or_else(unanswered)?;
        of_group(topic.error_code, "describe", "", Some(name)).map(|()| topic)
    }

    fn of(&self, partition @ (name, index): &Partition) -> Result<i64, ProviderError> {
        self.topic(name)?;
        let leaderless = || Err(ProviderError::new(Cause::Unreachable, format!("{name}:{index} has no leader")));
        self.offsets.get(partition).cloned().unwrap_or_else(leaderless)
    }
}

#[async_trait]
impl GroupReader for Groups {
    async fn lags(&self, group: &str) -> Result<Option<Lags>, ProviderError> {
        let Some(group) = self.describe(group).await? else { return Ok(None) };
        let names: BTreeSet<_> = group.offsets.keys().map(|(topic, _)| topic.as_str()).collect();
        let ends = self.places(&Vec::from_iter(names), Place::Latest).await?;
        let partitions = group.offsets.keys().chain(ends.offsets.keys());
        let ends = partitions.map(|partition| (partition.clone(), ends.of(partition))).collect();
        Ok(Some(Lags { group, ends, caveat: None }))
    }
}

#[async_trait]
impl GroupAdmin for Groups {
    async fn describe(&self, group: &str) -> Result<Option<Group>, ProviderError> {
        self.at_coordinator(group, |coordinator| async move {
            let Membership { state, members, .. } = self.membership(coordinator, group).await?;
            let offsets = usage::committed(&self.0, coordinator, group).await?;
            let state = state.or_else(|| (!offsets.is_empty()).then(|| "Unknown".to_owned()));
            Ok(state.map(|state| Group { state, members, offsets }))
        })
        .await
    }

    async fn locate(&self, topics: &[&str], place: Place) -> Result<Commits, ProviderError> {
        let (places, mut found) = (self.places(topics, place).await?, Commits::new());
        for name in topics {
            for partition in &places.topic(name)?.partitions {
                let partition = ((*name).to_owned(), partition.partition_index);
                let offset = places.of(&partition)?;
                found.insert(partition, (offset >= 0).then_some(offset));
            }
        }
        Ok(found)
    }

    async fn admits(&self, group: &str, commits: &Commits) -> Result<(), ProviderError> {
        let rights = self.at_coordinator(group, |coordinator| self.membership(coordinator, group)).await?.rights;
        for offset in commits.values() {
            holds(rights, if offset.is_some() { READ } else { DELETE }, "group", group)?;
        }
        // A commit would succeed for some topics and not for others.
        let names: BTreeSet<_> = commits.keys().map(|(topic, _)| topic.as_str()).collect();
        let request = metadata_of(names).with_include_topic_authorized_operations(true);
        self.0.read(Route::Controller, &request).await?.topics.iter().try_for_each(|topic| {
            let name = topic.name.as_ref().map_or("", |name| name.as_str());
            holds(topic.topic_authorized_operations, READ, "topic", name)
        })
    }

    async fn commit(&self, group: &str, commits: &Commits) -> Result<(), ProviderError> {
        self.at_coordinator(group, |coordinator| async move {
            self.set(coordinator, group, commits).await?;
            self.remove(coordinator, group, commits).await
        })
        .await
    }
}

fn by_topic<T>(commits: &Commits, item: impl Fn(i32, Option<i64>) -> Option<T>) -> BTreeMap<&str, Vec<T>> {
    let mut topics: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((topic, index), offset) in commits {
        if let Some(item) = item(*index, *offset) {
            topics.entry(topic.as_str()).or_default().push(item);
        }
    }
    topics
}

/// The same offsets, written twice to a group without members, are the same offsets.
fn repeatable(error: ProviderError) -> ProviderError {
    if error.cause == Cause::OutcomeUnknown { error.because(Cause::Unreachable) } else { error }
}

/// A broker that does not tell the rights gives no positive number.
fn holds(rights: i32, (word, bit): Right, noun: &str, name: &str) -> Result<(), ProviderError> {
    if rights <= 0 || rights & bit != 0 { Ok(()) } else { Err(lacks(word, noun, name)) }
}
