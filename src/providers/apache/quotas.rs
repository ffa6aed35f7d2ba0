//! Reading and changing client quotas.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use kafka_protocol::messages::alter_client_quotas_request::{EntityData, EntryData, OpData};
use kafka_protocol::messages::{AlterClientQuotasRequest, DescribeClientQuotasRequest};
use kafka_protocol::protocol::StrBytes;

use super::batch::{Answers, Checkable, Item};
use super::calls::text;
use super::cluster::Cluster;
use super::cluster_wide::{self, ALTER_CONFIGS, DESCRIBE_CONFIGS};
use super::errors::{needing, of_read, of_write, unanswered};
use crate::providers::kafka::admin::Mode;
use crate::providers::kafka::quota_admin::{Entity, Limits, QuotaAdmin};
use crate::resource::ProviderError;

pub struct Quotas {
    cluster: Arc<Cluster>,
    alterations: Checkable<EntryData>,
}

impl Quotas {
    pub fn new(cluster: &Arc<Cluster>) -> Self {
        Self { cluster: Arc::clone(cluster), alterations: Checkable::new(cluster) }
    }
}

fn part(entity_type: &StrBytes, name: &Option<StrBytes>) -> (String, Option<String>) {
    (entity_type.to_string(), name.as_ref().map(ToString::to_string))
}

#[async_trait]
impl QuotaAdmin for Quotas {
    async fn has_quotas(&self) -> Result<bool, ProviderError> {
        cluster_wide::serves::<DescribeClientQuotasRequest>(&self.cluster).await
    }

    /// A filter with no component matches every entity.
    async fn quotas(&self, widely: bool) -> Result<BTreeMap<Entity, Limits>, ProviderError> {
        let mut quotas = BTreeMap::<Entity, Limits>::new();
        for reply in cluster_wide::read(&self.cluster, &DescribeClientQuotasRequest::default(), widely).await? {
            of_read(reply.error_code, reply.error_message.as_ref()).map_err(needing(DESCRIBE_CONFIGS))?;
            for entry in reply.entries.iter().flatten() {
                let entity = entry.entity.iter().map(|it| part(&it.entity_type, &it.entity_name)).collect();
                let limits = quotas.entry(entity).or_default();
                entry.values.iter().for_each(|limit| _ = limits.entry(limit.key.to_string()).or_insert(limit.value));
            }
        }
        Ok(quotas)
    }

    async fn alter_quota(
        &self,
        entity: &Entity,
        limits: &[(&str, Option<f64>)],
        mode: Mode,
    ) -> Result<(), ProviderError> {
        let parts = entity.iter().map(|(entity_type, name)| {
            EntityData::default().with_entity_type(text(entity_type)).with_entity_name(name.as_deref().map(text))
        });
        let ops = limits.iter().map(|(key, amount)| {
            OpData::default().with_key(text(key)).with_value(amount.unwrap_or_default()).with_remove(amount.is_none())
        });
        let entry = EntryData::default().with_entity(parts.collect()).with_ops(ops.collect());
        self.alterations.submit(entry, mode).await
    }
}

#[async_trait]
impl Item for EntryData {
    type Answer = ();

    fn records(&self) -> usize {
        self.ops.len()
    }

    async fn send(cluster: &Cluster, entries: Vec<Self>, mode: Mode) -> Result<Answers<()>, ProviderError> {
        let request =
            AlterClientQuotasRequest::default().with_entries(entries).with_validate_only(mode == Mode::ValidateOnly);
        let mut answers = BTreeMap::new();
        for result in cluster.change(&request, mode).await?.entries {
            let entity: Entity = result.entity.iter().map(|it| part(&it.entity_type, &it.entity_name)).collect();
            answers.insert(entity, of_write(result.error_code, result.error_message.as_ref()));
        }
        let answer = |entry: &Self| {
            let entity: Entity = entry.entity.iter().map(|it| part(&it.entity_type, &it.entity_name)).collect();
            answers.get(&entity).cloned().unwrap_or_else(|| Err(unanswered())).map_err(needing(ALTER_CONFIGS))
        };
        Ok(request.entries.iter().map(answer).collect())
    }
}
