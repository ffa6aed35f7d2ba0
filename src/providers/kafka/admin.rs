//! What topics and ACLs need from a Kafka cluster.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;

use super::acl_entry::AclEntry;
use crate::gate::DeletePermit;
use crate::resource::ProviderError;

#[async_trait]
pub trait KafkaAdmin: Send + Sync {
    /// One answer for each query, in order. `Ok(None)` only if the cluster says that there is no such topic.
    async fn describe_topics(
        &self,
        queries: &[TopicQuery<'_>],
    ) -> Result<Vec<Result<Option<Topic>, ProviderError>>, ProviderError>;

    /// The names of all topics that the credential may see.
    async fn list_topics(&self) -> Result<Vec<String>, ProviderError>;

    /// Fails with `Cause::Exists` if the name is taken.
    async fn create_topic(&self, topic: &NewTopic<'_>, mode: Mode) -> Result<(), ProviderError>;

    /// Touches the named keys only. `None` restores the default.
    async fn alter_configs(
        &self,
        topic: &str,
        configs: &[(&str, Option<&str>)],
        mode: Mode,
    ) -> Result<(), ProviderError>;

    /// Succeeds, too, if the topic has that many already.
    async fn grow_partitions(&self, topic: &str, count: u32) -> Result<(), ProviderError>;

    async fn delete_topic(&self, topic: &str, _: &DeletePermit) -> Result<(), ProviderError>;

    /// What deleting the topic would cost. `None` if this API cannot tell.
    async fn usage(&self, _topic: &str) -> Result<Option<Usage>, ProviderError> {
        Ok(None)
    }

    async fn list_acls(&self) -> Result<Vec<AclEntry>, ProviderError>;

    async fn create_acls(&self, entries: &[AclEntry]) -> Result<(), ProviderError>;

    async fn delete_acl(&self, entry: &AclEntry, _: &DeletePermit) -> Result<(), ProviderError>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    ValidateOnly,
}

pub struct TopicQuery<'a> {
    pub name: &'a str,
    /// The keys whose value matters even when it is a default. Overrides are always reported.
    pub keys: BTreeSet<&'a str>,
    /// It is recorded, so a list that lacks it may be hiding it, and must be confirmed.
    pub expected: bool,
}

pub struct Topic {
    pub partitions: u32,
    pub replication_factor: u32,
    pub configs: BTreeMap<String, TopicConfig>,
}

pub struct TopicConfig {
    /// `None` if the cluster hides it.
    pub value: Option<String>,
    /// Set on the topic, and not inherited from the cluster.
    pub overridden: bool,
    /// What a reset would leave, if the cluster says.
    pub default: Option<String>,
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
}

pub struct NewTopic<'a> {
    pub name: &'a str,
    pub partitions: u32,
    pub replication_factor: Option<u32>,
    pub configs: Vec<(&'a str, &'a str)>,
}
