//! What topics and ACLs need from a Kafka cluster.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use async_trait::async_trait;

use super::acl_entry::AclEntry;
use super::replicas::{Mover, Partition};
use crate::gate::DeletePermit;
use crate::resource::{ByPath, Cause, ProviderError, Target};
use crate::sync::locked;

#[async_trait]
pub trait KafkaAdmin: Send + Sync {
    fn is_confluent_cloud(&self) -> bool;

    /// One answer for each query, in order. `Ok(None)` only if the cluster says that there is no such topic.
    async fn describe_topics(
        &self,
        queries: &[TopicQuery<'_>],
    ) -> Result<Vec<Result<Option<Topic>, ProviderError>>, ProviderError>;

    /// The names of all topics that the credential may see.
    async fn list_topics(&self) -> Result<Vec<String>, ProviderError>;

    /// Fails with `Cause::Exists` if the name is taken. Returns the topic's id, if the reply has one.
    async fn create_topic(&self, topic: &NewTopic<'_>, mode: Mode) -> Result<Option<String>, ProviderError>;

    /// Whether validations that are made together share a request.
    fn batches_validations(&self) -> bool {
        false
    }

    /// What the validations of creates have shown so far.
    fn foresight(&self) -> Foresight {
        Foresight::default()
    }

    /// By topic, the partitions that are being moved between brokers. None if this API cannot tell.
    async fn moves(&self) -> Result<HashMap<String, Move>, ProviderError> {
        Ok(HashMap::new())
    }

    /// `None` if this API cannot move replicas.
    fn mover(&self) -> Option<&dyn Mover> {
        None
    }

    /// Touches the named keys only. `None` restores the default.
    async fn alter_configs(
        &self,
        topic: &str,
        configs: &[(&str, Option<&str>)],
        mode: Mode,
    ) -> Result<(), ProviderError>;

    /// Succeeds, too, if the topic has that many already.
    async fn grow_partitions(&self, topic: &str, count: u32) -> Result<(), ProviderError>;

    /// Succeeds, too, if this API cannot ask.
    async fn validate_growth(&self, _topic: &str, _count: u32) -> Result<(), ProviderError> {
        Ok(())
    }

    /// Where the API deletes by `id`, a later topic of the same name is left alone.
    async fn delete_topic(&self, topic: &str, id: Option<&str>, _: &DeletePermit) -> Result<(), ProviderError>;

    /// What deleting the topic would cost. `None` if this API cannot tell.
    async fn usage(&self, _topic: &str) -> Result<Option<Usage>, ProviderError> {
        Ok(None)
    }

    async fn list_acls(&self) -> Result<Vec<AclEntry>, ProviderError>;

    /// A second read, with every entry that any of the servers asked has.
    async fn list_acls_again(&self) -> Result<Vec<AclEntry>, ProviderError> {
        self.list_acls().await
    }

    /// Fails with `Cause::Refused` if the cluster is too old for one of the entries.
    async fn validate_acls(&self, _entries: &[AclEntry]) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn create_acls(&self, entries: &[AclEntry]) -> Result<(), ProviderError>;

    async fn delete_acl(&self, entry: &AclEntry, _: &DeletePermit) -> Result<(), ProviderError>;
}

/// Among a connection's clients, if it signs in with a user's name: whom the brokers take it for.
pub struct OwnPrincipal(pub String);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    ValidateOnly,
}

#[derive(Clone, Default)]
pub struct TopicQuery<'a> {
    pub name: &'a str,
    /// The keys whose value matters even when it is a default. Overrides are always reported.
    pub keys: BTreeSet<&'a str>,
    /// An override may be reset, so the defaults that overrides hide are wanted too.
    pub may_reset: bool,
    /// It is recorded, so a list that lacks it may be hiding it, and must be confirmed.
    pub expected: bool,
    /// The id in its record.
    pub id: Option<&'a str>,
    /// An earlier read lacked it, and its record hangs on this one.
    pub confirming: bool,
    /// Its delete has been sent.
    pub deleting: bool,
}

impl<'a> TopicQuery<'a> {
    pub fn of<S>(target: &Target<'a, S>) -> Self {
        let Target { name, id, proven, confirming, deleting, .. } = *target;
        Self { name, keys: BTreeSet::new(), may_reset: false, expected: proven, id, confirming, deleting }
    }

    /// Whether it is the recorded topic, as far as ids tell.
    pub fn means(&self, topic: &Topic) -> bool {
        self.id.zip(topic.id.as_deref()).is_none_or(|(recorded, live)| recorded == live)
    }
}

/// The topics whose delete the cluster has answered in this run.
#[derive(Default)]
pub struct Deleted(Mutex<HashSet<String>>);

impl Deleted {
    pub fn note(&self, topic: &str) {
        locked(&self.0).insert(topic.to_owned());
    }

    /// Whether a record would be dropped on nothing but this read. After a delete, that is so if its reply was lost.
    pub fn needs_proof(&self, query: &TopicQuery) -> bool {
        query.confirming || (query.deleting && !locked(&self.0).contains(query.name))
    }
}

pub fn held_but_unseen() -> ProviderError {
    ProviderError::new(Cause::Busy, "the cluster says that it exists, but the brokers that answer do not show it")
}

#[derive(Default)]
pub struct Topic {
    /// As Kafka's tools print it. Kafka REST and brokers before 2.8 give none.
    pub id: Option<String>,
    pub partitions: u32,
    pub replication_factor: u32,
    /// The overrides, and those of the asked keys that the cluster lists.
    pub configs: ByPath<TopicConfig>,
    /// Its partitions in order, where the API tells.
    pub layout: Vec<Partition>,
    /// The cluster may report an override that equals its default as inherited.
    pub hides_pins: bool,
}

#[derive(Default)]
pub struct TopicConfig {
    /// `None` if the cluster hides it.
    pub value: Option<String>,
    /// Set on the topic, and not inherited from the cluster.
    pub overridden: bool,
    /// What a reset would leave, if the cluster says.
    pub default: Option<String>,
    /// The cluster lets no topic set it.
    pub read_only: bool,
}

/// How a cluster makes a new topic.
#[derive(Clone, Default)]
pub struct Foresight {
    /// Keys that it accepts, and leaves out of the topic's settings.
    pub unlisted: BTreeSet<String>,
    /// Of a topic that names none.
    pub replication_factor: Option<u32>,
}

/// A topic's replication factor on either side of a reassignment.
pub struct Move {
    pub before: u32,
    pub after: u32,
}

/// A broker's setting may be in other units than the topic's key, as `log.retention.hours` is.
pub fn same_unit(setting: &str, key: &str) -> bool {
    setting.rsplit('.').next() == key.rsplit('.').next()
}

#[derive(Clone)]
pub struct Usage {
    /// The span of its offsets, which is more than it holds after compaction or transactions.
    pub records: Result<u64, ProviderError>,
    /// The consumer groups that have a member on it.
    pub groups: Result<BTreeSet<String>, ProviderError>,
    /// The groups that have committed an offset on it, with a member or without.
    pub committed: Result<BTreeSet<String>, ProviderError>,
}

pub struct NewTopic<'a> {
    pub name: &'a str,
    pub partitions: u32,
    pub replication_factor: Option<u32>,
    pub configs: Vec<(&'a str, &'a str)>,
}
