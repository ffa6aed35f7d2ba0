//! What `KafkaQuota` needs of a cluster.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::admin::Mode;
use crate::resource::ProviderError;

/// Stands for all who have no quota of their own.
pub const DEFAULT: &str = "<default>";

/// Whom a quota is for: Kafka's types of entity, each with a name or with `None` for the default.
pub type Entity = BTreeMap<String, Option<String>>;

/// By Kafka's keys.
pub type Limits = BTreeMap<String, f64>;

#[async_trait]
pub trait QuotaAdmin: Send + Sync {
    /// Whether the cluster lets clients see its quotas at all.
    async fn has_quotas(&self) -> Result<bool, ProviderError>;

    /// All of them, in one request. `widely` adds what a few other brokers know.
    async fn quotas(&self, widely: bool) -> Result<BTreeMap<Entity, Limits>, ProviderError>;

    /// `None` removes a limit. Other limits of the entity stay.
    async fn alter_quota(
        &self,
        entity: &Entity,
        limits: &[(&str, Option<f64>)],
        mode: Mode,
    ) -> Result<(), ProviderError>;
}
