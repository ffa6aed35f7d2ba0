//! Spaces the requests of one connection, and learns a server's limit from its 429s.

use std::collections::VecDeque;
use std::time::Duration;

use crate::units::seconds;

/// How far behind its schedule the pacer may be and still catch up. Timers fire late.
const SLACK: Duration = Duration::from_millis(50);

/// All moments are readings of the run's clock.
#[derive(Default)]
pub struct Pacer {
    /// The user's `requests_per_second`.
    cap: Option<f64>,
    /// The rate that seemed safe after the last 429, and when that pause ended.
    learnt: Option<(f64, Duration)>,
    measuring: bool,
    paused_until: Duration,
    next_turn: Duration,
    /// When the requests of the last second were accepted.
    accepted: VecDeque<Duration>,
}

impl Pacer {
    pub fn new(cap: Option<f64>) -> Self {
        Self { cap, ..Self::default() }
    }

    /// Whether the user has set a limit, or the server has shown one.
    pub fn is_limited(&self) -> bool {
        self.cap.is_some() || self.learnt.is_some()
    }

    /// Takes a turn, or says when to ask again.
    pub fn turn(&mut self, now: Duration) -> Result<(), Duration> {
        let earliest = self.next_turn.max(self.paused_until);
        if now < earliest {
            return Err(earliest);
        }
        if std::mem::take(&mut self.measuring) {
            // Only now are the replies of the whole burst in.
            self.learnt = Some(((self.accepted.len() as f64 * 0.95).max(5.0), now));
        }
        if let Some(rate) = self.rate(now) {
            let gap = Duration::from_secs_f64(1.0 / rate);
            self.next_turn = if now - earliest <= SLACK { earliest + gap } else { now + gap };
        }
        Ok(())
    }

    /// The learnt rate holds for some seconds and then climbs fast, as one 429 may be a fluke.
    fn rate(&self, now: Duration) -> Option<f64> {
        let learnt =
            self.learnt.map(|(rate, since)| rate * (1.0 + 0.0005 * now.saturating_sub(since).as_secs_f64().powi(3)));
        learnt.into_iter().chain(self.cap).reduce(f64::min)
    }

    pub fn accepted(&mut self, now: Duration) {
        self.accepted.push_back(now);
        self.forget_before(now.saturating_sub(seconds(1)));
    }

    pub fn throttled(&mut self, now: Duration, pause: Duration) {
        // Requests that were already in flight tell nothing new about the rate.
        let first_of_burst = now >= self.paused_until;
        self.paused_until = self.paused_until.max(now + pause);
        if first_of_burst {
            self.forget_before(now.saturating_sub(seconds(1)));
            self.measuring = true;
        }
    }

    fn forget_before(&mut self, moment: Duration) {
        while self.accepted.front().is_some_and(|at| *at < moment) {
            self.accepted.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turns_until(pacer: &mut Pacer, mut now: Duration, end: Duration) -> usize {
        let mut turns = 0;
        while now < end && turns < 10_000 {
            match pacer.turn(now) {
                Ok(()) => turns += 1,
                Err(later) => now = later,
            }
        }
        turns
    }

    #[test]
    fn the_users_cap_spaces_requests() {
        assert_eq!(turns_until(&mut Pacer::new(Some(10.0)), seconds(5), seconds(7)), 20);
    }

    #[test]
    fn a_429_pauses_everything_and_then_keeps_just_under_what_was_accepted() {
        let mut pacer = Pacer::new(None);
        (0..100).for_each(|_| pacer.accepted(seconds(1)));
        pacer.throttled(seconds(1), seconds(2));
        assert_eq!(turns_until(&mut pacer, seconds(1), seconds(3)), 0);
        assert!((90..=100).contains(&turns_until(&mut pacer, seconds(3), seconds(4))));
        assert!(turns_until(&mut pacer, seconds(60), seconds(61)) > 1000);
    }
}
