//! Schema Registry. Each host is one registry, whose default level is `BACKWARD`.

mod avro;
mod deletes;
mod exporters;
mod formats;
mod keks;
mod reads;
mod registration;
mod settings;
mod store;

use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::{Reply, Request};
use store::{Registry, canonical};

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    let answer = match request.route().as_slice() {
        ["exporters", route @ ..] => exporters::handle(cloud, request, route),
        ["dek-registry", "v1", "keks", route @ ..] => keks::handle(cloud, request, route),
        _ => return about_subjects(cloud, request),
    };
    Some(answer?.unwrap_or_else(|refusal| refusal))
}

fn about_subjects(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    let mut registry = Registry::new(cloud, request);
    let method = request.method.as_str();
    let answer = match (method, request.route().as_slice()) {
        ("GET", ["schemas"]) => Ok(registry.list_versions()),
        ("GET", ["contexts"]) => Ok(registry.list_contexts()),
        ("GET", ["subjects"]) => Ok(registry.list_subjects()),
        (_, ["subjects", name, route @ ..]) => {
            let name = &registry.behind_alias(name);
            match (method, route) {
                ("GET", ["versions"]) => registry.numbers(name),
                ("GET", ["versions", number]) => registry.read(name, number),
                ("GET", ["versions", number, "referencedby"]) => registry.referenced_by(name, number),
                ("POST", []) => registry.look_up(name),
                ("POST", ["versions"]) => registry.register(name),
                ("DELETE", []) => registry.delete_subject(name),
                ("DELETE", ["versions", number]) => registry.delete_version(name, number),
                _ => return None,
            }
        }
        ("POST", ["compatibility", "subjects", name, "versions"]) => registry.check(&registry.behind_alias(name)),
        (_, [setting @ ("config" | "mode"), name @ ..]) if name.len() < 2 => {
            let name = name.first().map_or("", |name| canonical(name));
            match (method, *setting) {
                ("GET", "config") => registry.read_config(name),
                ("PUT", "config") => registry.update_config(name),
                ("DELETE", "config") => registry.delete_config(name),
                ("GET", "mode") => registry.read_mode(name),
                ("PUT", "mode") => registry.set_mode(name),
                ("DELETE", "mode") if !name.is_empty() => registry.delete_mode(name),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(answer.map_or_else(|refusal| refusal, |body| Reply::json(200, &body)))
}
