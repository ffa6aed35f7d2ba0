//! What a reset of a connector's offsets needs from a Kafka Connect service, and leaves in the record.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::connect_api::RunState;
use super::position::Position;
use crate::http::Reply;
use crate::resource::ProviderError;

#[async_trait]
pub trait ConnectOffsets: Send + Sync {
    async fn offsets(&self, name: &str) -> Result<Vec<Position>, ProviderError>;

    /// Fails with `Cause::Refused` if the service cannot make such a change.
    async fn admits_alteration(&self, alteration: &Alteration) -> Result<(), ProviderError>;

    /// Otherwise the service takes the connector down by itself.
    fn alters_only_when_stopped(&self) -> bool;

    /// The id of the request, if the service works on it after its reply.
    async fn alter(&self, name: &str, alteration: &Alteration) -> Result<Option<String>, ProviderError>;

    /// The latest of such requests.
    async fn last_request(&self, _name: &str) -> Result<Option<AlterationRequest>, ProviderError> {
        Ok(None)
    }
}

#[derive(PartialEq)]
pub enum Alteration {
    /// Removes every offset.
    Clear,
    /// Leaves the other partitions as they are.
    Set(Vec<Position>),
}

pub struct AlterationRequest {
    pub id: String,
    pub alteration: Alteration,
    pub progress: RequestProgress,
}

pub enum RequestProgress {
    /// With the server's word.
    Pending(String),
    /// With the offsets that it replaced, if the service tells them.
    Applied(Option<Vec<Position>>),
    Failed(String),
}

/// The reply to a read of a connector's offsets.
pub fn positions(reply: &Reply) -> Result<Vec<Position>, ProviderError> {
    #[derive(Deserialize)]
    struct Offsets {
        name: Option<String>,
        offsets: Option<Vec<Position>>,
    }
    match reply.json()? {
        Offsets { name: None, offsets: None } => Err(reply.unexpected("holds no offsets")),
        // Confluent Cloud may leave an empty list out.
        Offsets { offsets, .. } => Ok(tidied(offsets.unwrap_or_default())),
    }
}

/// In order, and only the partitions that have a position.
pub fn tidied(positions: Vec<Position>) -> Vec<Position> {
    let mut positions: Vec<_> =
        positions.into_iter().filter(|position| position.offset.is_some()).map(Position::normalised).collect();
    positions.sort_by_cached_key(Position::key);
    positions
}

/// Kept among a record's outputs from before a reset's first write until its connector is as it was.
#[derive(Clone, Serialize, Deserialize)]
pub struct UnfinishedReset {
    /// What the connector is to be put back to.
    pub was: RunState,
    /// A digest of where it is to go.
    pub target: String,
    /// All its positions before any was changed, without secrets.
    pub previous: Option<Vec<Position>>,
    /// The service's latest request before this reset sent one.
    pub earlier_request: Option<String>,
    /// The positions are in place, and must not be set again: the connector may have moved on from them.
    pub moved: bool,
}

impl UnfinishedReset {
    pub const OUTPUT: &str = "unfinished_reset";

    pub fn among(outputs: &BTreeMap<String, String>) -> Option<Self> {
        serde_json::from_str(outputs.get(Self::OUTPUT)?).ok()
    }

    pub fn as_output(&self) -> (String, String) {
        (Self::OUTPUT.to_owned(), serde_json::json!(self).to_string())
    }

    /// Whether a connector in this state may still be where a reset left it.
    pub fn may_hold(state: &str) -> bool {
        matches!(state, "STOPPED" | "UNASSIGNED" | "NONE")
    }
}
