//! Reading and changing the dynamic settings of the cluster and of its brokers.

use std::collections::BTreeSet;

use async_trait::async_trait;
use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::DescribeConfigsResourceResult;
use kafka_protocol::messages::{
    BrokerId, DescribeConfigsRequest, DescribeConfigsResponse, IncrementalAlterConfigsRequest,
    IncrementalAlterConfigsResponse,
};

use super::calls::{metadata_of_all, text};
use super::cluster::{Cluster, Route};
use super::cluster_wide::{self, ALTER_CONFIGS, DESCRIBE_CONFIGS};
use super::errors::{needing, of_read, of_write, unanswered};
use super::topics::alteration;
use crate::providers::kafka::admin::Mode;
use crate::providers::kafka::config_admin::{Alteration, ConfigAdmin, Setting, Settings, Source, no_such_broker};
use crate::resource::{Cause, ProviderError};

const BROKER_RESOURCE: i8 = 4;
const SET_ON_BROKER: i8 = 2;
const SET_ON_CLUSTER: i8 = 3;

#[async_trait]
impl ConfigAdmin for Cluster {
    fn is_hosted(&self) -> bool {
        self.is_confluent_cloud()
    }

    async fn broker_ids(&self) -> Result<Vec<u32>, ProviderError> {
        Ok(self.brokers().into_iter().map(|id| id.0.unsigned_abs()).collect())
    }

    async fn stopped_brokers(&self) -> Result<Vec<u32>, ProviderError> {
        let reply = self.read(Route::Controller, &metadata_of_all()).await?;
        let partitions = reply.topics.iter().flat_map(|topic| &topic.partitions);
        let mut holders: BTreeSet<_> = partitions.flat_map(|partition| &partition.replica_nodes).collect();
        holders.retain(|holder| reply.brokers.iter().all(|broker| broker.node_id != **holder));
        Ok(holders.into_iter().map(|id| id.0.unsigned_abs()).collect())
    }

    async fn settings(&self, broker: Option<u32>, widely: bool) -> Result<Settings, ProviderError> {
        let request = description(broker, None);
        let replies = match route(self, broker).await? {
            Route::Controller => cluster_wide::read(self, &request, widely).await?,
            route => vec![self.read(route, &request).await?],
        };
        let mut settings = Settings::new();
        // The first reply is from the broker that reads go to. It is taken last, so that its values win.
        for reply in replies.iter().rev() {
            settings.extend(settings_in(reply).map_err(needing(DESCRIBE_CONFIGS))?);
        }
        Ok(settings)
    }

    async fn validate_settings(
        &self,
        broker: Option<u32>,
        changes: &[Alteration<'_>],
    ) -> Option<Result<(), ProviderError>> {
        Some(alter(self, broker, changes, Mode::ValidateOnly).await)
    }

    async fn alter_settings(&self, broker: Option<u32>, changes: &[Alteration<'_>]) -> Result<(), ProviderError> {
        alter(self, broker, changes, Mode::Write).await
    }
}

fn resource_name(broker: Option<u32>) -> String {
    broker.map(|id| id.to_string()).unwrap_or_default()
}

async fn route(cluster: &Cluster, broker: Option<u32>) -> Result<Route, ProviderError> {
    let up = cluster.broker_ids().await?;
    match broker {
        None => Ok(Route::Controller),
        Some(id) if up.contains(&id) => Ok(Route::Broker(BrokerId(id.cast_signed()))),
        Some(id) => Err(no_such_broker(id, &up)),
    }
}

/// Of these keys, or else of all.
pub fn description(broker: Option<u32>, keys: Option<&[&str]>) -> DescribeConfigsRequest {
    let resource = DescribeConfigsResource::default()
        .with_resource_type(BROKER_RESOURCE)
        .with_resource_name(text(&resource_name(broker)))
        .with_configuration_keys(keys.map(|keys| keys.iter().copied().map(text).collect()));
    DescribeConfigsRequest::default().with_resources(vec![resource]).with_include_synonyms(true)
}

pub fn settings_in(reply: &DescribeConfigsResponse) -> Result<Settings, ProviderError> {
    let result = reply.results.first().ok_or_else(|| unanswered().because(Cause::Unreachable))?;
    of_read(result.error_code, result.error_message.as_ref())?;
    Ok(result.configs.iter().map(|config| (config.name.to_string(), to_setting(config))).collect())
}

/// The first synonym has the value as it was sent, before the broker parsed it.
fn to_setting(config: &DescribeConfigsResourceResult) -> Setting {
    let sent = config.synonyms.first().filter(|synonym| synonym.name == config.name);
    let value = sent.map_or(&config.value, |synonym| &synonym.value);
    Setting {
        value: value.as_ref().filter(|_| !config.is_sensitive).map(ToString::to_string),
        source: match config.config_source {
            SET_ON_BROKER => Source::Broker,
            SET_ON_CLUSTER => Source::Cluster,
            _ => Source::Static,
        },
        read_only: config.read_only,
    }
}

async fn alter(
    cluster: &Cluster,
    broker: Option<u32>,
    changes: &[Alteration<'_>],
    mode: Mode,
) -> Result<(), ProviderError> {
    let reply = cluster.change_at(route(cluster, broker).await?, &change(broker, changes, mode), mode).await?;
    outcome_of(&reply).map_err(needing(ALTER_CONFIGS))
}

pub fn change(broker: Option<u32>, changes: &[Alteration<'_>], mode: Mode) -> IncrementalAlterConfigsRequest {
    IncrementalAlterConfigsRequest::default()
        .with_resources(vec![alteration(&resource_name(broker), changes).with_resource_type(BROKER_RESOURCE)])
        .with_validate_only(mode == Mode::ValidateOnly)
}

pub fn outcome_of(reply: &IncrementalAlterConfigsResponse) -> Result<(), ProviderError> {
    let result = reply.responses.first().ok_or_else(unanswered)?;
    of_write(result.error_code, result.error_message.as_ref())
}
