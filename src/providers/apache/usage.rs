//! What a topic holds and who reads it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::{join_all, try_join_all};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::list_groups_response::ListedGroup;
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::messages::metadata_response::MetadataResponseTopic;
use kafka_protocol::messages::{
    BrokerId, ConsumerGroupDescribeRequest, ConsumerProtocolSubscription, DescribeGroupsRequest, GroupId,
    ListGroupsRequest, ListOffsetsRequest, ListOffsetsResponse, OffsetFetchRequest,
};

use super::batch::{Answers, Item};
use super::calls::text;
use super::cluster::{Cluster, Route};
use super::decode::decode;
use super::errors::{of_group, of_read, unanswered};
use super::topics;
use crate::providers::kafka::admin::{Mode, Usage};
use crate::providers::kafka::position::Partition;
use crate::resource::{Cause, ProviderError};

/// In place of a time, these ask for the end and the start of a partition.
pub const LATEST: i64 = -1;
pub const EARLIEST: i64 = -2;
const NOT_A_REPLICA: BrokerId = BrokerId(-1);

type Topics = HashMap<String, MetadataResponseTopic>;
/// By topic and partition.
type Offsets = HashMap<(String, i32), Result<i64, ProviderError>>;
/// A topic, and a group that has a member or offsets on it.
type Reader = (String, String);
/// By topic.
type Groups = HashMap<String, BTreeSet<String>>;

pub struct Inquiry(pub String);

#[async_trait]
impl Item for Inquiry {
    type Answer = Usage;

    async fn send(cluster: &Cluster, inquiries: Vec<Self>, _: Mode) -> Result<Answers<Usage>, ProviderError> {
        let names: Vec<_> = inquiries.iter().map(|inquiry| inquiry.0.as_str()).collect();
        let topics = topics::metadata(cluster, Route::Controller, names.clone().into_iter()).await?;
        let (starts, ends, (active, committed)) =
            tokio::join!(offsets(cluster, &topics, EARLIEST), offsets(cluster, &topics, LATEST), groups(cluster));
        let usage = |name: &str| {
            let groups_of = |groups: &Groups| groups.get(name).cloned().unwrap_or_default();
            Ok(Usage {
                records: topics.get(name).ok_or_else(unanswered).and_then(|topic| records(name, topic, &starts, &ends)),
                groups: active.as_ref().map(groups_of).map_err(ProviderError::clone),
                committed: committed.as_ref().map(groups_of).map_err(ProviderError::clone),
            })
        };
        Ok(names.into_iter().map(usage).collect())
    }
}

fn records(name: &str, topic: &MetadataResponseTopic, starts: &Offsets, ends: &Offsets) -> Result<u64, ProviderError> {
    of_read(topic.error_code, None)?;
    topic.partitions.iter().try_fold(0_u64, |total, partition| {
        let index = partition.partition_index;
        let leaderless = || Err(ProviderError::new(Cause::Unreachable, format!("partition {index} has no leader")));
        let offset = |offsets: &Offsets| offsets.get(&(name.to_owned(), index)).cloned().unwrap_or_else(leaderless);
        Ok(total.saturating_add(offset(ends)?.saturating_sub(offset(starts)?).try_into().unwrap_or(0)))
    })
}

/// Only a partition's leader knows its offsets.
pub async fn offsets(cluster: &Cluster, topics: &Topics, timestamp: i64) -> Offsets {
    let mut led: BTreeMap<BrokerId, BTreeMap<&str, Vec<i32>>> = BTreeMap::new();
    for (name, topic) in topics {
        for partition in topic.partitions.iter().filter(|partition| partition.leader_id.0 >= 0) {
            led.entry(partition.leader_id).or_default().entry(name).or_default().push(partition.partition_index);
        }
    }
    let asking: Vec<_> = led.iter().map(|(leader, led)| offsets_at(cluster, *leader, led, timestamp)).collect();
    join_all(asking).await.into_iter().flatten().collect()
}

async fn offsets_at(cluster: &Cluster, leader: BrokerId, led: &BTreeMap<&str, Vec<i32>>, timestamp: i64) -> Offsets {
    let partition =
        |index: &i32| ListOffsetsPartition::default().with_partition_index(*index).with_timestamp(timestamp);
    let topics = led.iter().map(|(name, indexes)| {
        ListOffsetsTopic::default().with_name(text(name)).with_partitions(indexes.iter().map(partition).collect())
    });
    let request = ListOffsetsRequest::default().with_replica_id(NOT_A_REPLICA).with_topics(topics.collect());
    let mut offsets = Offsets::new();
    match once_it_leads(cluster, leader, &request).await {
        Ok(reply) => {
            for topic in reply.topics {
                offsets.extend(topic.partitions.iter().map(|found| {
                    let offset = of_read(found.error_code, None).map(|()| found.offset);
                    ((topic.name.to_string(), found.partition_index), offset)
                }));
            }
        }
        Err(error) => {
            for (name, indexes) in led {
                offsets.extend(indexes.iter().map(|index| (((*name).to_owned(), *index), Err(error.clone()))));
            }
        }
    }
    offsets
}

/// Metadata names a new partition's leader a moment before that broker has taken it up.
async fn once_it_leads(
    cluster: &Cluster,
    leader: BrokerId,
    request: &ListOffsetsRequest,
) -> Result<ListOffsetsResponse, ProviderError> {
    let early = [ResponseError::NotLeaderOrFollower, ResponseError::OffsetNotAvailable].map(|error| error.code());
    let mut delays = [50, 100, 200, 400, 800, 1600].map(Duration::from_millis).into_iter();
    loop {
        let reply = cluster.read(Route::Broker(leader), request).await?;
        let is_early = reply.topics.iter().flat_map(|topic| &topic.partitions).any(|it| early.contains(&it.error_code));
        match delays.next().filter(|_| is_early) {
            Some(delay) => cluster.sleep(delay).await?,
            None => return Ok(reply),
        }
    }
}

/// By topic, the groups that are active on it, and those that have offsets on it.
async fn groups(cluster: &Cluster) -> (Result<Groups, ProviderError>, Result<Groups, ProviderError>) {
    let listing: Vec<_> = cluster.brokers().into_iter().map(|id| groups_at(cluster, Route::Broker(id))).collect();
    let listed = match try_join_all(listing).await {
        Ok(listed) => listed,
        Err(error) => return (Err(error.clone()), Err(error)),
    };
    let (mut active, mut committed) = (Vec::new(), Vec::new());
    for (broker, groups) in &listed {
        active.push(readers_at(cluster, *broker, groups));
        // A group of Connect's workers, or a share group, commits no offsets.
        let may_commit = |group: &&ListedGroup| matches!(group.protocol_type.as_str(), "" | "consumer" | "streams");
        committed.extend(groups.iter().filter(may_commit).map(|group| commits(cluster, *broker, &group.group_id)));
    }
    let (active, committed) = tokio::join!(try_join_all(active), try_join_all(committed));
    (active.map(by_topic), committed.map(by_topic))
}

fn by_topic(readers: Vec<Vec<Reader>>) -> Groups {
    let mut groups = Groups::new();
    for (topic, group) in readers.into_iter().flatten() {
        groups.entry(topic).or_default().insert(group);
    }
    groups
}

/// Each broker knows the groups that it coordinates.
async fn groups_at(cluster: &Cluster, broker: Route) -> Result<(Route, Vec<ListedGroup>), ProviderError> {
    let listed = cluster.read(broker, &ListGroupsRequest::default()).await?;
    of_read(listed.error_code, None).map(|()| (broker, listed.groups))
}

/// One request has a group's offsets on all topics.
pub async fn committed(
    cluster: &Cluster,
    coordinator: Route,
    group: &str,
) -> Result<BTreeMap<Partition, i64>, ProviderError> {
    let request = OffsetFetchRequest::default().with_group_id(text(group)).with_topics(None);
    let reply = cluster.read(coordinator, &request).await?;
    if reply.error_code != ResponseError::GroupIdNotFound.code() {
        of_group(reply.error_code, "describe", group, None)?;
    }
    let mut offsets = BTreeMap::new();
    for topic in &reply.topics {
        for partition in &topic.partitions {
            of_group(partition.error_code, "describe", group, Some(topic.name.as_str()))?;
            if partition.committed_offset >= 0 {
                offsets.insert((topic.name.to_string(), partition.partition_index), partition.committed_offset);
            }
        }
    }
    Ok(offsets)
}

async fn commits(cluster: &Cluster, broker: Route, group: &str) -> Result<Vec<Reader>, ProviderError> {
    Ok(committed(cluster, broker, group).await?.into_keys().map(|(topic, _)| (topic, group.to_owned())).collect())
}

async fn readers_at(cluster: &Cluster, broker: Route, groups: &[ListedGroup]) -> Result<Vec<Reader>, ProviderError> {
    let (mut classic, mut modern) = (Vec::new(), Vec::new());
    for group in groups {
        if group.protocol_type.as_str() == "consumer" && !matches!(group.group_state.as_str(), "Empty" | "Dead") {
            if group.group_type.eq_ignore_ascii_case("consumer") { &mut modern } else { &mut classic }
                .push(group.group_id.clone());
        }
    }
    let mut readers = Vec::new();
    if !classic.is_empty() {
        readers.extend(classic_readers(cluster, broker, classic).await?);
    }
    if !modern.is_empty() {
        readers.extend(modern_readers(cluster, broker, modern).await?);
    }
    Ok(readers)
}

async fn classic_readers(cluster: &Cluster, broker: Route, groups: Vec<GroupId>) -> Result<Vec<Reader>, ProviderError> {
    let mut readers = Vec::new();
    for group in cluster.read(broker, &DescribeGroupsRequest::default().with_groups(groups)).await?.groups {
        of_read(group.error_code, None)?;
        for member in group.members {
            let topics = subscription(&member.member_metadata).ok_or_else(|| {
                let name = group.group_id.as_str();
                ProviderError::new(
                    Cause::Unreachable,
                    format!("the group {name} is rebalancing, and does not say what it reads"),
                )
            })?;
            readers.extend(topics.into_iter().map(|topic| (topic, group.group_id.to_string())));
        }
    }
    Ok(readers)
}

/// The topics in a member's metadata. After two bytes of version, every version begins as the first does.
fn subscription(metadata: &[u8]) -> Option<Vec<String>> {
    let subscription: ConsumerProtocolSubscription = decode(&mut metadata.get(2..)?.to_vec().into(), 0)?;
    Some(subscription.topics.iter().map(ToString::to_string).collect())
}

/// Groups of the consumer protocol that came with Kafka 4.
async fn modern_readers(cluster: &Cluster, broker: Route, groups: Vec<GroupId>) -> Result<Vec<Reader>, ProviderError> {
    let mut readers = Vec::new();
    for group in cluster.read(broker, &ConsumerGroupDescribeRequest::default().with_group_ids(groups)).await?.groups {
        of_read(group.error_code, group.error_message.as_ref())?;
        for member in &group.members {
            let assigned = member.assignment.topic_partitions.iter().map(|assigned| &assigned.topic_name);
            let topics = member.subscribed_topic_names.iter().chain(assigned);
            readers.extend(topics.map(|topic| (topic.to_string(), group.group_id.to_string())));
        }
    }
    Ok(readers)
}
