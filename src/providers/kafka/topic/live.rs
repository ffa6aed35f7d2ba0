//! Reading topics, and what a read says of each.

use std::collections::{BTreeMap, BTreeSet};

use super::{Spec, canonical_or_same, config_key};
use crate::providers::kafka::admin::{KafkaAdmin, Topic, TopicQuery};
use crate::providers::kafka::topic_config::{CLEANUP_POLICY, is_set_by_the_cluster};
use crate::resource::{Health, Level, Live, LiveValue, Observation, ProviderError, Target};

/// What the review of a change needs, besides the fields.
#[derive(Default)]
pub struct Facts {
    /// What each overridden key would fall back to.
    pub defaults: BTreeMap<String, String>,
    /// Declared keys that the cluster does not list, not even with a default.
    pub unlisted: Vec<String>,
    pub read_only: BTreeSet<String>,
    pub hides_pins: bool,
    pub compacted: bool,
}

type Read = Result<Option<Topic>, ProviderError>;

pub async fn observe(admin: &dyn KafkaAdmin, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
    let queries = targets.iter().map(|target| TopicQuery {
        keys: target.paths().into_iter().filter_map(config_key).chain([CLEANUP_POLICY]).collect(),
        ..TopicQuery::of(target)
    });
    let mut reads = admin.describe_topics(&queries.collect::<Vec<_>>()).await?;
    discount_moves(admin, targets, &mut reads).await;
    let observations = reads
        .into_iter()
        .zip(targets)
        .map(|(read, target)| Observation::from(read.map(|topic| topic.map(|topic| to_live(topic, target)))));
    Ok(observations.collect())
}

/// A partition that is being moved lists its old replicas and its new ones. Only a mismatch is worth the request.
async fn discount_moves(admin: &dyn KafkaAdmin, targets: &[Target<'_, Spec>], reads: &mut [Read]) {
    let mut moves = None;
    for (target, read) in targets.iter().zip(reads) {
        let (Ok(Some(topic)), Some(declared)) = (&mut *read, target.spec.and_then(|spec| spec.replication_factor))
        else {
            continue;
        };
        let listed = topic.replication_factor;
        if listed == declared {
            continue;
        }
        // Confluent Cloud moves partitions by itself and does not tell, but it has only this factor.
        if admin.is_confluent_cloud() && declared == 3 {
            topic.replication_factor = declared;
            continue;
        }
        if moves.is_none() {
            moves = Some(admin.moves().await);
        }
        match moves.as_ref().map(|moves| moves.as_ref().map(|moves| moves.get(target.name))) {
            Some(Ok(Some(moving))) if moving.before == declared => topic.replication_factor = declared,
            Some(Ok(Some(moving))) => topic.replication_factor = moving.after.min(listed),
            Some(Err(error)) if listed > declared => {
                let message = format!(
                    "it has {listed} replicas, not {declared}, and whether it is being moved is not known: {error}"
                );
                *read = Err(ProviderError::new(error.cause, message));
            }
            _ => {}
        }
    }
}

fn to_live(topic: Topic, target: &Target<'_, Spec>) -> Live {
    let mut live = Live { id: topic.id, health: health(&topic.leaderless), ..Live::default() };
    live.set("partitions", topic.partitions.to_string());
    live.set("replication_factor", topic.replication_factor.to_string());
    // Kafka lists its internal keys only once they are set.
    let is_unlisted = |key: &&str| !topic.configs.contains_key(*key) && !key.starts_with("internal.");
    let mut facts = Facts {
        unlisted: target
            .declared
            .keys()
            .filter_map(|path| config_key(path))
            .filter(is_unlisted)
            .map(String::from)
            .collect(),
        hides_pins: topic.hides_pins,
        ..Facts::default()
    };
    for (key, config) in topic.configs {
        let path = format!("config.{key}");
        let value = config.value.map(|value| canonical_or_same(&key, &value));
        facts.compacted |= key == CLEANUP_POLICY && value.as_ref().is_some_and(|policy| policy.contains("compact"));
        // Redpanda lists the usual policy as every topic's own.
        let is_usual = |value: &str| facts.hides_pins && (key.as_str(), value) == (CLEANUP_POLICY, "delete");
        let is_automatic = |value: &String| is_set_by_the_cluster(&key, value) || is_usual(value);
        if config.overridden && (config.read_only || value.as_ref().is_some_and(is_automatic)) {
            live.automatic.insert(path.clone());
        }
        let seen = match value {
            Some(value) if config.overridden => LiveValue::Set(value),
            None if config.overridden => LiveValue::Hidden,
            Some(value) if target.declared.contains_key(&path) || target.applied.contains_key(&path) => {
                LiveValue::Inherited(value)
            }
            _ => continue,
        };
        live.fields.insert(path, seen);
        facts.read_only.extend(config.read_only.then(|| key.clone()));
        facts.defaults.extend(config.default.map(|default| (key, default)));
    }
    Live { detail: Some(Box::new(facts)), ..live }
}

fn health(leaderless: &[i32]) -> Health {
    let Some(first) = leaderless.iter().min() else { return Health::default() };
    let which = match leaderless.len() - 1 {
        0 => format!("partition {first} has"),
        more => format!("partition {first} and {more} more have"),
    };
    Health::new(Level::Failed, "OFFLINE").saying(format!("{which} no leader; check the brokers that hold its replicas"))
}
