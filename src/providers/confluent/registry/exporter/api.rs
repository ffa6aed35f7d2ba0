//! The registry's routes for exporters.

use std::collections::BTreeMap;

use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use crate::gate::DeletePermit;
use crate::http::Request;
use crate::providers::confluent::registry::client::{NO_SUBJECT, SchemaRegistry, nullable, require_empty, unless};
use crate::resource::{Cause, ProviderError};

const NO_EXPORTER: &str = "40450";
const EXISTS: &str = "40960";
const RUNNING_ALREADY: &str = "40961";
const NOT_PAUSED: &str = "40963";
/// What the registry gives in place of a secret.
pub const HIDDEN: &str = "[hidden]";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exporter {
    pub name: String,
    #[serde(default, deserialize_with = "nullable")]
    pub subjects: Vec<String>,
    pub context_type: Option<String>,
    pub context: Option<String>,
    pub subject_rename_format: Option<String>,
    pub kek_rename_format: Option<String>,
    #[serde(default, deserialize_with = "nullable")]
    pub config: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Status {
    pub state: String,
    /// Why it has stopped.
    #[serde(default, deserialize_with = "nullable")]
    pub trace: String,
}

impl Status {
    pub fn is_paused(&self) -> bool {
        self.state == "PAUSED"
    }
}

/// The reply is read only to be sure that it is the registry's.
#[derive(Deserialize)]
struct Named {
    #[serde(rename = "name")]
    _name: String,
}

/// A pause takes a moment, during which the registry refuses what needs it.
fn once_paused(error: ProviderError) -> ProviderError {
    if error.has_code(NOT_PAUSED) { error.because(Cause::Busy) } else { error }
}

async fn send(request: Request<'_>) -> Result<(), ProviderError> {
    request.send().await.map_err(once_paused)?.json::<Named>().map(drop)
}

impl SchemaRegistry {
    fn to_exporters(&self, method: Method, route: &[&str]) -> Request<'_> {
        self.http.request(method, &[&["exporters"], route].concat())
    }

    pub async fn exporter_names(&self) -> Result<Vec<String>, ProviderError> {
        self.to_exporters(Method::GET, &[]).send().await?.json()
    }

    pub(super) async fn exporter(&self, name: &str) -> Result<Option<(Exporter, Status)>, ProviderError> {
        let reply = unless(&[NO_EXPORTER], self.to_exporters(Method::GET, &[name]).send().await);
        let reply = reply.map_err(|error| match error.status {
            Some(404) => error.advising("only Confluent Cloud and Confluent Platform have exporters"),
            _ => error,
        })?;
        let Some(exporter) = reply.map(|reply| reply.json()).transpose()? else { return Ok(None) };
        Ok(self.exporter_status(name).await?.map(|status| (exporter, status)))
    }

    async fn exporter_status(&self, name: &str) -> Result<Option<Status>, ProviderError> {
        let reply = unless(&[NO_EXPORTER], self.to_exporters(Method::GET, &[name, "status"]).send().await)?;
        reply.map(|reply| reply.json()).transpose()
    }

    pub(super) async fn create_exporter(&self, body: &Value) -> Result<(), ProviderError> {
        let answer = send(self.to_exporters(Method::POST, &[]).json(body)).await;
        answer.map_err(|error| if error.has_code(EXISTS) { error.because(Cause::Exists) } else { error })
    }

    pub(super) async fn update_exporter(&self, name: &str, body: &Value) -> Result<(), ProviderError> {
        send(self.to_exporters(Method::PUT, &[name]).json(body)).await
    }

    /// A conflict means that it is paused already, or is in a state that it will leave.
    pub(super) async fn pause_exporter(&self, name: &str) -> Result<(), ProviderError> {
        match send(self.to_exporters(Method::PUT, &[name, "pause"])).await {
            Err(error) if error.status == Some(409) => match self.exporter_status(name).await? {
                Some(status) if status.is_paused() => Ok(()),
                _ => Err(error.because(Cause::Busy)),
            },
            answer => answer,
        }
    }

    pub(super) async fn resume_exporter(&self, name: &str) -> Result<(), ProviderError> {
        let answer = send(self.to_exporters(Method::PUT, &[name, "resume"])).await;
        answer.or_else(|error| if error.has_code(RUNNING_ALREADY) { Ok(()) } else { Err(error) })
    }

    pub(super) async fn reset_exporter(&self, name: &str) -> Result<(), ProviderError> {
        send(self.to_exporters(Method::PUT, &[name, "reset"])).await
    }

    pub(super) async fn delete_exporter(&self, name: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        if unless(&[NO_EXPORTER, NO_SUBJECT], self.pause_exporter(name).await)?.is_none() {
            return Ok(());
        }
        let reply = self.to_exporters(Method::DELETE, &[name]).send().await.map_err(once_paused);
        unless(&[NO_EXPORTER], reply)?.as_ref().map_or(Ok(()), require_empty)
    }
}
