//! The single writer. It folds whatever is queued into each write of the state.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};

use super::format::Rendered;
use super::{Record, RecordKey, State, StateError, Store};

/// After a write the writer rests as long as the write took, up to this, so that a large state
/// is rewritten less often and leaves the processor to requests.
const LONGEST_REST: Duration = Duration::from_millis(100);

pub enum Edit {
    Put(Arc<Record>),
    Remove(RecordKey),
}

type Commit = (Vec<Edit>, oneshot::Sender<Result<(), StateError>>);

pub struct Writer {
    queue: mpsc::UnboundedSender<Commit>,
    place: String,
}

impl Writer {
    /// The store must be locked, and `state` read from it since.
    pub fn start(store: Arc<dyn Store>, state: &State) -> Self {
        let (queue, commits) = mpsc::unbounded_channel();
        let place = store.to_string();
        tokio::spawn(run(store, state.clone(), commits));
        Self { queue, place }
    }

    /// Returns once the edits are durable. They are written together or not at all.
    pub async fn commit(&self, edits: Vec<Edit>) -> Result<(), StateError> {
        let ended = || StateError::Unwritable { place: self.place.clone(), reason: "the writer has stopped".into() };
        let (done, outcome) = oneshot::channel();
        self.queue.send((edits, done)).map_err(|_| ended())?;
        outcome.await.map_err(|_| ended())?
    }
}

async fn run(store: Arc<dyn Store>, state: State, mut commits: mpsc::UnboundedReceiver<Commit>) {
    let mut rendered = None;
    let mut backed_up = false;
    let mut batch = Vec::new();
    while commits.recv_many(&mut batch, usize::MAX).await > 0 {
        let started = Instant::now();
        let outcome = async {
            // Edits stay folded in after a failure, so a later write that succeeds saves them too.
            let document = fold(&mut rendered, &state, &batch)
                .map_err(|error| StateError::Unwritable { place: store.to_string(), reason: error.to_string() })?;
            if !backed_up {
                store.back_up().await?;
                backed_up = true;
            }
            store.write(document).await
        }
        .await;
        let crowded = batch.len() > 1;
        for (_, done) in batch.drain(..) {
            done.send(outcome.clone()).ok();
        }
        if crowded {
            tokio::time::sleep(started.elapsed().min(LONGEST_REST)).await;
        }
    }
}

fn fold(rendered: &mut Option<Rendered>, initial: &State, batch: &[Commit]) -> serde_json::Result<Vec<u8>> {
    let rendered = match rendered {
        Some(rendered) => rendered,
        None => rendered.insert(Rendered::new(initial)?),
    };
    for edit in batch.iter().flat_map(|(edits, _)| edits) {
        match edit {
            Edit::Put(record) => rendered.put(record)?,
            Edit::Remove(key) => rendered.remove(key),
        }
    }
    rendered.next_version()
}
