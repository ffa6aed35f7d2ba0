//! Specs for what is in Rancher already, from the server or from Terraform's state.

mod discovery;
mod terraform;

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::api::Api;
use super::binding::{RancherRoleBinding, context};
use super::cluster::RancherCluster;
use super::credential::{CLOUDS, RancherCredential};
use super::namespace::RancherNamespace;
use super::object::{MARKER_LABEL, strings};
use super::project::RancherProject;
use crate::resource::{Adoptable, Conversion, Draft, Import, ProviderError, Registry, Released, TerraformState};

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(RancherCredential);
    registry.add_adoptable(RancherCluster);
    registry.add_adoptable(RancherProject);
    registry.add_adoptable(RancherNamespace);
    registry.add_adoptable(RancherRoleBinding);
}

/// The start of a spec, without the labels and annotations that programs add.
fn metadata(description: &Value, labels: &Value, annotations: &Value) -> Value {
    let own = |map| {
        let is_added = |key: &str| {
            ["cattle.io", "rancher.io/", "kubectl.kubernetes.io/"].iter().any(|domain| key.contains(domain))
                || [MARKER_LABEL, "kubernetes.io/metadata.name"].contains(&key)
        };
        strings(map).filter(|(key, _)| !is_added(key)).collect::<Value>()
    };
    let description = description.as_str().filter(|text| !text.is_empty());
    json!({ "description": description, "labels": own(labels), "annotations": own(annotations) })
}

/// A zonal GKE cluster may name its region as well.
fn keep_one_place(spec: &mut Value) {
    if spec["gke"]["zone"].is_string() {
        spec["gke"]["region"] = Value::Null;
    }
}

/// An outside principal says more than the id that Rancher gave it.
fn subject<'a>(id: Option<&'a str>, principal: Option<&'a str>) -> Option<&'a str> {
    principal.filter(|principal| !principal.starts_with("local://")).or(id).or(principal)
}

#[async_trait]
impl Adoptable for RancherCredential {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::credentials(api).await
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        terraform::convert(state, &[terraform::CREDENTIAL], terraform::credential)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let mut drivers = CLOUDS.iter().zip(terraform::DRIVERS);
        let found =
            drivers.find(|(cloud, _)| released.applied.keys().any(|path| path.split('.').next() == Some(cloud.path)));
        let (_, (driver, _)) = found.ok_or("its record does not say which cloud it is for")?;
        Ok(vec![Import { resource_type: terraform::CREDENTIAL, id: format!("{}.{driver}", released.known_id()?) }])
    }
}

#[async_trait]
impl Adoptable for RancherCluster {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::clusters(api).await
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        terraform::convert(state, &[terraform::CLUSTER], terraform::cluster)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import { resource_type: terraform::CLUSTER, id: released.known_id()?.to_owned() }])
    }
}

#[async_trait]
impl Adoptable for RancherProject {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::projects(api).await
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        terraform::convert(state, &[terraform::PROJECT], terraform::project)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import { resource_type: terraform::PROJECT, id: released.known_id()?.to_owned() }])
    }
}

#[async_trait]
impl Adoptable for RancherNamespace {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::namespaces(api).await
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        terraform::convert(state, &[terraform::NAMESPACE], terraform::namespace)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let project = released
            .applied
            .get("project")
            .and_then(Option::as_ref)
            .ok_or("its record does not say which project it is in")?;
        Ok(vec![Import { resource_type: terraform::NAMESPACE, id: format!("{project}.{}", released.name) }])
    }
}

#[async_trait]
impl Adoptable for RancherRoleBinding {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        discovery::bindings(api).await
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        terraform::convert(state, &terraform::BINDINGS, terraform::binding)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let resource_type = terraform::BINDINGS[usize::from(context(released.key).0 == "project")];
        Ok(vec![Import { resource_type, id: released.known_id()?.to_owned() }])
    }
}
