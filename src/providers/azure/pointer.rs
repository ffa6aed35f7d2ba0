//! Reading and editing a document by JSON pointers.

use serde_json::{Value, json};

/// Null where there is nothing.
pub fn at<'v>(body: &'v Value, pointer: &str) -> &'v Value {
    body.pointer(pointer).unwrap_or(&Value::Null)
}

/// Makes the objects that lead to it, in place of whatever else a reply had there.
pub fn put(body: &mut Value, pointer: &str, value: impl Into<Value>) {
    *place(body, pointer) = value.into();
}

/// As `put`, at a dotted path of a spec.
pub fn put_at_path(spec: &mut Value, path: &str, value: Value) {
    put(spec, &format!("/{}", path.replace('.', "/")), value);
}

fn place<'v>(body: &'v mut Value, pointer: &str) -> &'v mut Value {
    let mut place = body;
    for key in pointer.split('/').skip(1) {
        if !place.is_object() {
            *place = json!({});
        }
        place = &mut place[key];
    }
    place
}

pub fn put_if_missing(body: &mut Value, pointer: &str, value: impl Into<Value>) {
    if at(body, pointer).is_null() {
        put(body, pointer, value);
    }
}

pub fn remove(body: &mut Value, pointer: &str) {
    if let Some((holder, key)) = pointer.rsplit_once('/')
        && let Some(Value::Object(members)) = body.pointer_mut(holder)
    {
        members.shift_remove(key);
    }
}
