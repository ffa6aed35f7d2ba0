//! What people and scripts see: text, JSON and live progress.

pub mod json;
mod progress;
pub mod style;
pub mod tables;
pub mod text;
mod ui;

pub use progress::Progress;
pub use ui::Ui;
