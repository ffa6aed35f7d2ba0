//! Reads the body of a reply, within limits of time and size.

use std::time::Duration;

use bytes::Bytes;
use tokio::time::{Instant, timeout};

const LARGEST: usize = 1 << 30;
/// An announced length is only a claim, so no more than this is set aside for it.
const MOST_RESERVED: usize = 64 << 20;
/// In bytes a second. A reply that keeps this pace has as long as it needs.
pub(super) const SLOWEST_PACE: f64 = 16384.0;

pub struct Body {
    response: reqwest::Response,
    length: usize,
    /// How far it may fall behind the slowest pace, and how much of that is left.
    patience: Duration,
    left: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error(transparent)]
    Lost(reqwest::Error),
    #[error("the reply came too slowly, and timed out")]
    TooSlow,
    #[error("the run was stopped before the reply ended")]
    Abandoned,
    #[error("the reply is larger than 1 GiB, or than there is memory for")]
    TooLarge,
}

impl Body {
    pub fn of(response: reqwest::Response, patience: Duration) -> Result<Self, BodyError> {
        if response.content_length() > Some(LARGEST as u64) {
            return Err(BodyError::TooLarge);
        }
        Ok(Self { response, length: 0, patience, left: patience })
    }

    /// The next piece, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Bytes>, BodyError> {
        let asked_at = Instant::now();
        let piece = timeout(self.left, self.response.chunk()).await.map_err(|_| BodyError::TooSlow)?;
        // A URL may hold a signature.
        let piece = piece.map_err(|error| BodyError::Lost(error.without_url()))?;
        let size = piece.as_ref().map_or(0, Bytes::len);
        let earned = Duration::from_secs_f64(size as f64 / SLOWEST_PACE);
        // Capped, so that a fast start does not pay for hours of dripping.
        self.left = (self.left.saturating_sub(asked_at.elapsed()) + earned).min(self.patience);
        self.length += size;
        if self.length > LARGEST { Err(BodyError::TooLarge) } else { Ok(piece) }
    }

    pub async fn whole(mut self) -> Result<Vec<u8>, BodyError> {
        let announced = self.response.content_length().unwrap_or(0);
        let mut bytes = Vec::with_capacity(announced.min(MOST_RESERVED as u64) as usize);
        while let Some(piece) = self.next().await? {
            bytes.try_reserve(piece.len()).map_err(|_| BodyError::TooLarge)?;
            bytes.extend_from_slice(&piece);
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use futures::{StreamExt, stream};
    use http_body_util::StreamBody;
    use hyper::body::Frame;

    use super::*;
    use crate::units::seconds;

    /// Reads pieces of these sizes, which come ten to the second. Returns the outcome and the time that it took.
    async fn read(sizes: Vec<usize>) -> (Result<usize, BodyError>, Duration) {
        let frames = stream::iter(sizes).then(|size| async move {
            tokio::time::sleep(Duration::from_millis(100)).await;
            Ok::<_, std::io::Error>(Frame::data(Bytes::from(vec![b' '; size])))
        });
        let response = hyper::Response::new(reqwest::Body::wrap(StreamBody::new(frames)));
        let started = Instant::now();
        let outcome = Body::of(response.into(), seconds(30)).unwrap().whole().await;
        (outcome.map(|bytes| bytes.len()), started.elapsed())
    }

    #[tokio::test(start_paused = true)]
    async fn a_reply_that_drips_times_out_however_it_began() {
        for first in [1, 10 << 20] {
            let (outcome, took) = read([vec![first], vec![1; 10_000]].concat()).await;
            assert!(matches!(outcome, Err(BodyError::TooSlow)) && took.as_secs() == 30, "{outcome:?} in {took:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_large_reply_takes_as_long_as_it_needs() {
        let (outcome, took) = read(vec![2000; 6000]).await;
        assert_eq!((outcome.unwrap(), took.as_secs()), (12_000_000, 600));
    }
}
