use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::Diagnostic;
use crate::paths::with_slashes;
use crate::text_file::{self, ReadError};

/// A file's text, without its byte order mark.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// Where each line but the first starts.
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line =
                |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1).collect()
        })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let shown = path.display();
        text_file::read(path).map(|text| Self::new(with_slashes(path), text)).map_err(|error| match error {
            ReadError::Io(error) => Diagnostic::general(format!("cannot read {shown}: {error}")),
            ReadError::TooLarge => {
                Diagnostic::general(format!("{shown} is larger than 64 MiB")).help("split it into several files")
            }
            ReadError::NotText(error) => Diagnostic::general(format!("{shown} is {error}")).help("save it as UTF-8"),
        })
    }
}

/// A range of bytes in a file.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let offset = |at: usize| u32::try_from(at).unwrap_or(u32::MAX);
        Self { source: Arc::clone(source), start: offset(range.start), end: offset(range.end.max(range.start)) }
    }

    /// For a value that no file holds.
    pub fn nowhere() -> Self {
        Self::new(&Source::new("", ""), 0..0)
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn line(&self) -> usize {
        self.source.line_starts().partition_point(|start| *start <= self.start) + 1
    }

    /// The line on which it starts, with its line end.
    pub fn line_range(&self) -> Range<usize> {
        let (starts, before) = (self.source.line_starts(), self.line() - 1);
        let start = before.checked_sub(1).map_or(0, |at| starts[at] as usize);
        start..starts.get(before).map_or(self.source.text.len(), |next| *next as usize)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.source.path.display(), self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
