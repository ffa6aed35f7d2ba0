use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Map, Value, json};

use crate::providers::kafka::connect_api::RunState;
use crate::providers::kafka::connector::Connector;
use crate::resource::{Adoptable, Draft, Placeholder, ProviderError};

#[async_trait]
impl Adoptable for Connector {
    const MENTIONS: &'static [&'static str] = &["config.kafka.service.account.id"];

    async fn discover(&self, api: &Self::Client, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let drafts = api.list().await?.into_iter().map(|(name, info)| {
            let config = info.config.iter().filter(|(key, _)| !api.adds_key(key)).map(|(key, value)| match value {
                Some(value) if info.is_secret(key, value) => (key.as_str(), Placeholder::secret(Some(value))),
                Some(value) => (key.as_str(), value.as_str().into()),
                None => (key.as_str(), Placeholder::secret(None)),
            });
            draft(&name, config, &info.status.state)
        });
        Ok(drafts.collect())
    }
}

pub fn draft<'a>(name: &str, config: impl Iterator<Item = (&'a str, Value)>, state: &str) -> Draft {
    let mut config: Vec<_> = config.filter(|(key, _)| *key != "name").collect();
    config.sort_by_key(|(key, _)| (*key != "connector.class", *key));
    let config: Map<_, _> = config.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    Draft::new(name, json!({ "state": RunState::of(state).word(), "config": config }))
}
