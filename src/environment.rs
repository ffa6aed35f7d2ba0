//! Environment variables. An empty one counts as unset, since that is how CI systems pass a missing secret.

use std::path::PathBuf;

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where the `PATH` has a program. `Command` would miss a script such as `az.cmd` on Windows.
pub fn program(name: &str) -> PathBuf {
    which::which_global(name).unwrap_or_else(|_| name.into())
}
