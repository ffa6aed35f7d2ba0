//! What each change does to a cluster's machines.

use std::collections::BTreeSet;

use serde_json::Value;

use super::read::{Built, has_nodes, quantity};
use super::spec::{CLUSTER, MAX_UNAVAILABLE, POOL, ROLES, Spec, VERSION, in_pool, release};
use crate::providers::rancher::json::at;
use crate::resource::{Change, Diff, Effect};

pub fn creation(spec: &Spec, diff: &mut Diff) {
    let lacking = ROLES.into_iter().zip(spec.machines()).find(|(_, count)| *count == 0);
    if let Some(((role, _), change)) = lacking.zip(diff.changes.iter_mut().find(|it| in_pool(&it.path).is_some())) {
        change.effect = Effect::Refused(format!("it would never be ready, as no pool has a machine with `{role}`"));
    }
}

pub fn update(spec: &Spec, built: &Built, diff: &mut Diff) {
    diff.changes.retain(|change| match in_pool(&change.path) {
        Some((pool, path)) if !spec.machine_pools.contains_key(pool) => path.is_empty(),
        // Neither is reset: an autoscaler may own the quantity, and Rancher would fill in the driver's default for a
        // setting.
        Some((_, path)) if path == "quantity" || path.starts_with("machine_config.") => change.desired.is_some(),
        _ => true,
    });
    let has_nodes = has_nodes(&built.cluster);
    let mut warnings = BTreeSet::new();
    for change in &mut diff.changes {
        let pool = in_pool(&change.path).and_then(|(name, path)| Some((name, built.pools.get(name)?, path)));
        let (effect, warning) = match pool {
            Some((name, pool, path)) => (
                of_pool(name, pool, path, change),
                format!("the machines of the pool `{name}` are replaced in turn, with all that is on their disks"),
            ),
            None => (
                of_cluster(change, has_nodes),
                "Kubernetes is restarted on the nodes in turn, as `upgrade_strategy` allows".to_owned(),
            ),
        };
        warnings.extend((effect == Effect::Restart).then_some(warning));
        change.effect = effect;
    }
    diff.warnings.extend(warnings);
    if loses_last_worker(spec, built, &diff.changes) {
        diff.warnings.push(
            "no worker is left, so Rancher holds the cluster as not ready, and the apply waits for that in vain".into(),
        );
    }
    if built.has_been_ready() {
        refuse_loss_of_control(spec, built, &mut diff.changes);
    }
}

fn loses_last_worker(spec: &Spec, built: &Built, changes: &[Change]) -> bool {
    let is_emptied = |name: &str| {
        let is_its = |change: &Change| in_pool(&change.path).is_some_and(|(pool, _)| pool == name);
        changes.iter().any(|change| is_its(change) && matches!(change.effect, Effect::Loss(_)))
    };
    let mut pools = built.pools.iter().filter(|(_, pool)| pool["workerRole"] == true && quantity(pool) > 0).peekable();
    let [.., workers] = spec.machines();
    workers == 0 && pools.peek().is_some() && pools.all(|(name, _)| is_emptied(name))
}

fn of_cluster(change: &Change, has_nodes: bool) -> Effect {
    let releases = change.live.as_deref().and_then(release).zip(change.known().and_then(release));
    match releases.filter(|_| change.path == VERSION) {
        Some(((from, _), (to, _))) if from != to => Effect::Replace(format!("{from} cannot be turned into {to}")),
        Some(((_, from), (_, to))) if has_nodes && to < from => Effect::Refused(
            "Kubernetes cannot go back to an earlier minor version; if it was upgraded in Rancher, run `reconcile adopt --write`"
                .into(),
        ),
        Some(((_, [_, from]), (_, [_, to]))) if has_nodes && to.saturating_sub(from) > 1 => {
            Effect::Refused(format!("Kubernetes is upgraded one minor version at a time; go to 1.{} first", from + 1))
        }
        _ if has_nodes && CLUSTER.find(&change.path).is_some_and(|(row, _)| row.disrupts) => Effect::Restart,
        _ => Effect::Plain,
    }
}

fn of_pool(name: &str, pool: &Value, path: &str, change: &Change) -> Effect {
    let (now, wanted) = (quantity(pool), change.known().and_then(|count| count.parse::<u64>().ok()));
    match (path, wanted) {
        ("", _) => Effect::Loss(format!("the pool `{name}` goes, with its machines ({now}) and their disks")),
        ("quantity", Some(0)) => Effect::Loss(format!("all machines of the pool `{name}` go, with their disks")),
        ("quantity", Some(wanted)) if wanted < now => {
            Effect::Risk(format!("it deletes {} of the pool's {now} machines, the oldest first", now - wanted))
        }
        _ if path == "driver" || ROLES.contains(&path) => Effect::Refused(format!(
            "the `{path}` of the pool `{name}` cannot be changed; add a pool with another name, and then remove this one"
        )),
        _ if now > 0 && POOL.find(path).is_some_and(|(row, _)| row.disrupts) => Effect::Restart,
        _ => Effect::Plain,
    }
}

/// Refuses what would take etcd's quorum or the whole control plane. New machines do not count: Rancher does not wait
/// for them before it deletes others.
fn refuse_loss_of_control(spec: &Spec, built: &Built, changes: &mut [Change]) {
    for role in ["etcdRole", "controlPlaneRole"] {
        let pools: Vec<_> = built.pools.iter().filter(|(_, pool)| pool[role] == true).collect();
        let members: u64 = pools.iter().map(|(_, pool)| quantity(pool)).sum();
        let losses: Vec<_> =
            pools.iter().map(|(name, pool)| (name.as_str(), lost(spec, name, pool, changes))).collect();
        let left = members - losses.iter().map(|(_, lost)| lost).sum::<u64>();
        // One member at a time leaves in good order, which is the only way from two to one.
        let reason = match role {
            "etcdRole" if left == 0 || (left <= members / 2 && members - left > 1) => format!(
                "etcd would lose its quorum, with {left} of its {members} members left; add the new machines in one \
                 apply, and remove fewer than half in each later one"
            ),
            _ if left == 0 => {
                "no machine of the control plane would be left; add the new ones in an earlier apply".into()
            }
            _ => continue,
        };
        let is_to_blame =
            |path: &str| losses.iter().any(|(name, lost)| *lost > 0 && in_pool(path).is_some_and(|it| it.0 == *name));
        if let Some(change) = changes.iter_mut().find(|change| is_to_blame(&change.path)) {
            change.effect = Effect::Refused(reason);
            return;
        }
    }
}

/// How many of a pool's machines may be away at once.
fn lost(spec: &Spec, name: &str, pool: &Value, changes: &[Change]) -> u64 {
    let own = || changes.iter().filter(|change| in_pool(&change.path).is_some_and(|(pool, _)| pool == name));
    let now = quantity(pool);
    let Some(declared) = spec.machine_pools.get(name) else { return if own().next().is_some() { now } else { 0 } };
    let wanted = declared.quantity.map_or(now, u64::from);
    let live = at(pool, "rollingUpdate.maxUnavailable").to_string();
    let is_reset = own().any(|change| change.path.ends_with(MAX_UNAVAILABLE));
    let limit = declared.max_unavailable().unwrap_or(if is_reset { "0" } else { live.trim_matches('"') });
    let unavailable = match limit.strip_suffix('%') {
        _ if own().all(|change| change.effect != Effect::Restart) => 0,
        Some(percent) => wanted * u64::from(percent.parse::<u16>().unwrap_or(0)) / 100,
        None => limit.parse().unwrap_or(0),
    };
    now.saturating_sub(wanted.saturating_sub(unavailable))
}
