//! Which of a topic's partitions are offline, or short of in-sync replicas.

use std::collections::BTreeMap;

use crate::providers::kafka::replicas::{Partition, Reassignment};
use crate::resource::{Health, Level};
use crate::words::counted;

pub type Moving = BTreeMap<i32, Reassignment>;

/// Only a partition without a leader is a failure. No apply can mend the others, so none waits for them.
///
/// `moving` is `None` where the cluster moves partitions and does not tell, so a replica that is behind means nothing.
pub fn of(
    partitions: &[Partition],
    moving: Option<&Moving>,
    min_in_sync: Option<u32>,
) -> (Health, BTreeMap<&'static str, usize>) {
    // A replica that is still being added is not missed.
    let expected =
        |it: &Partition| moving.and_then(|all| all.get(&it.index)).map_or(it.replicas.len(), |it| it.before().len());
    let least = min_in_sync.unwrap_or(1) as usize;
    let those = |test: &dyn Fn(&Partition) -> bool| -> Vec<i32> {
        partitions.iter().filter(|it| test(it)).map(|it| it.index).collect()
    };
    let offline = those(&|it| it.leader.is_none());
    let under_minimum = those(&|it| it.leader.is_some() && it.in_sync.len() < least.min(it.replicas.len()));
    let under_replicated = those(&|it| it.leader.is_some() && moving.is_some() && it.in_sync.len() < expected(it));

    let too_few = format!("fewer in-sync replicas than the minimum of {least}, so writes with acks=all are refused");
    let findings = [
        ("OFFLINE", "offline_partitions", offline, "no leader; check the brokers that hold its replicas"),
        ("UNDER_MIN_ISR", "under_min_isr_partitions", under_minimum, too_few.as_str()),
        ("UNDER_REPLICATED", "under_replicated_partitions", under_replicated, "a replica that is out of sync"),
    ];
    let found: Vec<_> = findings.iter().filter(|(_, _, which, _)| !which.is_empty()).collect();
    let mut remarks: Vec<_> = found.iter().map(|(_, _, which, what)| format!("{} {what}", subject(which))).collect();
    let moves = moving.map(BTreeMap::len).filter(|count| *count > 0);
    remarks.extend(moves.map(|count| format!("a reassignment is moving {}", counted(count, "partition"))));
    let health = match found.first() {
        Some(("OFFLINE", ..)) => Health::new(Level::Failed, "OFFLINE"),
        Some((state, ..)) => Health::new(Level::Ready, *state),
        None if moves.is_some() => Health::new(Level::Ready, "MOVING"),
        None => return Default::default(),
    };
    (health.saying(remarks.join("; ")), found.iter().map(|(_, name, which, _)| (*name, which.len())).collect())
}

fn subject(partitions: &[i32]) -> String {
    match partitions {
        [first, more @ ..] if !more.is_empty() => format!("partition {first} and {} more have", more.len()),
        [only] => format!("partition {only} has"),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worst_finding_is_the_state_and_only_a_lost_leader_fails() {
        let adding =
            Moving::from([(0, Reassignment { replicas: vec![1, 2, 3], adding: vec![2, 3], removing: vec![] })]);
        let still = Moving::new();
        for (in_sync, moving, least, state, level, symptoms) in [
            (&[1, 2, 3][..], Some(&still), 2, "ready", Level::Ready, 0),
            (&[1, 2, 3], Some(&still), 4, "ready", Level::Ready, 0),
            (&[1, 2], Some(&still), 2, "UNDER_REPLICATED", Level::Ready, 1),
            (&[1, 2], None, 2, "ready", Level::Ready, 0),
            (&[1], Some(&still), 2, "UNDER_MIN_ISR", Level::Ready, 2),
            (&[1], Some(&adding), 1, "MOVING", Level::Ready, 0),
            (&[1], Some(&adding), 2, "UNDER_MIN_ISR", Level::Ready, 1),
            (&[], Some(&still), 2, "OFFLINE", Level::Failed, 1),
        ] {
            let leader = in_sync.first().copied();
            let partition = Partition { index: 0, leader, replicas: vec![1, 2, 3], in_sync: in_sync.to_vec() };
            let (health, found) = of(&[partition], moving, Some(least));
            assert_eq!((health.state.as_str(), health.level, found.len()), (state, level, symptoms), "{in_sync:?}");
        }
    }
}
