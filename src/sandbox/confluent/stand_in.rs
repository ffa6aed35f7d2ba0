//! Routes that no vendor has. They stand for the requests of Kafka's own protocol about users, quotas and validations.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::broker_configs;
use super::kafka_rest::{Cluster, broker_refusal, parse};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::Reply;

const OF_CLIENTS: [&str; 4] =
    ["producer_byte_rate", "consumer_byte_rate", "request_percentage", "controller_mutation_rate"];
const OF_ADDRESSES: [&str; 1] = ["connection_creation_rate"];

#[derive(Deserialize)]
struct UserEdit {
    user: String,
    mechanism: String,
    #[serde(default)]
    delete: bool,
    iterations: Option<u32>,
    #[serde(default)]
    salt: String,
    #[serde(default)]
    salted_password: String,
}

#[derive(Deserialize)]
struct QuotaEdit {
    entity: BTreeMap<String, Option<String>>,
    /// Null removes one.
    limits: BTreeMap<String, Option<f64>>,
    #[serde(default)]
    validate_only: bool,
}

pub fn handle(cloud: &mut Cloud, cluster: &Cluster, route: &[&str]) -> Option<Reply> {
    let body = &cluster.request.body;
    let done = match (cluster.request.method.as_str(), route) {
        ("GET", ["stand-in", noun @ ("users" | "quotas")]) => {
            let rows = cloud.list::<Value>(&cluster.collection(noun), View::Lagging);
            return Some(cluster.list("StandInList", rows.into_iter().map(|(_, row)| row.to_string())));
        }
        ("POST", ["stand-in", "users:alter"]) => parse(body).and_then(|edit| alter_user(cloud, cluster, edit)),
        ("POST", ["stand-in", "quotas:alter"]) => parse(body).and_then(|edit| alter_quota(cloud, cluster, edit)),
        ("POST", ["stand-in", "configs:validate"]) => {
            broker_configs::altered(cloud, cluster, body["broker"].as_u64()).map(drop)
        }
        _ => return None,
    };
    Some(done.map_or_else(|refusal| refusal, |()| Reply::empty(204)))
}

/// Like a broker, it keeps only what can check a password.
fn alter_user(cloud: &mut Cloud, cluster: &Cluster, edit: UserEdit) -> Result<(), Reply> {
    let UserEdit { user, mechanism, delete, iterations, salt, salted_password } = edit;
    let (users, key, iterations) =
        (cluster.collection("users"), format!("{mechanism} {user}"), iterations.unwrap_or(4096));
    if user.is_empty() {
        return Err(broker_refusal("Username must not be empty"));
    } else if !matches!(mechanism.as_str(), "SCRAM-SHA-256" | "SCRAM-SHA-512") {
        return Err(broker_refusal("Unknown SCRAM mechanism"));
    } else if !(4096..=16_384).contains(&iterations) {
        return Err(broker_refusal("Too few or too many iterations"));
    }
    if !delete {
        let digest = BASE64_STANDARD.encode(Sha256::digest(salted_password));
        let stored = json!({
            "resource_name": user, "user": user, "mechanism": mechanism, "iterations": iterations, "salt": salt, "digest": digest,
        });
        cloud.put(&users, &key, &stored);
    } else if cloud.get::<Value>(&users, &key, View::Current).is_some() {
        cloud.remove(&users, &key);
    }
    Ok(())
}

fn alter_quota(cloud: &mut Cloud, cluster: &Cluster, edit: QuotaEdit) -> Result<(), Reply> {
    let QuotaEdit { entity, limits, validate_only } = edit;
    let keys: &[&str] = match Vec::from_iter(entity.keys().map(String::as_str)).as_slice() {
        ["user"] | ["client-id"] | ["client-id", "user"] => &OF_CLIENTS,
        ["ip"] => &OF_ADDRESSES,
        _ => return Err(broker_refusal("Invalid quota entity combination")),
    };
    // A broker would resolve a host's name too.
    if let Some(Some(ip)) = entity.get("ip")
        && ip.parse::<std::net::IpAddr>().is_err()
    {
        return Err(broker_refusal(&format!("{ip} is not a valid IP or resolvable host.")));
    }
    let (quotas, key) = (cluster.collection("quotas"), json!(entity).to_string());
    let stored = cloud.get::<Value>(&quotas, &key, View::Current).unwrap_or_default();
    let before: BTreeMap<String, f64> = parse(&stored["limits"]).unwrap_or_default();
    let mut after = before.clone();
    for (name, amount) in limits {
        match amount {
            None => drop(after.remove(&name)),
            Some(_) if !keys.contains(&name.as_str()) => {
                return Err(broker_refusal(&format!("Invalid configuration key {name}")));
            }
            Some(amount) if amount <= 0.0 => {
                return Err(broker_refusal(&format!("Quota {name} must be greater than 0")));
            }
            Some(amount) => drop(after.insert(name, amount)),
        }
    }
    let name = entity.values().flatten().next();
    match after.is_empty() {
        _ if validate_only || after == before => {}
        true => cloud.remove(&quotas, &key),
        false => cloud.put(&quotas, &key, &json!({ "resource_name": name, "entity": entity, "limits": after })),
    }
    Ok(())
}
