//! Topics and ACLs over Kafka REST.

use std::collections::HashMap;

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{
    KafkaRest, List, alterations, creation_error, explain_404, is_cloud, is_unknown_topic, send_for_nothing,
    unexpected, unless_unknown_topic, whole_list,
};
use crate::gate::DeletePermit;
use crate::http::Request;
use crate::providers::kafka::acl_entry::AclEntry;
use crate::providers::kafka::admin::{KafkaAdmin, Mode, Move, NewTopic, Topic, TopicQuery};
use crate::resource::{Cause, ProviderError};

/// The server's limit is not documented.
const ACL_BATCH: usize = 100;

#[derive(Deserialize)]
struct AclRow {
    resource_type: String,
    resource_name: String,
    pattern_type: String,
    principal: String,
    host: String,
    operation: String,
    permission: String,
}

#[derive(Deserialize)]
struct Named {
    topic_name: String,
}

/// Sends a write or a validation that is answered with the topic.
async fn send_for_topic(request: Request<'_>, topic: &str, mode: Mode) -> Result<(), ProviderError> {
    let Named { topic_name } = request.send().await?.json()?;
    if topic_name == topic { Ok(()) } else { Err(unexpected("is about another topic", mode)) }
}

/// A write to a topic that was just seen may reach a broker that has yet to hear of it.
fn lag_is_busy(error: ProviderError) -> ProviderError {
    if is_unknown_topic(&error) { error.because(Cause::Busy) } else { error }
}

fn in_mode(request: Request<'_>, mut body: Value, mode: Mode) -> Request<'_> {
    if mode == Mode::Write {
        return request.json(&body);
    }
    body["validate_only"] = true.into();
    request.json(&body).reading()
}

#[async_trait]
impl KafkaAdmin for KafkaRest {
    fn is_confluent_cloud(&self) -> bool {
        is_cloud(&self.cluster_id)
    }

    async fn describe_topics(
        &self,
        queries: &[TopicQuery<'_>],
    ) -> Result<Vec<Result<Option<Topic>, ProviderError>>, ProviderError> {
        let reads = self.read_topics(queries).await.map_err(|error| self.quota.excuse(error))?;
        Ok(reads.into_iter().map(|read| read.map_err(|error| self.quota.excuse(error))).collect())
    }

    async fn list_topics(&self) -> Result<Vec<String>, ProviderError> {
        Ok(self.topic_rows().await?.into_iter().map(|row| row.topic_name).collect())
    }

    async fn create_topic(&self, topic: &NewTopic<'_>, mode: Mode) -> Result<Option<String>, ProviderError> {
        self.refuse_read_only(topic.name, &topic.configs).await?;
        let configs: Vec<_> =
            topic.configs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let mut body = json!({ "topic_name": topic.name, "partitions_count": topic.partitions, "configs": configs });
        if let Some(factor) = topic.replication_factor {
            body["replication_factor"] = factor.into();
        }
        // Boxed, since thousands of creates wait for their turn, and each would hold several copies of the request.
        let sending = Box::pin(async move {
            send_for_topic(in_mode(self.request(Method::POST, &["topics"]), body, mode), topic.name, mode).await
        });
        let answer = if mode == Mode::Write { self.quota.spend(sending).await } else { sending.await };
        answer.map(|()| None).map_err(creation_error)
    }

    async fn moves(&self) -> Result<HashMap<String, Move>, ProviderError> {
        self.read_moves().await
    }

    async fn alter_configs(
        &self,
        topic: &str,
        configs: &[(&str, Option<&str>)],
        mode: Mode,
    ) -> Result<(), ProviderError> {
        let values: Vec<_> = configs.iter().filter_map(|(key, value)| Some((*key, (*value)?))).collect();
        self.refuse_read_only(topic, &values).await?;
        let request = self.request(Method::POST, &["topics", topic, "configs"]).verb("alter");
        let answer = send_for_nothing(in_mode(request, alterations(configs), mode), mode).await;
        answer.map_err(|error| self.quota.excuse(lag_is_busy(error)))
    }

    async fn grow_partitions(&self, topic: &str, count: u32) -> Result<(), ProviderError> {
        let request = self.request(Method::PATCH, &["topics", topic]).json(&json!({ "partitions_count": count }));
        match self.quota.spend(send_for_topic(request, topic, Mode::Write)).await {
            Err(error)
                if error.status == Some(400) && error.message.contains(&format!("already has {count} partition")) =>
            {
                Ok(())
            }
            result => result.map_err(lag_is_busy),
        }
    }

    async fn delete_topic(&self, topic: &str, _: Option<&str>, _: &DeletePermit) -> Result<(), ProviderError> {
        let sending = send_for_nothing(self.request(Method::DELETE, &["topics", topic]), Mode::Write);
        unless_unknown_topic(self.quota.spend(sending).await)?;
        self.deleted.note(topic);
        Ok(())
    }

    async fn list_acls(&self) -> Result<Vec<AclEntry>, ProviderError> {
        // Without this filter, Confluent Cloud gives service accounts as legacy numbers. Elsewhere it matches nothing.
        let entries = if self.is_confluent_cloud() { self.search_acls(Some("UserV2:*")).await? } else { Vec::new() };
        if entries.is_empty() { self.search_acls(None).await } else { Ok(entries) }
    }

    async fn validate_acls(&self, entries: &[AclEntry]) -> Result<(), ProviderError> {
        let is_newer = |entry: &&AclEntry| entry.is_about_tokens() || entry.operation == "TWO_PHASE_COMMIT";
        entries.iter().find(is_newer).filter(|_| !self.stands_in).map_or(Ok(()), |entry| {
            Err(ProviderError::refused(format!("Kafka REST has no words for `{entry}`; use a `kafka` connection")))
        })
    }

    async fn create_acls(&self, entries: &[AclEntry]) -> Result<(), ProviderError> {
        for (number, batch) in entries.chunks(ACL_BATCH).enumerate() {
            let rows = batch.iter().map(|entry| acl_fields(entry).into_iter().collect::<Value>());
            let request =
                self.request(Method::POST, &["acls"]).verb("batch").json(&json!({ "data": rows.collect::<Vec<_>>() }));
            let sent = send_for_nothing(request, Mode::Write).await.map_err(|error| self.quota.excuse(error));
            // Earlier batches have landed, so this is no clean refusal.
            sent.map_err(|error| if number > 0 { error.because(Cause::OutcomeUnknown) } else { error })?;
        }
        Ok(())
    }

    async fn delete_acl(&self, entry: &AclEntry, _: &DeletePermit) -> Result<(), ProviderError> {
        let request = self.request(Method::DELETE, &["acls"]);
        let request = acl_fields(entry).into_iter().fold(request, |request, (name, value)| request.query(name, value));
        request.send().await?.json::<List<IgnoredAny>>().map(drop)
    }
}

impl KafkaRest {
    async fn search_acls(&self, principal: Option<&str>) -> Result<Vec<AclEntry>, ProviderError> {
        let request = self.request(Method::GET, &["acls"]);
        let request = principal.iter().fold(request, |request, principal| request.query("principal", principal));
        let reply = request.send().await.map_err(|error| self.quota.excuse(explain_404(error)))?;
        let entry = |row: AclRow| {
            let AclRow { resource_type, resource_name, pattern_type, principal, host, operation, permission } = row;
            let user = principal.strip_prefix("UserV2:").filter(|_| self.is_confluent_cloud());
            let principal = user.map(|id| format!("User:{id}")).unwrap_or(principal);
            AclEntry { resource_type, resource_name, pattern_type, principal, host, operation, permission }
        };
        Ok(whole_list(&reply)?.into_iter().map(entry).collect())
    }
}

fn acl_fields(entry: &AclEntry) -> [(&str, &str); 7] {
    [
        ("resource_type", &entry.resource_type),
        ("resource_name", &entry.resource_name),
        ("pattern_type", &entry.pattern_type),
        ("principal", &entry.principal),
        ("host", &entry.host),
        ("operation", &entry.operation),
        ("permission", &entry.permission),
    ]
}
