//! What git knows about the working directory. Without git, or outside a repository, it knows nothing.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use crate::environment;

/// Whether a commit is among `HEAD` and its ancestors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lineage {
    Included,
    Missing,
    Unknown,
}

pub struct Checkout {
    ancestors: BTreeSet<String>,
    is_shallow: bool,
}

fn git(arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(environment::program("git"));
    // A partial clone would otherwise fetch a commit that it lacks.
    command.args(["-c", "protocol.allow=never"]).args(arguments).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Commits come from variables and files, and git must not take one for an option or a branch.
fn is_commit_id(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub fn head() -> Option<String> {
    git(&["rev-parse", "--verify", "--quiet", "HEAD"])
}

pub fn user() -> Option<String> {
    git(&["config", "user.name"]).filter(|name| !name.is_empty())
}

/// False also where git cannot tell.
pub fn is_ancestor(earlier: &str, later: &str) -> bool {
    [earlier, later].iter().all(|commit| *commit == "HEAD" || is_commit_id(commit))
        && git(&["merge-base", "--is-ancestor", earlier, later]).is_some()
}

impl Checkout {
    pub fn read() -> Option<Self> {
        let is_shallow = git(&["rev-parse", "--is-shallow-repository"])? != "false";
        Some(Self { ancestors: git(&["rev-list", "HEAD", "--"])?.lines().map(String::from).collect(), is_shallow })
    }

    pub fn lineage(&self, commit: &str) -> Lineage {
        let commit = commit.to_ascii_lowercase();
        if !is_commit_id(&commit) {
            Lineage::Unknown
        } else if self.ancestors.range(commit.clone()..).next().is_some_and(|whole| whole.starts_with(&commit)) {
            Lineage::Included
        } else if !self.is_shallow || is_ancestor("HEAD", &commit) {
            Lineage::Missing
        } else {
            Lineage::Unknown
        }
    }
}
