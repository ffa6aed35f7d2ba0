//! A field that names a file, and stands for its text.

use serde::Deserialize;

use crate::yaml::{FilePath, Source};

/// The text, or why it cannot be read.
#[derive(Deserialize)]
#[serde(from = "FilePath", bound = "T: for<'t> From<&'t str>")]
pub struct FileText<T>(pub Result<T, String>);

impl<T: for<'t> From<&'t str>> From<FilePath> for FileText<T> {
    fn from(path: FilePath) -> Self {
        Self(Source::read(&path.0).map(|source| source.text.as_str().into()).map_err(|problem| problem.message))
    }
}
