//! Chooses the brokers that gain or lose a replica. Pure.
//!
//! The rules, of which each gives way to those before it:
//! 1. A partition only gains replicas, or only loses some.
//! 2. It keeps its preferred leader if that is in sync, and loses the replicas that are out of sync first.
//! 3. Its replicas are spread over racks as evenly as they can be.
//! 4. The topic's replicas are spread evenly over the brokers, and then the cluster's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::providers::kafka::replicas::{Broker, Partition, Shift, without};

/// The live brokers, each with its rack if it names one.
pub type Racks = BTreeMap<Broker, Option<String>>;

/// By broker.
#[derive(Clone, Debug, Default)]
pub struct Load {
    replicas: HashMap<Broker, i64>,
    /// The partitions whose preferred leader it is.
    leaders: HashMap<Broker, i64>,
}

impl Load {
    /// Counts a partition in with 1, or out with -1.
    pub fn count(&mut self, replicas: &[Broker], times: i64) {
        replicas.iter().for_each(|broker| self.add(*broker, times));
        replicas.iter().take(1).for_each(|first| *self.leaders.entry(*first).or_default() += times);
    }

    fn add(&mut self, broker: Broker, times: i64) {
        *self.replicas.entry(broker).or_default() += times;
    }

    fn on(&self, broker: Broker) -> i64 {
        self.replicas.get(&broker).copied().unwrap_or(0)
    }
}

/// A partition whose replicas are being chosen.
struct Choice<'a> {
    partition: &'a Partition,
    /// Those that rules 1 and 2 settle. The first is to lead.
    fixed: Vec<Broker>,
    /// The rest come from these.
    pool: Vec<Broker>,
    chosen: Vec<Broker>,
}

struct Placing<'a> {
    racks: &'a Racks,
    topic: Load,
    cluster: &'a mut Load,
    choices: Vec<Choice<'a>>,
}

/// `cluster` counts the topic as it is, and afterwards as it will be. There must be `factor` live brokers.
pub fn place(partitions: &[Partition], factor: usize, racks: &Racks, cluster: &mut Load) -> Vec<Shift> {
    let mut placing = Placing { racks, topic: Load::default(), cluster, choices: Vec::new() };
    for partition in partitions {
        if partition.replicas.len() == factor {
            placing.topic.count(&partition.replicas, 1);
        } else {
            placing.open(partition, factor);
        }
    }
    placing.fill(factor);
    while placing.even_out() {}
    placing.into_shifts()
}

impl<'a> Placing<'a> {
    fn open(&mut self, partition: &'a Partition, factor: usize) {
        let Partition { replicas, in_sync, .. } = partition;
        self.cluster.count(replicas, -1);
        let those = |test: &dyn Fn(&Broker) -> bool| Vec::from_iter(replicas.iter().copied().filter(test));
        let tiers = if replicas.len() < factor {
            vec![replicas.clone(), self.racks.keys().copied().collect()]
        } else {
            let (synced, live) = (those(&|it| in_sync.contains(it)), those(&|it| self.racks.contains_key(it)));
            let leads = |broker: &Broker| self.cluster.leaders.get(broker).copied().unwrap_or(0);
            let leader = synced.iter().copied().min_by_key(|it| (*it != replicas[0], leads(it)));
            vec![Vec::from_iter(leader), synced, live, replicas.clone()]
        };
        let (mut fixed, mut pool) = (Vec::new(), Vec::new());
        for tier in tiers {
            pool = without(&tier, &fixed);
            if fixed.len() + pool.len() > factor {
                break;
            }
            fixed.append(&mut pool);
        }
        self.topic.count(&fixed, 1);
        self.cluster.count(&fixed, 1);
        self.choices.push(Choice { partition, fixed, pool, chosen: Vec::new() });
    }

    fn fill(&mut self, factor: usize) {
        // How often a leader has had each follower, so that a broker's failure does not fall on one other.
        let mut pairs: HashMap<_, usize> = HashMap::new();
        for at in 0..self.choices.len() {
            for _ in self.choices[at].fixed.len()..factor {
                let choice = &self.choices[at];
                let pair = |broker: Broker| (choice.fixed.first().copied(), broker);
                let free = without(&choice.pool, &choice.chosen).into_iter();
                let cost = |it: &Broker| (self.in_rack(choice, *it), self.weight(*it), pairs.get(&pair(*it)).copied());
                let Some(best) = free.min_by_key(cost) else { break };
                *pairs.entry(pair(best)).or_default() += 1;
                self.take(at, best);
            }
        }
    }

    /// Passes one replica from a heavy broker to a light one, by way of others if need be. False if none can go.
    fn even_out(&mut self) -> bool {
        let mut held: BTreeMap<Broker, Vec<usize>> = BTreeMap::new();
        for (at, choice) in self.choices.iter().enumerate() {
            choice.chosen.iter().for_each(|broker| held.entry(*broker).or_default().push(at));
        }
        let mut sources: Vec<_> = held.keys().copied().collect();
        sources.sort_by_key(|broker| Reverse(self.weight(*broker)));
        // What a heavier broker has reached in vain is no use to a lighter one.
        let mut reached: HashMap<Broker, Option<(usize, Broker)>> = HashMap::new();
        for source in sources {
            if reached.contains_key(&source) {
                continue;
            }
            reached.insert(source, None);
            let (own, all) = self.weight(source);
            let mut queue = VecDeque::from([source]);
            while let Some(giver) = queue.pop_front() {
                if self.weight(giver) < (own - 1, all - 1) {
                    let mut taker = giver;
                    while let Some((at, giver)) = reached[&taker] {
                        self.give_up(at, giver);
                        self.take(at, taker);
                        taker = giver;
                    }
                    return true;
                }
                for at in held.get(&giver).into_iter().flatten() {
                    let choice = &self.choices[*at];
                    for taker in &choice.pool {
                        if !reached.contains_key(taker) && self.may_swap(choice, giver, *taker) {
                            reached.insert(*taker, Some((*at, giver)));
                            queue.push_back(*taker);
                        }
                    }
                }
            }
        }
        false
    }

    fn into_shifts(self) -> Vec<Shift> {
        // The second replica takes over from the first, so each leader's are varied.
        let mut seconds: HashMap<_, usize> = HashMap::new();
        let shift = |Choice { partition, fixed, chosen, .. }: Choice| {
            let (from, mut to) = (partition.replicas.clone(), [fixed, chosen].concat());
            if let [leader, followers @ ..] = &mut to[..] {
                let place = |broker: &Broker| from.iter().position(|it| it == broker).unwrap_or(from.len());
                followers.sort_by_key(|it| (place(it), seconds.get(&(*leader, *it)).copied()));
                followers.iter().take(1).for_each(|second| *seconds.entry((*leader, *second)).or_default() += 1);
            }
            Shift { partition: partition.index, from, to }
        };
        self.choices.into_iter().map(shift).collect()
    }

    fn weight(&self, broker: Broker) -> (i64, i64) {
        (self.topic.on(broker), self.cluster.on(broker))
    }

    fn rack(&self, broker: Broker) -> Option<&str> {
        self.racks.get(&broker)?.as_deref()
    }

    /// How many of its replicas are in this broker's rack.
    fn in_rack(&self, choice: &Choice, broker: Broker) -> usize {
        choice.fixed.iter().chain(&choice.chosen).filter(|it| self.rack(**it) == self.rack(broker)).count()
    }

    fn may_swap(&self, choice: &Choice, giver: Broker, taker: Broker) -> bool {
        !choice.chosen.contains(&taker)
            && (self.rack(giver) == self.rack(taker) || self.in_rack(choice, taker) < self.in_rack(choice, giver))
    }

    fn take(&mut self, at: usize, broker: Broker) {
        self.choices[at].chosen.push(broker);
        self.topic.add(broker, 1);
        self.cluster.add(broker, 1);
    }

    fn give_up(&mut self, at: usize, broker: Broker) {
        self.choices[at].chosen.retain(|it| *it != broker);
        self.topic.add(broker, -1);
        self.cluster.add(broker, -1);
    }
}

#[cfg(test)]
mod tests;
