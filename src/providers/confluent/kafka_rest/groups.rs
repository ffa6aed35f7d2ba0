//! A consumer group's lag over Kafka REST, which has no route that changes its offsets.

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{KafkaRest, is_cloud};
use crate::providers::kafka::groups::{Group, GroupReader, Lags};
use crate::resource::ProviderError;

#[derive(Deserialize)]
struct Summary {
    state: String,
}

#[derive(Deserialize)]
struct LagRow {
    topic_name: String,
    partition_id: i32,
    current_offset: i64,
    log_end_offset: i64,
}

#[async_trait]
impl GroupReader for KafkaRest {
    async fn lags(&self, group: &str) -> Result<Option<Lags>, ProviderError> {
        let Summary { state } = match self.request(Method::GET, &["consumer-groups", group]).send().await {
            Err(error) if error.status == Some(404) => {
                return Err(error.advising("check the group's name, and the connection's `endpoint` and `cluster_id`"));
            }
            reply => reply?.json()?,
        };
        let members = self.rows::<IgnoredAny>(&["consumer-groups", group, "consumers"]).await?.len();
        let rows = self.rows::<LagRow>(&["consumer-groups", group, "lags"]).await.map_err(|error| {
            let only =
                if is_cloud(&self.cluster_id) { "Confluent Cloud tells lag only on Dedicated clusters; " } else { "" };
            error.advising(&format!("{only}a connection of the type `kafka` reads it on any cluster"))
        })?;
        let partition = |row: &LagRow| (row.topic_name.clone(), row.partition_id);
        let offsets = rows.iter().map(|row| (partition(row), row.current_offset)).filter(|(_, offset)| *offset >= 0);
        Ok(Some(Lags {
            group: Group { state, members, offsets: offsets.collect() },
            ends: rows.iter().map(|row| (partition(row), Ok(row.log_end_offset))).collect(),
            caveat: Some(
                "Kafka REST lists the lag of a group's consumers, so a partition that has none may be missing",
            ),
        }))
    }
}
