//! Tokens. One holds its own expiry, so that issuing it changes nothing in the world.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::error;
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::{Reply, Request};
use crate::units::seconds;

pub const BY_HAND: &str = "Bearer scenario";
const LIFETIME: u64 = 3599;
const PRINCIPAL: &str = "00000000-0000-0000-0000-00000000000a";
const JWT_BEARER: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

pub fn handle(cloud: &Cloud, request: &Request) -> Option<Reply> {
    match (request.method.as_str(), request.route().as_slice()) {
        ("POST", [tenant, "oauth2", "v2.0", "token"]) => Some(grant(cloud, tenant, &request.body)),
        ("GET", ["metadata", "identity", "oauth2", "token"]) => Some(managed_identity(cloud, request)),
        ("GET", ["metadata", "endpoints"]) => Some(Reply::json(200, &endpoints(&request.origin))),
        _ => None,
    }
}

fn token(cloud: &Cloud, tenant: &str, client: &str) -> String {
    let until = cloud.now.saturating_add(cloud.real(seconds(LIFETIME)));
    let claims = json!({ "oid": PRINCIPAL, "tid": tenant, "appid": client, "until": until });
    let encoded = |part: Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    format!("{}.{}.c2FuZGJveA", encoded(json!({ "typ": "JWT", "alg": "RS256" })), encoded(claims))
}

fn refusal(description: &str) -> Reply {
    Reply::json(400, &json!({ "error": "invalid_request", "error_description": description }))
}

fn grant(cloud: &Cloud, tenant: &str, form: &Value) -> Reply {
    let field = |name: &str| form[name].as_str().unwrap_or_default();
    let asserted = field("client_assertion_type") == JWT_BEARER && !field("client_assertion").is_empty();
    if field("grant_type") != "client_credentials" || field("client_id").is_empty() {
        return refusal("AADSTS900144: The request needs grant_type and client_id.");
    }
    if !field("scope").ends_with("/.default") {
        return refusal("AADSTS1002012: The scope must end in /.default.");
    }
    if field("client_secret").is_empty() && !asserted {
        return refusal("AADSTS7000216: The request needs client_assertion or client_secret.");
    }
    let token = token(cloud, tenant, field("client_id"));
    Reply::json(200, &json!({ "token_type": "Bearer", "expires_in": LIFETIME, "access_token": token }))
}

fn managed_identity(cloud: &Cloud, request: &Request) -> Reply {
    let marked = match request.parameter("api-version").as_deref() {
        Some("2018-02-01") => request.header("metadata") == Some("true"),
        Some("2019-08-01") => request.header("x-identity-header").is_some(),
        _ => false,
    };
    if !marked || request.parameter("resource").is_none() {
        return refusal("The request lacks its resource, or the header of its api-version.");
    }
    let token = token(cloud, PRINCIPAL, PRINCIPAL);
    Reply::json(200, &json!({ "token_type": "Bearer", "expires_in": LIFETIME.to_string(), "access_token": token }))
}

/// What Terraform's provider asks first.
fn endpoints(origin: &str) -> Value {
    json!({
        "name": "Sandbox",
        "resourceManager": origin,
        "microsoftGraphResourceId": origin,
        "suffixes": { "keyVaultDns": "vault.invalid", "storage": "storage.invalid" },
        "authentication": { "loginEndpoint": origin, "tenant": "common", "identityProvider": "AAD" },
    })
}

pub fn authorize(cloud: &Cloud, request: &Request) -> Result<(), Reply> {
    let header = request.header("authorization").unwrap_or_default();
    let claims =
        header.strip_prefix("Bearer ").and_then(|token| BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok());
    match claims.and_then(|claims| serde_json::from_slice::<Value>(&claims).ok()?["until"].as_i64()) {
        _ if header == BY_HAND => Ok(()),
        Some(until) if cloud.now < until => Ok(()),
        Some(_) => Err(error(401, "ExpiredAuthenticationToken", "The access token has expired.")),
        None => Err(error(401, "InvalidAuthenticationToken", "The access token is invalid.")),
    }
}
