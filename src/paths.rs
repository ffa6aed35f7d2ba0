//! Paths that mean the same on every system.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// With `/`, which Windows reads too. For a path that is stored, or that another machine or program reads.
pub fn with_slashes(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.to_owned(), |text| text.replace(MAIN_SEPARATOR, "/").into())
}

/// From the root, and with links followed if it exists. Both forms can be compared, as neither has Windows's `\\?\`.
pub fn whole(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).ok()
}
