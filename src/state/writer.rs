//! The single writer. It folds whatever is queued into each write of the state.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use super::format::Rendered;
use super::recovery::Journal;
use super::{Edit, State, StateError, Store};

/// Each write is the whole document. Past a first burst the writer keeps to this many bytes a second,
/// so that what a run writes grows with its length and not with the square of the state's size.
const BYTES_PER_SECOND: f64 = 16e6;
const BURST: Duration = Duration::from_secs(2);

type Commit = (Vec<Edit>, oneshot::Sender<Result<(), StateError>>);

/// The recovery file, if one was needed, or why it could not be written.
pub type Kept = Result<Option<PathBuf>, String>;

pub struct Writer {
    queue: mpsc::UnboundedSender<Commit>,
    place: String,
    task: JoinHandle<Kept>,
}

/// The task behind a writer.
struct StateWriter {
    store: Arc<dyn Store>,
    initial: State,
    rendered: Option<Rendered>,
    backed_up: bool,
    /// When the bytes written so far would have been written at the steady rate.
    paid_off_at: Instant,
    journal: Option<Journal>,
    kept: Kept,
}

impl Writer {
    /// The store must be locked, and `state` read from it since.
    pub fn start(store: Arc<dyn Store>, state: &State) -> Self {
        Self::spawn(store, state, None)
    }

    /// For edits that record what has happened elsewhere: those that the store does not take go to a recovery file.
    pub fn with_recovery(store: Arc<dyn Store>, state: &State) -> Self {
        Self::spawn(store, state, Some(Journal::new(state)))
    }

    fn spawn(store: Arc<dyn Store>, state: &State, journal: Option<Journal>) -> Self {
        let (queue, commits) = mpsc::unbounded_channel();
        let place = store.to_string();
        let task = StateWriter {
            store,
            initial: state.clone(),
            rendered: None,
            backed_up: false,
            paid_off_at: Instant::now(),
            journal,
            kept: Ok(None),
        };
        Self { queue, place, task: tokio::spawn(task.run(commits)) }
    }

    /// Returns once the edits are durable. They are written together or not at all.
    pub async fn commit(&self, edits: Vec<Edit>) -> Result<(), StateError> {
        let ended = || StateError::Unwritable { place: self.place.clone(), reason: "the writer has stopped".into() };
        let (done, outcome) = oneshot::channel();
        self.queue.send((edits, done)).map_err(|_| ended())?;
        outcome.await.map_err(|_| ended())?
    }

    /// Frees its copy of the state, and says where the edits of failed commits are.
    pub async fn finish(self) -> Kept {
        drop(self.queue);
        self.task.await.unwrap_or_else(|error| Err(error.to_string()))
    }
}

impl StateWriter {
    async fn run(mut self, mut commits: mpsc::UnboundedReceiver<Commit>) -> Kept {
        let (mut batch, mut rested_at) = (Vec::new(), Instant::now());
        while commits.recv_many(&mut batch, usize::MAX).await > 0 {
            // Resting here and not in the store lets what arrives meanwhile join this write.
            if rested_at > Instant::now() {
                tokio::time::sleep_until(rested_at.into()).await;
                batch.extend(std::iter::from_fn(|| commits.try_recv().ok()));
            }
            let edits: Vec<_> = batch.iter_mut().flat_map(|(edits, _)| edits.drain(..)).collect();
            let outcome = self.write(&edits).await;
            self.note(&edits, outcome.is_ok());
            for (_, done) in batch.drain(..) {
                done.send(outcome.clone()).ok();
            }
            let debt = self.paid_off_at.saturating_duration_since(Instant::now());
            rested_at = Instant::now() + debt.saturating_sub(BURST).max(self.store.write_gap());
        }
        self.kept
    }

    async fn write(&mut self, edits: &[Edit]) -> Result<(), StateError> {
        // Edits stay folded in after a failure, so a later write that succeeds saves them too.
        let document = self
            .fold(edits)
            .map_err(|error| StateError::Unwritable { place: self.store.to_string(), reason: error.to_string() })?;
        if !self.backed_up {
            self.store.back_up().await?;
            self.backed_up = true;
        }
        let cost = Duration::from_secs_f64(document.len() as f64 / BYTES_PER_SECOND);
        self.paid_off_at = self.paid_off_at.max(Instant::now()) + cost;
        self.store.write(document).await
    }

    fn fold(&mut self, edits: &[Edit]) -> serde_json::Result<Vec<u8>> {
        let rendered = match &mut self.rendered {
            Some(rendered) => rendered,
            None => self.rendered.insert(Rendered::new(&self.initial)?),
        };
        for edit in edits {
            edit.removed.iter().for_each(|key| rendered.remove(key));
            edit.added.iter().try_for_each(|record| rendered.put(record))?;
        }
        rendered.next_version()
    }

    fn note(&mut self, edits: &[Edit], saved: bool) {
        let Some(journal) = &mut self.journal else { return };
        self.kept = if saved {
            journal.saved(edits);
            Ok(None)
        } else {
            journal.failed(edits).map(|path| path.map(PathBuf::from)).map_err(|error| error.to_string())
        };
    }
}
