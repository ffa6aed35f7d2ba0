//! Kubernetes' secrets. Their values are kept, since a real server returns them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::kubernetes::failure;
use super::store::text;
use crate::sandbox::exchange::Reply;

/// The secret as it would be stored.
pub fn checked(body: Value, before: Option<&Value>) -> Result<Value, Reply> {
    let mut data = body["data"].as_object().cloned().unwrap_or_default();
    if data.values().any(|value| BASE64_STANDARD.decode(text(value)).is_err()) {
        return Err(failure(400, "BadRequest", "illegal base64 data"));
    }
    let in_clear = body["stringData"].as_object().into_iter().flatten();
    data.extend(in_clear.map(|(key, value)| (key.clone(), BASE64_STANDARD.encode(text(value)).into())));
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": body["metadata"],
        "type": body["type"].as_str().unwrap_or("Opaque"),
        "immutable": body["immutable"] == true,
        "data": data,
    });
    let is_fixed =
        |key: &str, before: &Value| (key == "type" || before["immutable"] == true) && before[key] != secret[key];
    match ["type", "immutable", "data"].into_iter().find(|key| before.is_some_and(|before| is_fixed(key, before))) {
        Some(key) => Err(failure(422, "Invalid", &format!("{key}: Forbidden: field is immutable"))),
        None => Ok(secret),
    }
}
