//! Partitions that are being moved between brokers.

use std::collections::HashMap;

use kafka_protocol::messages::ListPartitionReassignmentsRequest;

use super::cluster::{Cluster, Route};
use super::errors::of_read;
use crate::providers::kafka::admin::Move;
use crate::resource::ProviderError;

/// By topic.
pub async fn list(cluster: &Cluster) -> Result<HashMap<String, Move>, ProviderError> {
    let request = ListPartitionReassignmentsRequest::default().with_topics(None).with_timeout_ms(cluster.timeout_ms());
    let reply = cluster.read(Route::Controller, &request).await?;
    of_read(reply.error_code, reply.error_message.as_ref())
        .map_err(|error| error.advising("it needs `describe` on the cluster"))?;
    let moves = reply.topics.iter().filter_map(|topic| {
        let without = |all: usize, some: usize| u32::try_from(all.saturating_sub(some)).unwrap_or(u32::MAX);
        let before = topic.partitions.iter().map(|it| without(it.replicas.len(), it.adding_replicas.len())).min()?;
        let after = topic.partitions.iter().map(|it| without(it.replicas.len(), it.removing_replicas.len())).min()?;
        Some((topic.name.to_string(), Move { before, after }))
    });
    Ok(moves.collect())
}
