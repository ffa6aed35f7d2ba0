//! The registry's routes for subjects and their versions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Mutex;

use reqwest::Method;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::subject;
use crate::gate::DeletePermit;
use crate::http::{Http, PageCount, Reply, Request};
use crate::resource::ProviderError;

const PAGE_SIZE: usize = 1000;
/// As a prefix, it lists the subjects of all contexts.
const ALL_CONTEXTS: &str = ":*:";

pub const NO_SUBJECT: &str = "40401";
pub const NO_VERSION: &str = "40402";
const NO_SCHEMA: &str = "40403";
const DELETED_ALREADY: &str = "40404";
const VERSION_DELETED_ALREADY: &str = "40406";
const INVALID_SCHEMA: &str = "42201";
pub const REFERRED_TO: &str = "42206";

pub struct SchemaRegistry {
    pub(super) http: Http,
    /// By subject, the level that this run took out from among other settings.
    pub(super) cleared: Mutex<HashMap<String, String>>,
    /// The subjects whose level some document declares.
    pub(super) declared_levels: Mutex<HashSet<String>>,
    /// Every version that refers to another, listed when a delete first needs their names.
    pub(super) referring: OnceCell<Vec<Version>>,
}

/// What makes one schema another.
#[derive(Clone, Serialize, Deserialize)]
pub struct Content {
    pub schema: String,
    #[serde(rename = "schemaType", default = "avro", deserialize_with = "format")]
    pub format: String,
    #[serde(default, deserialize_with = "nullable")]
    pub references: Vec<Reference>,
}

fn avro() -> String {
    "AVRO".into()
}

fn format<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    Ok(Option::deserialize(value)?.unwrap_or_else(avro))
}

/// Karapace sends null where Confluent's registry leaves a field out.
pub fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(value: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(value)?.unwrap_or_default())
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reference {
    pub name: String,
    pub subject: String,
    /// Others may register -1, for the latest.
    pub version: i64,
}

/// What a version may carry besides its schema. A new version inherits each part that it is not sent with.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Contract {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Value>,
    #[serde(rename = "ruleSet", skip_serializing_if = "Option::is_none")]
    pub rules: Option<Value>,
}

#[derive(Clone, Deserialize)]
pub struct Version {
    pub subject: String,
    pub version: u32,
    pub id: u64,
    #[serde(flatten)]
    pub content: Content,
    #[serde(flatten)]
    pub contract: Contract,
}

#[derive(Serialize)]
pub struct Candidate<'a> {
    #[serde(flatten)]
    pub content: &'a Content,
    #[serde(flatten)]
    pub contract: &'a Contract,
}

pub enum Objection {
    Invalid(String),
    Incompatible(String),
}

/// The reply is read only to be sure that it is the registry's.
#[derive(Deserialize)]
struct Registered {
    #[serde(rename = "id")]
    _id: u64,
}

#[derive(Deserialize)]
struct Compatibility {
    is_compatible: bool,
    #[serde(default, deserialize_with = "nullable")]
    messages: Vec<String>,
}

/// A bare 404 is an unknown route, so only the registry's own codes mean that something is not there.
pub fn unless<T>(codes: &[&str], result: Result<T, ProviderError>) -> Result<Option<T>, ProviderError> {
    match result {
        Err(error) if codes.iter().any(|code| error.has_code(code)) => Ok(None),
        Err(error) if error.status == Some(404) => Err(error.advising("check the connection's `endpoint`")),
        result => result.map(Some),
    }
}

/// Other makers' registries serve only some of Confluent's routes.
pub fn lacks_route(error: &ProviderError) -> bool {
    matches!(error.status, Some(404 | 405)) && error.code.as_deref().is_none_or(|code| code.len() == 3)
}

/// A registry that lacks the route has nothing to give.
pub fn unless_unserved<T: Default>(read: Result<T, ProviderError>) -> Result<T, ProviderError> {
    read.or_else(|error| if lacks_route(&error) { Ok(T::default()) } else { Err(error) })
}

/// For a write that is answered without a body, which tells the registry's reply from a proxy's.
pub fn require_empty(reply: &Reply) -> Result<(), ProviderError> {
    if reply.body.trim_ascii().is_empty() { Ok(()) } else { Err(reply.unexpected("should be empty")) }
}

impl SchemaRegistry {
    pub fn new(http: Http) -> Self {
        Self { http, cleared: Mutex::default(), declared_levels: Mutex::default(), referring: OnceCell::new() }
    }

    /// A request about the `config` or the `mode` of a subject, a context or the registry.
    pub(super) fn about(&self, method: Method, what: &str, place: &str) -> Request<'_> {
        let route = [what, place];
        self.http.request(method, if place == subject::REGISTRY { &route[..1] } else { &route })
    }

    /// Such as `.staging`. The default one is `.`.
    pub async fn contexts(&self) -> Result<Vec<String>, ProviderError> {
        unless_unserved(self.http.request(Method::GET, &["contexts"]).send().await.and_then(|reply| reply.json()))
    }

    /// The reply may be about another subject: an alias's target, or a namesake in another context.
    pub async fn latest(&self, subject: &str) -> Result<Option<Version>, ProviderError> {
        let reply = self.http.request(Method::GET, &["subjects", subject, "versions", "latest"]).send().await;
        unless(&[NO_SUBJECT, NO_VERSION], reply)?.map(|reply| reply.json()).transpose()
    }

    /// The numbers of the subject's versions, from the oldest.
    pub async fn numbers(&self, subject: &str, with_deleted: bool) -> Result<Vec<u32>, ProviderError> {
        let request = self.http.request(Method::GET, &["subjects", subject, "versions"]);
        let reply = request.query("deleted", &with_deleted.to_string()).send().await;
        let mut numbers: Vec<_> = unless(&[NO_SUBJECT], reply)?.map_or(Ok(Vec::new()), |reply| reply.json())?;
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// Of every context, where the registry has those.
    pub async fn subjects(&self) -> Result<Vec<String>, ProviderError> {
        unless(&[], self.http.request(Method::GET, &["subjects"]).send().await)?.map_or(Ok(Vec::new()), |it| it.json())
    }

    /// The latest version of every subject, by its name.
    pub async fn all_latest(&self, all_contexts: bool) -> Result<BTreeMap<String, Version>, ProviderError> {
        let versions = self.versions(all_contexts, true).await?;
        Ok(versions.into_iter().map(|version| (version.subject.clone(), version)).collect())
    }

    pub async fn versions(&self, all_contexts: bool, latest_only: bool) -> Result<Vec<Version>, ProviderError> {
        let versions = self.list(all_contexts.then_some(ALL_CONTEXTS), latest_only).await?;
        // A registry without contexts may take the wildcard for a plain prefix.
        if versions.is_empty() && all_contexts { self.list(None, latest_only).await } else { Ok(versions) }
    }

    async fn list(&self, prefix: Option<&str>, latest_only: bool) -> Result<Vec<Version>, ProviderError> {
        let mut all = BTreeMap::new();
        let mut pages = PageCount::default();
        // A server may cap a page below the limit, or ignore the offset.
        loop {
            pages.turn("schemas")?;
            let known = all.len();
            let request = self.http.request(Method::GET, &["schemas"]).query("latestOnly", &latest_only.to_string());
            let request = prefix.iter().fold(request, |request, prefix| request.query("subjectPrefix", prefix));
            let request = request.query("offset", &known.to_string()).query("limit", &PAGE_SIZE.to_string());
            let page: Vec<Version> = request.send().await?.json()?;
            // A subject that gains a version between two pages is still one row.
            let place = |row: &Version| (row.subject.clone(), (!latest_only).then_some(row.version));
            all.extend(page.into_iter().map(|row| (place(&row), row)));
            if all.len() == known {
                return Ok(all.into_values().collect());
            }
        }
    }

    /// The version of this very subject that the registry takes the candidate for.
    pub async fn look_up(
        &self,
        subject: &str,
        candidate: &Candidate<'_>,
        normalize: bool,
    ) -> Result<Option<Version>, ProviderError> {
        let request = self.http.request(Method::POST, &["subjects", subject]);
        let reply = request.query("normalize", &normalize.to_string()).json(&json!(candidate)).reading().send().await;
        let reply = unless(&[NO_SUBJECT, NO_VERSION, NO_SCHEMA, INVALID_SCHEMA], reply)?;
        let found: Option<Version> = reply.map(|reply| reply.json()).transpose()?;
        // Without a match there, the registry tries the name in every other context.
        Ok(found.filter(|found| subject::canonical(&found.subject) == subject))
    }

    pub async fn objection(
        &self,
        subject: &str,
        candidate: &Candidate<'_>,
    ) -> Result<Option<Objection>, ProviderError> {
        let ask = |version: &[&str]| {
            let route = [&["compatibility", "subjects", subject, "versions"], version].concat();
            self.http.request(Method::POST, &route).query("verbose", "true").json(&json!(candidate)).reading().send()
        };
        let reply = match ask(&[]).await {
            // Karapace has only this route, on which it heeds a transitive level.
            Err(error) if lacks_route(&error) => ask(&["latest"]).await,
            reply => reply,
        };
        let reply = match unless(&[NO_SUBJECT, NO_VERSION], reply) {
            Err(error) if error.has_code(INVALID_SCHEMA) => return Ok(Some(Objection::Invalid(error.message))),
            reply => reply?,
        };
        let Some(reply) = reply else { return Ok(None) };
        let Compatibility { is_compatible, mut messages } = reply.json()?;
        // One message quotes the whole earlier schema.
        messages.retain(|message| !message.starts_with("{oldSchema:"));
        let reason = messages.join("; ");
        Ok((!is_compatible).then(|| match reason.strip_prefix("Invalid schema") {
            // The details follow a copy of the request.
            Some(rest) => Objection::Invalid(rest.rsplit_once("details: ").map_or(&*reason, |it| it.1).to_owned()),
            None => Objection::Incompatible(reason),
        }))
    }

    /// A schema that an earlier version has stays where it is, unless it is registered `again`.
    pub async fn register(&self, subject: &str, candidate: &Candidate<'_>, again: bool) -> Result<(), ProviderError> {
        let mut body = json!(candidate);
        if again {
            body["version"] = json!(-1);
        }
        let request = self.http.request(Method::POST, &["subjects", subject, "versions"]).json(&body);
        request.send().await?.json::<Registered>().map(drop)
    }

    /// A soft delete: records that carry the schemas' ids stay readable.
    pub async fn delete(&self, subject: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        let reply = self.http.request(Method::DELETE, &["subjects", subject]).send().await;
        unless(&[NO_SUBJECT, DELETED_ALREADY], reply)?.map_or(Ok(()), |reply| reply.json::<Vec<u32>>().map(drop))
    }

    /// Only what has been deleted softly can be deleted for good.
    pub async fn erase(&self, subject: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        let reply = self.http.request(Method::DELETE, &["subjects", subject]).query("permanent", "true").send().await;
        unless(&[NO_SUBJECT], reply)?.map_or(Ok(()), |reply| reply.json::<Vec<u32>>().map(drop))
    }

    pub async fn delete_version(&self, subject: &str, number: u32, _: &DeletePermit) -> Result<(), ProviderError> {
        let request = self.http.request(Method::DELETE, &["subjects", subject, "versions", &number.to_string()]);
        let reply = unless(&[NO_SUBJECT, NO_VERSION, VERSION_DELETED_ALREADY], request.send().await)?;
        reply.map_or(Ok(()), |reply| reply.json::<u32>().map(drop))
    }
}
