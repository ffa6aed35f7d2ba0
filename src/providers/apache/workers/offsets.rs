//! A connector's offsets on self-managed workers.

use async_trait::async_trait;
use reqwest::Method;
use serde_json::{Value, json};

use super::{ALTERS_OFFSETS, SHOWS_OFFSETS, Workers};
use crate::http::Reply;
use crate::providers::kafka::connect_offsets::{Alteration, ConnectOffsets, positions};
use crate::providers::kafka::connect_replies::unexpected;
use crate::providers::kafka::position::Position;
use crate::resource::{Cause, ProviderError};

#[async_trait]
impl ConnectOffsets for Workers {
    async fn offsets(&self, name: &str) -> Result<Vec<Position>, ProviderError> {
        self.require(SHOWS_OFFSETS, "reading offsets needs").await?;
        positions(&self.call(Method::GET, &["connectors", name, "offsets"]).await?)
    }

    async fn admits_alteration(&self, _: &Alteration) -> Result<(), ProviderError> {
        self.require(ALTERS_OFFSETS, "changing offsets needs").await
    }

    fn alters_only_when_stopped(&self) -> bool {
        true
    }

    async fn alter(&self, name: &str, alteration: &Alteration) -> Result<Option<String>, ProviderError> {
        let reply = match alteration {
            Alteration::Clear => self.write(Method::DELETE, name, &["offsets"], &|request| request).await,
            Alteration::Set(offsets) => {
                let body = json!({ "offsets": offsets });
                self.write(Method::PATCH, name, &["offsets"], &|request| request.json(&body)).await
            }
        };
        acknowledged(&reply.map_err(explain)?).map(|()| None)
    }
}

/// A worker answers a change of offsets with a message.
pub fn acknowledged(reply: &Reply) -> Result<(), ProviderError> {
    match reply.json::<Value>()?["message"].is_string() {
        true => Ok(()),
        false => Err(unexpected(Cause::OutcomeUnknown, "does not say that it took the offsets")),
    }
}

/// A worker answers with a 500 for tasks that are still stopping, for its own timeouts, and for offsets that it rejects.
fn explain(error: ProviderError) -> ProviderError {
    match () {
        () if !error.has_code("500") || error.message.to_lowercase().contains("timed out") => error,
        () if error.message.contains("can be safely retried") => error.because(Cause::Busy),
        () if error.message.contains("consumer group offsets") => error.because(Cause::Refused).advising(
            "check that each partition exists and that the connector's principal may read its group and topics; \
             the worker's log has the cause",
        ),
        () => error.because(Cause::Refused),
    }
}
