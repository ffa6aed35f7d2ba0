//! The routes of Kafka REST for links and mirrors.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::gate::DeletePermit;
use crate::http::Request;
use crate::providers::confluent::kafka_rest::{KafkaRest, List, alterations, creation_error};
use crate::providers::kafka::admin::Mode;
use crate::resource::{Cause, ProviderError};

pub const STOPPED: &str = "STOPPED";

#[derive(Deserialize)]
pub struct LinkRow {
    pub link_name: String,
    pub cluster_link_id: Option<String>,
    pub source_cluster_id: Option<String>,
    pub remote_cluster_id: Option<String>,
    pub link_state: Option<String>,
    pub link_error_message: Option<String>,
}

#[derive(Deserialize)]
pub struct ConfigRow {
    pub name: String,
    pub value: Option<String>,
    #[serde(default)]
    pub is_sensitive: bool,
    pub source: String,
}

#[derive(Deserialize)]
pub struct MirrorRow {
    pub link_name: String,
    pub mirror_topic_name: String,
    pub source_topic_name: String,
    pub mirror_status: String,
    pub mirror_topic_error: Option<String>,
    #[serde(default)]
    pub mirror_lags: Vec<Lag>,
}

#[derive(Deserialize)]
pub struct Lag {
    pub lag: i64,
}

#[derive(Deserialize)]
struct Transition {
    error_code: Option<i64>,
    error_message: Option<String>,
}

fn in_mode(request: Request<'_>, mode: Mode) -> Request<'_> {
    match mode {
        Mode::Write => request,
        Mode::ValidateOnly => request.query("validate_only", "true").reading(),
    }
}

impl KafkaRest {
    pub(super) async fn links(&self) -> Result<Vec<LinkRow>, ProviderError> {
        self.rows(&["links"]).await
    }

    pub(super) async fn link_configs(&self, link: &str) -> Result<Vec<ConfigRow>, ProviderError> {
        self.rows(&["links", link, "configs"]).await
    }

    pub(super) async fn mirrors(&self) -> Result<Vec<MirrorRow>, ProviderError> {
        self.rows(&["links", "-", "mirrors"]).await
    }

    pub(super) async fn create_link(&self, link: &str, body: &Value, mode: Mode) -> Result<(), ProviderError> {
        // A plan cannot try the source: the rights that the link needs there may be part of that plan.
        let request = self.request(Method::POST, &["links"]).query("link_name", link);
        let request = request.query("validate_link", &(mode == Mode::Write).to_string());
        in_mode(request, mode).json(body).send().await.map(drop).map_err(creation_error)
    }

    /// `None` restores the default.
    pub(super) async fn alter_link(
        &self,
        link: &str,
        configs: &[(&str, Option<String>)],
        mode: Mode,
    ) -> Result<(), ProviderError> {
        let request = in_mode(self.request(Method::PUT, &["links", link, "configs:alter"]), mode);
        request.json(&alterations(configs)).send().await.map(drop)
    }

    pub(super) async fn delete_link(&self, link: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        match self.request(Method::DELETE, &["links", link]).send().await {
            // A 404 may speak of the link or of the route, and only the list can say which.
            Err(error) if error.status == Some(404) => Err(error.because(Cause::Busy)),
            reply => reply.map(drop),
        }
    }

    pub(super) async fn create_mirror(&self, link: &str, source: &str, name: &str) -> Result<(), ProviderError> {
        let mut body = json!({ "source_topic_name": source });
        if name != source {
            body["mirror_topic_name"] = name.into();
        }
        let request = self.request(Method::POST, &["links", link, "mirrors"]);
        request.json(&body).send().await.map(drop).map_err(creation_error)
    }

    /// `verb` is `pause`, `resume`, `promote` or `failover`.
    pub(super) async fn shift_mirror(
        &self,
        link: &str,
        name: &str,
        verb: &str,
        mode: Mode,
    ) -> Result<(), ProviderError> {
        let request = in_mode(self.request(Method::POST, &["links", link, &format!("mirrors:{verb}")]), mode);
        let rows: List<Transition> = request.json(&json!({ "mirror_topic_names": [name] })).send().await?.json()?;
        // The reply is 200 even when a row failed.
        let Some(failure) = rows.data.into_iter().find(|row| row.error_code.is_some_and(|code| code != 0)) else {
            return Ok(());
        };
        match failure.error_message.unwrap_or_default() {
            // An attempt whose reply was lost may have got there first. The wait that follows checks that.
            message if message.contains("already") => Ok(()),
            message => Err(ProviderError::refused(format!("{verb} failed: {message}"))),
        }
    }
}
