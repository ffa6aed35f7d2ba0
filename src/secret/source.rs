//! Finds the secrets on one line of a file. It reads the text and not the YAML, since the file may be broken.

use std::ops::Range;

use super::encodings::in_any_spelling;
use super::forms::{after_spaces, private_key, quoted, secrets_by_form, split_name, without_references};
use super::{is_secret, is_secret_name};

/// How far back the start of a value of several lines is looked for.
const REACH: usize = 16 << 10;

/// As ranges of the line, which may overlap.
pub fn secrets_in_line(text: &str, line: Range<usize>) -> Vec<Range<usize>> {
    let above = &text[text.ceil_char_boundary(line.start.saturating_sub(REACH))..line.start];
    let line = text[line].trim_end_matches(['\r', '\n']);
    let indent = after_spaces(line, 0);
    if indent < line.len() && continues_a_secret(above, line) {
        return Vec::from_iter(Some(indent..line.len()));
    }
    let mut found = in_any_spelling(line, &secrets_by_form);
    let blanked = without_references(line);
    let mut scanned = 0;
    // A space after the first word stands where a colon was forgotten.
    let first_space = blanked[indent..].find(' ').map(|at| indent + at).filter(|_| !blanked.contains(": "));
    for at in first_space.into_iter().chain(blanked.match_indices(':').map(|(at, _)| at)) {
        let key = key_before(&blanked[..at]);
        if at < scanned || key.is_empty() {
            continue;
        }
        let value = value_after(&blanked, at);
        scanned = if blanked[at + 1..].starts_with(' ') && !value.is_empty() { value.end } else { scanned };
        // Where the form tells which part is secret, the rest of the value helps to find the mistake.
        let by_form = found.iter().any(|range| value.contains(&range.start)) && !is_secret_name(key);
        let is_id =
            matches!(key, "api_key" | "access_key") && (line.contains("api_secret") || line.contains("secret_key"));
        if !by_form && !is_id && is_secret(&format!("config.{key}"), &line[value.clone()]) {
            found.push(value);
        }
    }
    found
}

fn key_before(text: &str) -> &str {
    split_name(text.trim_end_matches([' ', '"', '\''])).1
}

/// The scalar after the colon at `at`. It is empty if a collection or a block follows.
fn value_after(line: &str, at: usize) -> Range<usize> {
    let start = after_spaces(line, at + 1);
    let rest = &line[start..];
    let opens_block = rest.starts_with(['|', '>']) && rest.trim_end().len() <= 3;
    if opens_block || (rest.starts_with(['{', '[']) && rest.contains(": ")) {
        return start..start;
    }
    let ends_well = |inside: &Range<usize>| {
        line.get(inside.end + 1..)
            .is_none_or(|after| after.trim_start().chars().next().is_none_or(|it| ",}]#".contains(it)))
    };
    if let Some(inside) = quoted(line, start).filter(|inside| !rest.starts_with('{') && ends_well(inside)) {
        return inside;
    }
    // A typed password may hold a comma, so only the next key ends it.
    let starts_entry = |comma: &usize| {
        let next = rest[comma + 1..].strip_prefix(' ').and_then(|next| next.split(' ').next());
        next.is_some_and(|word| word.ends_with(':'))
    };
    let value = &rest[..rest.match_indices(',').map(|(at, _)| at).find(starts_entry).unwrap_or(rest.len())];
    let value = value.split_once(" #").filter(|(value, _)| !value.is_empty()).map_or(value, |(value, _)| value);
    start..start + value.trim_end_matches([' ', '}', ']', ',']).len()
}

/// Whether the line is inside a private key, or indented under a secret's key.
fn continues_a_secret(above: &str, line: &str) -> bool {
    let open_key = above.rfind("-----BEGIN ").and_then(|at| private_key(above, at));
    if open_key.is_some_and(|body| body.end == above.len()) && !line.contains(": ") {
        return true;
    }
    let mut indent = after_spaces(line, 0);
    for earlier in above.rsplit(['\n', '\r']).filter(|earlier| !earlier.trim().is_empty()) {
        if indent == 0 {
            break;
        }
        if after_spaces(earlier, 0) < indent {
            indent = after_spaces(earlier, 0);
            if earlier.split_once(':').is_some_and(|(before, _)| is_secret_name(key_before(before))) {
                return !line.trim().starts_with("$(") && !line.contains(": $(");
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secret::masked;

    fn last_line(text: &str) -> String {
        let start = text.rfind('\n').map_or(0, |at| at + 1);
        masked(&text[start..], secrets_in_line(text, start..text.len()))
    }

    #[test]
    fn only_the_secret_leaves_a_line() {
        for (text, expected) in [
            ("  db.password: a b, c # why", "  db.password: (secret) # why"),
            (
                "spec: { config: { a: 1, token: 'x, y: z', b: 2 } }",
                "spec: { config: { a: 1, token: '(secret)', b: 2 } }",
            ),
            ("c: { password: x,y, tasks.max: z }", "c: { password: (secret), tasks.max: z }"),
            ("  \"password\": \"never closed", "  \"password\": \"(secret)"),
            ("  password: 'it's'", "  password: (secret)"),
            ("  password:tight", "  password:(secret)"),
            ("  password forgot", "  password (secret)"),
            ("  url: mongodb://app:x@db", "  url: mongodb://app:(secret)@db"),
            ("  password: |\n    one\n    two", "    (secret)"),
            ("  a: |\n    -----BEGIN PRIVATE KEY-----\nMIIEvQ", "(secret)"),
        ] {
            assert_eq!(last_line(text), expected);
        }
    }

    #[test]
    fn a_line_without_a_typed_secret_stays() {
        for text in [
            "  password: $(secret.DB) # from the vault",
            "  password: ${file:/run/db:password}",
            "spec: { api_key: key, api_secret: $(secret.A) }",
            "  password: |",
            "  password: x\n  topics: orders",
        ] {
            assert_eq!(Some(&*last_line(text)), text.lines().last());
        }
    }
}
