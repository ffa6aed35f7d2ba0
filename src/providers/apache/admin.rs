//! Topics and ACLs over Kafka's admin protocol.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::future::{join_all, try_join_all};
use kafka_protocol::messages::create_acls_request::AclCreation;
use kafka_protocol::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_protocol::messages::create_topics_request::CreatableTopic;
use kafka_protocol::messages::delete_acls_request::DeleteAclsFilter;
use kafka_protocol::messages::delete_topics_request::DeleteTopicState;
use kafka_protocol::messages::incremental_alter_configs_request::AlterConfigsResource;

use super::batch::{Answers, Batcher, Checkable};
use super::cluster::{Cluster, Route};
use super::moves::Moves;
use super::{absence, acls, topics, usage};
use crate::gate::DeletePermit;
use crate::providers::kafka::acl_entry::AclEntry;
use crate::providers::kafka::admin::{Deleted, Foresight, KafkaAdmin, Mode, Move, NewTopic, Topic, TopicQuery, Usage};
use crate::providers::kafka::replicas::Mover;
use crate::resource::{Cause, ProviderError};
use crate::sync::locked;

/// A controller lays out each partition before it answers, even in a validation.
const MOST_PARTITIONS_TO_VALIDATE: u32 = 10_000;

pub struct Admin {
    cluster: Arc<Cluster>,
    creations: Checkable<CreatableTopic>,
    alterations: Checkable<AlterConfigsResource>,
    growths: Checkable<CreatePartitionsTopic>,
    foresight: Mutex<Foresight>,
    deletions: Batcher<DeleteTopicState>,
    deleted: Deleted,
    grants: Batcher<AclCreation>,
    revocations: Batcher<DeleteAclsFilter>,
    inquiries: Batcher<usage::Inquiry>,
    moves: Moves,
}

impl Admin {
    pub fn new(cluster: Arc<Cluster>) -> Self {
        Self {
            creations: Checkable::new(&cluster),
            alterations: Checkable::new(&cluster),
            growths: Checkable::new(&cluster),
            foresight: Mutex::default(),
            deletions: Batcher::new(&cluster, Mode::Write),
            deleted: Deleted::default(),
            grants: Batcher::new(&cluster, Mode::Write),
            revocations: Batcher::new(&cluster, Mode::Write),
            inquiries: Batcher::new(&cluster, Mode::ValidateOnly),
            moves: Moves::new(&cluster),
            cluster,
        }
    }

    async fn describe_some(&self, queries: &[TopicQuery<'_>]) -> Result<Answers<Option<Topic>>, ProviderError> {
        let mut topics = topics::describe(&self.cluster, Route::Controller, queries).await?;
        let is_lacking = |query: &TopicQuery, topic: &Option<Topic>| topic.as_ref().is_none_or(|it| !query.means(it));
        let (doubted, reads): (Vec<_>, Vec<_>) = queries
            .iter()
            .zip(&mut topics)
            .filter(|(query, read)| {
                read.as_ref().is_ok_and(|it| is_lacking(query, it)) && self.deleted.needs_proof(query)
            })
            .map(|(query, read)| (query.clone(), read))
            .unzip();
        if !doubted.is_empty() {
            let confirmed = absence::confirm(&self.cluster, &doubted).await?;
            reads.into_iter().zip(confirmed).for_each(|(read, confirmed)| *read = confirmed);
        }
        Ok(topics)
    }
}

#[async_trait]
impl KafkaAdmin for Admin {
    fn is_confluent_cloud(&self) -> bool {
        self.cluster.is_confluent_cloud()
    }

    async fn describe_topics(
        &self,
        queries: &[TopicQuery<'_>],
    ) -> Result<Vec<Result<Option<Topic>, ProviderError>>, ProviderError> {
        let reads: Vec<_> = queries.chunks(topics::TOPICS_PER_READ).map(|some| self.describe_some(some)).collect();
        let topics: Vec<_> = try_join_all(reads).await?.into_iter().flatten().collect();
        // A broker shows a second batch of topics only once it has made the logs of the first, which takes seconds.
        self.creations.writes.expect(topics.iter().filter(|topic| matches!(topic, Ok(None))).count());
        Ok(topics)
    }

    async fn list_topics(&self) -> Result<Vec<String>, ProviderError> {
        topics::list(&self.cluster).await
    }

    async fn create_topic(&self, topic: &NewTopic<'_>, mode: Mode) -> Result<Option<String>, ProviderError> {
        let made = match self.creations.submit(topics::creation(topic), mode).await {
            Err(error) if mode == Mode::Write => {
                Err(topics::explain_taken_name(&self.cluster, topic.name, error).await)
            }
            made => made,
        }?;
        let mut foresight = locked(&self.foresight);
        if topic.replication_factor.is_none() {
            foresight.replication_factor = made.replication_factor;
        }
        let is_unlisted = |key: &&str| !made.keys.is_empty() && made.keys.iter().all(|listed| listed.as_str() != *key);
        foresight.unlisted.extend(topic.configs.iter().map(|(key, _)| *key).filter(is_unlisted).map(String::from));
        Ok(made.id)
    }

    fn foresight(&self) -> Foresight {
        locked(&self.foresight).clone()
    }

    async fn moves(&self) -> Result<HashMap<String, Move>, ProviderError> {
        self.moves.factors().await
    }

    fn mover(&self) -> Option<&dyn Mover> {
        (!self.is_confluent_cloud()).then_some(&self.moves)
    }

    fn batches_validations(&self) -> bool {
        true
    }

    async fn alter_configs(
        &self,
        topic: &str,
        configs: &[(&str, Option<&str>)],
        mode: Mode,
    ) -> Result<(), ProviderError> {
        self.alterations.submit(topics::alteration(topic, configs), mode).await
    }

    async fn grow_partitions(&self, topic: &str, count: u32) -> Result<(), ProviderError> {
        self.growths.submit(topics::growth(topic, count), Mode::Write).await
    }

    async fn validate_growth(&self, topic: &str, count: u32) -> Result<(), ProviderError> {
        if count > MOST_PARTITIONS_TO_VALIDATE {
            return Err(ProviderError::new(Cause::Busy, "so many partitions would strain the controller to ask about"));
        }
        self.growths.submit(topics::growth(topic, count), Mode::ValidateOnly).await
    }

    async fn delete_topic(&self, topic: &str, id: Option<&str>, _: &DeletePermit) -> Result<(), ProviderError> {
        self.deletions.submit(topics::deletion(topic, id)?).await.inspect(|()| self.deleted.note(topic))
    }

    async fn usage(&self, topic: &str) -> Result<Option<Usage>, ProviderError> {
        self.inquiries.submit(usage::Inquiry(topic.to_owned())).await.map(Some)
    }

    async fn list_acls(&self) -> Result<Vec<AclEntry>, ProviderError> {
        acls::list(&self.cluster, Route::Controller).await
    }

    async fn list_acls_again(&self) -> Result<Vec<AclEntry>, ProviderError> {
        acls::list_widely(&self.cluster).await
    }

    async fn validate_acls(&self, entries: &[AclEntry]) -> Result<(), ProviderError> {
        acls::check_supported(&self.cluster, entries).await
    }

    async fn create_acls(&self, entries: &[AclEntry]) -> Result<(), ProviderError> {
        let creations = entries.iter().map(acls::creation).collect::<Result<Vec<_>, _>>()?;
        let answers = join_all(creations.into_iter().map(|creation| self.grants.submit(creation))).await;
        // Where some entries may have landed, this is no clean refusal.
        let partly =
            answers.iter().any(|answer| answer.as_ref().err().is_none_or(|error| error.cause == Cause::OutcomeUnknown));
        let all = answers.into_iter().collect::<Result<(), _>>();
        all.map_err(|error| if partly { error.because(Cause::OutcomeUnknown) } else { error })
    }

    async fn delete_acl(&self, entry: &AclEntry, _: &DeletePermit) -> Result<(), ProviderError> {
        self.revocations.submit(acls::filter(entry)?).await
    }
}
