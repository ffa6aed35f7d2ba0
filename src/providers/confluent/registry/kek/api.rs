//! The routes of the registry's store of keys.

use std::collections::BTreeMap;

use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use crate::gate::DeletePermit;
use crate::http::Request;
use crate::providers::confluent::registry::client::{SchemaRegistry, nullable, require_empty, unless};
use crate::resource::{Cause, ProviderError};

const NO_KEY: &str = "40470";
const EXISTS: &str = "40971";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Kek {
    pub name: String,
    pub kms_type: String,
    pub kms_key_id: String,
    #[serde(default, deserialize_with = "nullable")]
    pub kms_props: BTreeMap<String, String>,
    #[serde(default, deserialize_with = "nullable")]
    pub doc: String,
    #[serde(default)]
    pub shared: bool,
    #[serde(default)]
    pub deleted: bool,
}

impl SchemaRegistry {
    fn to_keks(&self, method: Method, route: &[&str]) -> Request<'_> {
        self.http.request(method, &[&["dek-registry", "v1", "keks"], route].concat())
    }

    pub async fn kek_names(&self) -> Result<Vec<String>, ProviderError> {
        self.to_keks(Method::GET, &[]).send().await?.json()
    }

    pub(super) async fn kek(&self, name: &str, with_deleted: bool) -> Result<Option<Kek>, ProviderError> {
        let reply = self.to_keks(Method::GET, &[name]).query("deleted", &with_deleted.to_string()).send().await;
        let reply = unless(&[NO_KEY], reply).map_err(|error| match error.status {
            Some(404) => error.advising("not every registry keeps keys"),
            _ => error,
        })?;
        reply.map(|reply| reply.json()).transpose()
    }

    /// The subjects that have a data key under it.
    pub(super) async fn kek_users(&self, name: &str, with_deleted: bool) -> Result<Vec<String>, ProviderError> {
        let request = self.to_keks(Method::GET, &[name, "deks"]).query("deleted", &with_deleted.to_string());
        unless(&[NO_KEY], request.send().await)?.map_or(Ok(Vec::new()), |reply| reply.json())
    }

    pub(super) async fn create_kek(&self, body: &Value) -> Result<(), ProviderError> {
        match self.to_keks(Method::POST, &[]).json(body).send().await {
            Err(error) if error.has_code(EXISTS) => Err(error.because(Cause::Exists)),
            reply => reply?.json::<Kek>().map(drop),
        }
    }

    pub(super) async fn update_kek(&self, name: &str, body: &Value) -> Result<(), ProviderError> {
        self.to_keks(Method::PUT, &[name]).json(body).send().await?.json::<Kek>().map(drop)
    }

    pub(super) async fn restore_kek(&self, name: &str) -> Result<(), ProviderError> {
        require_empty(&self.to_keks(Method::POST, &[name, "undelete"]).send().await?)
    }

    pub(super) async fn delete_kek(&self, name: &str, permanent: bool, _: &DeletePermit) -> Result<(), ProviderError> {
        let request = self.to_keks(Method::DELETE, &[name]).query("permanent", &permanent.to_string());
        unless(&[NO_KEY], request.send().await)?.as_ref().map_or(Ok(()), require_empty)
    }
}
