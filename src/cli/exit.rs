use std::process::ExitCode;

use crate::state::StateError;
use crate::yaml::Diagnostic;

/// How a command ended. Where several fit, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    Pending,
    Incomplete,
    Failed,
    Interrupted,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::Pending => 2,
            Self::Incomplete => 3,
            Self::Interrupted => 130,
        }
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::Done }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}

/// What ends a command before it has a result.
pub struct Failure {
    pub problems: Vec<Diagnostic>,
    pub exit: Exit,
}

impl Failure {
    pub fn interrupted() -> Self {
        Self { problems: vec![Diagnostic::general("interrupted; nothing was changed")], exit: Exit::Interrupted }
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self { problems, exit: Exit::Failed }
    }
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        vec![problem].into()
    }
}

impl From<StateError> for Failure {
    fn from(error: StateError) -> Self {
        Diagnostic::general(error.to_string()).into()
    }
}
