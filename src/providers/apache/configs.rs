//! Reading and changing the dynamic settings of the cluster and of its brokers.

use async_trait::async_trait;
use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::DescribeConfigsResourceResult;
use kafka_protocol::messages::{BrokerId, DescribeConfigsRequest, IncrementalAlterConfigsRequest};

use super::calls::text;
use super::cluster::{Cluster, Route};
use super::cluster_wide::{self, needing};
use super::errors::{of_read, of_write, unanswered};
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

    async fn settings(&self, broker: Option<u32>, widely: bool) -> Result<Settings, ProviderError> {
        let resource = DescribeConfigsResource::default()
            .with_resource_type(BROKER_RESOURCE)
            .with_resource_name(text(&resource_name(broker)))
            .with_configuration_keys(None);
        let request = DescribeConfigsRequest::default().with_resources(vec![resource]).with_include_synonyms(true);
        let replies = match route(self, broker).await? {
            Route::Controller => cluster_wide::read(self, &request, widely).await?,
            route => vec![self.read(route, &request).await?],
        };
        let mut settings = Settings::new();
        for reply in replies {
            let result = reply.results.first().ok_or_else(|| unanswered().because(Cause::Unreachable))?;
            of_read(result.error_code, result.error_message.as_ref()).map_err(needing("describe_configs"))?;
            for config in &result.configs {
                settings.entry(config.name.to_string()).or_insert_with(|| to_setting(config));
            }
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
    let request = IncrementalAlterConfigsRequest::default()
        .with_resources(vec![alteration(&resource_name(broker), changes).with_resource_type(BROKER_RESOURCE)])
        .with_validate_only(mode == Mode::ValidateOnly);
    let results = cluster.change_at(route(cluster, broker).await?, &request, mode).await?.responses;
    let result = results.first().ok_or_else(unanswered)?;
    of_write(result.error_code, result.error_message.as_ref()).map_err(needing("alter_configs"))
}
