//! The routes of Kafka REST for links and mirrors.

use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::link_spec::Configs;
use crate::gate::DeletePermit;
use crate::http::Request;
use crate::providers::confluent::kafka_rest::{
    KafkaRest, List, alterations, creation_error, explain_404, send_for_nothing, unexpected,
};
use crate::providers::kafka::admin::{KafkaAdmin, Mode};
use crate::resource::{Cause, ProviderError};

pub const STOPPED: &str = "STOPPED";

#[derive(Deserialize)]
pub struct LinkRow {
    pub link_name: String,
    pub cluster_link_id: Option<String>,
    pub source_cluster_id: Option<String>,
    pub destination_cluster_id: Option<String>,
    pub remote_cluster_id: Option<String>,
    pub link_state: Option<String>,
    pub link_error_message: Option<String>,
    /// Of its mirrors.
    pub topic_names: Option<Vec<String>>,
}

impl LinkRow {
    /// Kafka writes the zero id, which stands for none, as a row of `A`s.
    pub fn id(&self) -> Option<&str> {
        self.cluster_link_id.as_deref().filter(|id| id.contains(|letter| letter != 'A'))
    }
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
    mirror_topic_name: String,
    error_code: Option<i64>,
    error_message: Option<String>,
}

fn is_done_already(message: &str) -> bool {
    let message = message.to_ascii_lowercase();
    let states = ["stop", "paused", "active", "resumed", "promoted", "failed over"];
    message.split_once("already").is_some_and(|(_, rest)| states.iter().any(|state| rest.contains(state)))
}

fn in_mode(request: Request<'_>, mode: Mode) -> Request<'_> {
    match mode {
        Mode::Write => request,
        Mode::ValidateOnly => request.query("validate_only", "true").reading(),
    }
}

impl KafkaRest {
    pub async fn links(&self) -> Result<Vec<LinkRow>, ProviderError> {
        self.rows(&["links"]).await.map_err(|error| self.explain_no_linking(error))
    }

    fn explain_no_linking(&self, error: ProviderError) -> ProviderError {
        match self.may_lack_linking(&error) {
            true => error
                .advising("only Confluent Cloud and Confluent Server have cluster linking, and a REST proxy has none"),
            false => explain_404(error),
        }
    }

    fn may_lack_linking(&self, error: &ProviderError) -> bool {
        !self.is_confluent_cloud() && error.has_code("404") && error.message.starts_with("HTTP 404")
    }

    /// For discovery: a server that has the cluster, and no routes for links, has no links.
    pub(super) async fn unless_unserved<T>(
        &self,
        list: Result<Vec<T>, ProviderError>,
    ) -> Result<Vec<T>, ProviderError> {
        match list {
            Err(error) if self.may_lack_linking(&error) => self.list_topics().await.map(|_| Vec::new()),
            list => list,
        }
    }

    pub(super) async fn link_configs(&self, link: &str) -> Result<Vec<ConfigRow>, ProviderError> {
        let rows: Vec<_> = self.rows(&["links", link, "configs"]).await?;
        // Defaults are listed too, so no link is without rows.
        if rows.is_empty() { Err(unexpected("lacks the link's settings", Mode::ValidateOnly)) } else { Ok(rows) }
    }

    pub(super) async fn link(&self, link: &str) -> Result<Option<LinkRow>, ProviderError> {
        self.unlisted(&["links", link], |row: &LinkRow| row.link_name == link).await
    }

    pub(super) async fn mirror(&self, link: &str, name: &str) -> Result<Option<MirrorRow>, ProviderError> {
        self.unlisted(&["links", link, "mirrors", name], |row: &MirrorRow| row.mirror_topic_name == name).await
    }

    /// Reads by name what a list has lacked. That the list was served shows that a 404 is not about the route.
    async fn unlisted<T: DeserializeOwned>(
        &self,
        route: &[&str],
        is_it: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, ProviderError> {
        let row = match self.request(Method::GET, route).send().await {
            Err(error) if error.status == Some(404) => return Ok(None),
            reply => reply?.json()?,
        };
        if is_it(&row) { Ok(Some(row)) } else { Err(unexpected("is about another object", Mode::ValidateOnly)) }
    }

    pub(super) async fn mirrors(&self) -> Result<Vec<MirrorRow>, ProviderError> {
        self.rows(&["links", "-", "mirrors"]).await.map_err(|error| self.explain_no_linking(error))
    }

    pub(super) async fn create_link(&self, link: &str, body: &Value, mode: Mode) -> Result<(), ProviderError> {
        // A plan cannot try the source: the rights that the link needs there may be part of that plan.
        let request = self.request(Method::POST, &["links"]).query("link_name", link);
        let request = request.query("validate_link", &(mode == Mode::Write).to_string());
        send_for_nothing(in_mode(request, mode).json(body), mode).await.map_err(creation_error)
    }

    /// `None` restores the default.
    pub(super) async fn alter_link(&self, link: &str, configs: &Configs, mode: Mode) -> Result<(), ProviderError> {
        let configs = Vec::from_iter(configs.iter().map(|(key, value)| (key.as_str(), value.as_ref())));
        let request = in_mode(self.request(Method::PUT, &["links", link, "configs"]).verb("alter"), mode);
        send_for_nothing(request.json(&alterations(&configs)), mode).await
    }

    pub(super) async fn delete_link(&self, link: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        match send_for_nothing(self.request(Method::DELETE, &["links", link]), Mode::Write).await {
            // A 404 may speak of the link or of the route, and only the list can say which.
            Err(error) if error.status == Some(404) => Err(error.because(Cause::Busy)),
            answer => answer,
        }
    }

    pub(super) async fn create_mirror(&self, link: &str, source: &str, name: &str) -> Result<(), ProviderError> {
        let mut body = json!({ "source_topic_name": source });
        if name != source {
            body["mirror_topic_name"] = name.into();
        }
        let request = self.request(Method::POST, &["links", link, "mirrors"]);
        self.quota.spend(send_for_nothing(request.json(&body), Mode::Write)).await.map_err(creation_error)
    }

    /// `verb` is `pause`, `resume`, `promote` or `failover`.
    pub(super) async fn shift_mirror(
        &self,
        link: &str,
        name: &str,
        verb: &str,
        mode: Mode,
    ) -> Result<(), ProviderError> {
        let request = in_mode(self.request(Method::POST, &["links", link, "mirrors"]).verb(verb), mode);
        let rows: List<Transition> = request.json(&json!({ "mirror_topic_names": [name] })).send().await?.json()?;
        let row = rows.data.into_iter().find(|row| row.mirror_topic_name == name);
        let row = row.ok_or_else(|| unexpected("leaves the mirror out", mode))?;
        // The reply is 200 even when a row failed, and a failure may come without a code.
        match row.error_message.unwrap_or_default() {
            message if message.is_empty() => match row.error_code.filter(|code| *code != 0) {
                Some(code) => Err(ProviderError::refused(format!("{verb} failed with the code {code}"))),
                None => Ok(()),
            },
            // An attempt whose reply was lost may have got there first. The wait that follows checks that.
            message if is_done_already(&message) => Ok(()),
            message => Err(ProviderError::refused(format!("{verb} failed: {message}"))),
        }
    }
}
