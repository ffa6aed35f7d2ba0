//! The Kubernetes API of Rancher's own cluster, which holds what `/v3` does not show.

use serde_json::{Value, json};

use super::store::{Answer, Server, Type, text};
use super::validation::{refusal, required};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

/// `route` follows `/k8s/clusters/local`.
pub fn handle(server: &mut Server, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        (_, ["api", "v1", "namespaces", namespace, "secrets", rest @ ..]) => {
            resource(server, Type::Secret, Some(namespace), rest)
        }
        ("GET", ["apis", "provisioning.cattle.io", "v1", "clusters"]) if server.is_standard_user() => {
            Err(refusal(403, "Forbidden", "clusters.provisioning.cattle.io is forbidden at the cluster scope"))
        }
        ("GET", ["apis", "provisioning.cattle.io", "v1", "clusters"]) => {
            resource(server, Type::BuiltCluster, None, &[])
        }
        (_, ["apis", "provisioning.cattle.io", "v1", "namespaces", namespace, "clusters", rest @ ..]) => {
            resource(server, Type::BuiltCluster, Some(namespace), rest)
        }
        ("POST", ["apis", "management.cattle.io", "v3", "namespaces", namespace, "projectroletemplatebindings"]) => {
            bind(server, Type::ProjectBinding, namespace)
        }
        ("POST", ["apis", "management.cattle.io", "v3", "namespaces", namespace, "clusterroletemplatebindings"]) => {
            bind(server, Type::ClusterBinding, namespace)
        }
        _ => Err(refusal(404, "NotFound", "the server could not find the requested resource")),
    }
}

/// Only metadata and specs are kept, so no secret's data is.
fn resource(server: &mut Server, of: Type, namespace: Option<&str>, route: &[&str]) -> Answer {
    let body = &server.request.body;
    match (server.request.method.as_str(), namespace, route) {
        ("GET", _, []) => {
            let objects = server.all(of, View::Lagging).into_iter().map(|object| object.fields);
            let items = objects.filter(|item| namespace.is_none_or(|it| item["metadata"]["namespace"] == it));
            let items: Value =
                items.map(|item| json!({ "metadata": item["metadata"], "spec": item["spec"] })).collect();
            Ok(Reply::json(200, &json!({ "metadata": {}, "items": items })))
        }
        ("POST", Some(namespace), []) => {
            let id = format!("{namespace}:{}", required(&body["metadata"], "name")?);
            let mut fields = json!({ "metadata": body["metadata"], "spec": body["spec"] });
            fields["metadata"]["namespace"] = namespace.into();
            Ok(Reply::json(201, &server.insert(of, &id, fields, &[]).fields))
        }
        ("DELETE", Some(namespace), [name]) => {
            let object = server.find(of, &format!("{namespace}:{name}"), View::Current)?;
            Ok(server.delete(of, object))
        }
        _ => Err(refusal(405, "MethodNotAllowed", "the server does not allow this method on the requested resource")),
    }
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

/// The name of a cluster that Rancher built with this credential.
pub fn cluster_built_with(server: &Server, credential: &str) -> Option<String> {
    let uses = |cluster: &Value| {
        let pools = cluster["spec"]["rkeConfig"]["machinePools"].as_array().into_iter().flatten();
        pools.chain([&cluster["spec"]]).any(|part| part["cloudCredentialSecretName"] == credential)
    };
    let cluster = server.all(Type::BuiltCluster, View::Current).into_iter().find(|cluster| uses(&cluster.fields))?;
    Some(text(&cluster.fields["metadata"]["name"]).to_owned())
}
