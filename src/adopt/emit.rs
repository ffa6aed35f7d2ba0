//! YAML as a person writes it. Every string reads back exactly, here and in other tools.

use serde_json::Value;

use crate::resource::Placeholder;

const WIDTH: usize = 110;
const WORDS_WITH_A_MEANING: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];

/// A map as a block, without a `---`.
pub fn document(map: &Value) -> String {
    let mut text = String::new();
    entries(map, "", "", &mut text);
    text
}

/// `first` indents the first key, which may follow a list's dash.
fn entries(map: &Value, first: &str, indent: &str, text: &mut String) {
    for (at, (key, value)) in map.as_object().into_iter().flatten().enumerate() {
        let lead = format!("{}{}:", if at == 0 { first } else { indent }, scalar(key, false));
        let deeper = format!("{indent}  ");
        match value {
            Value::Object(map) if !map.is_empty() && is_map(value) => {
                *text += &format!("{lead}\n");
                entries(value, &deeper, &deeper, text);
            }
            Value::Array(items) if items.iter().any(is_map) || !fits(&lead, value) => {
                *text += &format!("{lead}\n");
                for item in items {
                    if is_map(item) && !fits(&deeper, item) {
                        entries(item, &format!("{deeper}- "), &format!("{deeper}  "), text);
                    } else {
                        *text += &format!("{deeper}- {}\n", inline(item, false));
                    }
                }
            }
            _ => match value.as_str().filter(|text| text.contains('\n')).and_then(|text| block(text, &deeper)) {
                Some((header, body)) => *text += &format!("{lead} {header}\n{body}\n"),
                None => *text += &format!("{lead} {}\n", inline(value, false)),
            },
        }
    }
}

fn is_map(value: &Value) -> bool {
    value.is_object() && Placeholder::of(value).is_none()
}

fn fits(lead: &str, value: &Value) -> bool {
    lead.len() + inline(value, false).len() <= WIDTH
}

/// A value on one line. `in_flow` says that it stands inside brackets or braces.
pub fn inline(value: &Value, in_flow: bool) -> String {
    if let Some(Placeholder::Quoted(text)) = Placeholder::of(value) {
        return double_quoted(text);
    }
    match value {
        Value::String(text) => scalar(text, in_flow),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| inline(item, true)).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) if !map.is_empty() => {
            let entries = map.iter().map(|(key, value)| format!("{}: {}", scalar(key, true), inline(value, true)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

pub fn scalar(text: &str, in_flow: bool) -> String {
    if is_plain(text, in_flow) {
        text.to_owned()
    } else {
        single_quoted(text).filter(|_| text.contains(['"', '\\'])).unwrap_or_else(|| double_quoted(text))
    }
}

fn is_plain(text: &str, in_flow: bool) -> bool {
    if matches!(text, "true" | "false") || text.parse::<i64>().is_ok_and(|number| number.to_string() == text) {
        return true;
    }
    let harmless = |letter: char| {
        letter.is_alphanumeric() || "._-/:@()$+=*".contains(letter) || (!in_flow && " ,{}".contains(letter))
    };
    let like_a_number = text.starts_with(|letter: char| letter.is_ascii_digit())
        && (text.starts_with("0x")
            || text.chars().all(|letter| letter.is_ascii_digit() || " ._:+-eEobTZ".contains(letter)));
    text.starts_with(|letter: char| letter.is_alphanumeric() || "$_/".contains(letter))
        && text.chars().all(harmless)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !like_a_number
        && !WORDS_WITH_A_MEANING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn needs_escape(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub fn single_quoted(text: &str) -> Option<String> {
    (!text.contains(needs_escape)).then(|| format!("'{}'", text.replace('\'', "''")))
}

pub fn double_quoted(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' | '\n' | '\r' | '\t' => letter.escape_default().to_string(),
        _ if needs_escape(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// The header and the lines of a literal block, if one can hold the text.
pub fn block(text: &str, indent: &str) -> Option<(&'static str, String)> {
    let (header, content) = text.strip_suffix('\n').map_or(("|-", text), |content| ("|", content));
    let ordinary = !content.is_empty()
        && !content.starts_with(char::is_whitespace)
        && !content.ends_with('\n')
        && content.split('\n').all(|line| !line.contains(needs_escape) && !line.ends_with(' '));
    let indented = |line: &str| if line.is_empty() { String::new() } else { format!("{indent}{line}") };
    ordinary.then(|| (header, content.split('\n').map(indented).collect::<Vec<_>>().join("\n")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;
    use crate::adopt::tree;

    const AWKWARD: &str = "no|null|~|1\\.10|0x1F|---|(.|[ \n\t:#,'\"\\\\{}\\[\\]*&!|>%?a0-]){0,10}";

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_reads_back_wherever_it_stands(key in AWKWARD, text in AWKWARD) {
            let value = json!({ "map": { &key: text }, "list": [text, text], "rules": [{ &key: text, "more": [text] }] });
            let written = document(&value);
            let read = tree::parse_one(&written).map(|node| tree::of_node(&node));
            prop_assert_eq!(read, Some(value), "{}", written);
        }
    }

    #[test]
    fn text_that_other_tools_would_take_for_something_else_is_quoted() {
        for text in ["no", "1.10", "007", "1e3", "0x1F", "2024-01-01", "12:30", "Null"] {
            assert_eq!(scalar(text, false), format!("\"{text}\""));
        }
        for text in ["7d", "100MiB", "-1", "User:sa-1", "compact,delete", "$(secret.A)", "заказы"] {
            assert_eq!(scalar(text, false), text);
        }
    }
}
