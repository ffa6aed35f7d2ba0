//! Confluent Cloud's control plane. An id that it never gave out names something that was there from the start.

pub mod access;
mod collections;
mod shapes;
mod tokens;

use serde_json::{Value, json};

use self::collections::{Collection, ORGANIZATION, Stored, is_deleted};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};

const DEFAULT_PAGE: usize = 10;
const LARGEST_PAGE: usize = 100;

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    if let Some(reply) = tokens::handle(cloud, request) {
        return Some(reply);
    }
    let route = request.route();
    let (root, id) = route.split_at_checked(3)?;
    if root == ["org", "v2", "organizations"] && request.method == "GET" {
        let only = shapes::organization(request);
        return Some(match id {
            [] => Reply::json(
                200,
                &json!({ "api_version": "org/v2", "kind": "OrganizationList", "metadata": {}, "data": [only] }),
            ),
            [ORGANIZATION] => Reply::json(200, &only),
            _ => forbidden(),
        });
    }
    let collection = Collection::at(&root.join("/"))?;
    if request.header("authorization").is_none() {
        return Some(error(401, "Unauthorized"));
    }
    let writable = collection != Collection::Registries;
    let reply = match (request.method.as_str(), id) {
        ("GET", []) => list(cloud, request, collection),
        ("GET", [id]) => find(cloud, request, collection, id, View::Lagging)
            .or_else(|refusal| shapes::from_the_start(cloud, request, collection, id).ok_or(refusal))
            .map(|stored| Reply::json(200, &shapes::shown(cloud, request, collection, &stored))),
        ("POST", []) if writable => collections::create(cloud, collection, &request.body).map(|stored| {
            let mut shown = shapes::shown(cloud, request, collection, &stored);
            if collection == Collection::Keys {
                shown["spec"]["secret"] = access::secret_of(&stored.id).into();
            }
            Reply::json(if stored.body.get("spec").is_some() { 202 } else { 201 }, &shown)
        }),
        ("PATCH", [id]) if writable && collection != Collection::Bindings => {
            find(cloud, request, collection, id, View::Current)
                .and_then(|stored| collections::update(cloud, collection, stored, &request.body))
                .map(|stored| Reply::json(200, &shapes::shown(cloud, request, collection, &stored)))
        }
        ("DELETE", [id]) if writable => delete(cloud, request, collection, id),
        _ => return None,
    };
    Some(reply.unwrap_or_else(|refusal| refusal))
}

fn error(status: u16, detail: &str) -> Reply {
    let error = json!({ "id": "0", "status": status.to_string(), "detail": detail, "source": {} });
    Reply::json(status, &json!({ "errors": [error] }))
}

fn forbidden() -> Reply {
    error(403, "Forbidden Access")
}

fn find(cloud: &Cloud, request: &Request, collection: Collection, id: &str, view: View) -> Result<Stored, Reply> {
    let stored: Option<Stored> = cloud.get(collection.path(), id, view);
    if matches!(collection, Collection::Clusters | Collection::Registries) {
        let in_body = || request.body["spec"]["environment"]["id"].as_str().map(String::from);
        let environment = request.parameter("environment").or_else(in_body);
        let environment = environment.ok_or_else(|| error(400, "environment is required"))?;
        return stored.filter(|stored| stored.text("/spec/environment/id") == environment).ok_or_else(forbidden);
    }
    stored.ok_or_else(|| match collection {
        Collection::Keys => forbidden(),
        Collection::Bindings => {
            let message = "Either unauthorized to access role binding or role binding does not exist";
            Reply::json(403, &json!({ "error_code": 40301, "message": message }))
        }
        _ => error(404, "Not found"),
    })
}

fn delete(cloud: &mut Cloud, request: &Request, collection: Collection, id: &str) -> Result<Reply, Reply> {
    let stored = find(cloud, request, collection, id, View::Current)?;
    if stored.body["spec"]["deletion_protection"] == true {
        return Err(error(409, "Deletion protection is enabled for the cluster"));
    }
    collections::delete(cloud, collection, id);
    Ok(match collection {
        Collection::Bindings => Reply::json(200, &shapes::shown(cloud, request, collection, &stored)),
        _ => Reply::empty(204),
    })
}

fn list(cloud: &Cloud, request: &Request, collection: Collection) -> Result<Reply, Reply> {
    let mut all: Vec<Stored> = cloud.list(collection.path(), View::Lagging).into_iter().map(|(_, row)| row).collect();
    for (parameter, pointer, required) in collection.filters() {
        match request.parameter(parameter) {
            Some(part) if *parameter == "crn_pattern" => all.retain(|stored| stored.text(pointer).contains(&part)),
            Some(gone) if *parameter == "environment" && is_deleted(cloud, &gone) => return Err(forbidden()),
            Some(value) => all.retain(|stored| stored.text(pointer) == value),
            None if *required => return Err(error(400, &format!("{parameter} is required"))),
            None => {}
        }
    }
    let size = request.parameter("page_size").map_or(Some(DEFAULT_PAGE), |size| size.parse().ok());
    let size = size.filter(|size| (1..=LARGEST_PAGE).contains(size)).ok_or_else(|| error(400, "Invalid page_size"))?;
    let after = request.parameter("page_token").unwrap_or_default();
    all.retain(|stored| stored.id > after);
    let url = format!("{}{}", request.origin, request.path);
    let mut metadata = json!({ "first": url });
    if all.len() > size {
        all.truncate(size);
        metadata["next"] = format!("{url}?page_token={}", all[size - 1].id).into();
    }
    let data: Vec<Value> = all.iter().map(|stored| shapes::shown(cloud, request, collection, stored)).collect();
    let (version, kind) = (collection.api_version(), format!("{}List", collection.kind()));
    Ok(Reply::json(200, &json!({ "api_version": version, "kind": kind, "metadata": metadata, "data": data })))
}
