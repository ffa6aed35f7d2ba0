//! Quotas and container limits: `limits_cpu` in a spec is `limitsCpu` to Rancher.

use serde_json::{Value, json};

use super::json::strings;
use super::object::{Object, Strings, under};
use crate::resource::{Change, FieldError, Fields, Live};
use crate::units::parse_quantity;

/// The first four are also a container's. From `pods` on they count objects.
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
/// Before the Kubernetes name of any other resource in a quota.
const EXTENDED: &str = "extended.";
/// As `parse_quantity` gives it.
pub const ONE: i128 = 1_000_000_000;

pub const QUOTA: Limits = Limits { path: "quota", field: "resourceQuota", part: Some("limit") };
/// What a project's namespaces have between them. It lags behind their writes.
pub const USED_QUOTA: Limits = Limits { part: Some("usedLimit"), ..QUOTA };
pub const NAMESPACE_QUOTA: Limits = Limits { path: "namespace_quota", field: "namespaceDefaultResourceQuota", ..QUOTA };
pub const CONTAINER_LIMITS: Limits =
    Limits { path: "container_limits", field: "containerDefaultResourceLimit", part: None };

/// One map of limits: where a spec has it, and where Rancher does.
#[derive(Clone, Copy)]
pub struct Limits {
    pub path: &'static str,
    pub field: &'static str,
    /// A quota's map is one level down.
    part: Option<&'static str>,
}

impl Limits {
    fn names(self) -> &'static [(&'static str, &'static str)] {
        if self.part.is_some() { &NAMES } else { &NAMES[..4] }
    }

    fn wire_name(self, name: &str) -> Option<&'static str> {
        self.names().iter().find(|(known, _)| *known == name).map(|(_, wire)| *wire)
    }

    fn extended_name(self, name: &str) -> Option<&str> {
        name.strip_prefix(EXTENDED).filter(|resource| self.part.is_some() && !resource.is_empty())
    }

    fn problem(self, name: &str, value: &str) -> Option<String> {
        if self.wire_name(name).or(self.extended_name(name)).is_none() {
            let extended = self.part.map(|_| "extended.RESOURCE");
            let known: Vec<_> = self.names().iter().map(|(known, _)| *known).chain(extended).collect();
            return Some(format!("there is no limit `{name}`; use one of {}", known.join(", ")));
        }
        match parse_quantity(value) {
            None => Some(format!("`{value}` is not a Kubernetes quantity, such as 20, 500m or 4Gi")),
            Some(amount) if amount % ONE != 0 && NAMES[5..].iter().any(|(count, _)| *count == name) => {
                Some(format!("`{name}` is a count, and `{value}` is not a whole number"))
            }
            Some(_) => None,
        }
    }

    pub fn errors(self, declared: &Strings) -> impl Iterator<Item = FieldError> {
        let problems =
            declared.iter().filter_map(move |(name, value)| Some((name.clone(), self.problem(name, value)?)));
        problems
            .chain(request_above_limit(declared).filter(|_| self.part.is_none()))
            .map(move |(name, message)| FieldError::new(format!("{}.{name}", self.path), message))
    }

    pub fn fields(self, declared: &Strings) -> Fields {
        declared.iter().map(|(name, value)| (format!("{}.{name}", self.path), value.trim().into())).collect()
    }

    /// The limits among a spec's fields.
    pub fn among(self, fields: &Fields) -> Strings {
        let name_of = |path: &str| Some(path.strip_prefix(self.path)?.strip_prefix('.')?.to_owned());
        fields.iter().filter_map(|(path, value)| Some((name_of(path)?, value.shown().to_owned()))).collect()
    }

    /// The object's limits, by the names that a spec uses. Rancher's map also has a `type`, which is none.
    pub fn read(self, object: &Object) -> Strings {
        let held = self.part.map_or(object.get(self.field), |part| &object.get(self.field)[part]);
        let known = self.names().iter().filter_map(|(name, wire)| Some(((*name).to_owned(), held[wire].as_str()?)));
        let extended = strings(&held["extended"]).map(|(resource, value)| (format!("{EXTENDED}{resource}"), value));
        known.chain(extended).filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name, value.into())).collect()
    }

    pub fn observe(self, object: &Object, live: &mut Live) {
        self.read(object).into_iter().for_each(|(name, value)| live.set(format!("{}.{name}", self.path), value));
    }

    pub fn is_changed_by(self, changes: &[Change]) -> bool {
        under(changes, self.path).next().is_some()
    }

    /// These limits with the changes made.
    pub fn edited(self, mut limits: Strings, changes: &[Change]) -> Strings {
        for (name, value) in under(changes, self.path) {
            match value {
                Some(value) => limits.insert(name.to_owned(), value.to_owned()),
                None => limits.remove(name),
            };
        }
        limits
    }

    /// Puts them into the body of a write, unless there are none: an empty quota is not the same as none.
    pub fn add_to(self, body: &mut Value, limits: &Strings) {
        let mut map = json!({});
        for (name, value) in limits {
            match (self.wire_name(name), self.extended_name(name)) {
                (Some(wire), _) => map[wire] = value.trim().into(),
                (_, Some(resource)) => map["extended"][resource] = value.trim().into(),
                _ => {}
            }
        }
        if !limits.is_empty() {
            body[self.field] = self.part.map_or_else(|| map.clone(), |part| json!({ part: map }));
        }
    }
}

/// False unless both are quantities.
pub fn is_above(one: &str, other: &str) -> bool {
    parse_quantity(one).zip(parse_quantity(other)).is_some_and(|(one, other)| one > other)
}

/// Of a container's limits: the name of a request that Kubernetes would refuse, and why.
pub fn request_above_limit(limits: &Strings) -> Option<(String, String)> {
    ["cpu", "memory"].into_iter().find_map(|resource| {
        let name = format!("requests_{resource}");
        let (request, limit) = (limits.get(&name)?, limits.get(&format!("limits_{resource}"))?);
        let message = format!("a container's `{name}` of {request} is above its `limits_{resource}` of {limit}");
        is_above(request, limit).then_some((name, message))
    })
}
