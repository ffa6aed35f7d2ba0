//! The syntax of a properties file, and of the JAAS line in it.

use std::collections::BTreeMap;

use java_properties::{LineContent, PropertiesIter};

/// The error is the number of a line with a malformed escape.
pub fn parse(text: &str) -> Result<BTreeMap<String, String>, usize> {
    // Without a line after it, the crate drops a last line that ends in a backslash.
    let text = join_surrogates(text) + "\n";
    // It also reads escapes in comments, where Java lets `C:\users` be.
    let is_comment = |number: usize| {
        let line = text.lines().flat_map(|line| line.split('\r')).nth(number.saturating_sub(1));
        line.is_some_and(|line| line.trim_start().starts_with(['#', '!']))
    };
    let mut values = BTreeMap::new();
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        match line.map(|line| line.consume_content()).map_err(|error| error.line_number().unwrap_or_default()) {
            Ok(LineContent::KVPair(key, value)) => drop(values.insert(key, value)),
            Err(number) if !is_comment(number) => return Err(number),
            Ok(LineContent::Comment(_)) | Err(_) => {}
        }
    }
    Ok(values)
}

/// Java writes an emoji as two `\u` escapes, as JSON does. The crate refuses each half.
fn join_surrogates(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some(at) = rest.find('\\') {
        let pair = rest.get(at..at + 12).and_then(|pair| serde_json::from_str::<char>(&format!("\"{pair}\"")).ok());
        let pair = pair.filter(|letter| letter.len_utf16() == 2);
        let kept = if pair.is_some() { at } else { at + 1 + usize::from(rest[at + 1..].starts_with('\\')) };
        text += &rest[..kept];
        text.extend(pair);
        rest = &rest[if pair.is_some() { at + 12 } else { kept }..];
    }
    text + rest
}

/// The options of a line such as `PlainLoginModule required username="a" password='b';`.
pub fn jaas_options(mut rest: &str) -> BTreeMap<String, String> {
    let mut options = BTreeMap::new();
    while let Some((before, after)) = rest.split_once('=') {
        let after = after.trim_start();
        let quote = after.chars().next().filter(|first| matches!(first, '"' | '\''));
        let mut letters = after[usize::from(quote.is_some())..].chars();
        let ends = |letter: char| quote.map_or(letter == ';' || letter.is_whitespace(), |quote| letter == quote);
        let mut value = String::new();
        while let Some(letter) = letters.next().filter(|letter| !ends(*letter)) {
            value.extend(if letter == '\\' { letters.next() } else { Some(letter) });
        }
        options.insert(before.split_whitespace().last().unwrap_or_default().to_owned(), value);
        rest = letters.as_str();
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(map: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
        map.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
    }

    #[test]
    fn a_file_is_read_as_java_reads_it() {
        let text =
            "# note \\\n a = b=c\r\n! note\nc: one \\\n    two\nd  C\\:\\\\x\\\\\ne=\\u00e9\\ud83d\\ude00\nf\ng=\\";
        let read = [("a", "b=c"), ("c", "one two"), ("d", "C:\\x\\"), ("e", "é😀"), ("f", ""), ("g", "")];
        for text in [text.to_owned(), text.replace("\r\n", "\n").replace('\n', "\r")] {
            assert_eq!(pairs(&parse(&text).unwrap()), read);
        }
    }

    #[test]
    fn an_escape_counts_only_in_a_key_or_a_value() {
        let text = "a\\ b=é\r# C:\\users\r\nc=\\\\ud83d\\\\ude00";
        assert_eq!(pairs(&parse(text).unwrap()), [("a b", "é"), ("c", r"\ud83d\ude00")]);
        assert_eq!(parse("# note\rpath=C:\\users"), Err(2));
    }

    #[test]
    fn a_login_modules_options_may_hold_any_character() {
        let line = r#"a.B required username = 'it is' password="p=\"; x" scope=all;"#;
        assert_eq!(pairs(&jaas_options(line)), [("password", "p=\"; x"), ("scope", "all"), ("username", "it is")]);
    }
}
