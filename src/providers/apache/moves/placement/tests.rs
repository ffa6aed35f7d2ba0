//! Holds the placement against a search of all that the rules allow.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const BROKERS: [Broker; 6] = [0, 1, 2, 3, 4, 5];

/// Brokers beyond the live ones are down, and out of sync.
fn cases() -> impl Strategy<Value = (Racks, Vec<Partition>, usize, Vec<i64>)> {
    vec(proptest::option::weighted(0.9, "[abc]"), 2..=6).prop_flat_map(|racks| {
        let live = racks.len();
        let replicas = subsequence(BROKERS.to_vec(), 1..=5).prop_shuffle();
        let partitions = vec((replicas, any::<[bool; 6]>(), any::<bool>()), 1..=4).prop_map(move |drawn| {
            let partitions = drawn.into_iter().zip(0..).map(|((replicas, lags, is_well), index)| {
                let is_synced = |it: &Broker| (*it as usize) < live && (is_well || !lags[*it as usize]);
                let in_sync: Vec<_> = replicas.iter().copied().filter(is_synced).collect();
                Partition { index, leader: in_sync.last().copied(), replicas, in_sync }
            });
            partitions.filter(|it| it.leader.is_some()).collect()
        });
        (Just((0..).zip(racks).collect()), partitions, 1..=live, vec(0..6_i64, 6))
    })
}

fn squares(counts: impl IntoIterator<Item = i64>) -> i64 {
    counts.into_iter().map(|count| count * count).sum()
}

/// Every set of replicas that rules 1 to 3 allow, given its leader.
fn allowed(partition: &Partition, factor: usize, racks: &Racks, leader: Broker) -> Vec<Vec<Broker>> {
    let Partition { replicas, in_sync, .. } = partition;
    let sets = (0..64).map(|bits| Vec::from_iter(BROKERS.into_iter().filter(|it| bits >> it & 1 == 1)));
    let is_least_work = |set: &Vec<Broker>| match replicas.len() < factor {
        true => without(replicas, set).is_empty() && without(set, replicas).iter().all(|it| racks.contains_key(it)),
        false => without(set, replicas).is_empty(),
    };
    let sets: Vec<_> = sets.filter(|set| set.len() == factor && set.contains(&leader) && is_least_work(set)).collect();
    let cost = |set: &Vec<Broker>| {
        let mut in_rack = HashMap::new();
        set.iter().for_each(|it| *in_rack.entry(racks.get(it).cloned().flatten()).or_insert(0) += 1);
        let down = set.iter().filter(|it| !racks.contains_key(it)).count();
        (without(set, in_sync).len(), down, squares(in_rack.into_values()))
    };
    let best = sets.iter().map(cost).min();
    sets.iter().filter(|set| Some(cost(set)) == best).cloned().collect()
}

/// Of the topic, and of the cluster.
fn unevenness(own: &[i64; 6], others: &[i64]) -> (i64, i64) {
    (squares(*own), squares(own.iter().zip(others).map(|(own, others)| own + others)))
}

fn with(mut counts: [i64; 6], set: &[Broker]) -> [i64; 6] {
    set.iter().for_each(|broker| counts[*broker as usize] += 1);
    counts
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_placement_that_the_rules_allow_is_more_even((racks, partitions, factor, others) in cases()) {
        let mut load = Load::default();
        BROKERS.into_iter().zip(&others).for_each(|(broker, count)| load.add(broker, *count));
        partitions.iter().for_each(|it| load.count(&it.replicas, 1));
        let shifts = place(&partitions, factor, &racks, &mut load);

        let (mut placed, mut possible) = ([0; 6], std::collections::HashSet::from([[0; 6]]));
        for partition @ Partition { index, replicas, in_sync, .. } in &partitions {
            let shift = shifts.iter().find(|shift| shift.partition == *index);
            prop_assert_eq!(shift.is_none(), replicas.len() == factor);
            let to = shift.map_or(replicas, |shift| &shift.to);
            if replicas.len() <= factor || in_sync.contains(&replicas[0]) {
                prop_assert_eq!(to[0], replicas[0]);
            } else {
                prop_assert!(in_sync.contains(&to[0]));
            }
            let (sets, mut sorted) = (allowed(partition, factor, &racks, to[0]), to.clone());
            sorted.sort_unstable();
            prop_assert!(sets.contains(&sorted), "{:?} is none of {:?}", to, sets);
            placed = with(placed, to);
            possible = possible.iter().flat_map(|counts| sets.iter().map(|set| with(*counts, set))).collect();
        }
        prop_assert_eq!(Some(unevenness(&placed, &others)), possible.iter().map(|it| unevenness(it, &others)).min());
        prop_assert!(BROKERS.into_iter().all(|it| load.on(it) == placed[it as usize] + others[it as usize]));
    }
}

fn healthy(index: i32, replicas: &[Broker]) -> Partition {
    Partition { index, leader: Some(replicas[0]), replicas: replicas.to_vec(), in_sync: replicas.to_vec() }
}

#[test]
fn small_topics_of_one_plan_do_not_all_go_to_one_broker() {
    let (racks, mut load) = (Racks::from_iter((0..4).map(|broker| (broker, None))), Load::default());
    load.count(&[0], 30);
    (0..30).for_each(|_| drop(place(&[healthy(0, &[0])], 2, &racks, &mut load)));
    assert_eq!([0, 1, 2, 3].map(|broker| load.on(broker)), [30, 10, 10, 10]);
}

#[test]
fn leaders_stay_balanced_and_have_varied_successors() {
    let racks = Racks::from_iter((0..3).map(|broker| (broker, None)));
    let partitions: Vec<_> = (0..12).map(|index| healthy(index, &[index % 3])).collect();
    let mut pairs = BTreeMap::new();
    for Shift { to, .. } in place(&partitions, 3, &racks, &mut Load::default()) {
        *pairs.entry((to[0], to[1])).or_insert(0) += 1;
    }
    assert_eq!(Vec::from_iter(pairs.into_values()), [2; 6]);

    // The broker that led them all is behind, so the others share its partitions.
    let behind: Vec<_> = (0..12).map(|index| Partition { in_sync: vec![1, 2], ..healthy(index, &[0, 1, 2]) }).collect();
    let shifts = place(&behind, 2, &racks, &mut Load::default());
    assert_eq!([0, 1, 2].map(|broker| shifts.iter().filter(|it| it.to[0] == broker).count()), [0, 6, 6]);
}
