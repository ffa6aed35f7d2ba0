//! Reading and changing topics.

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use kafka_protocol::ResponseError as Code;
use kafka_protocol::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_protocol::messages::create_topics_request::{CreatableTopic, CreatableTopicConfig};
use kafka_protocol::messages::delete_topics_request::DeleteTopicState;
use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::{DescribeConfigsResourceResult, DescribeConfigsResult};
use kafka_protocol::messages::incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig};
use kafka_protocol::messages::metadata_response::MetadataResponseTopic;
use kafka_protocol::messages::{
    BrokerId, CreatePartitionsRequest, CreateTopicsRequest, DeleteTopicsRequest, DescribeConfigsRequest,
    IncrementalAlterConfigsRequest,
};
use kafka_protocol::protocol::StrBytes;

use super::batch::{Answers, Item, in_order};
use super::calls::{metadata_of, metadata_of_all, text};
use super::cluster::{Cluster, Route};
use super::errors::{is_unknown_topic, needing, of_read, of_write, unanswered};
use crate::providers::kafka::admin::{Mode, NewTopic, Topic, TopicConfig, TopicQuery, same_unit};
use crate::providers::kafka::replicas::{Broker, Partition};
use crate::resource::{Cause, ProviderError};

/// The configs of this many topics make a reply of some 2 MB, and a broker works on several replies at once.
pub const TOPICS_PER_READ: usize = 500;
const TOPIC_RESOURCE: i8 = 2;
const SET_ON_TOPIC: i8 = 1;
const SET: i8 = 0;
const RESET: i8 = 1;
const CLUSTER_DEFAULT: i16 = -1;

/// As Kafka's tools print it. Zero stands for none.
pub fn id_text(id: &[u8; 16]) -> Option<String> {
    (*id != [0; 16]).then(|| BASE64_URL_SAFE_NO_PAD.encode(id))
}

pub async fn list(cluster: &Cluster) -> Result<Vec<String>, ProviderError> {
    let topics = cluster.read(Route::Controller, &metadata_of_all()).await?.topics.into_iter();
    Ok(topics.filter_map(|topic| Some(topic.name?.to_string())).collect())
}

/// Asked by name, a broker tells a hidden topic from an absent one. A list would leave both out.
pub async fn metadata(
    cluster: &Cluster,
    route: Route,
    names: impl Iterator<Item = &str>,
) -> Result<HashMap<String, MetadataResponseTopic>, ProviderError> {
    let request = metadata_of(names);
    let topics = cluster.read(route, &request).await?.topics.into_iter();
    Ok(topics.filter_map(|topic| Some((topic.name.as_ref()?.to_string(), topic))).collect())
}

pub async fn describe(
    cluster: &Cluster,
    route: Route,
    queries: &[TopicQuery<'_>],
) -> Result<Answers<Option<Topic>>, ProviderError> {
    let resource = |query: &TopicQuery| {
        DescribeConfigsResource::default()
            .with_resource_type(TOPIC_RESOURCE)
            .with_resource_name(text(query.name))
            .with_configuration_keys(None)
    };
    let request = DescribeConfigsRequest::default()
        .with_resources(queries.iter().map(resource).collect())
        // They nearly double the reply.
        .with_include_synonyms(queries.iter().any(|query| query.may_reset));
    let names: Vec<_> = queries.iter().map(|query| query.name).collect();
    let (topics, configs) =
        tokio::try_join!(metadata(cluster, route, names.into_iter()), cluster.read(route, &request))?;
    let configs: HashMap<_, _> = configs.results.iter().map(|result| (result.resource_name.as_str(), result)).collect();
    let read = |query: &TopicQuery| match topics.get(query.name).zip(configs.get(query.name)) {
        Some((topic, configs)) => to_topic(query, topic, configs),
        None => Err(unanswered().because(Cause::Unreachable)),
    };
    Ok(queries.iter().map(read).collect())
}

fn to_topic(
    query: &TopicQuery,
    topic: &MetadataResponseTopic,
    configs: &DescribeConfigsResult,
) -> Result<Option<Topic>, ProviderError> {
    if is_unknown_topic(topic.error_code) || is_unknown_topic(configs.error_code) {
        return Ok(None);
    }
    of_read(topic.error_code, None).map_err(needing("grant it `describe` and `describe_configs`"))?;
    of_read(configs.error_code, configs.error_message.as_ref()).map_err(needing("grant it `describe_configs`"))?;
    let wanted = configs
        .configs
        .iter()
        .filter(|config| config.config_source == SET_ON_TOPIC || query.keys.contains(config.name.as_str()));
    // While a partition is being moved, it lists its old replicas and its new ones.
    let replicas = topic.partitions.iter().map(|partition| partition.replica_nodes.len()).min();
    let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    Ok(Some(Topic {
        id: id_text(topic.topic_id.as_bytes()),
        partitions: count(topic.partitions.len()),
        replication_factor: count(replicas.unwrap_or(0)),
        configs: wanted.map(|config| (config.name.to_string(), to_config(config))).collect(),
        layout: layout(topic),
        hides_pins: configs.configs.iter().any(|config| config.name.starts_with("redpanda.")),
    }))
}

/// In the order of their numbers.
pub fn layout(topic: &MetadataResponseTopic) -> Vec<Partition> {
    let partitions = topic.partitions.iter().map(|it| Partition {
        index: it.partition_index,
        leader: Some(it.leader_id.0).filter(|leader| *leader >= 0),
        replicas: numbers(&it.replica_nodes),
        in_sync: numbers(&it.isr_nodes),
    });
    let mut partitions: Vec<_> = partitions.collect();
    partitions.sort_unstable_by_key(|partition| partition.index);
    partitions
}

pub fn numbers(brokers: &[BrokerId]) -> Vec<Broker> {
    brokers.iter().map(|broker| broker.0).collect()
}

fn to_config(config: &DescribeConfigsResourceResult) -> TopicConfig {
    let fallback = config.synonyms.iter().find(|synonym| synonym.source != SET_ON_TOPIC);
    let fallback = fallback.filter(|synonym| same_unit(&synonym.name, &config.name));
    TopicConfig {
        value: config.value.as_ref().filter(|_| !config.is_sensitive).map(ToString::to_string),
        overridden: config.config_source == SET_ON_TOPIC,
        default: fallback.and_then(|synonym| synonym.value.as_ref()).map(ToString::to_string),
        read_only: config.read_only,
    }
}

pub fn creation(topic: &NewTopic) -> CreatableTopic {
    let config = |(key, value): &(&str, &str)| {
        CreatableTopicConfig::default().with_name(text(key)).with_value(Some(text(value)))
    };
    let factor = topic.replication_factor.map_or(CLUSTER_DEFAULT, |factor| factor.try_into().unwrap_or(i16::MAX));
    CreatableTopic::default()
        .with_name(text(topic.name))
        .with_num_partitions(topic.partitions.try_into().unwrap_or(i32::MAX))
        .with_replication_factor(factor)
        .with_configs(topic.configs.iter().map(config).collect())
}

/// What the controller says of a topic that it has made, or would make.
#[derive(Clone)]
pub struct Made {
    pub id: Option<String>,
    pub replication_factor: Option<u32>,
    /// Empty unless it was a validation, by a principal that may see them.
    pub keys: Vec<StrBytes>,
}

#[async_trait]
impl Item for CreatableTopic {
    type Answer = Made;

    fn records(&self) -> usize {
        1 + self.num_partitions.unsigned_abs() as usize + self.configs.len()
    }

    async fn send(cluster: &Cluster, topics: Vec<Self>, mode: Mode) -> Result<Answers<Self::Answer>, ProviderError> {
        let request = CreateTopicsRequest::default()
            .with_topics(topics)
            .with_timeout_ms(cluster.timeout_ms())
            .with_validate_only(mode == Mode::ValidateOnly);
        let results = cluster.change(&request, mode).await?.topics;
        if let Some(made) = results.iter().rfind(|topic| mode == Mode::Write && topic.error_code == 0) {
            catch_up(cluster, &made.name).await;
        }
        let answered = results.iter().map(|topic| {
            let outcome = of_write(topic.error_code, topic.error_message.as_ref());
            (
                topic.name.as_str(),
                outcome.map(|()| Made {
                    id: id_text(topic.topic_id.as_bytes()),
                    replication_factor: topic.replication_factor.try_into().ok().filter(|factor| *factor > 0),
                    keys: topic
                        .configs
                        .iter()
                        .flatten()
                        .filter(|_| mode == Mode::ValidateOnly)
                        .map(|it| it.name.clone())
                        .collect(),
                }),
            )
        });
        Ok(in_order(request.topics.iter().map(|topic| topic.name.as_str()), answered))
    }
}

/// ZooKeeper holds on to a deleted topic's name until every replica is gone, though no broker lists the topic.
pub async fn explain_taken_name(cluster: &Cluster, name: &str, error: ProviderError) -> ProviderError {
    if error.cause != Cause::Exists || !cluster.has_zookeeper() {
        return error;
    }
    match metadata(cluster, Route::Controller, std::iter::once(name)).await {
        Ok(topics) if topics.values().any(|topic| is_unknown_topic(topic.error_code)) => ProviderError::new(
            Cause::Busy,
            "a topic of this name is marked for deletion, which ends once every broker that held it is up",
        ),
        _ => error,
    }
}

/// The controller answers a moment before the broker has heard. Asking about one topic is far
/// cheaper than reading all of them back too early. If it takes longer, the wait policy takes over.
async fn catch_up(cluster: &Cluster, name: &str) {
    let unheard_of =
        |topics: HashMap<_, MetadataResponseTopic>| topics.values().any(|topic| is_unknown_topic(topic.error_code));
    let asking = async {
        while metadata(cluster, Route::Controller, std::iter::once(name)).await.is_ok_and(unheard_of) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_millis(250), asking).await.ok();
}

pub fn alteration(topic: &str, configs: &[(&str, Option<&str>)]) -> AlterConfigsResource {
    let config = |(key, value): &(&str, Option<&str>)| {
        AlterableConfig::default()
            .with_name(text(key))
            .with_config_operation(if value.is_some() { SET } else { RESET })
            .with_value(value.map(text))
    };
    AlterConfigsResource::default()
        .with_resource_type(TOPIC_RESOURCE)
        .with_resource_name(text(topic))
        .with_configs(configs.iter().map(config).collect())
}

#[async_trait]
impl Item for AlterConfigsResource {
    type Answer = ();

    fn records(&self) -> usize {
        self.configs.len()
    }

    async fn send(cluster: &Cluster, topics: Vec<Self>, mode: Mode) -> Result<Answers<()>, ProviderError> {
        let request = IncrementalAlterConfigsRequest::default()
            .with_resources(topics)
            .with_validate_only(mode == Mode::ValidateOnly);
        let results = cluster.change(&request, mode).await?.responses;
        Ok(in_order(
            request.resources.iter().map(|topic| topic.resource_name.as_str()),
            results
                .iter()
                .map(|topic| (topic.resource_name.as_str(), of_write(topic.error_code, topic.error_message.as_ref()))),
        ))
    }
}

pub fn growth(topic: &str, count: u32) -> CreatePartitionsTopic {
    CreatePartitionsTopic::default()
        .with_name(text(topic))
        .with_count(count.try_into().unwrap_or(i32::MAX))
        .with_assignments(None)
}

#[async_trait]
impl Item for CreatePartitionsTopic {
    type Answer = ();

    fn records(&self) -> usize {
        self.count.unsigned_abs() as usize
    }

    async fn send(cluster: &Cluster, topics: Vec<Self>, mode: Mode) -> Result<Answers<()>, ProviderError> {
        let request = CreatePartitionsRequest::default()
            .with_topics(topics)
            .with_timeout_ms(cluster.timeout_ms())
            .with_validate_only(mode == Mode::ValidateOnly);
        let results = cluster.change(&request, mode).await?.results;
        let answered = results.iter().map(|topic| match &topic.error_message {
            Some(message) if message.starts_with("Topic already has") => (topic.name.as_str(), Ok(())),
            message => (topic.name.as_str(), of_write(topic.error_code, message.as_ref())),
        });
        Ok(in_order(request.topics.iter().map(|topic| topic.name.as_str()), answered))
    }
}

/// Has the name and the id. The version that the broker speaks decides which of them is sent.
pub fn deletion(topic: &str, id: Option<&str>) -> Result<DeleteTopicState, ProviderError> {
    let named = DeleteTopicState::default().with_name(Some(text(topic)));
    let Some(id) = id else { return Ok(named) };
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(id).unwrap_or_default();
    let parsed = bytes.try_into().map_err(|_| ProviderError::refused(format!("`{id}` is no topic id")))?;
    Ok(named.with_topic_id(parsed))
}

#[async_trait]
impl Item for DeleteTopicState {
    type Answer = ();

    async fn send(cluster: &Cluster, topics: Vec<Self>, mode: Mode) -> Result<Answers<()>, ProviderError> {
        let request = DeleteTopicsRequest::default().with_topics(topics).with_timeout_ms(cluster.timeout_ms());
        let results = cluster.change(&request, mode).await?.responses;
        let by_id = request.topics.iter().filter(|topic| !topic.topic_id.is_nil());
        let names: HashMap<_, _> = by_id.map(|topic| (topic.topic_id, &topic.name)).collect();
        let answered = results.iter().filter_map(|topic| {
            let gone = is_unknown_topic(topic.error_code) || topic.error_code == Code::UnknownTopicId.code();
            let outcome = if gone { Ok(()) } else { of_write(topic.error_code, topic.error_message.as_ref()) };
            Some((names.get(&topic.topic_id).copied().unwrap_or(&topic.name).as_ref()?.as_str(), outcome))
        });
        Ok(in_order(request.topics.iter().map(|topic| topic.name.as_ref().map_or("", |name| name.as_str())), answered))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::apache::calls::Call;

    const ID: &str = "qz0HDEV-Qz2B5aPFpcWQJQ";

    #[test]
    fn a_delete_goes_by_id_alone_where_the_broker_can_and_else_by_name() {
        let both = vec![deletion("a", Some(ID)).unwrap(), deletion("b", None).unwrap()];
        let request = DeleteTopicsRequest::default().with_topics(both);
        let sent =
            request.in_version(6).unwrap().topics.into_iter().map(|it| (it.name, id_text(it.topic_id.as_bytes())));
        assert_eq!(sent.collect::<Vec<_>>(), [(None, Some(ID.to_owned())), (Some(text("b")), None)]);
        assert_eq!(
            request.in_version(5),
            Some(DeleteTopicsRequest::default().with_topic_names(vec![text("a"), text("b")]))
        );
    }
}
