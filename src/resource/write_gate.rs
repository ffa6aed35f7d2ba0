//! Whether a run may send writes just now. The keeper of the state's lock decides; clients ask.

use std::time::{Duration, Instant, SystemTime};

use tokio::sync::watch;

/// Open for good, until someone limits it.
#[derive(Default)]
pub struct WriteGate(watch::Sender<Terms>);

#[derive(Default)]
struct Terms {
    expiry: Option<Expiry>,
    pauses: usize,
    /// Why it will never be granted again.
    revoked: Option<String>,
}

/// A moment by two clocks: the steady one stands still while a laptop sleeps, and the other can be set back.
#[derive(Clone, Copy)]
pub struct Expiry(Instant, SystemTime);

/// Holds writes back while it lives.
pub struct Pause<'a>(&'a WriteGate);

impl Expiry {
    pub fn after(duration: Duration) -> Self {
        Self(Instant::now() + duration, SystemTime::now() + duration)
    }

    fn has_passed(self) -> bool {
        Instant::now() >= self.0 || SystemTime::now() >= self.1
    }
}

impl Terms {
    fn is_current(&self) -> bool {
        !self.expiry.is_some_and(Expiry::has_passed)
    }
}

impl WriteGate {
    pub fn extend_to(&self, expiry: Expiry) {
        self.0.send_modify(|terms| terms.expiry = Some(expiry));
    }

    pub fn pause(&self) -> Pause<'_> {
        self.0.send_modify(|terms| terms.pauses += 1);
        Pause(self)
    }

    /// The first reason is the one that is kept.
    pub fn revoke(&self, reason: String) {
        self.0.send_modify(|terms| terms.revoked = terms.revoked.take().or(Some(reason)));
    }

    pub fn revocation(&self) -> Option<String> {
        self.0.borrow().revoked.clone()
    }

    /// Waits out a pause, and an expiry that a renewal may yet extend.
    pub async fn granted(&self) -> Result<(), String> {
        self.once(|terms| terms.pauses == 0 && terms.is_current()).await
    }

    /// Waits until it is revoked, and says why.
    pub async fn revoked(&self) -> String {
        self.once(|_| false).await.err().unwrap_or_default()
    }

    async fn once(&self, condition: impl Fn(&Terms) -> bool) -> Result<(), String> {
        self.0.subscribe().wait_for(|terms| terms.revoked.is_some() || condition(terms)).await.ok();
        self.revocation().map_or(Ok(()), Err)
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|terms| terms.pauses -= 1);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use crate::units::minutes;

    #[test]
    fn it_is_withheld_while_paused_or_expired_and_refused_once_revoked() {
        let write_gate = WriteGate::default();
        let answer = || write_gate.granted().now_or_never();
        assert_eq!(answer(), Some(Ok(())));
        let pause = write_gate.pause();
        assert_eq!(answer(), None);
        drop(pause);
        write_gate.extend_to(Expiry::after(Duration::ZERO));
        assert_eq!(answer(), None);
        write_gate.extend_to(Expiry::after(minutes(10)));
        assert_eq!(answer(), Some(Ok(())));
        write_gate.revoke("taken".into());
        write_gate.extend_to(Expiry::after(minutes(10)));
        assert_eq!(answer(), Some(Err("taken".into())));
    }

    #[test]
    fn time_spent_asleep_counts() {
        assert!(Expiry(Instant::now() + minutes(10), SystemTime::now()).has_passed());
    }
}
