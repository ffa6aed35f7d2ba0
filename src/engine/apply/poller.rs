//! Lets resources that wait together share their reads.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use crate::clock::Clock;
use crate::engine::subject::{Query, observe};
use crate::resource::{AnyKind, Context, Fault, Link, Sight};
use crate::state::Vault;
use crate::sync::locked;

/// When a read may be made, counted from now.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub earliest: Duration,
    pub latest: Duration,
}

struct Waiter {
    query: Query,
    /// As readings of the run's clock.
    window: Window,
    answer: oneshot::Sender<Sight>,
}

pub struct Pollers {
    context: Arc<Context>,
    vault: Arc<Vault>,
    queues: Mutex<HashMap<(usize, &'static str), mpsc::UnboundedSender<Waiter>>>,
}

impl Pollers {
    pub fn new(context: Arc<Context>, vault: Arc<Vault>) -> Self {
        Self { context, vault, queues: Mutex::default() }
    }

    pub async fn read(
        &self,
        kind: &'static dyn AnyKind,
        link: &Arc<Link>,
        query: Query,
        window: Window,
    ) -> Result<Sight, Fault> {
        let clock = self.context.clock;
        let now = clock.now();
        let (answer, sight) = oneshot::channel();
        let waiter =
            Waiter { query, window: Window { earliest: now + window.earliest, latest: now + window.latest }, answer };
        let queued = locked(&self.queues)
            .entry((Arc::as_ptr(link).addr(), kind.traits().name))
            .or_insert_with(|| {
                let (queue, arrivals) = mpsc::unbounded_channel();
                tokio::spawn(serve(kind, Arc::clone(link), clock, Arc::clone(&self.vault), arrivals));
                queue
            })
            .send(waiter);
        queued.map_err(|_| Fault::stopped())?;
        self.context.unless_stopped(sight).await?.map_err(|_| Fault::refused("the provider stopped reading"))
    }
}

/// Reads when the first waiter is due, for every waiter whose window has opened.
async fn serve(
    kind: &'static dyn AnyKind,
    link: Arc<Link>,
    clock: Clock,
    vault: Arc<Vault>,
    mut arrivals: mpsc::UnboundedReceiver<Waiter>,
) {
    let mut waiters: Vec<Waiter> = Vec::new();
    loop {
        let due = waiters.iter().map(|waiter| waiter.window.latest).min();
        tokio::select! {
            biased;
            arrived = arrivals.recv_many(&mut waiters, usize::MAX) => if arrived == 0 { return },
            () = clock.sleep_until(due.unwrap_or_default()), if due.is_some() => {
                let now = clock.now().max(due.unwrap_or_default());
                let batch = waiters.extract_if(.., |waiter| waiter.window.earliest <= now);
                let (queries, answers): (Vec<_>, Vec<_>) = batch.map(|waiter| (waiter.query, waiter.answer)).unzip();
                for (answer, sight) in answers.into_iter().zip(observe(kind, &link, &queries, &vault).await) {
                    answer.send(sight).ok();
                }
            }
        }
    }
}
