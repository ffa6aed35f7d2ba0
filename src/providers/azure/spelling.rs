//! Names as Azure accepts and returns them.

use crate::resource::{Diff, FieldError};

/// Azure takes `eastus` and gives `East US`.
pub fn region(location: &str) -> String {
    location.replace(' ', "").to_lowercase()
}

/// Drops the changes at these paths that are only of letter case.
pub fn ignore_case(diff: &mut Diff, paths: &[&str]) {
    let folded = |value: &Option<String>| value.as_deref().map(str::to_lowercase);
    diff.changes
        .retain(|change| !paths.contains(&change.path.as_str()) || folded(&change.live) != folded(&change.desired));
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
