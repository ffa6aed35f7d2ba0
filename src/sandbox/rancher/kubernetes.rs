//! The Kubernetes API behind Rancher's proxy, which holds what `/v3` does not show.

use serde_json::{Value, json};

use super::store::{Answer, Object, Server, Type, text};
use super::validation::{check_metadata, required};
use super::{namespaces, provisioning, secrets, webhook};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

pub fn failure(code: u16, reason: &str, message: &str) -> Reply {
    Reply::json(
        code,
        &json!({ "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": message }),
    )
}

pub fn no_such_type() -> Reply {
    failure(404, "NotFound", "the server could not find the requested resource")
}

/// `route` follows `/k8s/clusters/CLUSTER`.
pub fn handle(server: &mut Server, cluster: &str, route: &[&str]) -> Answer {
    let (of, namespace, name) = match (server.request.method.as_str(), route) {
        (_, ["api", "v1", "namespaces", namespace, "secrets", name @ ..]) => {
            (Type::secrets_of(cluster), *namespace, name)
        }
        _ if cluster != "local" => return Err(no_such_type()),
        ("GET", ["apis", "provisioning.cattle.io", "v1", "clusters"]) if server.is_standard_user() => {
            return Err(failure(403, "Forbidden", "clusters.provisioning.cattle.io is forbidden at the cluster scope"));
        }
        ("GET", ["apis", "provisioning.cattle.io", "v1", "clusters"]) => (Type::BuiltCluster, "", &[][..]),
        (_, ["apis", "provisioning.cattle.io", "v1", "namespaces", namespace, "clusters", name @ ..]) => {
            (Type::BuiltCluster, *namespace, name)
        }
        (_, ["apis", "rke-machine-config.cattle.io", "v1", "namespaces", namespace, plural, name @ ..]) => {
            (plural.strip_suffix('s').and_then(provisioning::config_type).ok_or_else(no_such_type)?, *namespace, name)
        }
        ("POST", ["apis", "management.cattle.io", "v3", "namespaces", namespace, "projectroletemplatebindings"]) => {
            return bind(server, Type::ProjectBinding, namespace);
        }
        ("POST", ["apis", "management.cattle.io", "v3", "namespaces", namespace, "clusterroletemplatebindings"]) => {
            return bind(server, Type::ClusterBinding, namespace);
        }
        _ => return Err(no_such_type()),
    };
    let body = server.request.body.clone();
    serve(server, of, namespace, name.first().copied(), body).map(|(status, object)| Reply::json(status, &object))
}

/// An empty `namespace` lists all of them.
pub fn serve(
    server: &mut Server,
    of: Type,
    namespace: &str,
    name: Option<&str>,
    body: Value,
) -> Result<(u16, Value), Reply> {
    if let Type::RemoteSecret(cluster) = of {
        namespaces::require_reachable(server, cluster)?;
    }
    let find = |server: &Server, name: &str, view| {
        server.find(of, &format!("{namespace}:{name}"), view).map_err(|_| failure(404, "NotFound", &of.not_found(name)))
    };
    match (server.request.method.as_str(), name) {
        ("GET", None) => {
            let objects = server.all(of, View::Lagging);
            let here =
                objects.iter().filter(|it| namespace.is_empty() || it.fields["metadata"]["namespace"] == namespace);
            Ok((200, json!({ "metadata": {}, "items": here.map(|it| show(server, of, it)).collect::<Value>() })))
        }
        ("GET", Some(name)) => Ok((200, show(server, of, &find(server, name, View::Lagging)?))),
        ("POST", None) => Ok((201, create(server, of, namespace, checked(server, of, body, None)?)?)),
        ("PUT", Some(name)) => {
            let object = find(server, name, View::Current)?;
            if body["metadata"]["resourceVersion"] != object.fields["metadata"]["resourceVersion"] {
                return Err(failure(
                    409,
                    "Conflict",
                    "the object has been modified; please apply your changes to the latest version",
                ));
            }
            let fields = checked(server, of, body, Some(&object.fields))?;
            Ok((200, replace(server, of, object, fields)))
        }
        ("DELETE", Some(name)) => {
            let object = find(server, name, View::Current)?;
            if body["preconditions"]["uid"].as_str().is_some_and(|uid| object.fields["metadata"]["uid"] != uid) {
                return Err(failure(409, "Conflict", "Precondition failed: the UID is another"));
            }
            if of == Type::BuiltCluster {
                provisioning::dismantle(server, &object.fields);
            }
            server.delete(of, object);
            Ok((200, json!({ "kind": "Status", "status": "Success" })))
        }
        _ => Err(failure(405, "MethodNotAllowed", "the server does not allow this method on the requested resource")),
    }
}

/// The object as it would be stored.
fn checked(server: &Server, of: Type, body: Value, before: Option<&Value>) -> Result<Value, Reply> {
    if !body["metadata"].is_object() {
        return Err(failure(400, "BadRequest", "the object has no metadata"));
    }
    check_metadata(&body["metadata"])?;
    match of {
        Type::BuiltCluster => webhook::admit(server, provisioning::checked_cluster(server, body)?, before.is_none()),
        Type::MachineConfig(driver) => provisioning::checked_config(server, driver, body),
        _ => secrets::checked(body, before),
    }
}

pub fn is_dry_run(server: &Server) -> bool {
    server.request.parameter("dryRun").is_some()
}

fn create(server: &mut Server, of: Type, namespace: &str, mut fields: Value) -> Result<Value, Reply> {
    if let Type::RemoteSecret(cluster) = of {
        let missing = |_| failure(404, "NotFound", &format!("namespaces \"{namespace}\" not found"));
        server.find(Type::Namespace(cluster), namespace, View::Current).map_err(missing)?;
    }
    let given = text(&fields["metadata"]["name"]).to_owned();
    if server.find(of, &format!("{namespace}:{given}"), View::Current).is_ok() {
        return Err(failure(409, "AlreadyExists", &of.not_found(&given).replace("not found", "already exists")));
    } else if is_dry_run(server) {
        return Ok(fields);
    }
    let name =
        if given.is_empty() { server.cloud.next_id(required(&fields["metadata"], "generateName")?) } else { given };
    let metadata = &mut fields["metadata"];
    (metadata["name"], metadata["namespace"]) = (json!(name), json!(namespace));
    metadata["uid"] = server.cloud.next_id("00000000-0000-4000-8000-000000").into();
    (metadata["resourceVersion"], metadata["generation"]) = (json!("1"), json!(1));
    let states = if of == Type::BuiltCluster { provisioning::build(server, &mut fields) } else { &[] };
    let object = server.insert(of, &format!("{namespace}:{name}"), fields, states);
    Ok(show(server, of, &object))
}

fn replace(server: &mut Server, of: Type, mut object: Object, mut fields: Value) -> Value {
    if is_dry_run(server) {
        return fields;
    }
    let before = &object.fields;
    for kept in ["id", "status", "removed"].into_iter().filter(|key| !before[key].is_null()) {
        fields[kept] = before[kept].clone();
    }
    let is_edited = fields["spec"] != before["spec"];
    let (metadata, earlier) = (&mut fields["metadata"], &before["metadata"]);
    metadata["uid"] = earlier["uid"].clone();
    metadata["generation"] = (earlier["generation"].as_u64().unwrap_or(1) + u64::from(is_edited)).into();
    metadata["resourceVersion"] = (text(&earlier["resourceVersion"]).parse().unwrap_or(0) + 1u64).to_string().into();
    object.fields = fields;
    if of == Type::BuiltCluster && is_edited {
        provisioning::rebuild(server, &mut object);
    }
    server.save(of, &object);
    show(server, of, &object)
}

fn show(server: &Server, of: Type, object: &Object) -> Value {
    let mut shown = object.fields.clone();
    if let Some(moment) = object.fields.get("removed") {
        shown["metadata"]["deletionTimestamp"] = moment.clone();
    }
    if let Some(stage) = server.stage(of, object) {
        shown["status"] = provisioning::status(&object.fields, &stage);
    }
    if let Some(members) = shown.as_object_mut() {
        members.retain(|key, _| !["id", "created", "removed"].contains(&key.as_str()));
    }
    shown
}

/// A binding that is made with kubectl has neither a creator nor the label of `/v3`.
fn bind(server: &mut Server, of: Type, namespace: &str) -> Answer {
    let body = &server.request.body;
    let name = required(&body["metadata"], "name")?;
    let mut fields = json!({ "name": name, "labels": body["metadata"]["labels"] });
    for field in ["project", "cluster", "roleTemplate", "user", "userPrincipal", "groupPrincipal"] {
        let value = text(&body[format!("{field}Name")]);
        if !value.is_empty() {
            fields[format!("{field}Id")] = value.into();
        }
    }
    server.insert(of, &format!("{namespace}:{name}"), fields, &[]);
    Ok(Reply::json(201, body))
}
