//! Role templates, users and groups. Ids that specs only refer to exist, unless they end in six digits.

use serde_json::{Value, json};

use super::store::{Answer, CREATOR, Server, Type};
use super::validation::refusal;
use crate::sandbox::exchange::Reply;

const CLUSTER_ROLES: [&str; 14] = [
    "backups-manage",
    "cluster-admin",
    "cluster-member",
    "cluster-owner",
    "clustercatalogs-manage",
    "clustercatalogs-view",
    "clusterroletemplatebindings-manage",
    "clusterroletemplatebindings-view",
    "navlinks-manage",
    "nodes-manage",
    "nodes-view",
    "projects-create",
    "projects-view",
    "storage-manage",
];
const PROJECT_ROLES: [&str; 26] = [
    "admin",
    "configmaps-manage",
    "configmaps-view",
    "create-ns",
    "edit",
    "ingress-manage",
    "ingress-view",
    "monitoring-ui-view",
    "navlinks-view",
    "persistentvolumeclaims-manage",
    "persistentvolumeclaims-view",
    "project-member",
    "project-monitoring-readonly",
    "project-owner",
    "projectroletemplatebindings-manage",
    "projectroletemplatebindings-view",
    "read-only",
    "secrets-manage",
    "secrets-view",
    "serviceaccounts-manage",
    "serviceaccounts-view",
    "services-manage",
    "services-view",
    "view",
    "workloads-manage",
    "workloads-view",
];
/// The context of a custom role that the sandbox was never told of.
pub const ANY_CONTEXT: &str = "any";

pub fn role(id: &str, context: &str) -> Value {
    json!({ "id": id, "name": id, "context": context, "locked": false })
}

pub fn built_in_roles() -> impl Iterator<Item = (&'static str, &'static str)> {
    let of_projects = PROJECT_ROLES.into_iter().map(|id| (id, "project"));
    of_projects.chain(CLUSTER_ROLES.map(|id| (id, "cluster")))
}

pub fn handle(server: &mut Server, of: Type, route: &[&str]) -> Answer {
    let is_closed = of != Type::Role && server.is_standard_user();
    match (server.request.method.as_str(), route) {
        ("GET", []) if of == Type::User && server.request.parameter("me").as_deref() == Some("true") => {
            let caller = json!({ "id": CREATOR, "me": true, "principalIds": [format!("local://{CREATOR}")] });
            Ok(Reply::json(200, &json!({ "type": "collection", "data": [caller] })))
        }
        ("GET", []) if is_closed => Ok(Reply::json(200, &json!({ "type": "collection", "data": [] }))),
        _ if is_closed => Err(refusal(403, "Forbidden", &format!("{}s are forbidden to this user", of.name()))),
        ("POST", []) if of != Type::Group => {
            let fields = server.accepted(&["name", "username", "context", "locked"])?;
            let id = server.cloud.next_id(if of == Type::Role { "rt-" } else { "u-" });
            Ok(server.create(of, &id, fields, &[]))
        }
        _ => server.read(of, route),
    }
}
