use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::engine::Action;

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

/// Spells out control characters, so that text cannot move the cursor or forge a line.
pub fn inert(text: &str) -> Cow<'_, str> {
    let active =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(active) {
        return text.into();
    }
    text.chars()
        .map(|letter| if active(letter) { letter.escape_default().to_string() } else { letter.to_string() })
        .collect()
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

/// `1 topic`, `2 topics`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
