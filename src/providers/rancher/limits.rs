//! Quotas and container limits: `limits_cpu` in a spec is `limitsCpu` to Rancher.

use serde_json::{Value, json};

use super::object::{Object, Strings, overlay, strings};
use crate::resource::{FieldError, Fields, Live};

/// The first four are also a container's.
const NAMES: [(&str, &str); 13] = [
    ("limits_cpu", "limitsCpu"),
    ("limits_memory", "limitsMemory"),
    ("requests_cpu", "requestsCpu"),
    ("requests_memory", "requestsMemory"),
    ("requests_storage", "requestsStorage"),
    ("pods", "pods"),
    ("services", "services"),
    ("services_load_balancers", "servicesLoadBalancers"),
    ("services_node_ports", "servicesNodePorts"),
    ("config_maps", "configMaps"),
    ("secrets", "secrets"),
    ("persistent_volume_claims", "persistentVolumeClaims"),
    ("replication_controllers", "replicationControllers"),
];
const SUFFIXES: [&str; 14] = ["", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

pub const QUOTA: Limits = Limits { path: "quota", field: "resourceQuota", is_quota: true };
pub const NAMESPACE_QUOTA: Limits =
    Limits { path: "namespace_quota", field: "namespaceDefaultResourceQuota", is_quota: true };
pub const CONTAINER_LIMITS: Limits =
    Limits { path: "container_limits", field: "containerDefaultResourceLimit", is_quota: false };

/// One map of limits: where a spec has it, and where Rancher does.
#[derive(Clone, Copy)]
pub struct Limits {
    pub path: &'static str,
    pub field: &'static str,
    is_quota: bool,
}

impl Limits {
    fn names(self) -> &'static [(&'static str, &'static str)] {
        if self.is_quota { &NAMES } else { &NAMES[..4] }
    }

    fn wire_name(self, name: &str) -> Option<&'static str> {
        self.names().iter().find(|(known, _)| *known == name).map(|(_, wire)| *wire)
    }

    fn held_by(self, object: &Object) -> &Value {
        if self.is_quota { &object.get(self.field)["limit"] } else { object.get(self.field) }
    }

    pub fn errors(self, declared: &Strings) -> impl Iterator<Item = FieldError> {
        declared.iter().filter_map(move |(name, value)| {
            let message = if self.wire_name(name).is_none() {
                let known: Vec<_> = self.names().iter().map(|(known, _)| *known).collect();
                format!("there is no limit `{name}`; use one of {}", known.join(", "))
            } else if is_quantity(value.trim()) {
                return None;
            } else {
                format!("`{value}` is not a Kubernetes quantity, such as 20, 500m or 4Gi")
            };
            Some(FieldError::new(format!("{}.{name}", self.path), message))
        })
    }

    pub fn fields(self, declared: &Strings) -> Fields {
        declared.iter().map(|(name, value)| (format!("{}.{name}", self.path), value.trim().into())).collect()
    }

    /// The object's limits, by the names that a spec uses.
    pub fn read(self, object: &Object) -> Strings {
        let named = strings(self.held_by(object)).filter(|(_, value)| !value.is_empty()).filter_map(|(wire, value)| {
            Some((self.names().iter().find(|(_, known)| *known == wire)?.0.to_owned(), value.to_owned()))
        });
        named.collect()
    }

    pub fn observe(self, object: &Object, live: &mut Live) {
        self.read(object).into_iter().for_each(|(name, value)| live.set(format!("{}.{name}", self.path), value));
    }

    /// The value of Rancher's field: the limits that are there with these edits made, unless that leaves none.
    pub fn edited<'v>(
        self,
        current: Option<&Object>,
        edits: impl Iterator<Item = (&'v str, Option<&'v str>)>,
    ) -> Option<Value> {
        let edits = edits.filter_map(|(name, value)| Some((self.wire_name(name)?.to_owned(), value)));
        let limits = overlay(current.map_or(&Value::Null, |object| self.held_by(object)), edits);
        (limits != json!({})).then(|| if self.is_quota { json!({ "limit": limits }) } else { limits })
    }

    /// Puts what a spec declares into the body of a POST.
    pub fn add_to(self, body: &mut Value, declared: &Strings) {
        if let Some(limits) =
            self.edited(None, declared.iter().map(|(name, value)| (name.as_str(), Some(value.as_str()))))
        {
            body[self.field] = limits;
        }
    }
}

fn is_quantity(text: &str) -> bool {
    let is_number = |number: &str| {
        number.starts_with(|first: char| first.is_ascii_digit() || first == '.') && number.parse::<f64>().is_ok()
    };
    SUFFIXES.iter().filter_map(|suffix| text.strip_suffix(suffix)).any(is_number)
}
