//! Specs for what the control plane holds already, from its lists or from Terraform's state.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::CloudConnection;
use super::api_key::{self, ApiKey, CLOUD};
use super::client::{
    ACCOUNTS, BINDINGS, CLUSTERS, Collection, ControlPlane, ENVIRONMENTS, KEYS, Listing, QUOTAS, REGISTRIES,
};
use super::client_quota::{self, ClientQuota, canonical_rate};
use super::cluster::{self, KafkaCluster, canonical_availability};
use super::environment::{ConfluentEnvironment, PACKAGE};
use super::object::Object;
use super::role_binding::{RoleBinding, spec_of_binding};
use super::service_account::ServiceAccount;
use crate::resource::{
    Adoptable, Cause, ConnectionType, Conversion, Draft, Import, Instance, Live, ProviderError, Registry, Released,
    Site, TerraformState,
};

pub fn register(registry: &mut Registry) {
    registry.add_adoptable(ConfluentEnvironment);
    registry.add_adoptable(KafkaCluster);
    registry.add_adoptable(ServiceAccount);
    registry.add_adoptable(RoleBinding);
    registry.add_adoptable(ApiKey);
    registry.add_adoptable(ClientQuota);
}

/// The provider that Confluent retired called its types `confluentcloud_…`.
fn convert(
    state: &TerraformState,
    resource_type: &str,
    mut draft: impl FnMut(&Instance) -> Result<Draft, String>,
) -> Vec<Conversion> {
    state.convert_each(&[resource_type, &resource_type.replacen("confluent_", "confluentcloud_", 1)], |instance| {
        let connection_type = CloudConnection::NAME;
        let site = Site { connection_type, name: "confluent".into(), scope: None, spec: json!({}) };
        Ok((site, draft(instance)?.with_id(instance.require("id")?)))
    })
}

/// What lies in an environment is imported as `environment/id`.
fn import(resource_type: &'static str, released: &Released) -> Result<Vec<Import>, String> {
    let id = released.known_id()?;
    let id = released.outputs.get("environment").map_or(id.to_owned(), |environment| format!("{environment}/{id}"));
    Ok(vec![Import { resource_type, id }])
}

async fn all_of(cloud: &ControlPlane, listings: Vec<Listing>) -> Result<Vec<Object>, ProviderError> {
    let listed = cloud.list_each(listings).await.into_values().collect::<Result<Vec<_>, _>>()?;
    let mut objects = listed.concat();
    objects.sort_by(|a, b| a.id.cmp(&b.id));
    objects.dedup_by(|a, b| a.id == b.id);
    Ok(objects)
}

async fn in_every_environment(cloud: &ControlPlane, collection: Collection) -> Result<Vec<Object>, ProviderError> {
    let environments = cloud.list(&ENVIRONMENTS.all()).await?;
    all_of(cloud, environments.iter().map(|environment| collection.of_environment(&environment.id)).collect()).await
}

/// For a kind whose fields are its spec.
fn drafted(kind: &impl Adoptable, object: &Object, live: &Live, paths: &[&str]) -> Draft {
    let spec = paths.iter().filter_map(|path| Some((*path, kind.spell(path, live.value(path)?)?)));
    Draft::new(object.name(), spec.collect()).with_id(&object.id)
}

#[async_trait]
impl Adoptable for ConfluentEnvironment {
    async fn discover(&self, cloud: &ControlPlane, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |object: &Object| {
            let package = object.text(PACKAGE).map(str::to_lowercase);
            Draft::new(object.name(), json!({ "stream_governance": package })).with_id(&object.id)
        };
        Ok(cloud.list(&ENVIRONMENTS.all()).await?.iter().map(draft).collect())
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        convert(state, "confluent_environment", |instance| {
            let package = instance.text("stream_governance.package").map(str::to_lowercase);
            Ok(Draft::new(instance.require("display_name")?, json!({ "stream_governance": package })))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_environment", released)
    }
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

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        convert(state, "confluent_kafka_cluster", |instance| {
            let is_used = |block: &&str| instance.get(block).as_array().is_some_and(|blocks| !blocks.is_empty());
            let tier = ["basic", "standard", "enterprise", "freight", "dedicated"].into_iter().find(is_used);
            let tier = tier.ok_or("Terraform's state gives it no known type")?;
            let size = |field: &str| instance.number(&format!("{tier}.{field}")).filter(|size| *size > 0);
            let spec = json!({
                "environment": instance.require("environment.id")?,
                "type": tier,
                "cloud": instance.require("cloud")?.to_lowercase(),
                "region": instance.require("region")?,
                "availability": instance.text("availability").map(canonical_availability),
                "cku": size("cku"),
                "max_ecku": size("max_ecku"),
                "network": instance.text("network.id"),
                "byok": instance.text("byok_key.id"),
                "deletion_protection": instance.get("deletion_protection").as_bool().filter(|on| *on),
            });
            Ok(Draft::new(instance.require("display_name")?, spec))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_kafka_cluster", released)
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        let is_text = !matches!(path, "cku" | "max_ecku" | "deletion_protection");
        if is_text { Some(value.into()) } else { value.parse().ok() }
    }
}

#[async_trait]
impl Adoptable for ServiceAccount {
    async fn discover(&self, cloud: &ControlPlane, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |object: &Object| {
            Draft::new(object.name(), json!({ "description": object.text("/description") })).with_id(&object.id)
        };
        Ok(cloud.list(&ACCOUNTS.all()).await?.iter().map(draft).collect())
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        convert(state, "confluent_service_account", |instance| {
            Ok(Draft::new(instance.require("display_name")?, json!({ "description": instance.text("description") })))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_service_account", released)
    }
}

/// A binding has no name of its own.
fn binding(principal: &str, role: &str, crn: &str) -> Draft {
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
        let organization = cloud.organization().await?;
        // Confluent's own CLI asks for nested scopes with the star.
        let patterns = [organization.to_owned(), format!("{organization}/*")];
        let listings = patterns.iter().map(|pattern| BINDINGS.all().with("crn_pattern", pattern)).collect();
        let draft = |object: &Object| {
            let [principal, role, crn] =
                ["/principal", "/role_name", "/crn_pattern"].map(|pointer| object.text(pointer).unwrap_or_default());
            binding(principal, role, crn).with_id(&object.id)
        };
        Ok(all_of(cloud, listings).await?.iter().map(draft).collect())
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        convert(state, "confluent_role_binding", |instance| {
            Ok(binding(
                instance.require("principal")?,
                instance.require("role_name")?,
                instance.require("crn_pattern")?,
            ))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_role_binding", released)
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        (path == "role").then(|| value.into())
    }
}

fn key_spec(
    owner: Option<&str>,
    resource: Option<&str>,
    environment: Option<&str>,
    description: Option<&str>,
) -> Value {
    let resource = resource.filter(|id| *id != CLOUD).map(|id| json!({ "id": id, "environment": environment }));
    json!({ "owner": owner, "resource": resource, "description": description })
}

/// A key that its display name does not tell from others goes by its id.
fn name_apart<'d>(keys: impl Iterator<Item = &'d mut Draft>) {
    let mut taken = HashSet::new();
    for key in keys {
        let identity = json!([key.name, key.spec["owner"], key.spec["resource"]["id"]]).to_string();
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
            let environment = key.text("/spec/resource/environment").or_else(|| *environments.get(resource)?);
            let spec = key_spec(live.value("owner"), Some(resource), environment, live.value("description"));
            Draft::new(key.name(), spec).with_id(&key.id)
        };
        // Managing the connection's own key would let a run lock itself out.
        let mut drafts: Vec<_> = keys.iter().filter(|key| !cloud.signs_in_with(&key.id)).map(draft).collect();
        name_apart(drafts.iter_mut());
        Ok(drafts)
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        let mut conversions = convert(state, "confluent_api_key", |instance| {
            let (resource, environment) =
                (instance.text("managed_resource.id"), instance.text("managed_resource.environment.id"));
            let spec =
                key_spec(Some(instance.require("owner.id")?), resource, environment, instance.text("description"));
            let draft = Draft::new(instance.text("display_name").unwrap_or_default(), spec);
            Ok(instance.text("secret").into_iter().fold(draft, |draft, secret| draft.issuing("secret", secret)))
        });
        name_apart(conversions.iter_mut().flatten().map(|(_, draft)| draft));
        conversions
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_api_key", released)
    }
}

#[async_trait]
impl Adoptable for ClientQuota {
    async fn discover(&self, cloud: &ControlPlane, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let of_cluster = |cluster: &Object| {
            let environment = cluster.text("/spec/environment/id").unwrap_or_default();
            QUOTAS.of_environment(environment).with("spec.cluster", &cluster.id)
        };
        let listings: Vec<_> = in_every_environment(cloud, CLUSTERS).await?.iter().map(of_cluster).collect();
        let paths = ["environment", "cluster", "principals", "ingress", "egress", "description"];
        let mut drafts = Vec::new();
        for (listing, quotas) in cloud.list_each(listings).await {
            // Some types of cluster have no quotas.
            let quotas =
                quotas.or_else(|error| if error.cause == Cause::Refused { Ok(Vec::new()) } else { Err(error) })?;
            drafts
                .extend(quotas.iter().map(|quota| drafted(self, quota, &client_quota::read(quota, &listing), &paths)));
        }
        drafts.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(drafts)
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        convert(state, "confluent_kafka_client_quota", |instance| {
            let spec = json!({
                "environment": instance.require("environment.id")?,
                "cluster": instance.require("kafka_cluster.id")?,
                "principals": instance.get("principals"),
                "ingress": canonical_rate(instance.require("throughput.ingress_byte_rate")?),
                "egress": canonical_rate(instance.require("throughput.egress_byte_rate")?),
                "description": instance.text("description"),
            });
            Ok(Draft::new(instance.require("display_name")?, spec))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_kafka_client_quota", released)
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        Some(if path == "principals" { value.split(", ").collect() } else { value.into() })
    }
}
