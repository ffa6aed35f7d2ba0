//! Colours, and text that is safe to print in them.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::engine::Action;
use crate::words::{counted, inert};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const NOTICE: Style = AnsiColor::Cyan.on_default();
pub const DRIFT: Style = AnsiColor::Magenta.on_default();
pub const FAINT: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();

/// Styles text that may come from a user or a server.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", inert(&text.to_string()))
}

/// Text without its styles.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

pub fn of_action(action: Action) -> (&'static str, Style) {
    match action {
        Action::Create => ("+", GOOD),
        Action::Update => ("~", CAUTION),
        Action::Replace => ("±", BAD),
        Action::Delete => ("-", BAD),
        Action::Adopt => (">", NOTICE),
        Action::Wait => ("…", NOTICE),
        Action::Unknown => ("?", CAUTION),
        Action::Blocked => ("!", BAD),
        Action::Orphan | Action::Unchanged | Action::Excluded => ("·", FAINT),
    }
}

/// At most `longest` characters of the text, and a count of the rest.
pub fn clipped_to(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}… ({} more)", &text[..end], counted(text[end..].chars().count(), "character")),
        None => text.to_owned(),
    }
}
