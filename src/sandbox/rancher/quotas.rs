//! Quotas and container limits: what the stores check, and what the controllers do afterwards.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::store::{Object, Server, Type, text};
use super::validation::{field_refusal, refusal};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::parse_quantity;

pub const QUOTA: &str = "resourceQuota";
pub const DEFAULT_QUOTA: &str = "namespaceDefaultResourceQuota";
pub const CONTAINER_LIMITS: &str = "containerDefaultResourceLimit";
const VALIDATED: &str = "ResourceQuotaValidated";
const ONE: i128 = 1_000_000_000;

/// In billionths, by resource.
type Amounts = BTreeMap<String, i128>;

/// The keys of a quota's limit. All of `extended` counts as one.
pub fn keys(quota: &Value) -> Vec<&String> {
    let mut keys: Vec<_> = quota["limit"].as_object().into_iter().flat_map(Map::keys).collect();
    keys.sort_unstable();
    keys
}

fn amounts(quota: &Value) -> Amounts {
    let maps = [&quota["limit"]["extended"], &quota["limit"]].into_iter().filter_map(Value::as_object);
    maps.flatten().filter_map(|(name, value)| Some((name.clone(), parse_quantity(value.as_str()?)?))).collect()
}

fn total<'q>(quotas: impl IntoIterator<Item = &'q Value>) -> Amounts {
    let mut total = Amounts::new();
    for (name, amount) in quotas.into_iter().flat_map(amounts) {
        let sum = total.entry(name).or_default();
        *sum = sum.saturating_add(amount);
    }
    total
}

fn quantity(amount: i128) -> String {
    if amount % ONE == 0 { (amount / ONE).to_string() } else { format!("{}m", amount / 1_000_000) }
}

/// The sums that are above the project's quota, as Rancher lists them.
fn excess<'q>(quotas: impl IntoIterator<Item = &'q Value>, project_quota: &Value) -> Option<String> {
    let limits = amounts(project_quota);
    let over = total(quotas).into_iter().filter(|(name, sum)| limits.get(name).is_some_and(|limit| sum > limit));
    let over: Vec<_> = over.map(|(name, sum)| format!("{name}={}", quantity(sum))).collect();
    (!over.is_empty()).then(|| over.join(","))
}

pub fn require_fit<'q>(
    quotas: impl IntoIterator<Item = &'q Value>,
    project_quota: &Value,
    field: &str,
    complaint: &str,
) -> Result<(), Reply> {
    excess(quotas, project_quota)
        .map_or(Ok(()), |over| Err(field_refusal("MaxLimitExceeded", field, &format!("{complaint} on fields: {over}"))))
}

/// The webhook's check.
pub fn require_requests_within_limits(fields: &Value) -> Result<(), Reply> {
    for (word, resource) in [("CPU", "Cpu"), ("memory", "Memory")] {
        let [request, limit] =
            ["requests", "limits"].map(|side| text(&fields[CONTAINER_LIMITS][format!("{side}{resource}")]));
        if parse_quantity(request).zip(parse_quantity(limit)).is_some_and(|(request, limit)| request > limit) {
            let reason = format!("requested {word} {request} is greater than limit {limit}");
            return Err(refusal(400, "BadRequest", &format!("admission webhook denied the request: {reason}")));
        }
    }
    Ok(())
}

pub fn namespaces_of(server: &Server, project: &Value) -> Vec<Object> {
    let mut namespaces = server.all(Type::Namespace(text(&project["clusterId"])), View::Current);
    namespaces.retain(|namespace| namespace.fields["projectId"] == project["id"]);
    namespaces
}

/// The conditions that a namespace keeps in an annotation.
pub fn status(validated: Option<(&str, &str)>) -> Value {
    let conditions =
        validated.map(|(status, message)| json!({ "Type": VALIDATED, "Status": status, "Message": message }));
    json!({ "Conditions": Vec::from_iter(conditions) }).to_string().into()
}

pub fn counts_as_used(namespace: &Object) -> bool {
    !namespace.is_removing() && !text(&namespace.fields["annotations"]["cattle.io/status"]).contains("\"False\"")
}

/// The controllers' work after a write: each namespace gets exactly the project's keys, and is validated if that
/// changed it, if it was `written`, or if it had failed. A failure shows in its annotation alone.
pub fn reconcile(server: &mut Server, project_id: &str, written: &str) {
    let Ok(mut project) = server.find(Type::Project, project_id, View::Current) else { return };
    let cluster = text(&project.fields["clusterId"]).to_owned();
    let mut namespaces = namespaces_of(server, &project.fields);
    let mut changed = Vec::new();
    for namespace in &mut namespaces {
        let completed =
            project.fields[DEFAULT_QUOTA]["limit"].as_object().filter(|it| !it.is_empty()).map(|defaults| {
                let own = &namespace.fields[QUOTA]["limit"];
                let limits = defaults.iter().map(|(name, default)| (name, own.get(name).unwrap_or(default).clone()));
                json!({ "limit": limits.collect::<Value>() })
            });
        let completed = completed.unwrap_or_default();
        changed.push(completed != namespace.fields[QUOTA]);
        namespace.fields[QUOTA] = completed;
    }
    let excess = excess(namespaces.iter().map(|namespace| &namespace.fields[QUOTA]), &project.fields[QUOTA]);
    let message = excess.map(|over| format!("Resource quota [{over}] exceeds project limit"));
    for (namespace, changed) in namespaces.iter_mut().zip(changed) {
        let has_quota = namespace.fields[QUOTA].is_object();
        let is_validated = has_quota && (changed || namespace.id() == written || !counts_as_used(namespace));
        if is_validated {
            let verdict = message.as_deref().map_or(("True", ""), |message| ("False", message));
            namespace.fields["annotations"]["cattle.io/status"] = status(Some(verdict));
        }
        if changed || is_validated {
            server.save(Type::Namespace(&cluster), namespace);
        }
    }
    if project.fields[QUOTA].is_object() {
        let used = total(namespaces.iter().filter(|it| counts_as_used(it)).map(|it| &it.fields[QUOTA]));
        let plain = used.into_iter().filter(|(name, _)| project.fields[QUOTA]["limit"].get(name).is_some());
        project.fields[QUOTA]["usedLimit"] = plain.map(|(name, sum)| (name, quantity(sum))).collect();
        server.save(Type::Project, &project);
    }
}
