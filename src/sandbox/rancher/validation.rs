//! Refusals, and the checks that every type shares.

use serde_json::{Value, json};

use super::store::text;
use crate::sandbox::exchange::Reply;

pub fn refusal(status: u16, code: &str, message: &str) -> Reply {
    Reply::json(status, &json!({ "type": "error", "status": status, "code": code, "message": message }))
}

/// Rancher names the field apart, and often gives no message.
pub fn field_refusal(code: &str, field: &str, message: &str) -> Reply {
    Reply::json(422, &json!({ "type": "error", "status": 422, "code": code, "fieldName": field, "message": message }))
}

pub fn required<'v>(fields: &'v Value, name: &str) -> Result<&'v str, Reply> {
    fields[name].as_str().filter(|value| !value.is_empty()).ok_or_else(|| field_refusal("MissingRequired", name, ""))
}

pub fn dns_label(fields: &Value) -> Result<&str, Reply> {
    let name = required(fields, "name")?;
    let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if plain && name.len() < 64 && name.trim_matches('-') == name {
        return Ok(name);
    }
    Err(field_refusal(
        "InvalidFormat",
        "name",
        "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-'",
    ))
}

/// Kubernetes' own check of labels and annotations.
pub fn check_metadata(fields: &Value) -> Result<(), Reply> {
    let is_word = |word: &str, most: usize| {
        let is_inner = |letter: char| "-_.".contains(letter);
        let plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || is_inner(letter));
        plain && word.len() <= most && word.trim_matches(is_inner) == word
    };
    for map in ["labels", "annotations"] {
        for (key, value) in fields[map].as_object().into_iter().flatten() {
            let (prefix, name) = key.split_once('/').unwrap_or(("none", key));
            let value = if map == "labels" { text(value) } else { "" };
            let key_fits = !name.is_empty() && !prefix.is_empty() && is_word(name, 63) && is_word(prefix, 253);
            if !key_fits || !is_word(value, 63) {
                let culprit = if key_fits { value } else { key };
                return Err(refusal(422, "Invalid", &format!("metadata.{map}: Invalid value: \"{culprit}\"")));
            }
        }
    }
    Ok(())
}
