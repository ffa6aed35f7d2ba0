//! Changing a topic's replication factor, by a reassignment of its partitions.
//!
//! A move is worked out (`plan`), saved with the throttle that it is going to set, sent (`start`), and watched until
//! it has ended and that throttle is gone (`finish`). A later run only ever does the last of these.

mod finish;
mod placement;
mod plan;
mod reads;
mod start;
mod throttle;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use kafka_protocol::messages::AlterPartitionReassignmentsRequest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use self::throttle::Throttle;
use super::batch::Batcher;
use super::cluster::Cluster;
use super::errors::{needing, of_read};
use crate::providers::kafka::admin::{Mode, Move, Topic, TopicQuery};
use crate::providers::kafka::replicas::{Broker, Goal, Mover, Preview, Reassignment, Reassignments, Shift};
use crate::resource::{Cause, Host, Progress, ProviderError};

const MOVING_NEEDS: &str = "to move replicas, it needs `alter` on the cluster";

pub struct Moves {
    cluster: Arc<Cluster>,
    shared: Arc<Shared>,
    plans: Batcher<plan::Prepare>,
    starts: Batcher<start::Start>,
    polls: Batcher<finish::Poll>,
    may_move: OnceCell<()>,
    may_throttle: OnceCell<()>,
}

/// What the moves of one run know of each other.
#[derive(Default)]
pub struct Shared {
    intentions: Mutex<plan::Intentions>,
    /// Held while throttles are set or removed, so that none goes between its setting and the start of its move.
    throttling: tokio::sync::Mutex<()>,
}

/// What the state keeps of a move.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    topic: String,
    id: Option<String>,
    shifts: Vec<Shift>,
    throttle: Throttle,
    /// The throttle in words, for whoever drops the record.
    leftovers: Option<String>,
    /// The controller is known to have taken all of it.
    accepted: bool,
}

impl Checkpoint {
    /// False for a later topic of the same name.
    fn is_of(&self, topic: &Topic) -> bool {
        TopicQuery { id: self.id.as_deref(), ..TopicQuery::default() }.means(topic)
    }
}

impl Moves {
    pub fn new(cluster: &Arc<Cluster>) -> Self {
        Self {
            cluster: Arc::clone(cluster),
            shared: Arc::default(),
            plans: Batcher::new(cluster, Mode::ValidateOnly),
            starts: Batcher::new(cluster, Mode::Write),
            polls: Batcher::new(cluster, Mode::Write),
            may_move: OnceCell::new(),
            may_throttle: OnceCell::new(),
        }
    }

    /// By topic, the factors on either side of what is under way.
    pub async fn factors(&self) -> Result<HashMap<String, Move>, ProviderError> {
        let moves = self.reassignments().await?.into_iter().filter_map(|(topic, partitions)| {
            let least = |side: fn(&Reassignment) -> Vec<Broker>| {
                partitions.values().map(|it| u32::try_from(side(it).len()).unwrap_or(u32::MAX)).min()
            };
            Some((topic, Move { before: least(Reassignment::before)?, after: least(Reassignment::after)? }))
        });
        Ok(moves.collect())
    }

    /// A reassignment cannot be validated, but one of no partitions is authorized like any other.
    async fn probe(&self) -> Result<(), ProviderError> {
        reads::reassignments(&self.cluster).await?;
        let nothing = AlterPartitionReassignmentsRequest::default().with_timeout_ms(self.cluster.timeout_ms());
        let reply = self.cluster.change(&nothing, Mode::ValidateOnly).await?;
        of_read(reply.error_code, reply.error_message.as_ref()).map_err(needing(MOVING_NEEDS))
    }
}

#[async_trait]
impl Mover for Moves {
    async fn reassignments(&self) -> Result<Reassignments, ProviderError> {
        reads::reassignments(&self.cluster).await
    }

    async fn preview(&self, goals: &[Goal]) -> Vec<Result<Preview, ProviderError>> {
        let previews = plan::preview(&self.cluster, &self.shared, goals).await;
        previews.unwrap_or_else(|error| goals.iter().map(|_| Err(error.clone())).collect())
    }

    async fn check_rights(&self, throttled: bool) -> Result<(), ProviderError> {
        self.may_move.get_or_try_init(|| self.probe()).await?;
        if throttled {
            self.may_throttle.get_or_try_init(|| throttle::probe(&self.cluster)).await?;
        }
        Ok(())
    }

    async fn carry_out(&self, goal: Goal, host: &dyn Host) -> Result<(), ProviderError> {
        let shared = || Arc::clone(&self.shared);
        let mut checkpoint =
            self.plans.submit(plan::Prepare { shared: shared(), goal }).await.map_err(unreachable_as_busy)?;
        if checkpoint.shifts.is_empty() {
            return Ok(());
        }
        host.save_checkpoint(json!(checkpoint)).await?;
        let started = self.starts.submit(start::Start { shared: shared(), checkpoint: checkpoint.clone() }).await;
        checkpoint.accepted = started.is_ok();
        // After a failure too, since a part of the move or of its throttle may have landed.
        host.follow(json!(checkpoint)).await?;
        started.map_err(unreachable_as_busy)
    }

    async fn progress(&self, checkpoint: &Value) -> Result<Progress, ProviderError> {
        let checkpoint = Checkpoint::deserialize(checkpoint)
            .map_err(|error| ProviderError::refused(format!("the state's note of its move is unreadable: {error}")))?;
        match self.polls.submit(finish::Poll { shared: Arc::clone(&self.shared), checkpoint }).await {
            // The engine would answer these by a new move, whose checkpoint would take the place of this one.
            Err(error) if matches!(error.cause, Cause::Busy | Cause::OutcomeUnknown) => {
                Err(error.because(Cause::Unreachable))
            }
            progress => progress,
        }
    }
}

/// A broker that is away may be restarting, which the wait policy rides out.
fn unreachable_as_busy(error: ProviderError) -> ProviderError {
    if error.cause == Cause::Unreachable { error.because(Cause::Busy) } else { error }
}

fn another_under_way() -> ProviderError {
    ProviderError::new(Cause::Busy, "another reassignment of it is under way, and has to end first")
}
