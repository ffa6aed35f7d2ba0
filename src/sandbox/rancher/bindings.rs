use serde_json::{Value, json};

use super::store::{Answer, CREATOR, Object, Server, Type, dns_label, refusal, required, text};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

const SUBJECTS: [&str; 4] = ["userId", "userPrincipalId", "groupId", "groupPrincipalId"];

/// The built-in roles that are most used. A custom role, `rt-*`, exists and fits either context.
fn context_of(role: &str) -> Option<&'static str> {
    match role {
        "cluster-owner" | "cluster-member" | "projects-create" | "projects-view" | "nodes-view" | "nodes-manage"
        | "storage-manage" => Some("cluster"),
        "project-owner" | "project-member" | "read-only" | "create-ns" | "workloads-view" | "workloads-manage"
        | "secrets-view" | "secrets-manage" => Some("project"),
        _ => role.starts_with("rt-").then_some(""),
    }
}

fn unknown_role(status: u16, code: &str, role: &str) -> Reply {
    refusal(status, code, &format!("roletemplates.management.cattle.io \"{role}\" not found"))
}

pub fn role(id: &str) -> Answer {
    let context = context_of(id).ok_or_else(|| unknown_role(404, "NotFound", id))?;
    Ok(Reply::json(200, &json!({ "id": id, "type": "roleTemplate", "name": id, "context": context })))
}

fn context(of: Type) -> &'static str {
    if of == Type::ClusterBinding { "cluster" } else { "project" }
}

pub fn handle(server: &mut Server, of: Type, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server, of),
        ("PUT", [id]) => Ok(server.update(of, server.find(of, id, View::Current)?, server.accepted(&[]))),
        ("DELETE", [id]) => Ok(server.delete(of, server.find(of, id, View::Current)?)),
        _ => server.read(of, route),
    }
}

fn create(server: &mut Server, of: Type) -> Answer {
    let parent_field = format!("{}Id", context(of));
    let mut fields = server.accepted(&[&SUBJECTS[..], &["name", "roleTemplateId", &parent_field]].concat());
    if fields["name"].is_null() {
        fields["name"] = server.cloud.next_id(if of == Type::ClusterBinding { "crtb-" } else { "prtb-" }).into();
    }
    let (parent, role) = (required(&fields, &parent_field)?, required(&fields, "roleTemplateId")?);
    let fitting = context_of(role).ok_or_else(|| unknown_role(500, "ServerError", role))?;
    if !fitting.is_empty() && fitting != context(of) {
        return Err(refusal(
            422,
            "InvalidBodyContent",
            &format!("Cannot edit context [{fitting}] from [{}] context", context(of)),
        ));
    }
    let given: Vec<_> = SUBJECTS.into_iter().filter(|subject| !text(&fields[subject]).is_empty()).collect();
    if given.iter().any(|subject| subject.starts_with("user"))
        == given.iter().any(|subject| subject.starts_with("group"))
    {
        return Err(refusal(
            422,
            "InvalidBodyContent",
            "must target a user [userId]/[userPrincipalId] OR a group [groupId]/[groupPrincipalId]",
        ));
    }
    let namespace = match of {
        Type::ClusterBinding => server.find(Type::Cluster, parent, View::Current)?.fields["id"].take(),
        _ => server.find(Type::Project, parent, View::Current)?.fields["backingNamespace"].take(),
    };
    let id = format!("{}:{}", text(&namespace), dns_label(&fields)?);
    if server.find(of, &id, View::Current).is_ok() {
        return Err(refusal(
            409,
            "AlreadyExists",
            &format!("{}s \"{}\" already exists", of.name(), text(&fields["name"])),
        ));
    }
    let compared = [parent_field.as_str(), "roleTemplateId", given[0]];
    if server
        .all(of, View::Current)
        .iter()
        .any(|other: &Object| compared.iter().all(|name| other.fields[name] == fields[name]))
    {
        return Err(refusal(409, "Conflict", "admission webhook denied the request: duplicate binding not allowed"));
    }
    fill_other_user_field(server, &mut fields);
    Ok(server.create(of, &id, fields, &[]))
}

fn fill_other_user_field(server: &mut Server, fields: &mut Value) {
    match (fields["userId"].as_str(), fields["userPrincipalId"].as_str()) {
        (Some(user), None) => fields["userPrincipalId"] = format!("local://{user}").into(),
        (None, Some(_)) => fields["userId"] = server.cloud.next_id("u-").into(),
        _ => {}
    }
}

/// The binding that a creator gets.
pub fn add_owner(server: &mut Server, of: Type, parent: &str, namespace: &str) {
    let role = format!("{}-owner", context(of));
    let name = format!("creator-{role}");
    let fields =
        json!({ "name": name, format!("{}Id", context(of)): parent, "roleTemplateId": role, "userId": CREATOR });
    server.insert(of, &format!("{namespace}:{name}"), fields, &[]);
}
