//! Folds calls that are made together into one request, and gives each its own answer.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{mpsc, oneshot};

use super::cluster::Cluster;
use super::errors::unanswered;
use crate::providers::kafka::admin::Mode;
use crate::resource::{Cause, ProviderError};

/// A KRaft controller refuses a request that would log more than 10,000 records.
const MOST_RECORDS: usize = 8000;
/// A batch leaves once nothing has joined it for this long.
const LULL: Duration = Duration::from_millis(1);
/// The same, while more items are expected. They arrive in waves, one after each write of the state.
const EXPECTANT_LULL: Duration = Duration::from_millis(100);

pub type Answers<A> = Vec<Result<A, ProviderError>>;

/// One item of a request.
#[async_trait]
pub trait Item: Sized + Send + 'static {
    type Answer: Clone + Send;

    /// How many records the controller logs for it.
    fn records(&self) -> usize {
        1
    }

    /// One answer for each item, in order.
    async fn send(cluster: &Cluster, items: Vec<Self>, mode: Mode) -> Result<Answers<Self::Answer>, ProviderError>;
}

type Waiter<I> = (I, oneshot::Sender<Result<<I as Item>::Answer, ProviderError>>);

pub struct Batcher<I: Item> {
    queue: mpsc::UnboundedSender<Waiter<I>>,
    expected: Arc<AtomicUsize>,
}

impl<I: Item> Batcher<I> {
    pub fn new(cluster: &Arc<Cluster>, mode: Mode) -> Self {
        let (queue, arrivals) = mpsc::unbounded_channel();
        let expected = Arc::default();
        tokio::spawn(serve(Arc::clone(cluster), mode, arrivals, Arc::clone(&expected)));
        Self { queue, expected }
    }

    /// This many items are likely to come, so the next batch is in no hurry to leave without them.
    pub fn expect(&self, count: usize) {
        self.expected.fetch_max(count, Ordering::Relaxed);
    }

    pub async fn submit(&self, item: I) -> Result<I::Answer, ProviderError> {
        let (answer, answered) = oneshot::channel();
        self.queue.send((item, answer)).map_err(|_| ProviderError::stopped())?;
        answered.await.unwrap_or_else(|_| Err(unanswered()))
    }
}

/// For items that can also be validated. Validations and writes never share a request.
pub struct Checkable<I: Item> {
    validations: Batcher<I>,
    pub writes: Batcher<I>,
}

impl<I: Item> Checkable<I> {
    pub fn new(cluster: &Arc<Cluster>) -> Self {
        Self { validations: Batcher::new(cluster, Mode::ValidateOnly), writes: Batcher::new(cluster, Mode::Write) }
    }

    pub async fn submit(&self, item: I, mode: Mode) -> Result<I::Answer, ProviderError> {
        if mode == Mode::Write { &self.writes } else { &self.validations }.submit(item).await
    }
}

/// One request is in flight at a time, and whatever arrives meanwhile makes up the next.
async fn serve<I: Item>(
    cluster: Arc<Cluster>,
    mode: Mode,
    mut arrivals: mpsc::UnboundedReceiver<Waiter<I>>,
    expected: Arc<AtomicUsize>,
) {
    let mut waiters = VecDeque::new();
    while let Some(first) = arrivals.recv().await {
        waiters.push_back(first);
        let expected = expected.swap(0, Ordering::Relaxed);
        let lull = |count: usize| if count < expected { EXPECTANT_LULL } else { LULL };
        while let Ok(Some(next)) = tokio::time::timeout(lull(waiters.len()), arrivals.recv()).await {
            waiters.push_back(next);
        }
        while !waiters.is_empty() {
            let count = fitting(waiters.iter().map(|(item, _)| item.records()));
            let (items, senders): (Vec<_>, Vec<_>) = waiters.drain(..count).unzip();
            let answers = I::send(&cluster, items, mode).await.unwrap_or_else(|error| vec![Err(error); count]);
            if answers.iter().any(|answer| answer.as_ref().is_err_and(|error| error.cause == Cause::OutcomeUnknown)) {
                cluster.distrust_controller();
            }
            for (sender, answer) in senders.into_iter().zip(answers) {
                sender.send(answer).ok();
            }
        }
    }
}

/// How many of the first items go into one request. One that is too large goes alone.
fn fitting(records: impl Iterator<Item = usize>) -> usize {
    let totals = records.scan(0_usize, |total, records| {
        *total = total.saturating_add(records);
        Some(*total)
    });
    totals.take_while(|total| *total <= MOST_RECORDS).count().max(1)
}

/// Brokers answer in an order of their own.
pub fn in_order<'a, A: Clone>(
    asked: impl Iterator<Item = &'a str>,
    answered: impl Iterator<Item = (&'a str, Result<A, ProviderError>)>,
) -> Answers<A> {
    let answered: HashMap<_, _> = answered.collect();
    asked.map(|name| answered.get(name).cloned().unwrap_or_else(|| Err(unanswered()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_stays_under_the_controllers_limit_and_is_never_empty() {
        assert_eq!(fitting([3000, 3000, 3000].into_iter()), 2);
        assert_eq!(fitting([20_000, 1].into_iter()), 1);
    }

    #[test]
    fn an_item_that_the_reply_leaves_out_is_in_doubt() {
        let answers = in_order(
            ["a", "b", "c"].into_iter(),
            [("c", Err(ProviderError::refused("no"))), ("a", Ok(()))].into_iter(),
        );
        let causes: Vec<_> = answers.into_iter().map(|answer| answer.err().map(|error| error.cause)).collect();
        assert_eq!(causes, [None, Some(Cause::OutcomeUnknown), Some(Cause::Refused)]);
    }
}
