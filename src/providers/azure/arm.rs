//! Azure Resource Manager: reads, paging, long-running operations and what its error codes mean.

use std::collections::HashSet;
use std::sync::Mutex;

use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::locks;
use super::memo::Memo;
use crate::gate::DeletePermit;
use crate::http::{Http, PageCount, Reply, Request};
use crate::resource::{Cause, Host, Progress, ProviderError};
use crate::secret::remember;
use crate::sync::locked;

pub const POSTGRES: &str = "Microsoft.DBforPostgreSQL";

/// Beyond this many objects, one list costs less than a read of each.
pub const FEW: usize = 8;

pub struct Arm {
    http: Http,
    pub subscription: String,
    /// The lists of locks, which all the deletes of a run share.
    pub locks: Memo<Vec<Value>>,
    made: Mutex<HashSet<String>>,
    deleted: Mutex<HashSet<String>>,
}

/// A place in Resource Manager.
#[derive(Clone)]
pub struct Route {
    segments: Vec<String>,
    api_version: String,
}

impl Route {
    pub fn subscription(id: &str) -> Self {
        Self { segments: vec!["subscriptions".into(), id.into()], api_version: "2023-07-01".into() }
    }

    pub fn any(path: &str, api_version: &str) -> Self {
        Self { segments: path.split('/').skip(1).map(String::from).collect(), api_version: api_version.into() }
    }

    pub fn api_version(&self) -> &str {
        &self.api_version
    }

    pub fn group(self, name: &str) -> Self {
        self.join(&["resourceGroups", name])
    }

    pub fn postgres(self) -> Self {
        self.service(POSTGRES, "2025-08-01")
    }

    pub fn service(self, name: &str, api_version: &str) -> Self {
        Self { api_version: api_version.into(), ..self.join(&["providers", name]) }
    }

    pub fn join(mut self, segments: &[&str]) -> Self {
        self.segments.extend(segments.iter().map(|segment| (*segment).to_owned()));
        self
    }

    pub fn id(&self) -> String {
        format!("/{}", self.segments.join("/"))
    }
}

/// A checkpoint: the URL to poll, under the header that gave it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Operation {
    AsyncOperation(String),
    Location(String),
}

/// What every resource's description has. A reply without it is not Azure's.
#[derive(Deserialize)]
struct Described {
    #[serde(rename = "id")]
    _id: String,
}

impl Arm {
    pub fn new(http: Http, subscription: String) -> Self {
        Self { http, subscription, locks: Memo::default(), made: Mutex::default(), deleted: Mutex::default() }
    }

    pub fn root(&self) -> Route {
        Route::subscription(&self.subscription)
    }

    pub fn note_made(&self, route: &Route) {
        locked(&self.made).insert(route.id().to_lowercase());
    }

    /// Whether this very run created it.
    pub fn has_made(&self, route: &Route) -> bool {
        locked(&self.made).contains(&route.id().to_lowercase())
    }

    /// Whether this very run deleted it.
    pub fn has_deleted(&self, id: &str) -> bool {
        locked(&self.deleted).contains(&id.to_lowercase())
    }

    fn request(&self, method: Method, route: &Route) -> Request<'_> {
        let segments: Vec<_> = route.segments.iter().map(String::as_str).collect();
        self.http.request(method, &segments).query("api-version", &route.api_version)
    }

    /// `None` only if Azure itself says that there is no such thing.
    pub async fn read(&self, route: &Route) -> Result<Option<Reply>, ProviderError> {
        match self.request(Method::GET, route).send().await {
            Err(error) if is_absence(&error) => Ok(None),
            reply => reply.map(Some).map_err(interpret),
        }
    }

    /// Reads one resource.
    pub async fn get(&self, route: &Route) -> Result<Option<Value>, ProviderError> {
        self.read(route).await?.map(|reply| reply.json::<Described>().and_then(|_| reply.json())).transpose()
    }

    pub async fn groups(&self) -> Result<Vec<Value>, ProviderError> {
        self.list(&self.root().join(&["resourceGroups"])).await
    }

    pub async fn claims(&self) -> Result<Option<Value>, ProviderError> {
        self.http.claims().await
    }

    /// Reads all pages, and fails if any of them does. The list of something that does not exist is empty.
    pub async fn list(&self, route: &Route) -> Result<Vec<Value>, ProviderError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page {
            value: Vec<Value>,
            next_link: Option<String>,
        }

        let Some(reply) = self.read(route).await? else { return Ok(Vec::new()) };
        let mut page: Page = reply.json()?;
        let mut items = page.value;
        let mut followed = HashSet::new();
        let mut pages = PageCount::default();
        while let Some(link) = page.next_link.filter(|link| !link.is_empty()) {
            pages.turn(&route.id())?;
            if !followed.insert(link.clone()) {
                return Err(ProviderError::new(
                    Cause::Unreachable,
                    format!("the pages of {} run in a circle", route.id()),
                ));
            }
            page = self.http.follow(Method::GET, &link).send().await.map_err(interpret)?.json()?;
            items.append(&mut page.value);
        }
        if items.iter().any(|item| name_of(item).is_empty()) {
            return Err(ProviderError::new(
                Cause::Unreachable,
                format!("the list of {} has an item without a name", route.id()),
            ));
        }
        Ok(items)
    }

    /// A POST that changes nothing.
    pub async fn ask(&self, route: &Route, body: &Value) -> Result<Value, ProviderError> {
        let request = self.request(Method::POST, route).reading();
        let request = if body.is_null() { request } else { request.json(body) };
        request.send().await.map_err(interpret)?.json()
    }

    /// Sends a write, and follows its operation to the end.
    pub async fn write(
        &self,
        method: Method,
        route: &Route,
        body: &Value,
        host: &dyn Host,
    ) -> Result<(), ProviderError> {
        self.write_if(method, route, body, None, Some(host)).await
    }

    /// `condition` is a header, such as `if-match`. Without a host, the operation is left to run.
    pub async fn write_if(
        &self,
        method: Method,
        route: &Route,
        body: &Value,
        condition: Option<(&'static str, &str)>,
        host: Option<&dyn Host>,
    ) -> Result<(), ProviderError> {
        let describes = matches!(method, Method::PUT | Method::PATCH);
        let mut request = self.request(method, route);
        if let Some((header, value)) = condition {
            request = request.header(header, value);
        }
        let reply = if body.is_null() { request } else { request.json(body) }.send().await.map_err(interpret)?;
        let operation = match (reply.header("azure-asyncoperation"), reply.header("location")) {
            (Some(url), _) => Operation::AsyncOperation(url.to_owned()),
            (None, Some(url)) if reply.status == 202 => Operation::Location(url.to_owned()),
            _ if describes => return reply.json::<Described>().map(drop),
            _ => return Ok(()),
        };
        let Some(host) = host else { return Ok(()) };
        host.follow(json!(operation)).await
    }

    pub async fn delete(&self, route: &Route, host: &dyn Host, permit: &DeletePermit) -> Result<(), ProviderError> {
        self.delete_if(route, None, host, permit).await
    }

    pub async fn delete_if(
        &self,
        route: &Route,
        condition: Option<(&'static str, &str)>,
        host: &dyn Host,
        _: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let was_locked = || locked(&self.deleted).iter().any(|lock| locks::binds(lock, &route.id()));
        match self.write_if(Method::DELETE, route, &Value::Null, condition, Some(host)).await {
            // A lock stays in force for a while after its own delete.
            Err(error) if error.has_code("ScopeLocked") && was_locked() => Err(error.because(Cause::Busy)),
            Err(error) if !is_absence(&error) => Err(error),
            _ => {
                locked(&self.deleted).insert(route.id().to_lowercase());
                Ok(())
            }
        }
    }

    pub async fn progress(&self, checkpoint: &Value) -> Result<Progress, ProviderError> {
        let lost = |reason: &str| {
            Progress::Failed(ProviderError::new(
                Cause::OutcomeUnknown,
                format!("the operation cannot be followed: {reason}"),
            ))
        };
        let Ok(operation) = Operation::deserialize(checkpoint) else { return Ok(lost("its record is damaged")) };
        let (Operation::AsyncOperation(url) | Operation::Location(url)) = &operation;
        // Its query may be a signature, which has to be redacted like a secret.
        url.split_once('?').filter(|(_, query)| query.contains('&')).inspect(|(_, query)| remember(query));
        let reply = match (self.http.follow(Method::GET, url).send().await, &operation) {
            (Ok(reply), _) => reply,
            (Err(error), _) if error.cause != Cause::Refused => return Err(error),
            (Err(error), Operation::Location(_)) if error.status.is_some_and(|status| status != 404) => {
                return Ok(Progress::Failed(interpret(error)));
            }
            (Err(error), _) => return Ok(lost(&error.message)),
        };
        Ok(match operation {
            Operation::Location(_) if reply.status == 202 => Progress::Running("InProgress".into()),
            Operation::Location(_) if reply.body.is_empty() => Progress::Done,
            Operation::Location(_) => reply.json::<Value>().map(|_| Progress::Done)?,
            Operation::AsyncOperation(_) => status_of(&reply.json()?),
        })
    }
}

/// A failure arrives as HTTP 200, and any status that is not final means that it still runs.
fn status_of(operation: &Value) -> Progress {
    let status = operation["status"].as_str().unwrap_or("InProgress");
    match status.to_ascii_lowercase().as_str() {
        "succeeded" => Progress::Done,
        "failed" | "canceled" | "cancelled" => {
            let code = operation["error"]["code"].as_str();
            let said: Vec<_> = code.into_iter().chain(operation["error"]["message"].as_str()).collect();
            let error =
                ProviderError::refused([&[&*format!("the operation ended as {status}")], &*said].concat().join(": "));
            Progress::Failed(interpret(ProviderError { code: code.map(String::from), ..error }))
        }
        _ => Progress::Running(status.to_owned()),
    }
}

/// Each provider has a code of its own for a child, such as AKS's `NotFound` or `LockNotFound`.
/// A wrong subscription, a wrong type and a proxy answer 404 too.
pub fn is_absence(error: &ProviderError) -> bool {
    let code = error.code.as_deref().unwrap_or_default();
    error.status == Some(404)
        && code.ends_with("NotFound")
        && !["Subscription", "Provider", "ResourceType"].iter().any(|word| code.contains(word))
}

fn interpret(error: ProviderError) -> ProviderError {
    match error.code.as_deref().unwrap_or_default() {
        "ServerIsBusy" | "ServerBusy" | "ServerIsNotReady" | "SeverBusyWithOtherOperation" => {
            error.because(Cause::Busy)
        }
        "AadAuthOperationCannotBePerformedWhenServerIsNotAccessible" => error.because(Cause::Busy),
        "SubscriptionNotFound" | "InvalidSubscriptionId" => {
            error.advising("check `subscription_id` in the connection, and that it belongs to the tenant")
        }
        "MissingSubscriptionRegistration" => {
            let mut words = error.message.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
            let provider = words.find(|word| word.starts_with("Microsoft.")).unwrap_or(POSTGRES).to_owned();
            error.advising(&format!("run `az provider register -n {}`", provider.trim_end_matches('.')))
        }
        "ScopeLocked" => error.advising("a management lock forbids it"),
        _ => error,
    }
}

/// The string at a JSON pointer. Azure leaves out, nulls and empties what is not set.
pub fn text<'v>(object: &'v Value, pointer: &str) -> Option<&'v str> {
    object.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}

pub fn name_of(object: &Value) -> &str {
    text(object, "/name").unwrap_or_default()
}
