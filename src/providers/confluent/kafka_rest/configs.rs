//! The dynamic settings of the cluster and of its brokers, over Kafka REST.

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;

use super::{KafkaRest, alterations, explain_404, is_cloud, send_for_nothing};
use crate::providers::kafka::admin::Mode;
use crate::providers::kafka::config_admin::{Alteration, ConfigAdmin, Setting, Settings, Source, no_such_broker};
use crate::resource::ProviderError;

#[derive(Deserialize)]
struct BrokerRow {
    broker_id: u32,
}

#[derive(Deserialize)]
struct SettingRow {
    name: String,
    value: Option<String>,
    source: String,
    is_read_only: bool,
    is_sensitive: bool,
    #[serde(default)]
    synonyms: Vec<Synonym>,
}

#[derive(Deserialize)]
struct Synonym {
    name: String,
    value: Option<String>,
}

#[async_trait]
impl ConfigAdmin for KafkaRest {
    fn is_hosted(&self) -> bool {
        is_cloud(&self.cluster_id)
    }

    async fn broker_ids(&self) -> Result<Vec<u32>, ProviderError> {
        let rows: Vec<BrokerRow> = self.rows(&["brokers"]).await.map_err(explain_404)?;
        Ok(rows.into_iter().map(|row| row.broker_id).collect())
    }

    async fn settings(&self, broker: Option<u32>, _: bool) -> Result<Settings, ProviderError> {
        let rows = match broker {
            None => self.rows(&["broker-configs"]).await,
            Some(_) if self.is_hosted() => {
                return Err(ProviderError::refused(
                    "Confluent Cloud has no settings of one broker; leave out `broker`",
                ));
            }
            Some(id) => match self.broker_ids().await? {
                up if up.contains(&id) => self.rows(&["brokers", &id.to_string(), "configs"]).await,
                up => return Err(no_such_broker(id, &up)),
            },
        };
        Ok(rows.map_err(explain_404)?.into_iter().map(to_setting).collect())
    }

    /// These routes take `validate_only`, ignore it, and make the change.
    async fn validate_settings(&self, _: Option<u32>, _: &[Alteration<'_>]) -> Option<Result<(), ProviderError>> {
        None
    }

    async fn alter_settings(&self, broker: Option<u32>, changes: &[Alteration<'_>]) -> Result<(), ProviderError> {
        let request = match broker {
            None => self.request(Method::POST, &["broker-configs"]),
            Some(id) => self.request(Method::POST, &["brokers", &id.to_string(), "configs"]),
        };
        send_for_nothing(request.verb("alter").json(&alterations(changes)), Mode::Write).await
    }
}

/// The first synonym has the value as it was sent, before the broker parsed it.
fn to_setting(row: SettingRow) -> (String, Setting) {
    let sent = row.synonyms.into_iter().next().filter(|synonym| synonym.name == row.name);
    let value = sent.map_or(row.value, |synonym| synonym.value).filter(|_| !row.is_sensitive);
    let source = match row.source.as_str() {
        "DYNAMIC_BROKER_CONFIG" => Source::Broker,
        "DYNAMIC_DEFAULT_BROKER_CONFIG" => Source::Cluster,
        _ => Source::Static,
    };
    (row.name, Setting { value, source, read_only: row.is_read_only })
}
