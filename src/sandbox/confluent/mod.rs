//! Confluent Cloud. Any cluster that a request names exists, until it is deleted.

mod acls;
mod broker_configs;
mod connect;
mod control;
mod flink;
mod kafka_rest;
mod linking;
mod plugins;
mod registry;
mod replies;
mod self_managed;
mod stand_in;
mod tableflow;
mod topic_configs;
mod topics;

use serde_json::json;

use super::cloud::Cloud;
use super::exchange::{Reply, Request};

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    if let Some(refusal) = control::access::refusal(cloud, request) {
        return Some(refusal);
    }
    let anonymous = request.header("authorization").is_none();
    match request.route().as_slice() {
        ["tableflow", "v1", "regions"] => control::handle(cloud, request),
        ["kafka", "v3", ..] if anonymous => Some(Reply::html(401, "Unauthorized")),
        ["kafka", "v3", "clusters", id, route @ ..] => {
            let cluster = kafka_rest::Cluster { id, request };
            topics::handle(cloud, &cluster, route)
                .or_else(|| acls::handle(cloud, &cluster, route))
                .or_else(|| broker_configs::handle(cloud, &cluster, route))
                .or_else(|| stand_in::handle(cloud, &cluster, route))
                .or_else(|| linking::handle(cloud, &cluster, route))
        }
        // A standalone REST proxy, which asks for no credentials and has no links.
        ["v3", "clusters", id, route @ ..] if matches!(route, ["topics" | "acls" | "acls:batch" | "links", ..]) => {
            let cluster = kafka_rest::Cluster { id, request };
            topics::handle(cloud, &cluster, route)
                .or_else(|| acls::handle(cloud, &cluster, route))
                .or_else(|| Some(kafka_rest::error(404, "HTTP 404 Not Found")))
        }
        ["v3", "clusters", id, route @ ..] if route.first().is_some_and(|first| first.starts_with("broker")) => {
            broker_configs::handle(cloud, &kafka_rest::Cluster { id, request }, route)
        }
        ["tableflow", ..] => tableflow::handle(cloud, request),
        ["sql", ..] => flink::handle(cloud, request),
        ["connect", "v1", ..] if anonymous => {
            Some(Reply::json(401, &json!({ "error": { "code": 401, "message": "Unauthorized" } })))
        }
        ["connect", "v1", "environments", environment, "clusters", cluster, route @ ..] => {
            connect::handle(cloud, request, environment, cluster, route)
        }
        _ => control::handle(cloud, request).or_else(|| registry::handle(cloud, request)),
    }
}
