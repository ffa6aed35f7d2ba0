//! Specs for what is in Rancher already.

mod discovery;

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::api::Api;
use super::binding::RancherRoleBinding;
use super::cluster::RancherCluster;
use super::credential::RancherCredential;
use super::namespace::RancherNamespace;
use super::object::{is_automatic, strings};
use super::project::RancherProject;
use crate::resource::{Adoptable, Draft, ProviderError, Registry};

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(RancherCredential);
    registry.add_adoptable(RancherCluster);
    registry.add_adoptable(RancherProject);
    registry.add_adoptable(RancherNamespace);
    registry.add_adoptable(RancherRoleBinding);
}

/// The start of a spec, without the labels and annotations that programs add.
pub fn metadata(description: &Value, labels: &Value, annotations: &Value) -> Value {
    let own = |map| strings(map).filter(|(key, _)| !is_automatic(key)).collect::<Value>();
    let description = description.as_str().filter(|text| !text.is_empty());
    json!({ "description": description, "labels": own(labels), "annotations": own(annotations) })
}

/// A zonal GKE cluster may name its region as well.
pub fn keep_one_place(spec: &mut Value) {
    if spec["gke"]["zone"].is_string() {
        spec["gke"]["region"] = Value::Null;
    }
}

/// An outside principal says more than the id that Rancher gave it.
pub fn subject<'a>(id: Option<&'a str>, principal: Option<&'a str>) -> Option<&'a str> {
    principal.filter(|principal| !principal.starts_with("local://")).or(id).or(principal)
}

#[async_trait]
impl Adoptable for RancherCredential {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::credentials(api).await
    }
}

#[async_trait]
impl Adoptable for RancherCluster {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::clusters(api).await
    }
}

#[async_trait]
impl Adoptable for RancherProject {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::projects(api).await
    }
}

#[async_trait]
impl Adoptable for RancherNamespace {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::namespaces(api).await
    }
}

#[async_trait]
impl Adoptable for RancherRoleBinding {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::bindings(api).await
    }
}
