//! What `doctor` finds out about a connection, or about the state.

use std::sync::Arc;

use super::{Cause, Clients, Desired, ProviderError};
use crate::secret::{Text, redact};
use crate::words::counted;

/// The identity of a connection that has no credential.
pub const NOBODY: &str = "nobody, since it has no credential";

/// In the order of gravity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Ok,
    /// It cannot be tried before an apply.
    Waiting,
    /// A plan works, and an apply may not.
    Warning,
    /// No answer came, so nothing is known.
    Unknown,
    Failed,
}

impl Grade {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Waiting => "waiting",
            Self::Warning => "warning",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
        }
    }

    fn of(error: &ProviderError) -> Self {
        if matches!(error.cause, Cause::Refused | Cause::Denied) { Self::Failed } else { Self::Unknown }
    }
}

/// A resource that the specs put on the connection.
pub struct Served {
    pub kind: &'static str,
    pub desired: Arc<Desired>,
    /// It is only read.
    pub external: bool,
}

/// It is filled in step by step, so that what was learnt before a failure is kept.
#[derive(Default)]
pub struct Examination {
    pub served: Vec<Served>,
    pub scope: Option<String>,
    /// Follows "signs in as".
    pub identity: Option<String>,
    pub checks: Vec<(Grade, String)>,
}

impl Examination {
    pub fn grade(&self) -> Grade {
        self.checks.iter().map(|(grade, _)| *grade).max().unwrap_or(Grade::Ok)
    }

    pub fn serves(&self, kind: &str) -> bool {
        self.served.iter().any(|served| served.kind == kind)
    }

    /// Those that an apply may change.
    pub fn managed(&self) -> impl Iterator<Item = &Served> {
        self.served.iter().filter(|served| !served.external)
    }

    pub fn manages(&self, kind: &str) -> bool {
        self.managed().any(|served| served.kind == kind)
    }

    /// `noun` is such as "the user". A name that was given as a secret stays one.
    pub fn signs_in_as(&mut self, noun: &str, name: &Text) {
        self.identity = Some(format!("{noun} {}", name.shown()));
    }

    pub fn note(&mut self, grade: Grade, message: impl AsRef<str>) {
        let check = (grade, redact(message.as_ref()));
        if !self.checks.contains(&check) {
            self.checks.push(check);
        }
    }

    pub fn fail(&mut self, error: &ProviderError) {
        self.note(Grade::of(error), &error.message);
    }

    pub fn opened(&mut self, clients: Clients) -> Clients {
        self.scope = clients.scope.clone().or(self.scope.take());
        clients
    }

    /// The first read, without which no other is worth trying. Servers leave out of a list what its reader may not
    /// see, so its length says more than its success.
    pub fn list(&mut self, noun: &str, length: Result<usize, ProviderError>) -> Result<(), ProviderError> {
        let length = length.map_err(|error| unread(&format!("{noun}s"), error))?;
        self.note(Grade::Ok, format!("sees {}", counted(length, noun)));
        Ok(())
    }

    pub fn read<T>(&mut self, what: &str, read: Result<T, ProviderError>) {
        match read {
            Ok(_) => self.note(Grade::Ok, format!("can read {what}")),
            Err(error) => self.fail(&unread(what, error)),
        }
    }
}

fn unread(what: &str, error: ProviderError) -> ProviderError {
    ProviderError { message: format!("cannot read {what}: {error}"), ..error }
}
