//! Who runs this command, and from which commit.

use jiff::Timestamp;

use super::git;
use super::run::Stamp;
use crate::ci;
use crate::environment::variable;
use crate::secret::redact_forms;

impl Stamp {
    pub fn now(command: &str) -> Self {
        let now = Timestamp::now();
        Self {
            at: Timestamp::from_second(now.as_second()).unwrap_or(now),
            command: command.to_owned(),
            actor: ci::actor().or_else(user).unwrap_or_else(|| "an unknown user".into()),
            commit: commit(),
            url: ci::job_url().as_deref().map(redact_forms),
        }
    }
}

fn user() -> Option<String> {
    match ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(variable) {
        // In a container, everyone is root.
        Some(login) if login != "root" => Some(login),
        login => git::user().or(login),
    }
}

fn commit() -> Option<String> {
    // A job may check out a later commit than the one that started it.
    ci::commit().filter(|commit| !git::is_ancestor(commit, "HEAD")).or_else(git::head)
}
