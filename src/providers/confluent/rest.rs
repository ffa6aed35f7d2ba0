//! A collection of one of Confluent's APIs, whose objects are read as plain JSON.

use std::collections::HashSet;

use futures::future::join_all;
use reqwest::Method;
use serde_json::Value;
use url::Url;

use crate::gate::DeletePermit;
use crate::http::{Http, PageCount, Reply, Request};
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

    /// Without the parameters.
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

    /// Its objects, and the token of the next page. Only the token is taken, so that credentials follow no URL from a reply.
    async fn page(&self, token: Option<&str>) -> Result<(Vec<Value>, Option<String>), ProviderError> {
        let request = self.placed(Method::GET, None).query("page_size", "100");
        let reply = token.into_iter().fold(request, |request, token| request.query("page_token", token)).send().await?;
        let mut page: Value = reply.json()?;
        let objects = match page.get_mut("data").map(Value::take) {
            Some(Value::Array(objects)) if objects.iter().all(|object| text(object, self.key).is_some()) => objects,
            Some(Value::Null) if page["kind"].is_string() => Vec::new(),
            _ => return Err(reply.unexpected("is no list of objects")),
        };
        let Some(next) = text(&page, "/metadata/next") else { return Ok((objects, None)) };
        let token = Url::parse(next).ok().and_then(|next| {
            next.query_pairs().find(|(name, _)| name == "page_token").map(|(_, token)| token.into_owned())
        });
        Ok((objects, Some(token.ok_or_else(|| reply.unexpected("leads to no further page"))?)))
    }

    /// Reads the first page only, to see whether that is allowed.
    pub async fn probe(&self) -> Result<(), ProviderError> {
        self.page(None).await.map(drop)
    }

    /// Every page, or an error.
    pub async fn list(&self) -> Result<Vec<Value>, ProviderError> {
        let (mut all, mut names, mut pages) = (Vec::new(), HashSet::new(), PageCount::default());
        let (mut token, listed) = (None::<String>, self.path.join("/"));
        loop {
            pages.turn(&listed)?;
            let (objects, next) = self.page(token.as_deref()).await.map_err(|error| pages.on_failure(error))?;
            all.extend(objects.into_iter().filter(|object| names.insert(text(object, self.key).map(String::from))));
            match next {
                None => return Ok(all),
                next if next == token => {
                    return Err(ProviderError::new(
                        Cause::Unreachable,
                        format!("the list of /{listed} repeats a page"),
                    ));
                }
                next => token = next,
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
        let (objects, next) = self.page(None).await?;
        let observe =
            async |target: &Target<'_, S>| match objects.iter().find(|it| text(it, self.key) == Some(target.name)) {
                Some(object) => Ok(Some(read(object, target))),
                None if next.is_none() && !target.confirming => Ok(None),
                None => Ok(self.find(target.name).await?.map(|object| read(&object, target))),
            };
        let reads: Vec<Result<_, ProviderError>> = join_all(targets.iter().map(observe).collect::<Vec<_>>()).await;
        Ok(reads.into_iter().map(Observation::from).collect())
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
