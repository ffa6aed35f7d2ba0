//! Whether a live value is a declared one, as Azure gives it back.

use std::collections::HashMap;

use serde_json::Value;

use super::body::label_of;

/// Every value in a live object, by its field's path in lower case.
pub fn by_path(object: &Value) -> HashMap<String, &Value> {
    let (mut found, mut left) = (HashMap::new(), vec![("body".to_owned(), object)]);
    while let Some((path, value)) = left.pop() {
        let members = value.as_object().into_iter().flatten();
        left.extend(members.map(|(key, member)| (format!("{path}.{}", key.to_lowercase()), member)));
        let items = value.as_array().into_iter().flatten();
        left.extend(items.filter_map(|item| Some((format!("{path}[{}]", label_of(item)?.1), item))));
        found.insert(path, value);
    }
    found
}

/// A value as a field's text: a string without its quotes, and anything else as JSON.
pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// What Azure puts in the place of a secret.
pub fn is_masked(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text == "<redacted>" || (text.len() > 2 && text.chars().all(|it| it == '*')))
}

/// Whether the text of a field says this.
pub fn says(field: &str, live: &Value) -> bool {
    let is_empty = matches!(field, "null" | "" | "[]");
    match live {
        Value::Null => is_empty,
        Value::String(text) => field == text || (is_empty && text.is_empty()) || is_respelt(field, text),
        Value::Number(number) => field.parse::<f64>().ok() == number.as_f64(),
        Value::Bool(flag) => field.eq_ignore_ascii_case(&flag.to_string()),
        Value::Array(items) if items.is_empty() => is_empty,
        Value::Array(items) => serde_json::from_str::<Vec<Value>>(field).is_ok_and(|own| same_items(&own, items)),
        Value::Object(_) => false,
    }
}

/// Ids, GUIDs and the words of an enum come back in any case, and a role's id under the subscription.
fn is_respelt(declared: &str, live: &str) -> bool {
    let is_caseless = declared.starts_with("/subscriptions/")
        || declared.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    (is_caseless && declared.eq_ignore_ascii_case(live))
        || (declared.starts_with("/providers/") && live.to_lowercase().ends_with(&declared.to_lowercase()))
}

/// In any order, and with any keys that Azure adds to them.
fn same_items(declared: &[Value], live: &[Value]) -> bool {
    let mut left: Vec<_> = live.iter().collect();
    let mut take = |item: &Value| left.iter().position(|other| holds(other, item)).map(|at| left.remove(at)).is_some();
    declared.len() == live.len() && declared.iter().all(&mut take)
}

fn holds(live: &Value, declared: &Value) -> bool {
    match declared {
        Value::Object(members) => members.iter().all(|(key, member)| holds(&live[key], member)),
        other => says(&text_of(other), live),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_azures_own_spellings_are_the_same() {
        for (field, same, other) in [
            ("enabled", json!("Enabled"), json!("Disabled")),
            ("Two words", json!("Two words"), json!("two words")),
            ("443", json!("443"), json!(444)),
            ("1.50", json!(1.5), json!(null)),
            ("false", json!(false), json!(null)),
            ("null", json!(null), json!({ "id": "a" })),
            ("[]", json!(null), json!(["a"])),
            (
                "/subscriptions/1/resourceGroups/a",
                json!("/subscriptions/1/resourcegroups/A"),
                json!("/subscriptions/1"),
            ),
            (
                "/providers/A.B/roles/1",
                json!("/subscriptions/1/providers/A.B/roles/1"),
                json!("/providers/A.B/roles/2"),
            ),
            (r#"["a","b"]"#, json!(["b", "a"]), json!(["a", "b", "c"])),
            (r#"["a","a"]"#, json!(["a", "a"]), json!(["a", "b"])),
            (r#"[{"service":"s"}]"#, json!([{ "service": "s", "locations": ["*"] }]), json!([{ "service": "t" }])),
        ] {
            assert!(says(field, &same) && !says(field, &other), "{field}");
        }
    }
}
