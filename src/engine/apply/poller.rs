//! Lets resources that wait together share their reads.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{mpsc, oneshot};

use crate::clock::Clock;
use crate::engine::resource_state::{Query, observe};
use crate::engine::wait::Window;
use crate::resource::{AnyKind, Clients, Context, Observation, ProviderError};
use crate::state::Vault;
use crate::sync::locked;

struct Reader {
    query: Query,
    /// As readings of the run's clock.
    window: Window,
    answer: oneshot::Sender<Observation>,
}

pub struct Pollers {
    context: Arc<Context>,
    vault: Arc<Vault>,
    queues: Mutex<HashMap<(usize, &'static str), mpsc::UnboundedSender<Reader>>>,
}

impl Pollers {
    pub fn new(context: Arc<Context>, vault: Arc<Vault>) -> Self {
        Self { context, vault, queues: Mutex::default() }
    }

    pub async fn read(
        &self,
        kind: &'static dyn AnyKind,
        clients: &Arc<Clients>,
        query: Query,
        window: Window,
    ) -> Result<Observation, ProviderError> {
        let clock = self.context.clock;
        let now = clock.now();
        let (answer, observation) = oneshot::channel();
        let reader =
            Reader { query, window: Window { earliest: now + window.earliest, latest: now + window.latest }, answer };
        let queued = locked(&self.queues)
            .entry((Arc::as_ptr(clients).addr(), kind.info().name))
            .or_insert_with(|| {
                let (queue, arrivals) = mpsc::unbounded_channel();
                tokio::spawn(serve(kind, Arc::clone(clients), clock, Arc::clone(&self.vault), arrivals));
                queue
            })
            .send(reader);
        queued.map_err(|_| ProviderError::stopped())?;
        self.context
            .unless_stopped(observation)
            .await?
            .map_err(|_| ProviderError::refused("the provider stopped reading"))
    }
}

/// Reads when the first reader is due, for every reader whose window has opened.
async fn serve(
    kind: &'static dyn AnyKind,
    clients: Arc<Clients>,
    clock: Clock,
    vault: Arc<Vault>,
    mut arrivals: mpsc::UnboundedReceiver<Reader>,
) {
    let mut readers: Vec<Reader> = Vec::new();
    loop {
        let due = readers.iter().map(|reader| reader.window.latest).min();
        tokio::select! {
            biased;
            arrived = arrivals.recv_many(&mut readers, usize::MAX) => if arrived == 0 { return },
            () = clock.sleep_until(due.unwrap_or_default()), if due.is_some() => {
                let now = clock.now().max(due.unwrap_or_default());
                let batch = readers.extract_if(.., |reader| reader.window.earliest <= now);
                let (queries, answers): (Vec<_>, Vec<_>) = batch.map(|reader| (reader.query, reader.answer)).unzip();
                for (answer, found) in answers.into_iter().zip(observe(kind, &clients, &queries, &vault).await) {
                    answer.send(found.observation).ok();
                }
            }
        }
    }
}
