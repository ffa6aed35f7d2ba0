//! Moves a state to another store. The old one gives way only to a copy that has been read back.

use super::format::forwarding_note;
use super::{State, StateError, Store};
use crate::words::counted;

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("there is no state at {0}")]
    NoSource(String),
    #[error("nothing was moved: {place} already holds a state with {}", counted(*records, "record"))]
    Occupied { place: String, records: usize },
    #[error("{0} does not read back as it was written")]
    Unverified(String),
    #[error(transparent)]
    State(#[from] StateError),
}

/// The document of a locked store, on its way to another.
pub struct Relocation<'a> {
    source: &'a dyn Store,
    bytes: Vec<u8>,
}

impl<'a> Relocation<'a> {
    pub async fn from(source: &'a dyn Store) -> Result<Self, MoveError> {
        let bytes = source.read().await?.ok_or_else(|| MoveError::NoSource(source.to_string()))?;
        Ok(Self { source, bytes })
    }

    /// The destination must be locked too. Unless the source is kept, it is replaced by a pointer, after `copied`.
    pub async fn to(
        self,
        destination: &dyn Store,
        keep_source: bool,
        copied: impl Future<Output = ()>,
    ) -> Result<(), MoveError> {
        self.copy(destination).await?;
        copied.await;
        if !keep_source {
            self.source.back_up().await?;
            self.source.write(forwarding_note(&destination.to_string())).await?;
        }
        Ok(())
    }

    async fn copy(&self, destination: &dyn Store) -> Result<(), MoveError> {
        let place = destination.to_string();
        match destination.read().await? {
            // An earlier move got this far.
            Some(found) if found == self.bytes => return Ok(()),
            Some(found) => match State::parse(&found, &place) {
                Ok(state) if !state.records.is_empty() => {
                    return Err(MoveError::Occupied { place, records: state.records.len() });
                }
                Ok(_) | Err(StateError::Moved { .. }) => {}
                Err(error) => return Err(error.into()),
            },
            None => {}
        }
        destination.write(self.bytes.clone()).await?;
        if destination.read().await?.as_ref() != Some(&self.bytes) {
            return Err(MoveError::Unverified(place));
        }
        Ok(())
    }
}
