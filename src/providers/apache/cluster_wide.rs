//! What the requests about users, quotas and brokers' settings have in common.

use futures::future::join_all;
use kafka_protocol::messages::ApiVersionsRequest;

use super::calls::Call;
use super::cluster::{Cluster, Route};
use crate::resource::ProviderError;

pub const DESCRIBE: &str = "grant it `describe` on the cluster";
pub const ALTER: &str = "grant it `alter` on the cluster";
pub const DESCRIBE_CONFIGS: &str = "grant it `describe_configs` on the cluster";
pub const ALTER_CONFIGS: &str = "grant it `alter_configs` on the cluster";

/// The reply of the broker that reads go to and, if `widely`, those of a few others. A broker that has lost the
/// controller may lack what the others have.
pub async fn read<C: Call>(cluster: &Cluster, request: &C, widely: bool) -> Result<Vec<C::Response>, ProviderError> {
    let mut replies = vec![cluster.read(Route::Controller, request).await?];
    if widely {
        let others: Vec<_> = cluster.witnesses().into_iter().map(|route| cluster.read(route, request)).collect();
        replies.extend(join_all(others).await.into_iter().flatten());
    }
    Ok(replies)
}

/// Confluent Cloud keeps its accounts and quotas in its own API.
pub async fn serves<C: Call>(cluster: &Cluster) -> Result<bool, ProviderError> {
    let offered = cluster.read(Route::Controller, &ApiVersionsRequest::default()).await?.api_keys;
    Ok(!cluster.is_confluent_cloud() && offered.iter().any(|api| api.api_key == C::KEY as i16))
}
