//! What people and scripts see: text, JSON, Markdown and live progress.

pub mod access;
pub mod doctor;
pub mod excerpt;
mod github;
pub mod groups;
pub mod history;
pub mod json;
pub mod markdown;
pub mod offsets;
mod progress;
pub mod style;
pub mod tables;
pub mod text;
mod ui;
mod unmanaged;

pub use progress::Progress;
pub use ui::Ui;

use crate::engine::Warning;

pub fn warning_text(Warning { address, message }: &Warning) -> String {
    address.as_ref().map_or_else(|| message.clone(), |address| format!("{address}: {message}"))
}

/// A warning about a check that was skipped says so in these words, whichever kind raises it.
fn is_unchecked(warning: &Warning) -> bool {
    warning.message.contains("not checked")
}
