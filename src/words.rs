//! Small pieces of wording that messages share.

use std::borrow::Cow;
use std::fmt::Display;

/// `1 topic`, `2 topics`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `b` and `c`, each as code.
pub fn listed<'w>(words: impl IntoIterator<Item = &'w str>, conjunction: &str) -> String {
    match Vec::from_iter(words.into_iter().map(|word| format!("`{word}`"))).as_slice() {
        [first @ .., last] if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        few => few.concat(),
    }
}

/// The first few, and a count of the rest.
pub fn some_of(items: &[impl Display]) -> String {
    const MOST: usize = 4;
    let named: Vec<_> = items.iter().take(MOST).map(ToString::to_string).collect();
    let rest = if items.len() > MOST { format!(" and {} more", items.len() - MOST) } else { String::new() };
    named.join(", ") + &rest
}

/// One word of a command that a message suggests, whatever the text holds.
pub fn shell_word(text: impl Display) -> String {
    let text = text.to_string();
    match shlex::try_quote(&text) {
        Ok(quoted) if quoted != text => quoted.into_owned(),
        _ => format!("'{text}'"),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_word_is_one_word_to_a_shell() {
        for text in ["KafkaTopic/orders@k", "Connector/bob's sink@c", "Connector/$(x) `y` \"z\" \\ !@c", "a/*"] {
            assert_eq!(shlex::split(&shell_word(text)), Some(vec![text.to_owned()]));
        }
        assert_eq!(shell_word("KafkaTopic/orders@k"), "'KafkaTopic/orders@k'");
    }
}
