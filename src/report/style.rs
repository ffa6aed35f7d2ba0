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

/// Text without its styles.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// Whether a character can move the cursor, end a line or turn the writing direction.
pub fn is_active(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control characters, and breaks up what a CI runner would take for a command:
/// `::` at the start of a line, and `##[` or `##vso[` anywhere.
pub fn inert(text: &str) -> Cow<'_, str> {
    let leads = text.trim_start().starts_with("::");
    if !leads && !text.contains(is_active) && !text.contains("##") {
        return text.into();
    }
    let spelt = |letter: char| if is_active(letter) { letter.escape_default().to_string() } else { letter.to_string() };
    let text = text.chars().map(spelt).collect::<String>().replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    if leads { text.replacen("::", "\\::", 1) } else { text }.into()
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

/// At most `longest` characters of the text, and a count of the rest.
pub fn clipped_to(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}… ({} more)", &text[..end], counted(text[end..].chars().count(), "character")),
        None => text.to_owned(),
    }
}
