use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::bindings;
use super::store::{Answer, Object, Server, Type, field_refusal, merge, refusal, required, text};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

const STARTING: [(&str, Duration); 2] = [("initializing", seconds(1)), ("active", Duration::ZERO)];
const WRITABLE: [&str; 5] =
    ["name", "description", "resourceQuota", "namespaceDefaultResourceQuota", "containerDefaultResourceLimit"];

pub fn handle(server: &mut Server, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server),
        ("PUT", [id]) => {
            let mut project = server.find(Type::Project, id, View::Current)?;
            let changes = server.accepted(&WRITABLE);
            check_quotas(&changes)?;
            if server.request.parameter("_replace").as_deref() == Some("true") {
                required(&changes, "name")?;
                let cleared = |name: &str| {
                    WRITABLE.contains(&name) || (matches!(name, "labels" | "annotations") && changes[name].is_null())
                };
                project.fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| !cleared(name)));
            }
            Ok(server.update(Type::Project, project, changes))
        }
        ("DELETE", [id]) => delete(server, server.find(Type::Project, id, View::Current)?),
        _ => server.read(Type::Project, route),
    }
}

/// A new id, and the fields that follow from it.
fn place(server: &mut Server, cluster: &str, fields: &mut Value) -> String {
    let name = server.cloud.next_id("p-");
    merge(fields, &json!({ "clusterId": cluster, "backingNamespace": format!("{cluster}-{name}") }));
    format!("{cluster}:{name}")
}

fn create(server: &mut Server) -> Answer {
    let cluster = required(&server.request.body, "clusterId")?;
    let mut fields = server.accepted(&WRITABLE);
    required(&fields, "name")?;
    check_quotas(&fields)?;
    server.find(Type::Cluster, cluster, View::Current)?;
    let id = place(server, cluster, &mut fields);
    let roles = json!({ "required": ["project-owner"] }).to_string();
    merge(&mut fields, &json!({ "annotations": { "authz.management.cattle.io/creator-role-bindings": roles } }));
    bindings::add_owner(server, Type::ProjectBinding, &id, text(&fields["backingNamespace"]));
    Ok(server.create(Type::Project, &id, fields, &STARTING))
}

pub fn add_built_in(server: &mut Server, cluster: &str) {
    for (name, namespace) in [("Default", "default"), ("System", "kube-system")] {
        let label = format!("authz.management.cattle.io/{}-project", name.to_lowercase());
        let mut fields = json!({ "name": name, "labels": { label: "true" } });
        let id = place(server, cluster, &mut fields);
        server.insert(Type::Project, &id, fields, &STARTING[1..]);
        server.insert(
            Type::Namespace(cluster),
            namespace,
            json!({ "name": namespace, "projectId": id }),
            &STARTING[1..],
        );
    }
}

pub fn limits_of(quota: &Value) -> BTreeSet<&String> {
    quota["limit"].as_object().into_iter().flat_map(|limits| limits.keys()).collect()
}

fn check_quotas(fields: &Value) -> Result<(), Reply> {
    match (&fields["resourceQuota"], &fields["namespaceDefaultResourceQuota"]) {
        (Value::Null, Value::Null) => Ok(()),
        (Value::Null, _) => Err(field_refusal("MissingRequired", "resourceQuota", "")),
        (own, default) if !default.is_null() && limits_of(own) == limits_of(default) => Ok(()),
        _ => Err(field_refusal(
            "MissingRequired",
            "namespaceDefaultResourceQuota",
            "does not have all fields defined on a resourceQuota",
        )),
    }
}

/// The namespaces that were made through Rancher go too, and the others are set loose.
fn delete(server: &mut Server, project: Object) -> Answer {
    if project.fields["labels"]["authz.management.cattle.io/system-project"] == "true" {
        return Err(refusal(405, "MethodNotAllow", "System Project cannot be deleted"));
    }
    let (id, cluster) = (project.id().to_owned(), text(&project.fields["clusterId"]).to_owned());
    let namespaces = Type::Namespace(&cluster);
    server.purge(Type::ProjectBinding, |binding| binding["projectId"] == id);
    server.purge(namespaces, |namespace| namespace["projectId"] == id && namespace["creatorId"].is_string());
    for mut namespace in server.all(namespaces, View::Current) {
        if namespace.fields["projectId"] == id {
            namespace.fields["projectId"] = Value::Null;
            server.save(namespaces, &namespace);
        }
    }
    Ok(server.delete(Type::Project, project))
}
