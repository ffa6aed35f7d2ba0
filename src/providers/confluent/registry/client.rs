//! The registry's routes.

use std::collections::BTreeMap;

use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::gate::DeletePermit;
use crate::http::{Http, PageCount};
use crate::resource::ProviderError;

const PAGE_SIZE: usize = 1000;

const NO_SUBJECT: &str = "40401";
const NO_VERSION: &str = "40402";
const NO_SCHEMA: &str = "40403";
const DELETED_ALREADY: &str = "40404";
const NO_LEVEL: &str = "40408";
const INVALID_SCHEMA: &str = "42201";
const REFERRED_TO: &str = "42206";

pub struct SchemaRegistry(pub Http);

/// What makes one schema another.
#[derive(Clone, Serialize, Deserialize)]
pub struct Content {
    pub schema: String,
    #[serde(rename = "schemaType", default = "avro")]
    pub format: String,
    #[serde(default)]
    pub references: Vec<Reference>,
}

fn avro() -> String {
    "AVRO".into()
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub name: String,
    pub subject: String,
    pub version: u32,
}

#[derive(Clone, Deserialize)]
pub struct Version {
    pub subject: String,
    pub version: u32,
    pub id: u64,
    #[serde(flatten)]
    pub content: Content,
}

/// The replies to writes are read only to be sure that they are the registry's.
#[derive(Deserialize)]
struct Registered {
    #[serde(rename = "id")]
    _id: u64,
}

#[derive(Deserialize)]
struct NewLevel {
    #[serde(rename = "compatibility")]
    _level: String,
}

#[derive(Deserialize)]
struct Compatibility {
    is_compatible: bool,
    #[serde(default)]
    messages: Vec<String>,
}

#[derive(Deserialize)]
struct Config {
    #[serde(rename = "compatibilityLevel")]
    level: Option<String>,
}

/// A bare 404 is an unknown route, so only the registry's own codes mean that something is not there.
fn unless<T>(codes: &[&str], result: Result<T, ProviderError>) -> Result<Option<T>, ProviderError> {
    match result {
        Err(error) if codes.iter().any(|code| error.has_code(code)) => Ok(None),
        Err(error) if error.status == Some(404) => Err(error.advising("check the connection's `endpoint`")),
        result => result.map(Some),
    }
}

impl SchemaRegistry {
    pub async fn latest(&self, subject: &str) -> Result<Option<Version>, ProviderError> {
        let reply = self.0.request(Method::GET, &["subjects", subject, "versions", "latest"]).send().await;
        unless(&[NO_SUBJECT, NO_VERSION], reply)?.map(|reply| reply.json()).transpose()
    }

    /// The latest version of every subject in the default context.
    pub async fn all_latest(&self) -> Result<BTreeMap<String, Version>, ProviderError> {
        let mut all = BTreeMap::new();
        let mut pages = PageCount::default();
        // A server may cap a page below the limit, or ignore the offset.
        loop {
            pages.turn("schemas")?;
            let known = all.len();
            let request = self.0.request(Method::GET, &["schemas"]).query("latestOnly", "true");
            let request = request.query("offset", &known.to_string()).query("limit", &PAGE_SIZE.to_string());
            let page: Vec<Version> = request.send().await?.json()?;
            all.extend(page.into_iter().map(|version| (version.subject.clone(), version)));
            if all.len() == known {
                return Ok(all);
            }
        }
    }

    /// The version of the subject that the registry takes this content for.
    pub async fn look_up(&self, subject: &str, content: &Content) -> Result<Option<Version>, ProviderError> {
        // Whoever registered it may have had it normalised.
        for normalize in ["false", "true"] {
            let request = self.0.request(Method::POST, &["subjects", subject]).query("normalize", normalize);
            let reply = request.json(&json!(content)).reading().send().await;
            if let Some(reply) = unless(&[NO_SUBJECT, NO_VERSION, NO_SCHEMA, INVALID_SCHEMA], reply)? {
                return reply.json().map(Some);
            }
        }
        Ok(None)
    }

    /// Why the content is incompatible, if it is.
    pub async fn objection(&self, subject: &str, content: &Content) -> Result<Option<String>, ProviderError> {
        let request = self.0.request(Method::POST, &["compatibility", "subjects", subject, "versions"]);
        let reply = request.query("verbose", "true").json(&json!(content)).reading().send().await;
        let Some(reply) = unless(&[NO_SUBJECT], reply)? else { return Ok(None) };
        let Compatibility { is_compatible, mut messages } = reply.json()?;
        // One message quotes the whole earlier schema.
        messages.retain(|message| !message.starts_with("{oldSchema:"));
        Ok((!is_compatible).then(|| messages.join("; ")))
    }

    pub async fn register(&self, subject: &str, content: &Content) -> Result<(), ProviderError> {
        let request = self.0.request(Method::POST, &["subjects", subject, "versions"]).json(&json!(content));
        request.send().await?.json::<Registered>().map(drop)
    }

    /// A soft delete: records that carry the schemas' ids stay readable.
    pub async fn delete(&self, subject: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        match self.0.request(Method::DELETE, &["subjects", subject]).send().await {
            Err(error) if error.has_code(REFERRED_TO) => {
                Err(error.advising("delete the subjects that refer to it first"))
            }
            reply => unless(&[NO_SUBJECT, DELETED_ALREADY], reply).map(drop),
        }
    }

    /// The level that is set on the subject itself.
    pub async fn level(&self, subject: &str) -> Result<Option<String>, ProviderError> {
        let reply = self.0.request(Method::GET, &["config", subject]).send().await;
        unless(&[NO_SUBJECT, NO_LEVEL], reply)?.map_or(Ok(None), |reply| Ok(reply.json::<Config>()?.level))
    }

    /// `None` goes back to the registry's own level.
    pub async fn set_level(&self, subject: &str, level: Option<&str>) -> Result<(), ProviderError> {
        let route = ["config", subject];
        match level {
            Some(level) => {
                let request = self.0.request(Method::PUT, &route).json(&json!({ "compatibility": level }));
                request.send().await?.json::<NewLevel>().map(drop)
            }
            None => unless(&[NO_SUBJECT, NO_LEVEL], self.0.request(Method::DELETE, &route).send().await).map(drop),
        }
    }
}
