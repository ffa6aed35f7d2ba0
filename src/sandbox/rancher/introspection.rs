//! What Rancher's own client asks before it works: schemas, settings, drivers and tokens.

use serde_json::{Value, json};

use crate::sandbox::exchange::{Reply, Request};

const TYPES: [&str; 14] = [
    "cloudCredential",
    "cluster",
    "clusterRegistrationToken",
    "clusterRoleTemplateBinding",
    "globalRole",
    "globalRoleBinding",
    "kontainerDriver",
    "nodeDriver",
    "project",
    "projectRoleTemplateBinding",
    "roleTemplate",
    "setting",
    "token",
    "user",
];
const KUBERNETES_VERSION: &str = "v1.33.1";

pub fn root(request: &Request) -> Reply {
    Reply::json(200, &json!({ "type": "apiRoot", "links": { "self": format!("{}/v3", request.origin) } }))
}

pub fn kubernetes_version() -> Reply {
    Reply::json(200, &json!({ "major": "1", "minor": "33", "gitVersion": KUBERNETES_VERSION }))
}

pub fn cluster_schemas(request: &Request, cluster: &str) -> Reply {
    schemas(&format!("{}/v3/cluster/{cluster}", request.origin), &["namespace"])
}

pub fn schemas(base: &str, types: &[&str]) -> Reply {
    let schema = |id: &&str| {
        json!({
            "id": id,
            "type": "schema",
            "links": { "collection": format!("{base}/{}s", id.to_lowercase()) },
            "collectionMethods": ["GET", "POST"],
            "resourceMethods": ["GET", "PUT", "DELETE"],
        })
    };
    Reply::json(200, &json!({ "type": "collection", "data": types.iter().map(schema).collect::<Value>() }))
}

/// `word` is a type's name, singular and in lower case.
pub fn handle(request: &Request, word: &str, route: &[&str]) -> Option<Reply> {
    let mut object = match (request.method.as_str(), word, route) {
        ("GET", "schema", []) => return Some(schemas(&format!("{}/v3", request.origin), &TYPES)),
        ("GET", "setting", ["server-version"]) => json!({ "value": "v2.15.0" }),
        ("GET", "setting", ["k8s-version"]) => json!({ "value": KUBERNETES_VERSION }),
        ("GET", "nodedriver" | "kontainerdriver", [_]) => json!({ "state": "active", "active": true }),
        ("GET", "token", [_]) => json!({ "enabled": true, "expired": false }),
        _ => return None,
    };
    object["id"] = route[0].into();
    object["links"] = json!({ "self": format!("{}{}", request.origin, request.path) });
    Some(Reply::json(200, &object))
}
