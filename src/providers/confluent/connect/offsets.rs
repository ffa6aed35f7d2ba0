//! A managed connector's offsets. A change is a request, which the service works on after its reply.

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::{Connect, SELF_MANAGED};
use crate::providers::kafka::connect_offsets::{
    Alteration, AlterationRequest, ConnectOffsets, RequestProgress, positions, tidied,
};
use crate::providers::kafka::position::Position;
use crate::resource::ProviderError;

#[derive(Deserialize)]
struct Request {
    r#type: String,
    offsets: Option<Vec<Position>>,
    /// A connector takes one request at a time, so this tells them apart.
    requested_at: String,
}

#[derive(Deserialize)]
struct RequestStatus {
    request: Request,
    status: Phase,
    previous_offsets: Option<Vec<Position>>,
}

#[derive(Deserialize)]
struct Phase {
    phase: String,
    message: Option<String>,
}

#[async_trait]
impl ConnectOffsets for Connect {
    async fn offsets(&self, name: &str) -> Result<Vec<Position>, ProviderError> {
        positions(&self.request(Method::GET, &["connectors", name, "offsets"]).send().await?)
    }

    async fn admits_alteration(&self, alteration: &Alteration) -> Result<(), ProviderError> {
        let Alteration::Set(positions) = alteration else { return Ok(()) };
        match positions.iter().find(|position| position.offset.is_none() && self.environment != SELF_MANAGED) {
            Some(position) => Err(ProviderError::refused(format!(
                "Confluent Cloud removes all of a connector's offsets or none; give {} an offset, or leave it out",
                position.label()
            ))),
            None => Ok(()),
        }
    }

    fn alters_only_when_stopped(&self) -> bool {
        self.environment == SELF_MANAGED
    }

    async fn alter(&self, name: &str, alteration: &Alteration) -> Result<Option<String>, ProviderError> {
        let body = match alteration {
            Alteration::Clear => json!({ "type": "DELETE" }),
            Alteration::Set(offsets) => json!({ "type": "PATCH", "offsets": offsets }),
        };
        let reply = self.request(Method::POST, &["connectors", name, "offsets", "request"]).json(&body).send().await?;
        Ok(Some(reply.json::<Request>()?.requested_at))
    }

    async fn last_request(&self, name: &str) -> Result<Option<AlterationRequest>, ProviderError> {
        let reply = match self.request(Method::GET, &["connectors", name, "offsets", "request", "status"]).send().await
        {
            // Which of the two it gives for a connector that never had a request is not documented.
            Err(error) if error.has_code("404") || error.has_code("400") => return Ok(None),
            reply => reply?,
        };
        let RequestStatus { request, status: Phase { phase, message }, previous_offsets } = reply.json()?;
        let alteration = match request.r#type.as_str() {
            "DELETE" => Alteration::Clear,
            _ => Alteration::Set(request.offsets.into_iter().flatten().map(Position::normalised).collect()),
        };
        let progress = match phase.as_str() {
            "APPLIED" => RequestProgress::Applied(previous_offsets.map(tidied)),
            "FAILED" => RequestProgress::Failed(message.unwrap_or_else(|| "the service gives no reason".into())),
            _ => RequestProgress::Pending(phase),
        };
        Ok(Some(AlterationRequest { id: request.requested_at, alteration, progress }))
    }
}
