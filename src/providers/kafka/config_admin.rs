//! What `KafkaClusterConfig` needs of a cluster. A `broker` of `None` is the cluster as a whole.

use std::collections::BTreeMap;

use async_trait::async_trait;

use crate::resource::ProviderError;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Broker,
    Cluster,
    /// A broker's file, or Kafka's default.
    Static,
}

#[derive(Clone)]
pub struct Setting {
    /// `None` if the server hides it.
    pub value: Option<String>,
    pub source: Source,
    /// Apache Kafka says so too of the keys of a listener or a plugin, which can be set.
    pub read_only: bool,
}

pub type Settings = BTreeMap<String, Setting>;

/// `None` removes the key.
pub type Alteration<'a> = (&'a str, Option<&'a str>);

#[async_trait]
pub trait ConfigAdmin: Send + Sync {
    /// As on Confluent Cloud, whose brokers are not the user's.
    fn is_hosted(&self) -> bool;

    /// Those that are up.
    async fn broker_ids(&self) -> Result<Vec<u32>, ProviderError>;

    /// Those that hold replicas and are not up, if this API can tell.
    async fn stopped_brokers(&self) -> Result<Vec<u32>, ProviderError> {
        Ok(Vec::new())
    }

    /// A broker lists every key that it knows, and the cluster those that are set. `widely` adds what a few other
    /// brokers know of the cluster.
    async fn settings(&self, broker: Option<u32>, widely: bool) -> Result<Settings, ProviderError>;

    /// Changes nothing. `None` if the server cannot be asked.
    async fn validate_settings(
        &self,
        broker: Option<u32>,
        changes: &[Alteration<'_>],
    ) -> Option<Result<(), ProviderError>>;

    async fn alter_settings(&self, broker: Option<u32>, changes: &[Alteration<'_>]) -> Result<(), ProviderError>;
}

pub fn no_such_broker(id: u32, up: &[u32]) -> ProviderError {
    let up = Vec::from_iter(up.iter().map(u32::to_string)).join(", ");
    ProviderError::refused(format!("the broker {id} is not among those that are up ({up})"))
        .advising("start it or correct `broker`; if it is gone for good, `reconcile state forget` drops its record")
}
