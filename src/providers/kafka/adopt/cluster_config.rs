use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Map, Value, json};

use super::topic::spelled;
use crate::providers::kafka::cluster_config::{KafkaClusterConfig, is_automatic, own_settings};
use crate::providers::kafka::config_admin::{ConfigAdmin, Setting};
use crate::resource::{Adoptable, Draft, Placeholder, ProviderError};

#[async_trait]
impl Adoptable for KafkaClusterConfig {
    const NEEDS_FURTHER_RIGHT: bool = true;

    /// Nothing tells a hosted cluster's own settings from those of its users.
    async fn discover(&self, admin: &Self::Client, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        if admin.is_hosted() {
            return Ok(Vec::new());
        }
        let levels = admin.broker_ids().await?.into_iter().map(Some).chain([None]);
        let drafts: Vec<_> = levels.map(|broker| draft(admin, broker)).collect();
        let (drafts, stopped) = tokio::try_join!(try_join_all(drafts), admin.stopped_brokers())?;
        let unread = stopped.into_iter().filter(|id| !managed.contains(&id.to_string())).map(|id| Draft {
            unread: Some(format!("the broker {id} is down, and only it can tell its own settings")),
            ..Draft::new(name(Some(id)), json!({ "broker": id }))
        });
        Ok(drafts.into_iter().flatten().chain(unread).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        Some(spelled(path, value).into())
    }
}

async fn draft(admin: &dyn ConfigAdmin, broker: Option<u32>) -> Result<Option<Draft>, ProviderError> {
    let settings = own_settings(admin.settings(broker, false).await?, broker).into_iter();
    let chosen = settings.filter(|(key, setting)| !is_automatic(broker, key, setting.value.as_deref()));
    let entry = |(key, Setting { value, .. }): (String, Setting)| {
        let value = value.map_or_else(|| Placeholder::secret(None), |value| spelled(&key, &value).into());
        (key, value)
    };
    let config: Map<_, _> = chosen.map(entry).collect();
    Ok((!config.is_empty()).then(|| Draft::new(name(broker), json!({ "broker": broker, "config": config }))))
}

fn name(broker: Option<u32>) -> String {
    broker.map_or_else(|| "cluster".to_owned(), |id| format!("broker-{id}"))
}
