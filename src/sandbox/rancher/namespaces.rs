use std::time::Duration;

use serde_json::{Value, json};

use super::projects::limits_of;
use super::store::{Answer, Object, Server, Type, dns_label, field_refusal, merge, refusal, text};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

const STARTING: [(&str, Duration); 2] = [("activating", seconds(1)), ("active", Duration::ZERO)];
const QUOTA: &str = "resourceQuota";
const CONTAINER_LIMITS: &str = "containerDefaultResourceLimit";
/// Each is kept whole in an annotation.
const WRITABLE: [&str; 3] = ["description", QUOTA, CONTAINER_LIMITS];

pub fn handle(server: &mut Server, cluster: &str, route: &[&str]) -> Answer {
    let stage = server.stage(Type::Cluster, &server.find(Type::Cluster, cluster, View::Current)?).unwrap_or_default();
    if !(stage.state == "active" || stage.state.starts_with("updating")) {
        return Err(refusal(503, "ClusterUnavailable", "cluster agent disconnected"));
    }
    let of = Type::Namespace(cluster);
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server, of),
        ("POST", [name]) if server.request.parameter("action").as_deref() == Some("move") => {
            relocate(server, of, server.find(of, name, View::Current)?)
        }
        ("PUT", [name]) => update(server, of, server.find(of, name, View::Current)?),
        ("DELETE", [name]) => {
            let namespace = server.find(of, name, View::Current)?;
            Ok(server.delete(of, namespace))
        }
        _ => server.read(of, route),
    }
}

fn create(server: &mut Server, of: Type) -> Answer {
    let mut fields = server.accepted(&[&WRITABLE[..], &["name", "projectId"]].concat());
    let (name, project_id) = (dns_label(&fields)?.to_owned(), text(&fields["projectId"]).to_owned());
    let project = hold_against_project(server, &project_id, &mut fields)?;
    if server.find(of, &name, View::Current).is_ok() {
        return Err(refusal(409, "AlreadyExists", &format!("namespaces \"{name}\" already exists")));
    }
    if fields[QUOTA].is_null() {
        merge(&mut fields, &json!({ QUOTA: project["namespaceDefaultResourceQuota"] }));
    }
    let added = json!({
        "labels": { "kubernetes.io/metadata.name": name, "field.cattle.io/projectId": project_id.split(':').nth(1) },
        "annotations": { "cattle.io/status": "{\"Conditions\":[]}" },
    });
    merge(&mut fields, &added);
    Ok(server.create(of, &name, fields, &STARTING))
}

/// Under a project with a quota, a write without container limits gets the project's. Returns the project.
fn hold_against_project(server: &Server, id: &str, fields: &mut Value) -> Result<Value, Reply> {
    if id.is_empty() {
        return Ok(Value::Null);
    }
    let project = server.find(Type::Project, id, View::Current)?.fields;
    if project[QUOTA].is_object() {
        if fields[QUOTA].is_object() && limits_of(&fields[QUOTA]) != limits_of(&project[QUOTA]) {
            return Err(field_refusal("MissingRequired", QUOTA, "does not have all fields defined on a project quota"));
        }
        if fields[CONTAINER_LIMITS].as_object().is_none_or(|limits| limits.is_empty()) {
            fields[CONTAINER_LIMITS] = project.get(CONTAINER_LIMITS).cloned().unwrap_or_else(|| json!({}));
        }
    }
    Ok(project)
}

fn update(server: &mut Server, of: Type, mut namespace: Object) -> Answer {
    let mut changes = server.accepted(&WRITABLE);
    hold_against_project(server, text(&namespace.fields["projectId"]), &mut changes)?;
    for name in WRITABLE {
        if changes.get(name).is_some() {
            namespace.fields[name] = Value::Null;
            changes["annotations"] = changes.get("annotations").cloned().unwrap_or_else(|| json!({}));
        }
    }
    Ok(server.update(of, namespace, changes))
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
    namespace.fields["projectId"] = id.into();
    namespace.fields["labels"]["field.cattle.io/projectId"] = id.split(':').nth(1).unwrap_or_default().into();
    server.save(of, &namespace);
    Ok(Reply::empty(200))
}
