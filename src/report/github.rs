//! Annotations and the job summary of GitHub Actions.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::environment::{path, variable};
use crate::paths::with_slashes;
use crate::spec::Severity;
use crate::words::inert;
use crate::yaml::Span;

#[derive(Clone)]
pub struct Actions {
    /// The checkout's root. An annotation names its file from there.
    workspace: Option<PathBuf>,
    summary: Option<PathBuf>,
}

impl Actions {
    pub fn detect() -> Option<Self> {
        variable("GITHUB_ACTIONS").is_some_and(|value| value == "true").then(|| Self {
            workspace: path("GITHUB_WORKSPACE").and_then(|root| root.canonicalize().ok()),
            summary: path("GITHUB_STEP_SUMMARY"),
        })
    }

    /// The workflow command for one message.
    pub fn annotation(&self, severity: Severity, span: Option<&Span>, message: &str) -> String {
        let place = span.map(|span| {
            let file = escaped(&self.file(&span.source.path).to_string_lossy());
            format!(" file={},line={}", file.replace(':', "%3A").replace(',', "%2C"), span.line())
        });
        format!("::{}{}::{}", severity.word(), place.unwrap_or_default(), escaped(message))
    }

    fn file(&self, path: &Path) -> PathBuf {
        let within = || Some(path.canonicalize().ok()?.strip_prefix(self.workspace.as_ref()?).ok()?.to_owned());
        with_slashes(within().as_deref().unwrap_or(path))
    }

    pub fn summarise(&self, markdown: impl FnOnce() -> String) -> std::io::Result<()> {
        let Some(path) = &self.summary else { return Ok(()) };
        writeln!(std::fs::File::options().append(true).create(true).open(path)?, "{}\n", markdown())
    }
}

fn escaped(text: &str) -> String {
    text.split('\n').map(|line| inert(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}
