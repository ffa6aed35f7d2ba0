//! A broken promise.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Deletion,
    Records,
    Success,
    Secrets,
    Convergence,
}

pub struct Finding {
    pub rule: Rule,
    pub what: String,
}

pub type Verdict<T = ()> = Result<T, Finding>;

impl Rule {
    pub fn broken(self, what: String) -> Finding {
        Finding { rule: self, what }
    }

    pub fn requires(self, holds: bool, otherwise: impl FnOnce() -> String) -> Verdict {
        if holds { Ok(()) } else { Err(self.broken(otherwise())) }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Deletion => "rule 1, only what is ours and released is deleted",
            Self::Records => "rule 2, a record leaves the state only on proof",
            Self::Success => "rule 3, success means that the server did it",
            Self::Secrets => "rule 4, no secret is shown or stored",
            Self::Convergence => "rule 5, nothing crashes and a clean apply converges",
        })
    }
}
