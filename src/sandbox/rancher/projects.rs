use std::time::Duration;

use serde_json::{Value, json};

use super::bindings;
use super::quotas::{self, CONTAINER_LIMITS, DEFAULT_QUOTA, QUOTA, keys, require_fit};
use super::store::{Answer, CREATOR, Object, Server, Type, merge, text};
use super::validation::{field_refusal, refusal, required};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

/// With no conditions yet, it reads as active.
const STARTING: [(&str, Duration); 3] =
    [("active", seconds(1)), ("configuring", seconds(1)), ("active", Duration::ZERO)];
const ACTIVE: [(&str, Duration); 1] = [("active", Duration::ZERO)];
const WRITABLE: [&str; 5] = ["name", "description", QUOTA, DEFAULT_QUOTA, CONTAINER_LIMITS];

pub fn handle(server: &mut Server, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server),
        ("PUT", [id]) => update(server, server.find_as_caller(Type::Project, id, View::Current)?),
        ("DELETE", [id]) => delete(server, server.find(Type::Project, id, View::Current)?),
        _ => server.read(Type::Project, route),
    }
}

fn update(server: &mut Server, mut project: Object) -> Answer {
    let changes = server.accepted(&WRITABLE)?;
    check_limits(&changes)?;
    let namespaces = quotas::namespaces_of(server, &project.fields);
    let used = namespaces.iter().filter(|it| quotas::counts_as_used(it)).map(|it| &it.fields[QUOTA]);
    require_fit(used, &changes[QUOTA], QUOTA, "is below the used limit")?;
    let added = keys(&changes[DEFAULT_QUOTA]).into_iter().filter(|key| project.fields[QUOTA]["limit"][key].is_null());
    let added =
        json!({ "limit": added.map(|key| (key, changes[DEFAULT_QUOTA]["limit"][key].clone())).collect::<Value>() });
    require_fit(vec![&added; namespaces.len()], &changes[QUOTA], DEFAULT_QUOTA, "exceeds project limit")?;
    if server.request.parameter("_replace").as_deref() == Some("true") {
        required(&changes, "name")?;
        let cleared = |name: &str| {
            WRITABLE.contains(&name) || (matches!(name, "labels" | "annotations") && changes[name].is_null())
        };
        project.fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| !cleared(name)));
    }
    let id = project.id().to_owned();
    let reply = server.update(Type::Project, project, changes);
    quotas::reconcile(server, &id, "");
    Ok(reply)
}

/// A new id, and the fields that follow from it.
fn place(server: &mut Server, cluster: &str, fields: &mut Value) -> String {
    let name = server.cloud.next_id("p-");
    merge(fields, &json!({ "clusterId": cluster, "backingNamespace": format!("{cluster}-{name}") }));
    format!("{cluster}:{name}")
}

fn create(server: &mut Server) -> Answer {
    let cluster = required(&server.request.body, "clusterId")?;
    let mut fields = server.accepted(&WRITABLE)?;
    required(&fields, "name")?;
    check_limits(&fields)?;
    server.find_as_caller(Type::Cluster, cluster, View::Current)?;
    let id = place(server, cluster, &mut fields);
    let roles = json!({ "required": ["project-owner"] }).to_string();
    merge(&mut fields, &json!({ "annotations": { "authz.management.cattle.io/creator-role-bindings": roles } }));
    bindings::add_owner(server, Type::ProjectBinding, &id, text(&fields["backingNamespace"]));
    Ok(server.create(Type::Project, &id, fields, &STARTING))
}

pub fn add_built_in(server: &mut Server, cluster: &str) {
    for (name, namespace) in [("Default", "default"), ("System", "kube-system")] {
        let label = format!("authz.management.cattle.io/{}-project", name.to_lowercase());
        let mut fields = json!({ "name": name, "description": format!("{name} project created for the cluster"), "creatorId": CREATOR, "labels": { label: "true" } });
        let id = place(server, cluster, &mut fields);
        bindings::add_owner(server, Type::ProjectBinding, &id, text(&fields["backingNamespace"]));
        server.insert(Type::Project, &id, fields, &ACTIVE);
        server.insert(Type::Namespace(cluster), namespace, json!({ "name": namespace, "projectId": id }), &ACTIVE);
    }
}

fn check_limits(fields: &Value) -> Result<(), Reply> {
    match (&fields[QUOTA], &fields[DEFAULT_QUOTA]) {
        (Value::Null, Value::Null) => {}
        (Value::Null, _) => return Err(field_refusal("MissingRequired", QUOTA, "")),
        (own, default) if !default.is_null() && keys(own) == keys(default) => {
            require_fit([default], own, DEFAULT_QUOTA, "exceeds resourceQuota")?
        }
        _ => {
            let message = "does not have all fields defined on a resourceQuota";
            return Err(field_refusal("MissingRequired", DEFAULT_QUOTA, message));
        }
    }
    quotas::require_requests_within_limits(fields)
}

/// Its bindings, its secrets and the namespaces that were made through Rancher go too. The others are set loose.
fn delete(server: &mut Server, project: Object) -> Answer {
    if project.fields["labels"]["authz.management.cattle.io/system-project"] == "true" {
        return Err(refusal(405, "MethodNotAllow", "System Project cannot be deleted"));
    }
    let (id, cluster) = (project.id().to_owned(), text(&project.fields["clusterId"]).to_owned());
    let namespaces = Type::Namespace(&cluster);
    server.purge(Type::ProjectBinding, |binding| binding["projectId"] == id);
    server.purge(Type::Secret, |secret| secret["metadata"]["namespace"] == project.fields["backingNamespace"]);
    server.purge(namespaces, |namespace| namespace["projectId"] == id && namespace["creatorId"].is_string());
    for mut namespace in server.all(namespaces, View::Current) {
        if namespace.fields["projectId"] == id {
            namespace.fields["projectId"] = Value::Null;
            namespace.fields[QUOTA] = Value::Null;
            server.save(namespaces, &namespace);
        }
    }
    Ok(server.delete(Type::Project, project))
}
