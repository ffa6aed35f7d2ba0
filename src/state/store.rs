use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::folder::Folder;

/// A place that holds the state document. It displays as its path or URL.
#[async_trait]
pub trait Store: Display + Send + Sync {
    /// `None` if no state has been written yet.
    async fn read(&self) -> Result<Option<Vec<u8>>, StateError>;

    /// Takes the lock, or says who holds it.
    async fn lock(&self) -> Result<(), StateError>;

    async fn unlock(&self);

    /// Whether some run holds the lock, as far as can be told.
    async fn is_locked(&self) -> bool;

    /// The folder beside the document that holds the history.
    async fn history(&self) -> Arc<dyn Folder>;

    /// Keeps a copy of the current document.
    async fn back_up(&self) -> Result<(), StateError>;

    /// Replaces the document in one step, and returns once that is durable.
    async fn write(&self, document: Vec<u8>) -> Result<(), StateError>;

    /// The least time between two writes.
    fn write_gap(&self) -> Duration {
        Duration::ZERO
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum StateError {
    #[error("cannot use the state {place}: {reason}")]
    Unusable { place: String, reason: String },

    #[error("cannot read the state {place}: {reason}")]
    Unreadable { place: String, reason: String },

    #[error("cannot write the state {place}: {reason}")]
    Unwritable { place: String, reason: String },

    #[error(
        "the state {place} is damaged ({reason}), and was left as it is; restore it from {place}.backup or from version control"
    )]
    Damaged { place: String, reason: String },

    #[error("the state {place} has format version {version}, which is newer than this program; upgrade reconcile")]
    Newer { place: String, version: u64 },

    #[error("the state {place} belongs to the environment `{owner}`; pass --env {owner}, or choose another state")]
    OtherEnvironment { place: String, owner: String },

    #[error("the state {place} is locked by {holder}; wait for that run to end, or pass --lock-timeout")]
    Locked { place: String, holder: String },

    #[error("cannot lock the state {place}: {reason}")]
    Unlockable { place: String, reason: String },

    #[error("the state {place} has moved to {destination}; name that in reconcile.yaml, or pass it as --state")]
    Moved { place: String, destination: String },

    #[error("cannot use the recovery file {file} ({reason}); fix it, or move it away to go on without it")]
    Unrecoverable { file: String, reason: String },

    #[error("the record of {address} is kept, as it is not the one that was to be dropped; plan again")]
    NotPermitted { address: String },
}
