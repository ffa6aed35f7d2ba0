//! Specs for what is in Rancher already.

mod discovery;
pub mod provisioning;

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::api::Api;
use super::binding::RancherRoleBinding;
use super::cluster::RancherCluster;
use super::credential::RancherCredential;
use super::global_binding::RancherGlobalRoleBinding;
use super::namespace::RancherNamespace;
use super::object::{is_automatic, strings};
use super::project::RancherProject;
use super::provisioned::RancherProvisionedCluster;
use super::provisioned::spec::{POOLS, in_pool};
use super::role::RancherRole;
use super::secret::RancherSecret;
use super::settings::spell;
use super::user::RancherUser;
use crate::resource::{Adoptable, Change, Draft, Live, ProviderError, Registry, Rewrite};

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(RancherCredential);
    registry.add_adoptable(RancherCluster);
    registry.add_adoptable(RancherProvisionedCluster);
    registry.add_adoptable(RancherProject);
    registry.add_adoptable(RancherNamespace);
    registry.add_adoptable(RancherSecret);
    registry.add_adoptable(RancherUser);
    registry.add_adoptable(RancherRole);
    registry.add_adoptable(RancherRoleBinding);
    registry.add_adoptable(RancherGlobalRoleBinding);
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

#[async_trait]
impl Adoptable for RancherUser {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::users(api).await
    }
}

#[async_trait]
impl Adoptable for RancherRole {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::roles(api).await
    }

    fn spell(&self, _: &str, value: &str) -> Option<Value> {
        Some(spell(value))
    }
}

#[async_trait]
impl Adoptable for RancherGlobalRoleBinding {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::global_bindings(api).await
    }
}

#[async_trait]
impl Adoptable for RancherSecret {
    const NEEDS_FURTHER_RIGHT: bool = true;

    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        provisioning::secrets(api).await
    }
}

#[async_trait]
impl Adoptable for RancherProvisionedCluster {
    const NEEDS_FURTHER_RIGHT: bool = true;

    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        provisioning::clusters(api).await
    }

    /// A pool that has gone is removed whole.
    fn rewrite(&self, _: &Self::Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let mut rewrites = Rewrite::each(live, changes, |_, value| Some(spell(value)));
        rewrites.retain(|rewrite| {
            in_pool(&rewrite.path)
                .is_none_or(|(pool, path)| path.is_empty() != live.fields.contains_key(&format!("{POOLS}.{pool}")))
        });
        rewrites
    }
}
