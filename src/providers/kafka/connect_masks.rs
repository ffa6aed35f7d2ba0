//! What a Connect service returns in the place of a secret.

use crate::secret::is_secret_name;

/// Confluent Cloud masks with stars, and some builds of the worker with bullets.
const FILLERS: [char; 3] = ['*', '•', '●'];
/// A shorter row under an ordinary key is taken for a value. Masks have 12 or 16.
const LONG_ROW: usize = 8;

/// `is_password` is the plugin's word on the key.
pub fn is_mask(key: &str, value: &str, is_password: bool) -> bool {
    let row = if value.chars().all(|letter| FILLERS.contains(&letter)) { value.chars().count() } else { 0 };
    // As in a URL whose password is masked.
    let holds_bullets = value.matches('•').count() >= LONG_ROW;
    if row < 3 && !holds_bullets && value != "[hidden]" {
        return false;
    }
    // Transforms such as MaskField are given the text that they mask with.
    let has = |word| key.to_lowercase().contains(word);
    let says_how_to_mask = has("replacement") || (key.starts_with("transforms.") && (has("mask") || has("redact")));
    is_password || is_secret_name(key) || ((row >= LONG_ROW || holds_bullets) && !says_how_to_mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_is_told_from_a_value_by_its_key_and_its_length() {
        for (key, value, is_password, masked) in [
            ("db.password", "****", false, true),
            ("db.password", "••••••••••••", false, true),
            ("db.password", "[hidden]", false, true),
            ("db.password", "a****", false, false),
            ("transforms.mask.password", "****", false, true),
            ("masking.seed", "****************", false, true),
            ("pin", "••••", true, true),
            ("pin", "****************", false, true),
            ("connection.url", "db://me:••••••••••••@db", false, true),
            ("transforms.m.replacement", "****", false, false),
            ("transforms.m.replacement", "••••••••••••••••", false, false),
            ("separator", "****", false, false),
            ("query", "/**********/ select 1", false, false),
        ] {
            assert_eq!(is_mask(key, value, is_password), masked, "{key}: {value}");
        }
    }
}
