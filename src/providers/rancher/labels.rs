//! What Kubernetes takes as names, labels and annotations.

use crate::resource::FieldError;

const WORD: &str = "at most 63 letters, digits, `-`, `_` and `.`, with a letter or a digit at each end";
pub const MOST_ANNOTATION_BYTES: usize = 256 * 1024;

fn is_made_of(text: &str, letter: fn(&char) -> bool, inner: &[char]) -> bool {
    let plain = text.chars().all(|it| letter(&it) || it.is_ascii_digit() || inner.contains(&it));
    plain && !text.is_empty() && text.trim_matches(inner) == text
}

fn is_word(text: &str) -> bool {
    text.len() <= 63 && is_made_of(text, char::is_ascii_alphabetic, &['-', '_', '.'])
}

pub fn is_domain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|part| is_made_of(part, char::is_ascii_lowercase, &['-']))
}

pub fn check_dns_label(name: &str) -> Option<FieldError> {
    (name.len() > 63 || !is_made_of(name, char::is_ascii_lowercase, &['-'])).then(|| {
        FieldError::new("name", format!("`{name}` must be 1 to 63 lower-case letters, digits and inner hyphens"))
    })
}

/// `map` is `labels` or `annotations`.
pub fn problem(map: &str, key: &str, value: &str) -> Option<String> {
    let is_label = map == "labels";
    let checked = if is_label { key.to_owned() } else { key.to_ascii_lowercase() };
    if !checked.split_once('/').map_or(is_word(key), |(domain, name)| is_domain(domain) && is_word(name)) {
        return Some(format!("the key `{key}` must be {WORD}, after an optional prefix such as `example.com/`"));
    }
    (is_label && !value.is_empty() && !is_word(value))
        .then(|| format!("a label's value must be {WORD}; free text belongs in `annotations`"))
}

#[cfg(test)]
mod tests {
    use super::problem;

    #[test]
    fn keys_and_values_follow_kubernetes() {
        let long = "a".repeat(64);
        for (key, value) in [("a", ""), ("example.com/Team_A", "v1.2-b"), (&long[1..], &long[1..])] {
            assert_eq!(problem("labels", key, value), None, "{key}");
        }
        for key in ["", "a b", "/a", "a/", "a/b/c", "Example.com/a", "a..b/c", "-a", "é", &long] {
            assert!(problem("labels", key, "a").is_some(), "{key}");
        }
        for value in ["Team Payments", "a@b.com", "a-", &long] {
            assert!(problem("labels", "a", value).is_some(), "{value}");
            assert_eq!(problem("annotations", "Example.com/a", value), None, "{value}");
        }
    }
}
