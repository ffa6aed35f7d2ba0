//! A move's throttle: two rates on each broker, and two lists on the topic of the replicas that they apply to.
//!
//! A move sets only what is lacking, and so knows what it has to remove.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use futures::future::join_all;
use kafka_protocol::messages::BrokerId;
use kafka_protocol::messages::incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig};
use serde::{Deserialize, Serialize};

use super::reads::Lag;
use crate::providers::apache::batch::{Answers, Item};
use crate::providers::apache::calls::text;
use crate::providers::apache::cluster::{Cluster, Route};
use crate::providers::apache::configs;
use crate::providers::apache::errors::{needing, unanswered};
use crate::providers::apache::topics::alteration;
use crate::providers::kafka::admin::{Mode, Topic};
use crate::providers::kafka::config_admin::Source;
use crate::providers::kafka::replicas::{Broker, Shift};
use crate::resource::{Cause, ProviderError};

const NEEDS: &str = "a throttle needs `describe_configs` and `alter_configs` on the cluster";
const RESET: i8 = 1;
const APPEND: i8 = 2;
const SUBTRACT: i8 = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Side {
    Leader,
    Follower,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Leader, Self::Follower];

    fn rate_key(self) -> &'static str {
        match self {
            Self::Leader => "leader.replication.throttled.rate",
            Self::Follower => "follower.replication.throttled.rate",
        }
    }

    fn list_key(self) -> &'static str {
        match self {
            Self::Leader => "leader.replication.throttled.replicas",
            Self::Follower => "follower.replication.throttled.replicas",
        }
    }

    /// `None` if the topic has no such override.
    fn listed(self, topic: &Topic) -> Option<HashSet<&str>> {
        let list = topic.configs.get(self.list_key()).filter(|it| it.overridden)?.value.as_deref()?;
        Some(list.split(',').map(str::trim).filter(|entry| !entry.is_empty()).collect())
    }
}

/// The parts of a throttle that one move sets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Throttle {
    rates: Vec<Rate>,
    lists: Vec<List>,
    /// The rates that it counts on, which others have set.
    #[serde(skip)]
    borrowed: Vec<(Broker, Side)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Rate {
    broker: Broker,
    side: Side,
    bytes: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct List {
    side: Side,
    /// Each is `partition:broker`.
    entries: Vec<String>,
    /// The topic had the key before.
    was_set: bool,
}

#[derive(Clone, Copy, Default)]
enum Found {
    #[default]
    Unset,
    /// The cluster's default.
    Inherited(u64),
    /// `None` if the broker hides the value.
    Set(Option<u64>),
}

impl Rate {
    /// False once someone has put another value in its place.
    fn is_ours(&self, found: Found) -> bool {
        !matches!(found, Found::Set(Some(bytes)) if bytes != self.bytes)
    }
}

impl Throttle {
    pub fn lacking(rate: u64, shifts: &[Shift], topic: &Topic, rates: &Rates) -> Result<Self, ProviderError> {
        let mut throttle = Self::default();
        let copied: Vec<_> = shifts.iter().filter(|shift| !shift.added().is_empty()).collect();
        // Those that were not read are down, and send nothing.
        let brokers = copied.iter().flat_map(|shift| &shift.to).filter(|broker| rates.0.contains_key(broker));
        let brokers: BTreeSet<_> = brokers.copied().collect();
        for side in Side::BOTH {
            for broker in brokers.iter().copied() {
                match rates.of(broker, side)? {
                    Found::Set(_) => throttle.borrowed.push((broker, side)),
                    Found::Inherited(theirs) => throttle.rates.push(Rate { broker, side, bytes: rate.min(theirs) }),
                    Found::Unset => throttle.rates.push(Rate { broker, side, bytes: rate }),
                }
            }
            // Any replica may come to lead while the move lasts.
            let entries = copied.iter().flat_map(|shift| {
                let brokers = if side == Side::Leader { shift.to.clone() } else { shift.added() };
                brokers.into_iter().map(|broker| format!("{}:{broker}", shift.partition))
            });
            let listed = side.listed(topic);
            let is_new = |entry: &String| listed.as_ref().is_none_or(|it| !it.contains("*") && !it.contains(&**entry));
            let entries: Vec<_> = entries.filter(is_new).collect();
            throttle.lists.extend((!entries.is_empty()).then(|| List { side, entries, was_set: listed.is_some() }));
        }
        Ok(throttle)
    }

    /// `None` if it sets nothing.
    pub fn in_words(&self) -> Option<String> {
        let rates = Side::BOTH.into_iter().filter_map(|side| {
            let brokers = self.rates.iter().filter(|rate| rate.side == side).map(|rate| rate.broker.to_string());
            let brokers = Vec::from_iter(brokers).join(",");
            (!brokers.is_empty()).then(|| format!("`{}` on brokers {brokers}", side.rate_key()))
        });
        let lists = self.lists.iter().map(|list| {
            format!("{}`{}` on the topic", if list.was_set { "its entries of " } else { "" }, list.side.list_key())
        });
        let parts = Vec::from_iter(rates.chain(lists)).join(", ");
        (!parts.is_empty()).then(|| format!("the throttle of its move ({parts})"))
    }

    /// Those whose rates it sets.
    pub fn brokers(&self) -> impl Iterator<Item = Broker> {
        self.rates.iter().map(|rate| rate.broker)
    }

    /// Those whose rates it counts on, and others have set.
    pub fn lenders(&self) -> impl Iterator<Item = Broker> {
        self.borrowed.iter().map(|(broker, _)| *broker)
    }

    /// Those of its brokers on which no one has set another rate since.
    pub fn held(&self, rates: &Rates) -> BTreeSet<Broker> {
        let is_held = |it: &&Rate| rates.of(it.broker, it.side).map_or(true, |found| it.is_ours(found));
        self.rates.iter().filter(is_held).map(|rate| rate.broker).collect()
    }

    /// Fails if the brokers' rates have changed since it was worked out.
    pub fn check(&self, rates: &Rates) -> Result<(), ProviderError> {
        let mut stands = true;
        for rate in &self.rates {
            stands &= rate.is_ours(rates.of(rate.broker, rate.side)?);
        }
        for (broker, side) in &self.borrowed {
            stands &= matches!(rates.of(*broker, *side)?, Found::Set(_));
        }
        stands.then_some(()).ok_or_else(|| ProviderError::new(Cause::Busy, "the brokers' throttles have just changed"))
    }

    /// Whether the topic shows all of its entries.
    pub fn is_listed_by(&self, topic: &Topic) -> bool {
        self.shown_by(topic).all(|is_shown| is_shown)
    }

    /// Whether the topic shows none of its entries.
    pub fn is_cleared_from(&self, topic: &Topic) -> bool {
        !self.shown_by(topic).any(|is_shown| is_shown)
    }

    fn shown_by(&self, topic: &Topic) -> impl Iterator<Item = bool> {
        self.lists.iter().flat_map(move |list| {
            let listed = list.side.listed(topic).unwrap_or_default();
            list.entries.iter().map(move |entry| listed.contains(entry.as_str()))
        })
    }

    pub fn listing(&self, topic: &str) -> AlterConfigsResource {
        let append = |list: &List| edit(list.side.list_key(), APPEND, Some(&list.entries.join(",")));
        alteration(topic, &[]).with_configs(self.lists.iter().map(append).collect())
    }

    /// Leaves the entries of others, and no empty key that was not there before.
    pub fn unlisting(&self, name: &str, topic: &Topic) -> AlterConfigsResource {
        let remove = |List { side, entries, was_set }: &List| {
            let ours: HashSet<_> = entries.iter().map(String::as_str).collect();
            match side.listed(topic) {
                Some(listed) if *was_set || !listed.is_subset(&ours) => {
                    edit(side.list_key(), SUBTRACT, Some(&entries.join(",")))
                }
                _ => edit(side.list_key(), RESET, None),
            }
        };
        alteration(name, &[]).with_configs(self.lists.iter().map(remove).collect())
    }
}

/// Whether the brokers' rates apply to any of its replicas.
pub fn applies_to(topic: &Topic) -> bool {
    Side::BOTH.into_iter().any(|side| side.listed(topic).is_some_and(|listed| !listed.is_empty()))
}

/// One answer for each, in order. An alteration of no key is not sent.
pub async fn alter_lists(cluster: &Cluster, alterations: Vec<AlterConfigsResource>) -> Answers<()> {
    let needed: Vec<_> = alterations.iter().filter(|it| !it.configs.is_empty()).cloned().collect();
    let count = needed.len();
    let sent = if count == 0 { Ok(Vec::new()) } else { Item::send(cluster, needed, Mode::Write).await };
    let mut answers = sent.unwrap_or_else(|error| vec![Err(error); count]).into_iter();
    let answer = |it: &AlterConfigsResource| if it.configs.is_empty() { None } else { answers.next() };
    let explained = |answer: Option<Result<(), _>>| {
        answer.unwrap_or(Ok(())).map_err(needing("a throttle needs `alter_configs` on the topic"))
    };
    alterations.iter().map(answer).map(explained).collect()
}

/// What the brokers that were asked have said.
pub struct Rates(BTreeMap<Broker, Result<[Found; 2], ProviderError>>);

impl Rates {
    pub async fn read(cluster: &Cluster, brokers: BTreeSet<Broker>) -> Self {
        let asking: Vec<_> = brokers.iter().map(|broker| rates_at(cluster, *broker)).collect();
        Self(brokers.into_iter().zip(join_all(asking).await).collect())
    }

    fn of(&self, broker: Broker, side: Side) -> Result<Found, ProviderError> {
        Ok(self.0.get(&broker).cloned().unwrap_or_else(|| Err(unanswered()))?[side as usize])
    }

    /// The brokers of these shifts that have a rate, each with the lower of its two.
    pub fn set_for(&self, shifts: &[Shift]) -> BTreeMap<Broker, Option<u64>> {
        let lowest = |broker: &Broker| {
            let set = Side::BOTH.into_iter().filter_map(|side| match self.of(*broker, side) {
                Ok(Found::Set(bytes)) => Some(bytes),
                _ => None,
            });
            Some((*broker, set.min()?))
        };
        shifts.iter().flat_map(|shift| &shift.to).filter_map(lowest).collect()
    }
}

async fn rates_at(cluster: &Cluster, broker: Broker) -> Result<[Found; 2], ProviderError> {
    let request = configs::description(Some(broker.unsigned_abs()), Some(&Side::BOTH.map(Side::rate_key)));
    let reply = cluster.read(Route::Witness(BrokerId(broker)), &request).await.map_err(on(broker))?;
    let settings = configs::settings_in(&reply).map_err(needing(NEEDS))?;
    Ok(Side::BOTH.map(|side| {
        let setting = settings.get(side.rate_key());
        match setting.map(|it| (it.source, it.value.as_ref().and_then(|value| value.trim().parse().ok()))) {
            Some((Source::Broker, bytes)) => Found::Set(bytes),
            Some((Source::Cluster, Some(bytes))) => Found::Inherited(bytes),
            _ => Found::Unset,
        }
    }))
}

/// How a change of rates went, by broker.
pub struct Outcomes(BTreeMap<Broker, Result<(), ProviderError>>);

impl Outcomes {
    pub fn of(&self, throttle: &Throttle) -> Result<(), ProviderError> {
        throttle.brokers().filter_map(|broker| self.0.get(&broker).cloned()).collect()
    }
}

type Edits = BTreeMap<Broker, BTreeMap<Side, Option<u64>>>;

pub async fn set_rates(cluster: &Cluster, throttles: &[&Throttle]) -> Outcomes {
    let mut edits = Edits::new();
    for rate in throttles.iter().flat_map(|throttle| &throttle.rates) {
        edits.entry(rate.broker).or_default().insert(rate.side, Some(rate.bytes));
    }
    alter_rates(cluster, edits).await
}

/// A rate that reads as unset is removed all the same, since the read may lag behind its setting.
pub async fn remove_rates(cluster: &Cluster, throttles: &[&Throttle], rates: &Rates) -> Outcomes {
    let (mut edits, mut unread) = (Edits::new(), Vec::new());
    for rate in throttles.iter().flat_map(|throttle| &throttle.rates) {
        match rates.of(rate.broker, rate.side) {
            Ok(found) if rate.is_ours(found) => _ = edits.entry(rate.broker).or_default().insert(rate.side, None),
            Ok(_) => {}
            Err(error) => unread.push((rate.broker, Err(error))),
        }
    }
    let mut outcomes = alter_rates(cluster, edits).await;
    outcomes.0.extend(unread);
    outcomes
}

async fn alter_rates(cluster: &Cluster, edits: Edits) -> Outcomes {
    let writing: Vec<_> = edits.iter().map(|(broker, edits)| alter_rates_at(cluster, *broker, edits)).collect();
    Outcomes(edits.keys().copied().zip(join_all(writing).await).collect())
}

/// Returns once the broker shows the change, so that the next move does not count on a rate that is gone.
async fn alter_rates_at(
    cluster: &Cluster,
    broker: Broker,
    edits: &BTreeMap<Side, Option<u64>>,
) -> Result<(), ProviderError> {
    let values: Vec<_> = edits.iter().map(|(side, bytes)| (side.rate_key(), bytes.map(|it| it.to_string()))).collect();
    let changes: Vec<_> = values.iter().map(|(key, value)| (*key, value.as_deref())).collect();
    let request = configs::change(Some(broker.unsigned_abs()), &changes, Mode::Write);
    let reply = cluster.write_to(Route::Broker(BrokerId(broker)), &request).await.map_err(on(broker))?;
    configs::outcome_of(&reply).map_err(needing(NEEDS)).map_err(on(broker))?;
    let lags = |found: [Found; 2]| {
        edits.iter().any(|(side, bytes)| bytes.is_some() != matches!(found[*side as usize], Found::Set(_)))
    };
    let mut lag = Lag::begin();
    while rates_at(cluster, broker).await.is_ok_and(lags) && lag.may_last().await {}
    Ok(())
}

/// Whether the principal may read and change the brokers' settings. Changes nothing.
pub async fn probe(cluster: &Cluster) -> Result<(), ProviderError> {
    let read = cluster.read(Route::Controller, &configs::description(None, None)).await?;
    let written = cluster.change(&configs::change(None, &[], Mode::ValidateOnly), Mode::ValidateOnly).await?;
    let objections = [configs::settings_in(&read).err(), configs::outcome_of(&written).err()];
    // Any other objection is to the probe itself.
    let denial = objections.into_iter().flatten().find(|error| error.cause == Cause::Denied);
    denial.map_or(Ok(()), |error| Err(error.advising(NEEDS)))
}

fn edit(key: &str, operation: i8, value: Option<&str>) -> AlterableConfig {
    AlterableConfig::default().with_name(text(key)).with_config_operation(operation).with_value(value.map(text))
}

fn on(broker: Broker) -> impl Fn(ProviderError) -> ProviderError {
    move |error| ProviderError { message: format!("the throttle on broker {broker}: {error}"), ..error }
}
