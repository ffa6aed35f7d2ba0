use std::time::Duration;

use serde_json::{Value, json};

use super::quotas::{self, CONTAINER_LIMITS, DEFAULT_QUOTA, QUOTA, keys};
use super::store::{Answer, Object, Server, Type, merge, text};
use super::validation::{dns_label, field_refusal, refusal};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

const ACTIVATING: Duration = seconds(1);
const STARTING: [(&str, Duration); 2] = [("activating", ACTIVATING), ("active", Duration::ZERO)];
/// Each is kept whole in an annotation.
const WRITABLE: [&str; 3] = ["description", QUOTA, CONTAINER_LIMITS];

pub fn handle(server: &mut Server, cluster: &str, route: &[&str]) -> Answer {
    require_reachable(server, cluster)?;
    let of = Type::Namespace(cluster);
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server, of),
        ("POST", [name]) if server.request.parameter("action").as_deref() == Some("move") => {
            relocate(server, of, server.find(of, name, View::Current)?)
        }
        ("PUT", [name]) => update(server, of, server.find(of, name, View::Current)?),
        ("DELETE", [name @ ("default" | "kube-system" | "kube-public")]) => {
            let message = format!("namespaces \"{name}\" is forbidden: this namespace may not be deleted");
            Err(refusal(403, "Forbidden", &message))
        }
        ("DELETE", [name]) => {
            let namespace = server.find(of, name, View::Current)?;
            let project = project_with_quota(server, &namespace.fields);
            server.purge(Type::secrets_of(cluster), |secret| secret["metadata"]["namespace"] == *name);
            let reply = server.delete(of, namespace);
            project.iter().for_each(|id| quotas::reconcile(server, id, ""));
            Ok(reply)
        }
        _ => server.read(of, route),
    }
}

/// A real server takes half a minute over the 500.
pub fn require_reachable(server: &Server, id: &str) -> Result<(), Reply> {
    let unavailable = |message: &str| refusal(503, "ClusterUnavailable", message);
    let cluster =
        server.find(Type::Cluster, id, View::Current).map_err(|_| unavailable(&Type::Cluster.not_found(id)))?;
    match server.stage(Type::Cluster, &cluster).unwrap_or_default().state.as_str() {
        state if state == "active" || state.starts_with("updating") => Ok(()),
        state if state.starts_with("unavailable") => Err(refusal(500, "ServerError", "cluster agent disconnected")),
        _ => Err(unavailable("ClusterUnavailable 503: cluster not found")),
    }
}

fn project_with_quota(server: &Server, namespace: &Value) -> Option<String> {
    let project = server.find(Type::Project, text(&namespace["projectId"]), View::Current).ok()?;
    project.fields[QUOTA].is_object().then(|| project.id().to_owned())
}

/// The reply shows what was asked for. A controller then completes the quota, or drops it.
fn settle(server: &mut Server, of: Type, name: &str) -> Result<(), Reply> {
    let mut namespace = server.find(of, name, View::Current)?;
    match project_with_quota(server, &namespace.fields) {
        Some(project) => quotas::reconcile(server, &project, name),
        None if namespace.fields[QUOTA].take().is_null() => {}
        None => server.save(of, &namespace),
    }
    Ok(())
}

fn create(server: &mut Server, of: Type) -> Answer {
    let mut fields = server.accepted(&[&WRITABLE[..], &["name", "projectId"]].concat())?;
    let (name, project_id) = (dns_label(&fields)?.to_owned(), text(&fields["projectId"]).to_owned());
    hold_against_project(server, &project_id, "", &mut fields)?;
    if server.find(of, &name, View::Current).is_ok() {
        return Err(refusal(409, "AlreadyExists", &format!("namespaces \"{name}\" already exists")));
    }
    let status = quotas::status(fields[QUOTA].is_object().then_some(("Unknown", "Validating resource quota")));
    let added = json!({
        "labels": { "kubernetes.io/metadata.name": name, "field.cattle.io/projectId": project_id.split(':').nth(1) },
        "annotations": { "cattle.io/status": status },
    });
    merge(&mut fields, &added);
    let reply = server.create(of, &name, fields, &STARTING);
    settle(server, of, &name).map(|()| reply)
}

/// Under a project with a quota, a write without container limits gets the project's.
fn hold_against_project(server: &Server, id: &str, name: &str, fields: &mut Value) -> Result<(), Reply> {
    quotas::require_requests_within_limits(fields)?;
    if id.is_empty() {
        return Ok(());
    }
    let project = server.find_as_caller(Type::Project, id, View::Current)?.fields;
    if !project[QUOTA].is_object() {
        return Ok(());
    }
    let quota = fields.get(QUOTA).unwrap_or(&project[DEFAULT_QUOTA]);
    if keys(quota) != keys(&project[QUOTA]) {
        return Err(field_refusal("MissingRequired", QUOTA, "does not have all fields defined on a project quota"));
    }
    // A new namespace does not count yet, so creates that arrive together all pass.
    let mut others = quotas::namespaces_of(server, &project);
    others.retain(|other| other.id() != name && server.is_older_than(other, ACTIVATING));
    let all = others.iter().map(|other| &other.fields[QUOTA]).chain([quota]);
    quotas::require_fit(all, &project[QUOTA], QUOTA, "exceeds projectLimit")?;
    if fields[CONTAINER_LIMITS].as_object().is_none_or(|limits| limits.is_empty()) {
        fields[CONTAINER_LIMITS] = project.get(CONTAINER_LIMITS).cloned().unwrap_or_else(|| json!({}));
    }
    Ok(())
}

fn update(server: &mut Server, of: Type, mut namespace: Object) -> Answer {
    let (mut changes, name) = (server.accepted(&WRITABLE)?, namespace.id().to_owned());
    hold_against_project(server, text(&namespace.fields["projectId"]), &name, &mut changes)?;
    for field in WRITABLE {
        if changes.get(field).is_some() {
            namespace.fields[field] = Value::Null;
            changes["annotations"] = changes.get("annotations").cloned().unwrap_or_else(|| json!({}));
        }
    }
    let reply = server.update(of, namespace, changes);
    settle(server, of, &name).map(|()| reply)
}

fn relocate(server: &mut Server, of: Type, mut namespace: Object) -> Answer {
    let id = text(&server.request.body["projectId"]);
    if !id.is_empty() {
        let project = server.find(Type::Project, id, View::Current)?.fields;
        if project[QUOTA].is_object() {
            let message = format!("can't move namespace. Project {} has resource quota set", text(&project["name"]));
            return Err(refusal(500, "ServerError", &message));
        }
    }
    let left = project_with_quota(server, &namespace.fields);
    namespace.fields["projectId"] = id.into();
    namespace.fields["labels"]["field.cattle.io/projectId"] = id.split(':').nth(1).unwrap_or_default().into();
    namespace.fields[QUOTA] = Value::Null;
    server.save(of, &namespace);
    left.iter().for_each(|id| quotas::reconcile(server, id, ""));
    Ok(Reply::empty(200))
}
