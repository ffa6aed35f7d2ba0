//! The variables that a rule sees. None holds the value of a secret.

use serde_json::{Value, json};

use super::PlannedChange;
use crate::address::Address;
use crate::resource::{Change, DIGEST_PREFIX, Desired, Fields};
use crate::secret::{MASK, Text, is_secret, mask_typed_secrets};
use crate::spec::Resource;
use crate::state::Record;
use crate::yaml::{self, typed_scalar};

/// `None` if there is no such variable.
pub fn of_resource(resource: &Resource, desired: Option<&Desired>, variable: &str) -> Option<Value> {
    let no_fields = Fields::new();
    let fields = desired.map_or(&no_fields, |desired| &desired.fields);
    Some(match variable {
        "kind" => json!(resource.address.kind),
        "name" => json!(desired.map_or(&resource.address.name, |desired| &desired.name)),
        "connection" => json!(resource.address.connection),
        "protect" => json!(resource.protect == Some(true)),
        "spec" if matches!(resource.spec.value, yaml::Value::Null) => json!({}),
        "spec" => canonical(&resource.spec, "", fields),
        "fields" => fields.iter().map(|(path, value)| (path.clone(), shown(path, value))).collect(),
        "file" => json!(resource.file),
        "labels" => json!(resource.labels),
        "overlays" => resource.overlays.iter().map(|it| json!({ "name": it.name, "file": it.file })).collect(),
        _ => return None,
    })
}

/// One item of `resources`.
pub fn of_neighbour(resource: &Resource, desired: Option<&Desired>) -> Value {
    let keys = ["kind", "name", "connection", "file", "labels", "spec"];
    keys.into_iter().filter_map(|key| Some((key, of_resource(resource, desired, key)?))).collect()
}

/// What has left the specs has no `spec`, and the fields that were last applied.
pub fn of_record(address: &Address, record: Option<&Record>, variable: &str) -> Option<Value> {
    let shown = |path: &str, value: &str| {
        typed_scalar(if value.starts_with(DIGEST_PREFIX) || is_secret(path, value) { MASK } else { value })
    };
    Some(match variable {
        "kind" => json!(address.kind),
        "name" => json!(record.map_or(&address.name, |record| &record.name)),
        "connection" => json!(address.connection),
        "protect" => json!(record.is_some_and(|record| record.protect)),
        "spec" => json!({}),
        "fields" => (record.into_iter().flat_map(|record| &record.applied))
            .map(|(path, value)| (path.clone(), value.as_deref().map_or(Value::Null, |it| shown(path, it))))
            .collect(),
        "file" => json!(record.map_or("", |record| &record.file)),
        "labels" => record.map_or_else(|| json!({}), |record| json!(record.labels)),
        "overlays" => json!([]),
        _ => return None,
    })
}

pub fn of_change(step: &PlannedChange) -> Value {
    let field = |change: &Change| {
        json!({
            "path": change.path,
            "live": change.live.as_deref().map(typed_scalar),
            "desired": change.desired.as_deref().map(typed_scalar),
            "drift": change.drift,
            "risky": change.risk().is_some(),
        })
    };
    json!({ "action": step.action, "risky": step.risky, "fields": step.changes.iter().map(field).collect::<Value>() })
}

/// The spec, with each value as its kind reads it, so that `7d` and `604800000` are one number.
fn canonical(node: &yaml::Node, path: &str, fields: &Fields) -> Value {
    match &node.value {
        yaml::Value::Map(entries) => {
            let under = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
            entries
                .iter()
                .map(|entry| (entry.key.clone(), canonical(&entry.node, &under(&entry.key), fields)))
                .collect()
        }
        yaml::Value::Scalar(text) => shown(path, fields.get(path).unwrap_or(&Text::from(text.as_str()))),
        _ => mask_typed_secrets(path, node.to_json()),
    }
}

fn shown(path: &str, value: &Text) -> Value {
    typed_scalar(if value.is_secret_at(path) { MASK } else { value.shown() })
}
