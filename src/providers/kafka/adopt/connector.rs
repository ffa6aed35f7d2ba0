use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Map, Value, json};

use super::site::is_confluent;
use crate::providers::kafka::connector::Connector;
use crate::resource::{
    Adoptable, Conversion, Draft, Import, Instance, Placeholder, ProviderError, Released, Site, TerraformState,
};

const MONGEY_TYPE: &str = "kafka-connect_connector";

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

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        state.convert_each(&["confluent_connector", MONGEY_TYPE], |instance| {
            let (site, plain) = match instance.resource_type.as_str() {
                MONGEY_TYPE => (workers(), "config"),
                _ => (managed_service(instance)?, "config_nonsensitive"),
            };
            let name = instance.require(&format!("{plain}.name"))?;
            let plain = instance.map(plain).map(|(key, value)| (key, value.into()));
            let secret = instance.map("config_sensitive").map(|(key, value)| (key, Placeholder::secret(Some(value))));
            Ok((site, draft(name, plain.chain(secret), instance.text("status").unwrap_or_default())))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        if !is_confluent(released) {
            return Ok(vec![Import { resource_type: MONGEY_TYPE, id: released.name.to_owned() }]);
        }
        let environment = released.connection.get("environment").ok_or("no connection tells its environment")?;
        let id = format!("{environment}/{}/{}", released.scope, released.name);
        Ok(vec![Import { resource_type: "confluent_connector", id }])
    }
}

fn draft<'a>(name: &str, config: impl Iterator<Item = (&'a str, Value)>, state: &str) -> Draft {
    let mut config: Vec<_> = config.filter(|(key, _)| *key != "name").collect();
    config.sort_by_key(|(key, _)| (*key != "connector.class", *key));
    let config: Map<_, _> = config.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    let paused = matches!(state, "PAUSED" | "STOPPED");
    Draft::new(name, json!({ "state": if paused { "paused" } else { "running" }, "config": config }))
}

fn managed_service(instance: &Instance) -> Result<Site, String> {
    let cluster_id = instance.require("kafka_cluster.id")?;
    Ok(Site {
        connection_type: "confluent-connect",
        name: format!("{cluster_id}-connect"),
        scope: Some(cluster_id.to_owned()),
        spec: json!({ "environment": instance.require("environment.id")?, "cluster_id": cluster_id }),
    })
}

fn workers() -> Site {
    let spec = json!({ "endpoint": Placeholder::setting("KAFKA_CONNECT_URL", "https://connect.invalid") });
    Site { connection_type: "kafka-connect", name: "connect".into(), scope: None, spec }
}
