//! Reading and editing an object by dotted paths.

use serde_json::{Value, json};

pub fn at<'v>(value: &'v Value, path: &str) -> &'v Value {
    path.split('.').fold(value, |value, key| &value[key])
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn text_at<'v>(value: &'v Value, path: &str) -> &'v str {
    at(value, path).as_str().unwrap_or_default()
}

/// Null removes what is there.
pub fn put(object: &mut Value, path: &str, value: Value) {
    put_under(object, &Vec::from_iter(path.split('.')), value);
}

/// As `put`, for keys that may hold dots themselves.
pub fn put_under(object: &mut Value, keys: &[&str], value: Value) {
    let [key, rest @ ..] = keys else { return *object = value };
    if !object.is_object() && !value.is_null() {
        *object = json!({});
    }
    let Some(members) = object.as_object_mut() else { return };
    let (removes, member) = (value.is_null(), members.entry(*key).or_insert(Value::Null));
    put_under(member, rest, value);
    // An empty block is not always an absent one: `s3: {}` turns uploads on.
    if removes && (member.is_null() || *member == json!({})) {
        members.shift_remove(*key);
    }
}

/// The entries of a map whose values are text.
pub fn strings(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    map.as_object().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}
