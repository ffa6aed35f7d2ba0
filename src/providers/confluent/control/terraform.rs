//! The control plane's objects in the state of Confluent's Terraform provider.

use serde_json::json;

use super::CloudConnection;
use super::adopt::{binding, key_spec, name_apart};
use super::api_key::ApiKey;
use super::client_quota::{ClientQuota, canonical_rate};
use super::cluster::{KafkaCluster, canonical_availability};
use super::environment::ConfluentEnvironment;
use super::role_binding::RoleBinding;
use super::service_account::ServiceAccount;
use crate::resource::{
    ConnectionType, Conversion, Convertible, Draft, Import, Instance, Released, Site, TerraformState,
};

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

impl Convertible for ConfluentEnvironment {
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

impl Convertible for KafkaCluster {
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
}

impl Convertible for ServiceAccount {
    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        convert(state, "confluent_service_account", |instance| {
            Ok(Draft::new(instance.require("display_name")?, json!({ "description": instance.text("description") })))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_service_account", released)
    }
}

impl Convertible for RoleBinding {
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
}

impl Convertible for ApiKey {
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

impl Convertible for ClientQuota {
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
}
