//! Topics and ACLs over Kafka REST.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::kafka_rest::{KafkaRest, List, alterations, creation_fault, is_unknown_topic};
use crate::http::Request;
use crate::providers::kafka::acl_entry::AclEntry;
use crate::providers::kafka::admin::{KafkaAdmin, Mode, NewTopic, Topic, TopicConfig, TopicQuery, same_unit};
use crate::resource::{Cause, Fault};

/// Up to this many topics are read by name, without listing the cluster.
const FEW: usize = 3;
/// All configs come in one reply, of some 17 kB for each topic, if one topic in this many is wanted.
const BULK_SHARE: usize = 20;
/// The server's limit is not documented.
const ACL_BATCH: usize = 100;
const OVERRIDE: &str = "DYNAMIC_TOPIC_CONFIG";

type Configs = BTreeMap<String, TopicConfig>;

#[derive(Clone, Copy, Deserialize)]
struct Counts {
    partitions_count: u32,
    replication_factor: u32,
}

#[derive(Deserialize)]
struct TopicRow {
    topic_name: String,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Deserialize)]
struct ConfigRow<'a> {
    #[serde(borrow)]
    topic_name: Cow<'a, str>,
    #[serde(borrow)]
    name: Cow<'a, str>,
    value: Option<String>,
    #[serde(borrow)]
    source: Cow<'a, str>,
    #[serde(borrow)]
    synonyms: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Synonym {
    name: String,
    value: Option<String>,
    source: String,
}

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

impl ConfigRow<'_> {
    fn add_to(self, configs: &mut Configs, query: &TopicQuery) {
        // `is_default` is false for values that nobody set, so only the source tells.
        let overridden = self.source == OVERRIDE;
        let asked = query.keys.contains(&*self.name);
        if overridden || asked {
            let synonyms = self
                .synonyms
                .filter(|_| overridden && asked)
                .and_then(|raw| serde_json::from_str::<Vec<Synonym>>(raw.get()).ok());
            let fallback = synonyms.into_iter().flatten().find(|synonym| synonym.source != OVERRIDE);
            let default =
                fallback.filter(|synonym| same_unit(&synonym.name, &self.name)).and_then(|synonym| synonym.value);
            configs.insert(self.name.into_owned(), TopicConfig { value: self.value, overridden, default });
        }
    }
}

fn unless_unknown_topic<T>(result: Result<T, Fault>) -> Result<Option<T>, Fault> {
    result.map(Some).or_else(|fault| if is_unknown_topic(&fault) { Ok(None) } else { Err(explain_404(fault)) })
}

fn explain_404(fault: Fault) -> Fault {
    if fault.status == Some(404) {
        fault.advising("check that the connection's `endpoint` and `cluster_id` belong together")
    } else {
        fault
    }
}

/// A write to a topic that was just seen may reach a broker that has yet to hear of it.
fn lag_is_busy(fault: Fault) -> Fault {
    if is_unknown_topic(&fault) { fault.because(Cause::Busy) } else { fault }
}

fn in_mode(request: Request<'_>, mut body: Value, mode: Mode) -> Request<'_> {
    if mode == Mode::Write {
        return request.json(&body);
    }
    body["validate_only"] = true.into();
    request.json(&body).reading()
}

impl KafkaRest {
    /// `counts` and `configs` are read unless a list has supplied them.
    async fn complete_topic(
        &self,
        query: &TopicQuery<'_>,
        counts: Option<Counts>,
        configs: Option<Configs>,
    ) -> Result<Topic, Fault> {
        let Counts { partitions_count, replication_factor } = match counts {
            Some(counts) => counts,
            None => self.request(Method::GET, &["topics", query.name]).send().await?.json()?,
        };
        let configs = match configs {
            Some(configs) => configs,
            None => {
                let reply = self.request(Method::GET, &["topics", query.name, "configs"]).send().await?;
                let mut configs = Configs::new();
                reply.json::<List<ConfigRow>>()?.data.into_iter().for_each(|row| row.add_to(&mut configs, query));
                configs
            }
        };
        Ok(Topic { partitions: partitions_count, replication_factor, configs })
    }

    async fn all_configs<'q>(&self, queries: &[TopicQuery<'q>]) -> Result<HashMap<&'q str, Configs>, Fault> {
        let reply = self.request(Method::GET, &["topics", "-", "configs"]).once().send().await?;
        let by_name: HashMap<_, _> = queries.iter().map(|query| (query.name, query)).collect();
        let mut configs = HashMap::new();
        for row in reply.json::<List<ConfigRow>>()?.data {
            if let Some(query) = by_name.get(&*row.topic_name) {
                row.add_to(configs.entry(query.name).or_default(), query);
            }
        }
        Ok(configs)
    }
}

#[async_trait]
impl KafkaAdmin for KafkaRest {
    async fn describe_topics(&self, queries: &[TopicQuery<'_>]) -> Result<Vec<Result<Option<Topic>, Fault>>, Fault> {
        let mut listed = None;
        let mut configs = HashMap::new();
        if queries.len() > FEW {
            let rows: List<TopicRow> =
                self.request(Method::GET, &["topics"]).send().await.map_err(explain_404)?.json()?;
            let counts: HashMap<_, _> = rows.data.into_iter().map(|row| (row.topic_name, row.counts)).collect();
            let present = queries.iter().filter(|query| counts.contains_key(query.name)).count();
            if present > 1 && present * BULK_SHARE >= counts.len() {
                // One topic that is hidden or being deleted can fail the whole call. After two tries, each is read alone.
                configs = match self.all_configs(queries).await {
                    Ok(configs) => configs,
                    Err(_) => self.all_configs(queries).await.unwrap_or_default(),
                };
            }
            listed = Some(counts);
        }
        let reads = queries.iter().map(|query| {
            let counts = listed.as_ref().map(|listed| listed.get(query.name).copied());
            let configs = configs.remove(query.name);
            async move {
                if matches!(counts, Some(None)) && !query.expected {
                    return Ok(None);
                }
                unless_unknown_topic(self.complete_topic(query, counts.flatten(), configs).await)
            }
        });
        Ok(join_all(reads.collect::<Vec<_>>()).await)
    }

    async fn list_topics(&self) -> Result<Vec<String>, Fault> {
        let reply = self.request(Method::GET, &["topics"]).send().await.map_err(explain_404)?;
        Ok(reply.json::<List<TopicRow>>()?.data.into_iter().map(|row| row.topic_name).collect())
    }

    async fn create_topic(&self, topic: &NewTopic<'_>, mode: Mode) -> Result<(), Fault> {
        let configs: Vec<_> =
            topic.configs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let mut body = json!({ "topic_name": topic.name, "partitions_count": topic.partitions, "configs": configs });
        if let Some(factor) = topic.replication_factor {
            body["replication_factor"] = factor.into();
        }
        in_mode(self.request(Method::POST, &["topics"]), body, mode).send().await.map(drop).map_err(creation_fault)
    }

    async fn alter_configs(&self, topic: &str, configs: &[(&str, Option<&str>)], mode: Mode) -> Result<(), Fault> {
        let request = self.request(Method::POST, &["topics", topic, "configs:alter"]);
        in_mode(request, alterations(configs), mode).send().await.map(drop).map_err(lag_is_busy)
    }

    async fn grow_partitions(&self, topic: &str, count: u32) -> Result<(), Fault> {
        match self.request(Method::PATCH, &["topics", topic]).json(&json!({ "partitions_count": count })).send().await {
            Err(fault)
                if fault.status == Some(400) && fault.message.contains(&format!("already has {count} partition")) =>
            {
                Ok(())
            }
            result => result.map(drop).map_err(lag_is_busy),
        }
    }

    async fn delete_topic(&self, topic: &str) -> Result<(), Fault> {
        unless_unknown_topic(self.request(Method::DELETE, &["topics", topic]).send().await).map(drop)
    }

    async fn list_acls(&self) -> Result<Vec<AclEntry>, Fault> {
        // Without this filter, service accounts come back as legacy numbers.
        let reply =
            self.request(Method::GET, &["acls"]).query("principal", "UserV2:*").send().await.map_err(explain_404)?;
        let entry = |row: AclRow| {
            let AclRow { resource_type, resource_name, pattern_type, principal, host, operation, permission } = row;
            let principal = principal.strip_prefix("UserV2:").map(|id| format!("User:{id}")).unwrap_or(principal);
            AclEntry { resource_type, resource_name, pattern_type, principal, host, operation, permission }
        };
        Ok(reply.json::<List<AclRow>>()?.data.into_iter().map(entry).collect())
    }

    async fn create_acls(&self, entries: &[AclEntry]) -> Result<(), Fault> {
        for (number, batch) in entries.chunks(ACL_BATCH).enumerate() {
            let rows = batch.iter().map(|entry| acl_fields(entry).into_iter().collect::<Value>());
            let sent = self
                .request(Method::POST, &["acls:batch"])
                .json(&json!({ "data": rows.collect::<Vec<_>>() }))
                .send()
                .await;
            // Earlier batches have landed, so this is no clean refusal.
            sent.map_err(|fault| if number > 0 { fault.because(Cause::Ambiguous) } else { fault })?;
        }
        Ok(())
    }

    async fn delete_acl(&self, entry: &AclEntry) -> Result<(), Fault> {
        let request = self.request(Method::DELETE, &["acls"]);
        acl_fields(entry)
            .into_iter()
            .fold(request, |request, (name, value)| request.query(name, value))
            .send()
            .await
            .map(drop)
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
