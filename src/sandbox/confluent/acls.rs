use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::kafka_rest::{Cluster, broker_refusal, error, parse};
use super::self_managed;
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::Reply;

const RESOURCE_TYPES: [&str; 5] = ["TOPIC", "GROUP", "CLUSTER", "TRANSACTIONAL_ID", "DELEGATION_TOKEN"];
const OPERATIONS: [&str; 11] = [
    "ALL",
    "READ",
    "WRITE",
    "CREATE",
    "DELETE",
    "ALTER",
    "DESCRIBE",
    "CLUSTER_ACTION",
    "DESCRIBE_CONFIGS",
    "ALTER_CONFIGS",
    "IDEMPOTENT_WRITE",
];

#[derive(Serialize, Deserialize)]
struct Acl {
    resource_type: String,
    resource_name: String,
    pattern_type: String,
    principal: String,
    host: String,
    operation: String,
    permission: String,
}

#[derive(Deserialize)]
struct Batch {
    data: Vec<Acl>,
}

pub fn handle(cloud: &mut Cloud, cluster: &Cluster, route: &[&str]) -> Option<Reply> {
    let request = cluster.request;
    let reply = match (request.method.as_str(), route) {
        ("GET", ["acls"]) => {
            let rows =
                matching(cloud, cluster, View::Lagging).into_iter().map(|(_, acl)| row(cluster, &acl).to_string());
            Ok(cluster.list("KafkaAclList", rows))
        }
        ("POST", ["acls"]) => parse(&request.body).and_then(|acl| create(cloud, cluster, &[acl])),
        ("POST", ["acls:batch"]) => parse(&request.body).and_then(|batch: Batch| create(cloud, cluster, &batch.data)),
        ("DELETE", ["acls"]) => delete(cloud, cluster),
        _ => return None,
    };
    Some(reply.unwrap_or_else(|refusal| refusal))
}

fn create(cloud: &mut Cloud, cluster: &Cluster, acls: &[Acl]) -> Result<Reply, Reply> {
    for acl in acls {
        let is_one_of = |word: &str, common: &[&str], apaches: &[&str]| {
            common.contains(&word) || (self_managed::is(cluster) && apaches.contains(&word))
        };
        let valid = is_one_of(&acl.resource_type, &RESOURCE_TYPES, &["USER"])
            && is_one_of(&acl.operation, &OPERATIONS, &["CREATE_TOKENS", "DESCRIBE_TOKENS", "TWO_PHASE_COMMIT"])
            && matches!(acl.pattern_type.as_str(), "LITERAL" | "PREFIXED")
            && matches!(acl.permission.as_str(), "ALLOW" | "DENY")
            && acl.principal.contains(':')
            && !acl.resource_name.is_empty()
            && (acl.resource_type != "CLUSTER" || acl.resource_name == "kafka-cluster");
        if !valid {
            return Err(broker_refusal("Invalid ACL creation"));
        }
    }
    for acl in acls {
        cloud.put(&cluster.collection("acls"), &json!(acl).to_string(), acl);
    }
    Ok(Reply::empty(201))
}

fn delete(cloud: &mut Cloud, cluster: &Cluster) -> Result<Reply, Reply> {
    let required = ["resource_type", "pattern_type", "operation", "permission"];
    if let Some(missing) = required.iter().find(|name| cluster.request.parameter(name).is_none()) {
        return Err(error(400, &format!("{missing} cannot be unspecified or UNKNOWN")));
    }
    let doomed = matching(cloud, cluster, View::Current);
    doomed.iter().for_each(|(key, _)| cloud.remove(&cluster.collection("acls"), key));
    Ok(Reply::json(200, &json!({ "data": doomed.iter().map(|(_, acl)| row(cluster, acl)).collect::<Vec<_>>() })))
}

/// A missing or empty parameter matches everything, in a delete too.
fn matching(cloud: &Cloud, cluster: &Cluster, view: View) -> Vec<(String, Acl)> {
    let names = ["resource_type", "resource_name", "pattern_type", "principal", "host", "operation", "permission"];
    let [resource_type, name, pattern, principal, host, operation, permission] =
        names.map(|name| cluster.request.parameter(name).filter(|value| !value.is_empty()));
    let word = |wanted: &Option<String>, actual: &str| {
        wanted.as_deref().is_none_or(|wanted| wanted == "ANY" || wanted == actual)
    };
    let text = |wanted: &Option<String>, actual: &str| wanted.as_deref().is_none_or(|wanted| wanted == actual);
    let principal = match principal {
        Some(principal) if !self_managed::is(cluster) => {
            (principal != "UserV2:*").then(|| principal.replacen("UserV2:", "User:", 1))
        }
        literal => literal,
    };
    // An entry's key is its fields in order, so the filter's leading exact fields narrow the search.
    let exact_name = name.clone().filter(|_| pattern.as_deref() != Some("MATCH"));
    let filters = [&resource_type, &exact_name, &pattern, &principal, &host, &operation, &permission];
    let exact = names.iter().zip(filters).map_while(|(field, wanted)| {
        let wanted = wanted.as_deref().filter(|wanted| !matches!(*wanted, "ANY" | "MATCH"))?;
        Some(format!("{}:{}", json!(field), json!(wanted)))
    });
    let start = format!("{{{}", Vec::from_iter(exact).join(","));
    let mut acls = cloud.list_under::<Acl>(&cluster.collection("acls"), &start, view);
    acls.retain(|(_, acl)| {
        let covers = |name: &str| {
            acl.resource_name == "*" || (acl.pattern_type == "PREFIXED" && name.starts_with(&acl.resource_name))
        };
        let resource_fits = match pattern.as_deref() {
            Some("MATCH") => text(&name, &acl.resource_name) || name.as_deref().is_some_and(covers),
            _ => word(&pattern, &acl.pattern_type) && text(&name, &acl.resource_name),
        };
        resource_fits
            && word(&resource_type, &acl.resource_type)
            && word(&operation, &acl.operation)
            && word(&permission, &acl.permission)
            && text(&principal, &acl.principal)
            && text(&host, &acl.host)
    });
    acls
}

fn row(cluster: &Cluster, acl: &Acl) -> Value {
    json!({
        "kind": "KafkaAcl",
        "metadata": { "self": cluster.url("acls") },
        "cluster_id": cluster.id,
        "resource_type": acl.resource_type,
        "resource_name": acl.resource_name,
        "pattern_type": acl.pattern_type,
        "principal": principal_for(cluster, &acl.principal),
        "host": acl.host,
        "operation": acl.operation,
        "permission": acl.permission,
    })
}

/// Without a `principal` in the query, Confluent Cloud gives service accounts as legacy numbers.
fn principal_for(cluster: &Cluster, principal: &str) -> String {
    match principal.strip_prefix("User:sa-") {
        Some(id) if !self_managed::is(cluster) && cluster.request.parameter("principal").is_none() => {
            format!("User:{}", id.bytes().fold(0u32, |number, byte| (number * 31 + u32::from(byte)) % 1_000_000))
        }
        _ => principal.to_owned(),
    }
}
