use serde_json::{Value, json};

use super::people::ANY_CONTEXT;
use super::store::{Answer, CREATOR, Object, Server, Type, text};
use super::validation::{dns_label, refusal, required};
use crate::sandbox::cloud::View;

const SUBJECTS: [&str; 4] = ["userId", "userPrincipalId", "groupId", "groupPrincipalId"];

fn context(of: Type) -> &'static str {
    if of == Type::ClusterBinding { "cluster" } else { "project" }
}

pub fn handle(server: &mut Server, of: Type, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server, of),
        ("PUT", [id]) => Ok(server.update(of, server.find(of, id, View::Current)?, server.accepted(&[])?)),
        ("DELETE", [id]) => Ok(server.delete(of, server.find(of, id, View::Current)?)),
        _ => server.read(of, route),
    }
}

fn create(server: &mut Server, of: Type) -> Answer {
    let parent_field = format!("{}Id", context(of));
    let mut fields = server.accepted(&[&SUBJECTS[..], &["name", "roleTemplateId", &parent_field]].concat())?;
    if fields["name"].is_null() {
        fields["name"] = server.cloud.next_id(if of == Type::ClusterBinding { "crtb-" } else { "prtb-" }).into();
    }
    let (parent, role) = (required(&fields, &parent_field)?, required(&fields, "roleTemplateId")?);
    let template = server.find(Type::Role, role, View::Current).map_err(|_| {
        refusal(500, "ServerError", &format!("Error getting role template: {}", Type::Role.not_found(role)))
    })?;
    if template.fields["locked"] == true {
        return Err(refusal(422, "InvalidState", "Role is locked and cannot be assigned"));
    }
    let fitting = text(&template.fields["context"]);
    if fitting != ANY_CONTEXT && fitting != context(of) {
        let message = format!("Cannot reference context [{fitting}] from [{}] context", context(of));
        return Err(refusal(422, "InvalidBodyContent", &message));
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
        _ => {
            let project = server.find(Type::Project, parent, View::Current);
            let missing = |_| refusal(500, "ServerError", &Type::Project.not_found(parent));
            project.map_err(missing)?.fields["backingNamespace"].take()
        }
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
        .any(|other: &Object| !other.is_removing() && compared.iter().all(|name| other.fields[name] == fields[name]))
    {
        return Err(refusal(409, "Conflict", "admission webhook denied the request: duplicate binding not allowed"));
    }
    let reply = server.create(of, &id, fields, &[]);
    let mut binding = server.find(of, &id, View::Current)?;
    fill_other_user_field(server, &mut binding.fields);
    server.save(of, &binding);
    Ok(reply)
}

/// A controller does this, and only for a user who exists. The binding is accepted either way.
fn fill_other_user_field(server: &mut Server, fields: &mut Value) {
    match (fields["userId"].as_str(), fields["userPrincipalId"].as_str()) {
        (Some(user), None) if server.find(Type::User, user, View::Current).is_ok() => {
            fields["userPrincipalId"] = format!("local://{user}").into()
        }
        (None, Some(principal)) => {
            let local =
                principal.strip_prefix("local://").filter(|id| server.find(Type::User, id, View::Current).is_ok());
            fields["userId"] = local.map(String::from).unwrap_or_else(|| server.cloud.next_id("u-")).into()
        }
        _ => {}
    }
}

/// The binding that a creator gets.
pub fn add_owner(server: &mut Server, of: Type, parent: &str, namespace: &str) {
    let role = format!("{}-owner", context(of));
    let name = format!("creator-{role}");
    let fields = json!({
        "name": name,
        format!("{}Id", context(of)): parent,
        "roleTemplateId": role,
        "userId": CREATOR,
        "userPrincipalId": format!("local://{CREATOR}"),
    });
    server.insert(of, &format!("{namespace}:{name}"), fields, &[]);
}
