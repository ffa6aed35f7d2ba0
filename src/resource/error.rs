use crate::secret::{Gap, redact};

/// A call to a vendor that did not succeed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ProviderError {
    pub cause: Cause,
    /// Free of secrets.
    pub message: String,
    pub status: Option<u16>,
    /// The vendor's own error code.
    pub code: Option<String>,
}

/// What the engine may conclude from an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The server did not act, and would not on a second try.
    Refused,
    /// The server did not act: the credential is wrong or lacks a right.
    Denied,
    /// A create met an object of that identity.
    Exists,
    /// The server did not act, and may soon.
    Busy,
    /// The request never reached the server.
    Unreachable,
    /// The server may have acted.
    OutcomeUnknown,
    /// The run is stopping, so nothing more was sent.
    Stopped,
    /// A wait ran out. What it waited for may still come.
    TimedOut,
    /// The object exists, and the server reports it as failed.
    Unhealthy,
    /// The world has moved on since the plan was made, so nothing was sent.
    Outdated,
    /// The state could not be saved, perhaps in the middle of a write that the server took.
    StateFailed,
}

impl ProviderError {
    pub fn new(cause: Cause, message: impl AsRef<str>) -> Self {
        Self { cause, message: redact(message.as_ref()), status: None, code: None }
    }

    pub fn refused(message: impl AsRef<str>) -> Self {
        Self::new(Cause::Refused, message)
    }

    pub fn outdated(what: &str) -> Self {
        Self::new(Cause::Outdated, what).advising("plan again")
    }

    pub fn stopped() -> Self {
        Self::new(Cause::Stopped, "the run was stopped")
    }

    /// The same error, as a provider that knows the vendor's codes reads it. A failure of the state stays one.
    pub fn because(self, cause: Cause) -> Self {
        if self.cause == Cause::StateFailed { self } else { Self { cause, ..self } }
    }

    /// Adds what to do next.
    pub fn advising(mut self, advice: &str) -> Self {
        self.message = format!("{}; {advice}", self.message.trim_end_matches('.'));
        self
    }

    pub fn has_code(&self, code: &str) -> bool {
        self.code.as_deref() == Some(code)
    }
}

impl From<Gap> for ProviderError {
    fn from(gap: Gap) -> Self {
        Self::refused(gap.to_string())
    }
}
