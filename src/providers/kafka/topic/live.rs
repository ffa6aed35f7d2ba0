//! Reading topics, and what a read says of each.

use std::collections::{BTreeMap, BTreeSet};

use super::factor::FACTOR;
use super::health::{self, Moving};
use super::{Spec, canonical_or_same, config_key};
use crate::providers::kafka::admin::{KafkaAdmin, Topic, TopicQuery};
use crate::providers::kafka::replicas::{Mover, Partition, Reassignments};
use crate::providers::kafka::topic_config::{CLEANUP_POLICY, MIN_IN_SYNC_KEY, is_set_by_the_cluster};
use crate::resource::{Live, LiveValue, Observation, ProviderError, Target};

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
    pub min_in_sync: Option<u32>,
    /// Its connection can change its replication factor.
    pub movable: bool,
    /// Its partitions differ in their number of replicas.
    pub uneven: bool,
}

/// No one replication factor describes such a topic.
pub fn has_uneven_replicas(live: &Live) -> bool {
    live.detail().is_some_and(|facts: &Facts| facts.uneven)
}

type Read = Result<Option<Topic>, ProviderError>;

pub async fn observe(admin: &dyn KafkaAdmin, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
    let queries = targets.iter().map(|target| TopicQuery {
        keys: target.paths().into_iter().filter_map(config_key).chain([CLEANUP_POLICY, MIN_IN_SYNC_KEY]).collect(),
        may_reset: target.whole || target.applied.keys().any(|path| !target.declared.contains_key(path)),
        ..TopicQuery::of(target)
    });
    let mut reads = admin.describe_topics(&queries.collect::<Vec<_>>()).await?;
    let ongoing = match admin.mover() {
        Some(mover) => Some(discount_reassignments(mover, targets, &mut reads).await),
        None => {
            discount_moves(admin, targets, &mut reads).await;
            None
        }
    };
    let still = Moving::new();
    let observations = reads.into_iter().zip(targets).map(|(read, target)| {
        let moving = ongoing.as_ref().map(|ongoing| ongoing.get(target.name).unwrap_or(&still));
        Observation::from(read.map(|topic| topic.map(|topic| to_live(topic, target, moving))))
    });
    Ok(observations.collect())
}

/// Gives each topic the factor of any partition that differs from the spec, so that a change made in part is finished.
/// The reassignments are asked for only if some partition may be in one.
async fn discount_reassignments(mover: &dyn Mover, targets: &[Target<'_, Spec>], reads: &mut [Read]) -> Reassignments {
    let declared = |target: &Target<'_, Spec>| target.spec.and_then(|spec| spec.replication_factor);
    let may_be_moving = targets.iter().zip(&*reads).any(|(target, read)| {
        let is_odd = |it: &Partition| {
            it.in_sync.len() < it.replicas.len() || declared(target).is_some_and(|factor| factor != count(&it.replicas))
        };
        matches!(read, Ok(Some(topic)) if topic.layout.iter().any(is_odd))
    });
    let ongoing = if may_be_moving { mover.reassignments().await } else { Ok(Reassignments::new()) };
    for (target, read) in targets.iter().zip(reads) {
        let (Ok(Some(topic)), Some(declared)) = (&mut *read, declared(target)) else { continue };
        match &ongoing {
            Ok(ongoing) => {
                let factors = || factors(topic, target, ongoing.get(target.name));
                let factor = factors().min().filter(|least| *least != declared).or_else(|| factors().max());
                topic.replication_factor = factor.unwrap_or(topic.replication_factor);
            }
            Err(error) if topic.replication_factor > declared => {
                *read = Err(move_unknown(topic.replication_factor, declared, error));
            }
            Err(_) => {}
        }
    }
    ongoing.unwrap_or_default()
}

/// Of each partition. Someone else's move away from the spec is no drift until it has ended, but our own counts at once.
fn factors(topic: &Topic, target: &Target<'_, Spec>, moving: Option<&Moving>) -> impl Iterator<Item = u32> {
    let is_ours = target.applied.get(FACTOR) == Some(&None);
    let declared = target.spec.and_then(|spec| spec.replication_factor).filter(|_| !is_ours);
    topic.layout.iter().map(move |partition| match moving.and_then(|all| all.get(&partition.index)) {
        Some(moving) => declared.filter(|it| *it == count(&moving.before())).unwrap_or(count(&moving.after())),
        None => count(&partition.replicas),
    })
}

fn count<T>(replicas: &[T]) -> u32 {
    replicas.len().try_into().unwrap_or(u32::MAX)
}

fn move_unknown(listed: u32, declared: u32, error: &ProviderError) -> ProviderError {
    let message =
        format!("it has {listed} replicas, not {declared}, and whether it is being moved is not known: {error}");
    ProviderError::new(error.cause, message)
}

/// The same for an API that tells only of whole topics.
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
            Some(Err(error)) if listed > declared => *read = Err(move_unknown(listed, declared, error)),
            _ => {}
        }
    }
}

/// `moving` is `None` if the connection cannot move replicas.
fn to_live(topic: Topic, target: &Target<'_, Spec>, moving: Option<&Moving>) -> Live {
    let min_in_sync = topic.configs.get(MIN_IN_SYNC_KEY).and_then(|config| config.value.as_ref()?.parse().ok());
    let (health, symptoms) = health::of(&topic.layout, moving, min_in_sync);
    let uneven = factors(&topic, target, moving).any(|factor| factor != topic.replication_factor);
    let mut live = Live { id: topic.id, health, symptoms, ..Live::default() };
    live.set("partitions", topic.partitions.to_string());
    live.set(FACTOR, topic.replication_factor.to_string());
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
        min_in_sync,
        movable: moving.is_some(),
        uneven,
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
