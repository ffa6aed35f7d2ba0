use serde_json::{Value, json};

use super::provisioning::cluster_built_with;
use super::store::{Answer, Server, Type, merge};
use super::validation::refusal;
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

/// Each block, and its secret.
const BLOCKS: [(&str, &str); 3] = [
    ("amazonec2credentialConfig", "secretKey"),
    ("azurecredentialConfig", "clientSecret"),
    ("googlecredentialConfig", "authEncodedJson"),
];
const DEFAULTS: [(&str, &str, &str); 3] = [
    ("amazonec2credentialConfig", "defaultRegion", ""),
    ("azurecredentialConfig", "environment", "AzurePublicCloud"),
    ("azurecredentialConfig", "tenantId", ""),
];

pub fn handle(server: &mut Server, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        ("POST", []) => {
            let mut fields = without_secrets(server)?;
            merge(&mut fields, &json!({ "annotations": {} }));
            for (block, name, default) in DEFAULTS {
                fields.get_mut(block).and_then(Value::as_object_mut).map(|it| it.entry(name).or_insert(default.into()));
            }
            let id = server.cloud.next_id("cattle-global-data:cc-");
            Ok(server.create(Type::Credential, &id, fields, &[]))
        }
        ("PUT", [id]) => {
            let credential = server.find(Type::Credential, id, View::Current)?;
            let mut changes = without_secrets(server)?;
            // The name and the description are annotations, so sending either replaces the others.
            if ["name", "description"].iter().any(|name| changes.get(name).is_some())
                && changes["annotations"].is_null()
            {
                changes["annotations"] = json!({});
            }
            Ok(server.update(Type::Credential, credential, changes))
        }
        ("DELETE", [id]) => {
            let credential = server.find(Type::Credential, id, View::Current)?;
            if let Some(cluster) = cluster_built_with(server, id) {
                let message = format!("Cloud credential is currently referenced by provisioning cluster {cluster}");
                return Err(refusal(422, "InvalidAction", &message));
            }
            Ok(server.delete(Type::Credential, credential))
        }
        _ => server.read(Type::Credential, route),
    }
}

/// Secrets are never returned, so they are not kept.
fn without_secrets(server: &Server) -> Result<Value, Reply> {
    let (block, secret) = BLOCKS
        .into_iter()
        .find(|(block, _)| server.request.body[block].is_object())
        .ok_or_else(|| refusal(422, "MissingRequired", "a Config field must be set"))?;
    let mut fields = server.accepted(&["name", "description", block])?;
    fields[block].as_object_mut().map(|config| config.remove(secret));
    Ok(fields)
}
