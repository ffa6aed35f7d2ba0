//! The state as an object in S3, Azure Blob Storage or Google Cloud Storage.

mod azure;
mod bearer;
mod bucket;
mod credential;
mod folder;
mod google_federation;
mod lease;
mod object;

use std::fmt;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use hyper::body::Bytes;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::bucket::Bucket;
pub use self::credential::credential_for;
use self::folder::RemoteFolder;
use self::lease::{Lease, Refusal};
use self::object::{Object, WriteError};
use super::format::Rendered;
use super::{Folder, State, StateError, Store};
use crate::resource::WriteGate;
use crate::units::seconds;

/// While a write of the state takes longer than this, the store may be down, and nothing more is changed elsewhere.
const SLOW_WRITE: Duration = seconds(2);

pub struct RemoteStore {
    url: String,
    write_gap: Duration,
    lease_length: Duration,
    write_gate: Arc<WriteGate>,
    document: Mutex<Document>,
    lease: Mutex<Option<Lease>>,
}

struct Document {
    object: Object,
    /// As last read, for the backup.
    bytes: Option<Bytes>,
}

impl RemoteStore {
    /// `interrupt` ends slow reads. Writes go on, as they save what has happened.
    pub fn new(
        url: &str,
        lease_length: Duration,
        write_gate: Arc<WriteGate>,
        interrupt: CancellationToken,
    ) -> Result<Self, StateError> {
        // A query may hold a signature.
        let place = url.split('?').next().unwrap_or_default().to_owned();
        let (bucket, path) = Bucket::open(url).map_err(|reason| StateError::Unusable { place, reason })?;
        Ok(Self {
            url: url.to_owned(),
            write_gap: bucket.write_gap,
            lease_length,
            write_gate,
            document: Mutex::new(Document { object: Object::new(bucket, path, interrupt), bytes: None }),
            lease: Mutex::default(),
        })
    }

    fn unwritable(&self, reason: impl fmt::Display) -> StateError {
        StateError::Unwritable { place: self.url.clone(), reason: reason.to_string() }
    }

    /// Any failure is final: a run that went on would write to a store whose content it does not know.
    async fn replace(&self, object: &mut Object, bytes: Bytes) -> Result<(), StateError> {
        self.write_gate.granted().await.map_err(|reason| self.unwritable(reason))?;
        let pause = OnceLock::new();
        let troubled = || _ = pause.get_or_init(|| self.write_gate.pause());
        let mut write = pin!(object.write(bytes, self.lease_length / 2, &troubled));
        let outcome = match timeout(SLOW_WRITE, &mut write).await {
            Ok(outcome) => outcome,
            Err(_) => {
                troubled();
                write.await
            }
        };
        let reason = match outcome {
            Ok(()) => return Ok(()),
            Err(WriteError::Conflict) => "someone else has written it since this run read it".into(),
            Err(WriteError::Failed(reason)) => reason,
        };
        self.write_gate.revoke(reason.clone());
        Err(self.unwritable(reason))
    }

    /// Gives the state a new version, so that a write which the last holder has on its way is refused.
    async fn fence(&self) -> Result<(), StateError> {
        loop {
            let state = match self.read().await?.map(|bytes| State::parse(&bytes, &self.url)) {
                None => State::empty(),
                Some(Ok(state)) => state,
                // Whoever reads it next says what is wrong with it.
                Some(Err(_)) => return Ok(()),
            };
            let next = Rendered::new(&state).and_then(|mut rendered| rendered.next_version());
            let next = next.map_err(|error| self.unwritable(error))?;
            match self.document.lock().await.object.write(next.into(), self.lease_length / 2, &|| ()).await {
                Ok(()) => return Ok(()),
                // That write has just landed, and is kept.
                Err(WriteError::Conflict) => {}
                Err(WriteError::Failed(reason)) => return Err(self.unwritable(reason)),
            }
            self.write_gate.granted().await.map_err(|reason| self.unwritable(reason))?;
        }
    }
}

#[async_trait]
impl Store for RemoteStore {
    async fn read(&self) -> Result<Option<Vec<u8>>, StateError> {
        let mut document = self.document.lock().await;
        let content = document.object.read().await;
        let content = content.map_err(|reason| StateError::Unreadable { place: self.url.clone(), reason })?;
        document.bytes = content.map(|content| content.bytes);
        Ok(document.bytes.as_deref().map(Vec::from))
    }

    async fn lock(&self) -> Result<(), StateError> {
        let object = self.document.lock().await.object.beside("lock");
        let lease = match Lease::take(object, self.lease_length, Arc::clone(&self.write_gate)).await {
            Ok(lease) => lease,
            Err(Refusal::Held(holder)) => return Err(StateError::Locked { place: self.url.clone(), holder }),
            Err(Refusal::Failed(reason)) => return Err(StateError::Unlockable { place: self.url.clone(), reason }),
        };
        // If this fails the lease is left to run out, so that the next holder fences in its turn.
        if lease.taken_over {
            self.fence().await?;
        }
        *self.lease.lock().await = Some(lease);
        Ok(())
    }

    async fn unlock(&self) {
        if let Some(lease) = self.lease.lock().await.take() {
            lease.release().await;
        }
    }

    async fn is_locked(&self) -> bool {
        let object = self.document.lock().await.object.beside("lock");
        Lease::is_held(object, self.lease_length).await
    }

    async fn history(&self) -> Arc<dyn Folder> {
        let prefix = self.document.lock().await.object.beside("history");
        Arc::new(RemoteFolder { url: format!("{}.history", self.url), prefix })
    }

    async fn back_up(&self) -> Result<(), StateError> {
        let document = self.document.lock().await;
        let Some(bytes) = document.bytes.clone() else { return Ok(()) };
        let mut backup = document.object.beside("backup");
        backup.read().await.map_err(|reason| self.unwritable(reason))?;
        self.replace(&mut backup, bytes).await
    }

    async fn write(&self, document: Vec<u8>) -> Result<(), StateError> {
        self.replace(&mut self.document.lock().await.object, document.into()).await
    }

    fn write_gap(&self) -> Duration {
        self.write_gap
    }
}

impl fmt::Display for RemoteStore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.url.fmt(f)
    }
}
