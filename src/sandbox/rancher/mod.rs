//! Rancher's APIs. Each host is a server of its own, and any token is accepted.

mod bindings;
mod clusters;
mod credentials;
mod introspection;
mod kubernetes;
mod namespaces;
mod people;
mod projects;
mod provisioning;
mod quotas;
mod registration;
mod secrets;
mod steve;
mod store;
mod validation;
mod webhook;

use serde_json::json;

use self::store::{Answer, Server, Type};
use self::validation::refusal;
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::{Reply, Request};

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    let mut server = Server { cloud, request };
    let answer = match request.route().as_slice() {
        ["ping"] => return Some(Reply::typed(200, "text/plain", "pong".into())),
        ["v3" | "k8s", ..] if request.header("authorization").is_none() => Err(Reply::json(
            401,
            &json!({ "type": "error", "status": "401", "message": "Unauthorized 401: must authenticate" }),
        )),
        ["k8s", "clusters", _, "version"] => Ok(introspection::kubernetes_version()),
        ["k8s", "clusters", cluster, "v1", route @ ..] => steve::handle(&mut server, cluster, route),
        ["k8s", "clusters", cluster, route @ ..] => kubernetes::handle(&mut server, cluster, route),
        ["v3", route @ ..] => dispatch(&mut server, route),
        _ => return None,
    };
    let schemas = match request.route().as_slice() {
        ["v3", word, cluster, ..] if singular(word) == "cluster" => format!("/v3/clusters/{cluster}/schemas"),
        ["k8s", "clusters", cluster, "v1", ..] => format!("/k8s/clusters/{cluster}/v1/schemas"),
        _ => "/v3/schemas".to_owned(),
    };
    Some(answer.unwrap_or_else(|refusal| refusal).with_header("x-api-schemas", request.origin.clone() + &schemas))
}

/// Type names match in any case, singular or plural.
fn singular(word: &str) -> String {
    word.strip_suffix('s').unwrap_or(word).to_ascii_lowercase()
}

fn dispatch(server: &mut Server, route: &[&str]) -> Answer {
    let Some((word, rest)) = route.split_first() else { return Ok(introspection::root(server.request)) };
    match (singular(word).as_str(), rest) {
        ("cluster", [cluster, "schemas"]) => Ok(introspection::cluster_schemas(server.request, cluster)),
        ("cluster", [cluster, word, rest @ ..]) if singular(word) == "namespace" => {
            namespaces::handle(server, cluster, rest)
        }
        ("cluster", _) => clusters::handle(server, rest),
        ("clusterregistrationtoken", _) => registration::handle(server, rest),
        ("cloudcredential", _) => credentials::handle(server, rest),
        ("project", _) => projects::handle(server, rest),
        ("clusterroletemplatebinding", _) => bindings::handle(server, Type::ClusterBinding, rest),
        ("projectroletemplatebinding", _) => bindings::handle(server, Type::ProjectBinding, rest),
        ("roletemplate", _) => people::handle(server, Type::Role, rest),
        ("user", _) => people::handle(server, Type::User, rest),
        ("globalrole", _) => server.read(Type::GlobalRole, rest),
        ("globalrolebinding", _) => people::handle(server, Type::GlobalBinding, rest),
        ("group", _) => people::handle(server, Type::Group, rest),
        (word, _) => introspection::handle(server.request, word, rest)
            .ok_or_else(|| refusal(404, "NotFound", &format!("failed to find schema {word}"))),
    }
}
