//! Names as Azure accepts and returns them.

use crate::resource::FieldError;

/// Azure takes `eastus` and gives `East US`.
pub fn region(location: &str) -> String {
    location.replace(' ', "").to_lowercase()
}

/// `UTF-8` is `utf8`, also within the name of a collation.
pub fn encoding(name: &str) -> String {
    name.to_lowercase().replace("utf-8", "utf8")
}

/// Whether a name has up to `longest` ASCII letters, digits and `others`.
pub fn is_made_of(name: &str, others: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || others.contains(letter))
}

pub fn check_name(path: &str, name: &str, valid: bool, rule: &str) -> Option<FieldError> {
    (!valid).then(|| FieldError::new(path, format!("Azure refuses the name `{name}`: it takes {rule}")))
}

pub fn check_group_name(path: &str, name: &str) -> Option<FieldError> {
    let valid = (1..=90).contains(&name.chars().count())
        && name.chars().all(|letter| letter.is_alphanumeric() || "-_.()".contains(letter))
        && !name.ends_with('.');
    check_name(path, name, valid, "up to 90 letters, digits and `-_.()`, with no `.` at the end")
}

pub fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.chars().all(|it| it == '-' || it.is_ascii_hexdigit())
}
