//! Objects in the Kubernetes API of a cluster, through Rancher's proxy.

use std::collections::BTreeMap;

use futures::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::api::{Api, FEW};
use super::json::text_at;
use super::object::Object;
use crate::gate::DeletePermit;
use crate::http::{Reply, Request};
use crate::resource::{Cause, Created, Live, ProviderError};

/// The cluster that Rancher itself runs on.
pub const LOCAL: &str = "local";

pub type Found = Result<Option<Value>, ProviderError>;

/// The objects of one type in one namespace.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(Vec<String>);

impl Place {
    pub fn new(cluster: &str, api_version: &str, namespace: &str, plural: &str) -> Self {
        let root = if api_version.contains('/') { "apis" } else { "api" };
        let route = ["k8s", "clusters", cluster, root].into_iter().chain(api_version.split('/'));
        Self(route.chain(["namespaces", namespace, plural]).map(String::from).collect())
    }

    fn request<'a>(&self, api: &'a Api, method: Method, name: Option<&str>) -> Request<'a> {
        api.request_to(method, &self.0.iter().map(String::as_str).chain(name).collect::<Vec<_>>())
    }

    /// A create, or an update if the object has been read. Unless told to be strict, the server drops unknown fields.
    fn writing<'a>(&self, api: &'a Api, object: &Value) -> Request<'a> {
        let request = match uid(object) {
            "" => self.request(api, Method::POST, None),
            _ => self.request(api, Method::PUT, Some(name(object))),
        };
        request.query("fieldValidation", "Strict").json(object)
    }

    pub async fn get(&self, api: &Api, name: &str) -> Found {
        match api.send(self.request(api, Method::GET, Some(name))).await {
            Err(error) if is_not_found(&error) => Ok(None),
            reply => object_in(&reply?).map(Some),
        }
    }

    pub async fn list(&self, api: &Api) -> Result<Vec<Value>, ProviderError> {
        items_in(&api.send(self.request(api, Method::GET, None)).await?)
    }

    /// The object as it is now, if it is still the one that was planned for.
    pub async fn current(&self, api: &Api, name: &str, live: &Live) -> Result<Value, ProviderError> {
        let current = self.get(api, name).await?.filter(|object| Some(uid(object)) == live.id.as_deref());
        current.ok_or_else(|| ProviderError::outdated("it has vanished since the plan was made"))
    }

    pub async fn create(&self, api: &Api, object: &Value) -> Result<Value, ProviderError> {
        match api.write(self.writing(api, object)).await {
            Err(error) if error.status == Some(409) => Err(error.because(Cause::Exists)),
            reply => object_in(&reply?),
        }
    }

    /// It is `Busy` if the object has been written since it was read.
    pub async fn replace(&self, api: &Api, object: &Value) -> Result<(), ProviderError> {
        match api.write(self.writing(api, object)).await {
            Err(error) if error.status == Some(409) => Err(error.because(Cause::Busy)),
            reply => object_in(&reply?).map(drop),
        }
    }

    /// Has the server and its webhooks check a create or an update, and store nothing.
    pub async fn dry_run(&self, api: &Api, object: &Value) -> Result<(), ProviderError> {
        match api.send(self.writing(api, object).query("dryRun", "All").reading()).await {
            Err(error) if error.status != Some(409) => Err(error),
            _ => Ok(()),
        }
    }

    /// The server refuses if another object has the name by now.
    pub async fn delete(&self, api: &Api, name: &str, live: &Live, _: &DeletePermit) -> Result<(), ProviderError> {
        if live.going {
            return Ok(());
        }
        let options = json!({ "apiVersion": "v1", "kind": "DeleteOptions", "preconditions": { "uid": live.id } });
        match api.write(self.request(api, Method::DELETE, Some(name)).json(&options)).await {
            Err(error) if !is_not_found(&error) => Err(error),
            _ => Ok(()),
        }
    }

    async fn find(&self, api: &Api, names: &[&str]) -> Vec<Found> {
        if names.len() <= FEW {
            return join_all(names.iter().map(|name| self.get(api, name)).collect::<Vec<_>>()).await;
        }
        match self.list(api).await {
            Ok(items) => {
                let by_name: BTreeMap<_, _> = items.iter().map(|item| (name(item), item)).collect();
                names.iter().map(|name| Ok(by_name.get(name).copied().cloned())).collect()
            }
            Err(error) => vec![Err(error); names.len()],
        }
    }
}

/// One answer for each, in order, from one list for each place that has more than a few of them.
pub async fn find(api: &Api, wanted: &[(Place, &str)]) -> Vec<Found> {
    let mut places: BTreeMap<&Place, (Vec<usize>, Vec<&str>)> = BTreeMap::new();
    for (at, (place, name)) in wanted.iter().enumerate() {
        let (positions, names) = places.entry(place).or_default();
        positions.push(at);
        names.push(name);
    }
    let reads: Vec<_> = places.iter().map(|(place, (_, names))| place.find(api, names)).collect();
    let answers = join_all(reads).await.into_iter().flatten();
    let positions = places.values().flat_map(|(positions, _)| positions);
    positions.zip(answers).collect::<BTreeMap<_, _>>().into_values().collect()
}

pub fn items_in(reply: &Reply) -> Result<Vec<Value>, ProviderError> {
    match reply.json::<Value>()?.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => Ok(items),
        Some(Value::Null) => Ok(Vec::new()),
        _ => Err(reply.unexpected("is not a list")),
    }
}

fn object_in(reply: &Reply) -> Result<Value, ProviderError> {
    let object = Some(reply.json::<Value>()?).filter(|object| !uid(object).is_empty());
    object.ok_or_else(|| reply.unexpected("is not a Kubernetes object"))
}

/// A proxy's 404 names no object, nor does the one for a type that the server lacks.
fn is_not_found(error: &ProviderError) -> bool {
    error.status == Some(404) && error.has_code("404") && error.message.contains("\" not found")
}

pub fn name(object: &Value) -> &str {
    text_at(object, "metadata.name")
}

pub fn namespace(object: &Value) -> &str {
    text_at(object, "metadata.namespace")
}

pub fn uid(object: &Value) -> &str {
    text_at(object, "metadata.uid")
}

pub fn is_going(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub fn made(object: &Value) -> Created {
    Created { id: Some(uid(object).to_owned()), ..Created::default() }
}

/// With its name, labels and annotations.
pub fn to_live(object: &Value) -> Live {
    Live { going: is_going(object), ..Object::new(uid(object), &object["metadata"]).to_live() }
}
