//! Specs for what the control plane holds already.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::api_key::{self, ApiKey, CLOUD};
use super::client::{BINDINGS, CLUSTERS, Collection, ControlPlane, ENVIRONMENTS, KEYS, Listing, REGISTRIES};
use super::cluster::{self, KafkaCluster};
use super::object::Object;
use super::role_binding::{RoleBinding, spec_of_binding};
use crate::resource::{Adoptable, Draft, Live, ProviderError};

async fn all_of(cloud: &ControlPlane, listings: Vec<Listing>) -> Result<Vec<Object>, ProviderError> {
    let listed = cloud.list_each(listings).await.into_values().collect::<Result<Vec<_>, _>>()?;
    let mut objects = listed.concat();
    objects.sort_by(|a, b| a.id.cmp(&b.id));
    objects.dedup_by(|a, b| a.id == b.id);
    Ok(objects)
}

pub async fn in_every_environment(cloud: &ControlPlane, collection: Collection) -> Result<Vec<Object>, ProviderError> {
    let environments = cloud.list(&ENVIRONMENTS.all()).await?;
    all_of(cloud, environments.iter().map(|environment| collection.of_environment(&environment.id)).collect()).await
}

pub async fn every_binding(cloud: &ControlPlane) -> Result<Vec<Object>, ProviderError> {
    let organization = cloud.organization().await?;
    // Confluent's own CLI asks for nested scopes with the star.
    let patterns = [organization.to_owned(), format!("{organization}/*")];
    let listings = patterns.iter().map(|pattern| BINDINGS.all().with("crn_pattern", pattern)).collect();
    all_of(cloud, listings).await
}

/// For a kind whose fields are its spec.
fn drafted(kind: &impl Adoptable, object: &Object, live: &Live, paths: &[&str]) -> Draft {
    let spec = paths.iter().filter_map(|path| Some((*path, kind.spell(path, live.value(path)?)?)));
    Draft::new(object.name(), spec.collect()).with_id(&object.id)
}

#[async_trait]
impl Adoptable for KafkaCluster {
    async fn discover(&self, cloud: &ControlPlane, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |object: &Object| {
            let live = cluster::read(object, &CLUSTERS.all());
            let mut paths = vec!["environment", "type", "cloud", "region", "availability", "network", "byok"];
            paths.push(if live.value("type") == Some("dedicated") { "cku" } else { "max_ecku" });
            paths.extend(Some("deletion_protection").filter(|path| live.value(path) == Some("true")));
            drafted(self, object, &live, &paths)
        };
        Ok(in_every_environment(cloud, CLUSTERS).await?.iter().map(draft).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        let is_text = !matches!(path, "cku" | "max_ecku" | "deletion_protection");
        if is_text { Some(value.into()) } else { value.parse().ok() }
    }
}

/// A binding has no name of its own.
pub fn binding(principal: &str, role: &str, crn: &str) -> Draft {
    let (holder, place) =
        (principal.rsplit(':').next().unwrap_or_default(), crn.rsplit('/').next().unwrap_or_default());
    let place =
        if place.starts_with("organization=") { "organization" } else { place.rsplit('=').next().unwrap_or_default() };
    let words = format!("{holder} {role} {place}");
    let words = words.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Draft::new(words.collect::<Vec<_>>().join("-"), spec_of_binding(principal, role, crn))
}

#[async_trait]
impl Adoptable for RoleBinding {
    const MENTIONS: &'static [&'static str] = &["principal", "crn"];

    async fn discover(&self, cloud: &ControlPlane, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |object: &Object| {
            let [principal, role, crn] =
                ["/principal", "/role_name", "/crn_pattern"].map(|pointer| object.text(pointer).unwrap_or_default());
            binding(principal, role, crn).with_id(&object.id)
        };
        Ok(every_binding(cloud).await?.iter().map(draft).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        (path == "role").then(|| value.into())
    }
}

pub fn key_spec(
    owner: Option<&str>,
    resource: Option<&str>,
    environment: Option<&str>,
    description: Option<&str>,
) -> Value {
    let resource = resource.filter(|id| *id != CLOUD).map(|id| json!({ "id": id, "environment": environment }));
    json!({ "owner": owner, "resource": resource, "description": description })
}

/// A key that its display name does not tell from others goes by its id.
pub fn name_apart<'d>(keys: impl Iterator<Item = &'d mut Draft>) {
    let mut taken = HashSet::new();
    for key in keys {
        let identity = json!([key.name, key.spec["owner"], key.spec["resource"]]).to_string();
        if key.name.trim().is_empty() || !taken.insert(identity) {
            key.name = key.id.clone().unwrap_or_default();
        }
    }
}

#[async_trait]
impl Adoptable for ApiKey {
    async fn discover(&self, cloud: &ControlPlane, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let every_key = KEYS.all();
        let (keys, clusters, registries) = tokio::try_join!(
            cloud.list(&every_key),
            in_every_environment(cloud, CLUSTERS),
            in_every_environment(cloud, REGISTRIES)
        )?;
        let environments: HashMap<_, _> = clusters
            .iter()
            .chain(&registries)
            .map(|held| (held.id.as_str(), held.text("/spec/environment/id")))
            .collect();
        let draft = |key: &Object| {
            let live = api_key::read(key, &every_key);
            let resource = live.value("resource.id").unwrap_or(CLOUD);
            let environment = live.value("resource.environment").or_else(|| key.text("/spec/resource/environment"));
            let environment = environment.or_else(|| *environments.get(resource)?);
            let spec = key_spec(live.value("owner"), Some(resource), environment, live.value("description"));
            Draft::new(key.name(), spec).with_id(&key.id)
        };
        // Managing the connection's own key would let a run lock itself out.
        let mut drafts: Vec<_> = keys.iter().filter(|key| !cloud.signs_in_with(&key.id)).map(draft).collect();
        name_apart(drafts.iter_mut());
        Ok(drafts)
    }
}
