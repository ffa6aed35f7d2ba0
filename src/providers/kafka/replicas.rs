//! Where a topic's replicas are, and what a change of their number needs from a cluster.

use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::resource::{Host, Progress, ProviderError};

/// Replicas are moved after the brokers' `min.insync.replicas` falls and before it rises, so that producers go on.
pub const REPLICAS_QUEUE: &str = "replicas";

pub type Broker = i32;
/// By topic and partition.
pub type Reassignments = HashMap<String, BTreeMap<i32, Reassignment>>;

#[async_trait]
pub trait Mover: Send + Sync {
    /// Those under way, whoever began them.
    async fn reassignments(&self) -> Result<Reassignments, ProviderError>;

    /// Places the replicas of all these topics together. `Cause::Refused` means that a goal cannot be reached now.
    async fn preview(&self, goals: &[Goal]) -> Vec<Result<Preview, ProviderError>>;

    /// Whether the principal has the rights on the cluster that a move needs. Changes nothing.
    async fn check_rights(&self, throttled: bool) -> Result<(), ProviderError>;

    /// Returns once the replicas have moved and the throttle is gone. `Cause::Busy` while another move is under way.
    async fn carry_out(&self, goal: Goal, host: &dyn Host) -> Result<(), ProviderError>;

    /// Watches a move, and clears up after it. It never begins one.
    async fn progress(&self, checkpoint: &serde_json::Value) -> Result<Progress, ProviderError>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    pub index: i32,
    pub leader: Option<Broker>,
    /// The first is the preferred leader.
    pub replicas: Vec<Broker>,
    pub in_sync: Vec<Broker>,
}

/// A partition that is being moved.
pub struct Reassignment {
    /// The old ones and the new ones.
    pub replicas: Vec<Broker>,
    pub adding: Vec<Broker>,
    pub removing: Vec<Broker>,
}

impl Reassignment {
    pub fn before(&self) -> Vec<Broker> {
        without(&self.replicas, &self.adding)
    }

    pub fn after(&self) -> Vec<Broker> {
        without(&self.replicas, &self.removing)
    }
}

#[derive(Clone)]
pub struct Goal {
    pub topic: String,
    pub id: Option<String>,
    pub factor: usize,
    /// In bytes a second, for each broker.
    pub rate: Option<u64>,
}

/// The new replicas of one partition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    pub partition: i32,
    pub from: Vec<Broker>,
    pub to: Vec<Broker>,
}

impl Shift {
    pub fn added(&self) -> Vec<Broker> {
        without(&self.to, &self.from)
    }

    pub fn dropped(&self) -> Vec<Broker> {
        without(&self.from, &self.to)
    }
}

pub struct Preview {
    pub shifts: Vec<Shift>,
    /// The bytes of one replica, for each shift.
    pub sizes: Result<Vec<u64>, ProviderError>,
    /// The lowest that the plan asks for, since a broker has only one.
    pub rate: Option<u64>,
    /// The brokers that have a rate already, with its value unless they hide it.
    pub kept_rates: BTreeMap<Broker, Option<u64>>,
    /// Another reassignment of the topic has to end first.
    pub waits: bool,
}

pub fn without(all: &[Broker], some: &[Broker]) -> Vec<Broker> {
    all.iter().copied().filter(|broker| !some.contains(broker)).collect()
}
