use serde_json::{Map, Value, json};

use super::{Resource, Specs, Wait};
use crate::resource::WaitOverrides;
use crate::units::{Period, exact_duration};

/// The specs as plain documents, with variables, presets and `for_each` worked in.
/// Secrets and outputs stay as expressions.
pub fn render(specs: &Specs, selected: impl Fn(&Resource) -> bool) -> Vec<Value> {
    let connections = specs.connections.values().map(|connection| {
        let spec = merged(json!({ "type": connection.connection_type.name() }), connection.spec.to_json());
        json!({ "kind": "Connection", "name": connection.name, "spec": spec })
    });
    let mut defaults: Vec<_> = specs.wait_defaults.iter().collect();
    defaults.sort_by_key(|(kind, _)| *kind);
    let policies = defaults.into_iter().map(|(kind, overrides)| {
        json!({ "kind": "WaitPolicy", "name": kind, "spec": merged(json!({ "applies_to": [kind] }), wait(overrides)) })
    });
    let resources = specs.resources.iter().filter(|resource| selected(resource)).map(resource);
    let removals = specs.removals.all().into_iter().map(|it| {
        let terms = [("allow_data_loss", it.allow_data_loss), ("only_if_unused", it.only_if_unused), ("keep", it.keep)];
        let spec = merged(json!({ "addresses": [it.text] }), terms.into_iter().filter(|(_, given)| *given).collect());
        json!({ "kind": "Removed", "name": it.text, "spec": spec })
    });
    let masked = |mut document: Value| {
        document["spec"] = mask_typed_secrets(document["spec"].take());
        document
    };
    connections.chain(policies).chain(resources).chain(removals).map(masked).collect()
}

fn resource(resource: &Resource) -> Value {
    let address = &resource.address;
    let head = json!({ "kind": address.kind, "name": address.name, "connection": address.connection });
    let mut document = merged(head, resource.envelope.to_json());
    if resource.external {
        document["external"] = true.into();
    }
    if !resource.depends_on.is_empty() {
        document["depends_on"] = json!(resource.depends_on);
    }
    if let Wait::Under(overrides) = &resource.wait {
        document["wait"] = wait(overrides);
    }
    let renamed = resource.remote_name.as_str() != Some(&address.name);
    let name = if renamed { json!({ "name": resource.remote_name.to_json() }) } else { json!({}) };
    document["spec"] = merged(name, resource.spec.to_json());
    document
}

fn wait(overrides: &WaitOverrides) -> Value {
    let period = |period: Option<Period>| {
        period.map(|period| exact_duration(period.0.as_millis().try_into().unwrap_or(u64::MAX)))
    };
    let all = json!({
        "timeout": period(overrides.timeout),
        "initial_delay": period(overrides.initial_delay),
        "interval": period(overrides.interval),
        "backoff": overrides.backoff,
        "max_interval": period(overrides.max_interval),
        "stable_for": period(overrides.stable_for),
        "tolerate_failure_for": period(overrides.tolerate_failure_for),
        "also_ready": overrides.also_ready,
    });
    Value::Object(fields(all).into_iter().filter(|(_, value)| !value.is_null()).collect())
}

fn fields(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}

fn merged(first: Value, second: Value) -> Value {
    Value::Object(fields(first).into_iter().chain(fields(second)).collect())
}

/// A credential that was typed into a file, or came from a variable, is hidden too.
pub fn mask_typed_secrets(spec: Value) -> Value {
    crate::secret::mask_typed_secrets("", spec)
}
