//! Reading topics over Kafka REST, by name or in bulk.

use std::borrow::Cow;
use std::collections::HashMap;
use std::pin::pin;

use futures::future::{Either, join_all, select};
use reqwest::Method;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{KafkaRest, explain_404, unexpected, unless_unknown_topic, whole_list};
use crate::http::rows::{self, Rows};
use crate::providers::kafka::admin::{
    KafkaAdmin, Mode, Move, NewTopic, Topic, TopicConfig, TopicQuery, held_but_unseen, same_unit,
};
use crate::resource::{ByPath, Cause, ProviderError};

/// Up to this many topics are read by name, without listing the cluster.
const FEW: usize = 3;
/// All configs come in one reply, of some 17 kB for each topic, if one topic in this many is wanted.
const BULK_SHARE: usize = 20;
/// Under a rate limit, requests are scarcer than bytes: each read takes the turn of a write.
const LIMITED_BULK_SHARE: usize = 100;
/// With this many recorded topics that is so in all but huge clusters, and the request does not wait for the list to tell.
const MANY: usize = 500;
const OVERRIDE: &str = "DYNAMIC_TOPIC_CONFIG";

type Configs = ByPath<TopicConfig>;

#[derive(Clone, Copy, Deserialize)]
struct Counts {
    partitions_count: u32,
    replication_factor: u32,
}

impl Counts {
    fn with(self, configs: Configs) -> Topic {
        Topic {
            partitions: self.partitions_count,
            replication_factor: self.replication_factor,
            configs,
            ..Topic::default()
        }
    }
}

#[derive(Deserialize)]
pub struct TopicRow {
    pub topic_name: String,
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
    #[serde(default)]
    is_read_only: bool,
    #[serde(borrow)]
    synonyms: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ReassignmentRow {
    topic_name: String,
    partition_id: u32,
    adding_replicas: Vec<i32>,
    removing_replicas: Vec<i32>,
}

#[derive(Deserialize)]
struct Synonym {
    name: String,
    value: Option<String>,
    source: String,
}

impl ConfigRow<'_> {
    fn add_to(self, configs: &mut Configs, query: &TopicQuery) {
        // `is_default` is false for values that nobody set, so only the source tells.
        let overridden = self.source == OVERRIDE;
        let asked = query.keys.contains(&*self.name);
        if overridden || asked {
            let synonyms = self
                .synonyms
                .filter(|_| overridden && asked && query.may_reset)
                .and_then(|raw| serde_json::from_str::<Vec<Synonym>>(raw.get()).ok());
            let fallback = synonyms.into_iter().flatten().find(|synonym| synonym.source != OVERRIDE);
            let default =
                fallback.filter(|synonym| same_unit(&synonym.name, &self.name)).and_then(|synonym| synonym.value);
            configs.insert(
                self.name.into_owned(),
                TopicConfig { value: self.value, overridden, default, read_only: self.is_read_only },
            );
        }
    }
}

/// Keeps what the queries ask for, out of the configs of all topics.
struct Sieve<'q> {
    queries: HashMap<&'q str, &'q TopicQuery<'q>>,
    configs: HashMap<&'q str, Configs>,
}

impl Sieve<'_> {
    fn take<'b>(&mut self, bytes: &'b [u8]) -> Option<&'b [u8]> {
        let (row, rest) = rows::value::<ConfigRow>(bytes)?;
        if let Some(query) = self.queries.get(&*row.topic_name) {
            row.add_to(self.configs.entry(query.name).or_default(), query);
        }
        Some(rest)
    }
}

impl KafkaRest {
    pub(super) async fn topic_rows(&self) -> Result<Vec<TopicRow>, ProviderError> {
        self.rows(&["topics"]).await.map_err(explain_404)
    }

    /// This API's replication factor is the first partition's number of replicas, so only its move counts.
    pub(super) async fn read_moves(&self) -> Result<HashMap<String, Move>, ProviderError> {
        if self.is_confluent_cloud() {
            return Ok(HashMap::new());
        }
        let mut rows: Vec<ReassignmentRow> = match self.rows(&["topics", "-", "partitions", "-", "reassignment"]).await
        {
            Err(error) if error.status == Some(404) => Vec::new(),
            rows => rows?,
        };
        rows.retain(|row| row.partition_id == 0);
        let topics = if rows.is_empty() { Vec::new() } else { self.topic_rows().await? };
        let factors: HashMap<_, _> =
            topics.into_iter().map(|it| (it.topic_name, it.counts.replication_factor)).collect();
        let moves = rows.into_iter().filter_map(|row| {
            let listed = *factors.get(&row.topic_name)?;
            let without = |some: &[i32]| listed.checked_sub(u32::try_from(some.len()).ok()?);
            Some((
                row.topic_name,
                Move { before: without(&row.adding_replicas)?, after: without(&row.removing_replicas)? },
            ))
        });
        Ok(moves.collect())
    }

    pub(super) async fn read_topics(
        &self,
        queries: &[TopicQuery<'_>],
    ) -> Result<Vec<Result<Option<Topic>, ProviderError>>, ProviderError> {
        let (listed, mut configs) = if queries.len() > FEW || queries.iter().any(|query| query.confirming) {
            self.read_in_bulk(queries).await.map(|(counts, configs)| (Some(counts), configs))?
        } else {
            (None, HashMap::new())
        };
        let (mut reads, mut unanswered) = (Vec::with_capacity(queries.len()), Vec::new());
        for (at, query) in queries.iter().enumerate() {
            let counts = listed.as_ref().map(|listed| listed.get(query.name).copied());
            reads.push(Ok(match (counts, configs.remove(query.name)) {
                (Some(Some(counts)), Some(configs)) => Some(counts.with(configs)),
                (Some(None), _) if !query.expected && !self.deleted.needs_proof(query) => None,
                (counts, configs) => {
                    unanswered.push(async move { (at, self.read_alone(query, counts.flatten(), configs).await) });
                    None
                }
            }));
        }
        join_all(unanswered).await.into_iter().for_each(|(at, read)| reads[at] = read);
        Ok(reads)
    }

    async fn read_alone(
        &self,
        query: &TopicQuery<'_>,
        counts: Option<Counts>,
        configs: Option<Configs>,
    ) -> Result<Option<Topic>, ProviderError> {
        let needs_proof = self.deleted.needs_proof(query);
        match unless_unknown_topic(self.complete_topic(query, counts, configs).await)? {
            None if needs_proof && counts.is_some() => Err(held_but_unseen()),
            // A topic that was never seen ready may just be new, which the engine allows for.
            None if needs_proof && (query.expected || query.deleting) => self.prove_absent(query.name).await,
            found => Ok(found),
        }
    }

    /// Any broker may answer a read, but the controller answers a validation. It checks the name before the number
    /// of partitions, and with none of those nothing could be created. A credential that may not ask has the reads.
    async fn prove_absent(&self, name: &str) -> Result<Option<Topic>, ProviderError> {
        let probe = NewTopic { name, partitions: 0, replication_factor: None, configs: Vec::new() };
        match self.create_topic(&probe, Mode::ValidateOnly).await {
            Err(error) if error.cause == Cause::Exists => Err(held_but_unseen()),
            Err(error) if matches!(error.cause, Cause::Unreachable | Cause::Stopped) => Err(error),
            _ => Ok(None),
        }
    }

    /// The counts of every topic, and the configs of the wanted ones if one large reply is the cheaper way to them.
    async fn read_in_bulk<'q>(
        &self,
        queries: &'q [TopicQuery<'q>],
    ) -> Result<(HashMap<String, Counts>, HashMap<&'q str, Configs>), ProviderError> {
        // One topic that is hidden or being deleted can fail the whole call. After two tries, each is read alone.
        let configs = pin!(async {
            match self.all_configs(queries).await {
                Some(configs) => configs,
                None => self.all_configs(queries).await.unwrap_or_default(),
            }
        });
        let counts = pin!(async {
            let rows = self.topic_rows().await?;
            Ok::<HashMap<_, _>, ProviderError>(rows.into_iter().map(|row| (row.topic_name, row.counts)).collect())
        });
        let (counts, configs) = if queries.iter().filter(|query| query.expected).count() < MANY {
            (counts.await?, configs)
        } else {
            match select(configs, counts).await {
                Either::Left((configs, counts)) => return Ok((counts.await?, configs)),
                Either::Right((counts, configs)) => (counts?, configs),
            }
        };
        let present = queries.iter().filter(|query| counts.contains_key(query.name)).count();
        let share = if self.http.is_rate_limited() { LIMITED_BULK_SHARE } else { BULK_SHARE };
        let worth_it = present > 1 && present * share >= counts.len();
        Ok((counts, if worth_it { configs.await } else { HashMap::new() }))
    }

    async fn all_configs<'q>(&self, queries: &'q [TopicQuery<'q>]) -> Option<HashMap<&'q str, Configs>> {
        let mut sieve =
            Sieve { queries: queries.iter().map(|query| (query.name, query)).collect(), configs: HashMap::new() };
        let mut rows = Rows::under("data");
        let mut receive = |piece: &[u8]| rows.feed(piece, |bytes| sieve.take(bytes));
        self.request(Method::GET, &["topics", "-", "configs"]).streaming(&mut receive).send().await.ok()?;
        rows.finish(|bytes| sieve.take(bytes)).then_some(sieve.configs)
    }

    /// `counts` and `configs` are read unless a list has supplied them.
    async fn complete_topic(
        &self,
        query: &TopicQuery<'_>,
        counts: Option<Counts>,
        configs: Option<Configs>,
    ) -> Result<Topic, ProviderError> {
        let counts = match counts {
            Some(counts) => counts,
            None => {
                let row: TopicRow = self.request(Method::GET, &["topics", query.name]).send().await?.json()?;
                if row.topic_name != query.name {
                    return Err(unexpected("is about another topic", Mode::ValidateOnly));
                }
                row.counts
            }
        };
        let configs = match configs {
            Some(configs) => configs,
            None => {
                let reply = self.request(Method::GET, &["topics", query.name, "configs"]).send().await?;
                let rows: Vec<ConfigRow> = whole_list(&reply)?;
                // Defaults are listed too, so no topic is without rows.
                if rows.is_empty() || rows.iter().any(|row| row.topic_name != query.name) {
                    return Err(unexpected("lacks the topic's settings", Mode::ValidateOnly));
                }
                let mut configs = Configs::new();
                rows.into_iter().for_each(|row| row.add_to(&mut configs, query));
                configs
            }
        };
        Ok(counts.with(configs))
    }
}
