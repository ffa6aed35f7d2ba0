//! Event Hubs, which Kafka's clients can use as brokers.

pub mod hub;
pub mod namespace;

use serde_json::Value;

use super::arm::{Arm, text};
use super::pointer::at;
use super::table::{Id, Service};
use crate::resource::ProviderError;

const SERVICE: Service = Service {
    name: "Microsoft.EventHub",
    api_version: "2024-01-01",
    busy: &["Conflict"],
    has_etags: false,
    is_retried: false,
};

const CONNECTION_STRING: &str = "connection_string";
/// The output, and where `Hooks::view` puts it.
const BOOTSTRAP_SERVERS: (&str, &str) = ("bootstrap_servers", "/bootstrapServers");

fn host(namespace: &Value) -> Option<String> {
    Some(url::Url::parse(text(namespace, "/properties/serviceBusEndpoint")?).ok()?.host_str()?.to_owned())
}

fn kafka_address(namespace: &Value) -> Option<String> {
    host(namespace).map(|host| format!("{host}:9093"))
}

/// The connection string of the authorization rule that every namespace is made with.
async fn connection_string(arm: &Arm, id: &Id, namespace: &Value) -> Result<String, ProviderError> {
    if at(namespace, "/properties/disableLocalAuth") == true {
        let refusal = ProviderError::refused("the namespace takes no connection string");
        return Err(refusal.advising("sign in with Entra, or set `local_authentication_enabled: true`"));
    }
    let route = id.route().join(&["authorizationRules", "RootManageSharedAccessKey", "listKeys"]);
    let keys = arm.ask(&route, &Value::Null).await?;
    let found = text(&keys, "/primaryConnectionString").map(String::from);
    found.ok_or_else(|| ProviderError::refused("Azure's reply holds no connection string"))
}
