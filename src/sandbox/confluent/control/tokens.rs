//! An identity provider at any address, and Confluent's token exchange. A token carries its own expiry.

use std::time::Duration;

use serde_json::json;

use super::error;
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::{Reply, Request};
use crate::units::minutes;

pub const IDENTITY: &str = "simulated-identity";
pub const EXCHANGED: &str = "simulated-exchanged";

pub fn handle(cloud: &Cloud, request: &Request) -> Option<Reply> {
    let field = |name: &str| request.body[name].as_str().unwrap_or_default();
    let issue = |sort: &str, lifetime: Duration| {
        let token = format!("{sort}.{}", cloud.now + cloud.real(lifetime));
        Reply::json(200, &json!({ "access_token": token, "token_type": "Bearer", "expires_in": lifetime.as_secs() }))
    };
    if request.method == "POST" && request.path == "/sts/v1/oauth2/token" {
        let complete = field("grant_type") == "urn:ietf:params:oauth:grant-type:token-exchange"
            && field("subject_token_type") == "urn:ietf:params:oauth:token-type:jwt"
            && field("requested_token_type") == "urn:ietf:params:oauth:token-type:access_token"
            && !field("identity_pool_id").is_empty()
            && !field("subject_token").is_empty();
        return Some(match complete && is_good(cloud, field("subject_token"), IDENTITY) {
            true => issue(EXCHANGED, minutes(15)),
            false => error(400, "Invalid token exchange request"),
        });
    }
    // A sign-in to Azure's own APIs has a URL for a scope, and is Azure's to answer.
    let for_azure = request.path.ends_with("/oauth2/v2.0/token")
        && (field("scope").is_empty() || field("scope").starts_with("http"));
    (field("grant_type") == "client_credentials" && !for_azure).then(|| issue(IDENTITY, minutes(60)))
}

/// False only for a token issued here that has expired or is of another sort.
pub fn is_good(cloud: &Cloud, token: &str, wanted: &str) -> bool {
    let issued = token.split_once('.').filter(|(sort, _)| [IDENTITY, EXCHANGED].contains(sort));
    // Claims may stand between the sort and the expiry, where a JWT has them.
    let expiry = token.rsplit('.').next().unwrap_or_default();
    issued.is_none_or(|(sort, _)| sort == wanted && expiry.parse().is_ok_and(|expiry: i64| cloud.now < expiry))
}
