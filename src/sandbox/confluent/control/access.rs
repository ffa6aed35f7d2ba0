//! Who is let in. A credential that the sandbox did not issue is always accepted, and roles are not evaluated.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::estate::{BINDINGS, KEYS, sort_of};
use super::store::{Stored, all};
use super::tokens::{EXCHANGED, IDENTITY, is_good};
use super::{error, forbidden, is_deleted};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};

const WORKING: &str = "WORKING";

/// Derived, so that the world on disk holds nothing that looks like a secret.
pub fn secret_of(key: &str) -> String {
    format!("simulated-secret-of-{}", key.to_lowercase())
}

#[derive(Clone, Copy, PartialEq)]
enum Plane<'r> {
    Control,
    Kafka(&'r str),
    Registry,
    Flink,
    Tableflow,
}

impl Plane<'_> {
    fn unauthorized(self) -> Reply {
        match self {
            Self::Control => error(401, "invalid API key: make sure you're using a Cloud API Key"),
            Self::Flink | Self::Tableflow => error(401, "Unauthorized"),
            Self::Kafka(_) => Reply::html(401, "Unauthorized"),
            Self::Registry => Reply::json(401, &json!({ "error_code": 401, "message": "Unauthorized" })),
        }
    }

    fn forbidden(self) -> Reply {
        match self {
            Self::Control | Self::Flink | Self::Tableflow => forbidden(),
            _ => Reply::json(403, &json!({ "error_code": 40301, "message": "Authorization failed." })),
        }
    }
}

fn admits_token(cloud: &Cloud, request: &Request, plane: Plane, token: &str) -> bool {
    let (sort, headers): (_, &[&str]) = match plane {
        Plane::Control | Plane::Tableflow => (EXCHANGED, &[]),
        Plane::Kafka(_) | Plane::Flink => (IDENTITY, &["confluent-identity-pool-id"]),
        Plane::Registry => (IDENTITY, &["confluent-identity-pool-id", "target-sr-cluster"]),
    };
    let addressed = headers.iter().all(|name| request.header(name).is_some());
    is_good(cloud, token, sort) && (addressed || !token.starts_with(IDENTITY))
}

/// The answer to a request that gets no further.
pub fn refusal(cloud: &Cloud, request: &Request) -> Option<Reply> {
    let route = request.route();
    let plane = match route.as_slice() {
        ["kafka", "v3", "clusters", cluster, ..] if is_deleted(cloud, cluster) => {
            return Some(Plane::Kafka(cluster).unauthorized());
        }
        ["connect", "v1", "environments", _, "clusters", cluster, ..] if is_deleted(cloud, cluster) => {
            return Some(forbidden());
        }
        ["kafka", "v3", "clusters", cluster, ..] => Plane::Kafka(cluster),
        ["org" | "cmk" | "iam" | "srcm" | "kafka-quotas" | "connect", ..] => Plane::Control,
        ["networking" | "fcpm" | "ksqldbcm" | "pim" | "byok" | "artifact" | "cam" | "ccpm", ..] => Plane::Control,
        ["sql", ..] => Plane::Flink,
        ["tableflow", ..] => Plane::Tableflow,
        ["subjects" | "schemas" | "config" | "compatibility", ..] => Plane::Registry,
        ["mode" | "contexts" | "exporters" | "dek-registry", ..] => Plane::Registry,
        _ => return None,
    };
    let (scheme, credential) = request.header("authorization")?.split_once(' ')?;
    if scheme != "Basic" {
        return (!admits_token(cloud, request, plane, credential)).then(|| plane.unauthorized());
    }
    let pair = String::from_utf8(BASE64_STANDARD.decode(credential).ok()?).ok()?;
    let (id, secret) = pair.split_once(':')?;
    if is_deleted(cloud, id) {
        return Some(plane.unauthorized());
    }
    let key: Stored = cloud.get(KEYS.path, id, View::Current)?;
    let resource = key.text("/spec/resource/id");
    let fits = match plane {
        _ if resource == "global" => true,
        Plane::Control => resource == "cloud",
        Plane::Kafka(cluster) => resource == cluster,
        Plane::Registry => resource.starts_with("lsrc-"),
        Plane::Flink => sort_of(resource).1 == "Region",
        Plane::Tableflow => resource == "tableflow",
    };
    if !fits || secret != secret_of(id) || key.stage(cloud, &KEYS).state != WORKING {
        return Some(plane.unauthorized());
    }
    // Without a right, a list is merely empty.
    let principal = format!("User:{}", key.text("/spec/owner/id"));
    let spreading =
        |binding: Stored| binding.text("/principal") == principal && binding.stage(cloud, &BINDINGS).state != WORKING;
    (request.method != "GET" && all(cloud, &BINDINGS).any(spreading)).then(|| plane.forbidden())
}
