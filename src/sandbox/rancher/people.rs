//! Roles, users, groups and global role bindings. Ids that specs only refer to exist, unless they end in six digits.

use serde_json::{Value, json};

use super::store::{Answer, CREATOR, Object, Server, Type, merge, text};
use super::validation::{dns_label, field_refusal, refusal, required};
use crate::sandbox::cloud::View;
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
pub const GLOBAL_ROLES: [&str; 6] = ["admin", "clusters-create", "roles-manage", "user", "user-base", "users-manage"];
const OF_ROLES: [&str; 9] = [
    "name",
    "description",
    "context",
    "rules",
    "roleTemplateIds",
    "locked",
    "hidden",
    "clusterCreatorDefault",
    "projectCreatorDefault",
];
const OF_USERS: [&str; 4] = ["name", "description", "enabled", "mustChangePassword"];
const SHORTEST_PASSWORD: usize = 12;
/// The context of a custom role that the sandbox was never told of.
pub const ANY_CONTEXT: &str = "any";

pub fn role(id: &str, context: &str) -> Value {
    json!({ "id": id, "name": id, "context": context, "locked": false, "builtin": context != ANY_CONTEXT })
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
        ("POST", []) if of == Type::Role => {
            let mut fields = json!({ "builtin": false, "hidden": false, "locked": false });
            merge(&mut fields, &role_fields(server)?);
            let id = server.cloud.next_id("rt-");
            Ok(server.create(of, &id, fields, &[]))
        }
        ("POST", []) if of == Type::User => create_user(server),
        ("POST", []) if of == Type::GlobalBinding => bind(server),
        ("POST", [id]) if of == Type::User && server.request.parameter("action").as_deref() == Some("setpassword") => {
            let user = server.find(of, id, View::Current)?;
            check_password(&server.request.body["newPassword"])?;
            Ok(server.update(of, user, json!({ "mustChangePassword": false })))
        }
        ("PUT", [id]) if of != Type::Group => {
            let changes = match of {
                Type::Role => role_fields(server)?,
                Type::User => server.accepted(&OF_USERS)?,
                _ => server.accepted(&[])?,
            };
            Ok(server.update(of, server.find(of, id, View::Current)?, changes))
        }
        ("DELETE", [id]) if of != Type::Group => delete(server, of, server.find(of, id, View::Current)?),
        _ => server.read(of, route),
    }
}

fn role_fields(server: &Server) -> Result<Value, Reply> {
    let fields = server.accepted(&OF_ROLES)?;
    for id in fields["roleTemplateIds"].as_array().into_iter().flatten() {
        let missing = |_| {
            refusal(
                400,
                "BadRequest",
                &format!("admission webhook denied the request: {}", Type::Role.not_found(text(id))),
            )
        };
        server.find(Type::Role, text(id), View::Current).map_err(missing)?;
    }
    Ok(fields)
}

/// It is not kept, as nobody signs in.
fn check_password(password: &Value) -> Result<(), Reply> {
    if text(password).chars().count() >= SHORTEST_PASSWORD {
        return Ok(());
    }
    Err(refusal(422, "InvalidBodyContent", &format!("Password must be at least {SHORTEST_PASSWORD} characters")))
}

fn create_user(server: &mut Server) -> Answer {
    let username = required(&server.request.body, "username")?.trim();
    check_password(&server.request.body["password"])?;
    if server.all(Type::User, View::Current).iter().any(|user| user.fields["username"] == username) {
        return Err(field_refusal("NotUnique", "username", "Username is already in use."));
    }
    let given = server.accepted(&OF_USERS)?;
    let id = server.cloud.next_id("u-");
    let mut fields = json!({
        "username": username, "description": "", "enabled": true, "me": false, "mustChangePassword": false,
        "principalIds": [format!("local://{id}")],
    });
    merge(&mut fields, &given);
    Ok(server.create(Type::User, &id, fields, &[]))
}

fn bind(server: &mut Server) -> Answer {
    let mut fields = server.accepted(&["name", "globalRoleId", "userId", "userPrincipalId", "groupPrincipalId"])?;
    server.find(Type::GlobalRole, required(&fields, "globalRoleId")?, View::Current)?;
    if text(&fields["name"]).is_empty() {
        fields["name"] = server.cloud.next_id("grb-").into();
    }
    let id = dns_label(&fields)?.to_owned();
    if server.find(Type::GlobalBinding, &id, View::Current).is_ok() {
        return Err(refusal(409, "AlreadyExists", &format!("globalrolebindings \"{id}\" already exists")));
    }
    Ok(server.create(Type::GlobalBinding, &id, fields, &[]))
}

/// A user's bindings go too. Those of a role stay, and give nothing.
fn delete(server: &mut Server, of: Type, object: Object) -> Answer {
    let inherits =
        |role: &Object| role.fields["roleTemplateIds"].as_array().is_some_and(|ids| ids.contains(&json!(object.id())));
    if of == Type::Role && server.all(of, View::Current).iter().any(inherits) {
        return Err(refusal(
            400,
            "BadRequest",
            "admission webhook denied the request: it is inherited by another role",
        ));
    }
    for bindings in [Type::GlobalBinding, Type::ClusterBinding, Type::ProjectBinding] {
        server.purge(bindings, |binding| of == Type::User && binding["userId"] == object.id());
    }
    Ok(server.delete(of, object))
}
