//! What a topic's changes cost, and what the diff alone cannot tell of them.

use super::factor::FACTOR;
use super::{Facts, Spec, config_key};
use crate::providers::kafka::topic_config::{CLEANUP_POLICY, MIN_IN_SYNC_KEY, risk};
use crate::resource::{Change, Diff, Effect, Live, LiveValue, Target};
use crate::secret::Text;

pub const MIN_IN_SYNC: &str = "config.min.insync.replicas";

pub fn update(target: &Target<'_, Spec>, live: &Live, facts: &Facts, diff: &mut Diff) {
    pass_over_ignored(target, facts, diff);
    let moved_to = diff.changes.iter().find(|change| facts.movable && change.path == FACTOR).and_then(Change::known);
    let replicas = moved_to.or(live.value(FACTOR)).and_then(count);
    let minimum = minimum_after(facts, &diff.changes);
    // The same plan may change the cluster's, so that one is weighed with the neighbours.
    let own_minimum = minimum.filter(|_| !inherits_minimum(target, live, &diff.changes));
    let is_replaced = diff.changes.iter().any(removes_partitions);
    let declared_policy = target.declared.get(&format!("config.{CLEANUP_POLICY}")).and_then(Text::plain);
    let compacts = facts.compacted || declared_policy.is_some_and(|policy| policy.contains("compact"));
    for change in &mut diff.changes {
        let effect = match (change.path.as_str(), change.live.as_deref()) {
            ("partitions", Some(from)) if removes_partitions(change) => {
                Some(Effect::Replace(format!("it has {from} partitions, and Kafka cannot remove any")))
            }
            ("partitions", _) if compacts => Some(Effect::Risk(
                "keys move to other partitions, so compaction never removes their earlier records".into(),
            )),
            (FACTOR, _) if facts.movable => {
                (!is_replaced).then(|| move_to(change.known().and_then(count), own_minimum))
            }
            (FACTOR, Some(from)) => Some(Effect::Replace(format!(
                "its replication factor is {from}, and only a `kafka` connection to self-managed brokers moves replicas, \
                 though not in the sandbox, so use one or run kafka-reassign-partitions first"
            ))),
            (path, Some(from)) => config_key(path).and_then(|key| {
                let to = change.desired.as_ref().or(facts.defaults.get(key)).map(String::as_str);
                risk(key, from, to).map(String::from).or_else(|| danger(path, to?, replicas)).map(Effect::Risk)
            }),
            (_, None) => None,
        };
        change.effect = effect.unwrap_or(Effect::Plain);
    }
    // Kafka 4 caps the minimum at the number of replicas, among which it counts those that are still being copied.
    if let (Some(from), Some(to), Some(least)) =
        (live.value(FACTOR).and_then(count), replicas, facts.min_in_sync.min(minimum))
        && from < to.min(least)
    {
        diff.warnings.push(format!(
            "its `min.insync.replicas` of {least} is above its present replicas, so writes with acks=all are refused \
             until the new ones have caught up; to avoid that, set it to {from} in `config` for the move"
        ));
    }
    pin(target, live, facts, diff);
}

fn removes_partitions(change: &Change) -> bool {
    change.path == "partitions" && change.known().and_then(count) < change.live.as_deref().and_then(count)
}

/// The plan puts the moves in the place of this risk, once it has worked them out.
fn move_to(factor: Option<u32>, minimum: Option<u32>) -> Effect {
    match factor.zip(minimum) {
        Some((factor, minimum)) if factor < minimum => Effect::Refused(format!(
            "a replication factor of {factor} is below its `min.insync.replicas` of {minimum}; lower that in `config` too"
        )),
        _ => Effect::Risk("replicas are copied or deleted".into()),
    }
}

fn new_minimum(change: &Change, facts: &Facts) -> Option<u32> {
    count(change.desired.as_ref().or(facts.defaults.get(MIN_IN_SYNC_KEY))?)
}

/// Whether the topic has no `min.insync.replicas` of its own after these changes.
pub fn inherits_minimum(target: &Target<'_, Spec>, live: &Live, changes: &[Change]) -> bool {
    let is_set = matches!(live.fields.get(MIN_IN_SYNC), Some(LiveValue::Set(_)));
    !target.declared.contains_key(MIN_IN_SYNC) && (!is_set || changes.iter().any(|change| change.path == MIN_IN_SYNC))
}

/// The `min.insync.replicas` that these changes leave it with, while the cluster's stays as it is.
pub fn minimum_after(facts: &Facts, changes: &[Change]) -> Option<u32> {
    let change = changes.iter().find(|change| change.path == MIN_IN_SYNC);
    change.map_or(facts.min_in_sync, |change| new_minimum(change, facts))
}

pub fn raises_minimum(change: &Change, live: &Live) -> bool {
    change.path == MIN_IN_SYNC
        && live.detail().is_some_and(|facts: &Facts| new_minimum(change, facts) > facts.min_in_sync)
}

pub fn create(target: &Target<'_, Spec>, diff: &mut Diff) {
    let replicas = target.spec.and_then(|spec| spec.replication_factor);
    for change in &mut diff.changes {
        if let Some(danger) = change.known().and_then(|value| danger(&change.path, value, replicas)) {
            change.effect = Effect::Risk(danger);
        }
    }
}

/// What speaks against a value, whatever it was before.
pub fn danger(path: &str, value: &str, replicas: Option<u32>) -> Option<String> {
    match (path, replicas) {
        (MIN_IN_SYNC, Some(replicas)) if count(value) > Some(replicas) => Some(format!(
            "`min.insync.replicas` is above the replication factor of {replicas}, so writes with acks=all may be refused"
        )),
        ("config.unclean.leader.election.enable", _) if value == "true" => {
            Some("a replica that is behind may become the leader, which loses acknowledged records".into())
        }
        _ => None,
    }
}

pub fn ignored(key: &str) -> String {
    format!("the cluster does not list `{key}` among a topic's settings, so it has no effect there")
}

/// Redpanda accepts some of Kafka's keys and ignores them. Such a key is sent once, so that a cluster can refuse it.
fn pass_over_ignored(target: &Target<'_, Spec>, facts: &Facts, diff: &mut Diff) {
    for key in &facts.unlisted {
        let path = format!("config.{key}");
        let Some(declared) = target.declared.get(&path) else { continue };
        diff.warnings.push(ignored(key));
        if target.applied.get(&path).is_some_and(|last| last.is_some() && last.as_deref() == declared.plain()) {
            diff.changes.retain(|change| change.path != path);
        }
    }
}

/// A value that is only inherited would follow the cluster's default, so it is set on the topic all the same.
fn pin(target: &Target<'_, Spec>, live: &Live, facts: &Facts, diff: &mut Diff) {
    for (path, value) in target.declared {
        let (Some(LiveValue::Inherited(_)), Some(key)) = (live.fields.get(path), config_key(path)) else { continue };
        let was_sent = facts.hides_pins && target.applied.get(path).is_some_and(Option::is_some);
        if !was_sent && !facts.read_only.contains(key) && diff.changes.iter().all(|change| change.path != *path) {
            diff.changes.push(Change::new(path, None, Some(value.shown())));
        }
    }
}

fn count(text: &str) -> Option<u32> {
    text.parse().ok()
}
