//! A collection of one of Confluent's APIs, whose objects are read as plain JSON.

use futures::future::join_all;
use reqwest::Method;
use serde_json::Value;

use super::pages::{LARGEST_PAGE, Pages};
use crate::gate::DeletePermit;
use crate::http::{Http, Reply, Request};
use crate::resource::{Cause, Live, Observation, ProviderError, Target};

pub struct Rest<'a> {
    http: &'a Http,
    path: Vec<String>,
    query: Vec<(&'static str, String)>,
    /// The JSON pointer to what names an object in its URL.
    key: &'static str,
}

/// The text at a JSON pointer. These APIs send an empty string for much that is not set.
pub fn text<'v>(object: &'v Value, pointer: &str) -> Option<&'v str> {
    object.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}

impl<'a> Rest<'a> {
    pub fn new(http: &'a Http, path: &[&str], key: &'static str) -> Self {
        Self { http, path: path.iter().map(|segment| (*segment).to_owned()).collect(), query: Vec::new(), key }
    }

    /// A parameter that says where the objects are. Reads and deletes carry it.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.query.push((name, value.to_owned()));
        self
    }

    /// A request without the parameters of `with`.
    pub fn request(&self, method: Method, name: Option<&str>) -> Request<'a> {
        self.http.request(method, &self.path.iter().map(String::as_str).chain(name).collect::<Vec<_>>())
    }

    fn placed(&self, method: Method, name: Option<&str>) -> Request<'a> {
        self.query.iter().fold(self.request(method, name), |request, (name, value)| request.query(name, value))
    }

    fn object(&self, reply: &Reply) -> Result<Value, ProviderError> {
        let object: Value = reply.json()?;
        if text(&object, self.key).is_some() { Ok(object) } else { Err(reply.unexpected("names no object")) }
    }

    /// The objects of the next page, and its link to the one after.
    async fn page(&self, pages: &mut Pages) -> Result<(Vec<Value>, Option<String>), ProviderError> {
        let request = pages.next(self.placed(Method::GET, None).query("page_size", LARGEST_PAGE))?;
        let reply = request.send().await.map_err(|error| pages.on_failure(error))?;
        let mut page: Value = reply.json()?;
        let objects = match page.get_mut("data").map(Value::take) {
            Some(Value::Array(objects)) if objects.iter().all(|object| text(object, self.key).is_some()) => objects,
            Some(Value::Null) if page["kind"].is_string() => Vec::new(),
            _ => return Err(reply.unexpected("is no list of objects")),
        };
        Ok((objects, text(&page, "/metadata/next").map(String::from)))
    }

    fn pages(&self) -> Pages {
        Pages::of(&self.path.join("/"))
    }

    /// Reads the first page only, to see whether that is allowed.
    pub async fn probe(&self) -> Result<(), ProviderError> {
        self.page(&mut self.pages()).await.map(drop)
    }

    /// Every page, or an error.
    pub async fn list(&self) -> Result<Vec<Value>, ProviderError> {
        let (mut all, mut pages) = (Vec::new(), self.pages());
        loop {
            let (objects, next) = self.page(&mut pages).await?;
            all.extend(objects.into_iter().filter(|object| pages.is_new(text(object, self.key).unwrap_or_default())));
            if !pages.go_on(next.as_deref())? {
                return Ok(all);
            }
        }
    }

    /// A 404 means absent, so ask only where the list has answered.
    async fn get(&self, name: &str) -> Result<Option<Value>, ProviderError> {
        match self.placed(Method::GET, Some(name)).send().await {
            Ok(reply) => self.object(&reply).map(Some),
            Err(error) if error.status == Some(404) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Asks for what a whole list has lacked. Confluent answers 403 for much that is gone.
    pub async fn unlisted(&self, name: &str) -> Result<Option<Value>, ProviderError> {
        self.get(name).await.or_else(|error| if error.status == Some(403) { Ok(None) } else { Err(error) })
    }

    /// Where a 403 leaves it open, the whole list decides.
    async fn find(&self, name: &str) -> Result<Option<Value>, ProviderError> {
        match self.get(name).await {
            Err(error) if error.status == Some(403) => {
                Ok(self.list().await?.into_iter().find(|object| text(object, self.key) == Some(name)))
            }
            found => found,
        }
    }

    /// For objects that their names identify. The first page answers for most, and those that it may lack are asked
    /// for by name: thousands of other people's objects then cost nothing.
    pub async fn observe_named<S: Sync>(
        &self,
        targets: &[Target<'_, S>],
        read: impl Fn(&Value, &Target<'_, S>) -> Live + Sync,
    ) -> Result<Vec<Observation>, ProviderError> {
        let names = Vec::from_iter(targets.iter().map(|target| (target.name, target.confirming)));
        let found = self.find_each(&names).await?.into_iter().zip(targets);
        Ok(found.map(|(found, target)| found.map(|object| object.map(|it| read(&it, target))).into()).collect())
    }

    /// Each name comes with whether it is to be asked for even if a whole list lacks it.
    async fn find_each(
        &self,
        names: &[(&str, bool)],
    ) -> Result<Vec<Result<Option<Value>, ProviderError>>, ProviderError> {
        let (objects, next) = self.page(&mut self.pages()).await?;
        let (objects, is_whole) = (&objects, next.is_none());
        let mut reads = Vec::new();
        for &(name, confirming) in names {
            reads.push(async move {
                match objects.iter().find(|it| text(it, self.key) == Some(name)) {
                    Some(object) => Ok(Some(object.clone())),
                    None if is_whole && !confirming => Ok(None),
                    None => self.find(name).await,
                }
            });
        }
        Ok(join_all(reads).await)
    }

    /// Sends a write that is answered with the object.
    pub async fn write(&self, request: Request<'_>) -> Result<Value, ProviderError> {
        self.object(&request.send().await?)
    }

    pub async fn create(&self, body: &Value) -> Result<Value, ProviderError> {
        self.write(self.request(Method::POST, None).json(body)).await.map_err(|error| on_conflict(error, Cause::Exists))
    }

    /// Reads the object, edits it and puts it back. The server refuses that if its version has moved meanwhile.
    pub async fn edit(&self, name: &str, edit: impl FnOnce(&mut Value) + Send) -> Result<(), ProviderError> {
        let unseen = || ProviderError::new(Cause::Busy, "it cannot be read just now");
        let mut object = self.get(name).await?.ok_or_else(unseen)?;
        object
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|key, _| key != "status" && key != "result"));
        edit(&mut object);
        let sent = self.request(Method::PUT, Some(name)).json(&object).send().await;
        let reply = sent.map_err(|error| on_conflict(error, Cause::Busy))?;
        if reply.body.trim_ascii().is_empty() { Ok(()) } else { self.object(&reply).map(drop) }
    }

    pub async fn delete(&self, name: &str, _: &DeletePermit) -> Result<(), ProviderError> {
        match self.placed(Method::DELETE, Some(name)).send().await {
            Err(error) if error.status != Some(404) => Err(error),
            _ => Ok(()),
        }
    }
}

fn on_conflict(error: ProviderError, cause: Cause) -> ProviderError {
    if error.status == Some(409) { error.because(cause) } else { error }
}
