//! The control plane's objects in the state of Confluent's Terraform provider. The provider that it
//! retired called its types `confluentcloud_…`.

use serde_json::{Value, json};

use super::adopt::{binding, key_spec, name_apart};
use super::api_key::ApiKey;
use super::cluster::{KafkaCluster, canonical_availability};
use super::role_binding::RoleBinding;
use crate::providers::kafka::terraform::confluent::{Places, registry};
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Origin, Released, TerraformType, Unsupported,
};

fn convert(instances: &Instances, draft: impl Fn(&Instance, &Places) -> Result<Draft, String>) -> Vec<Conversion> {
    let places = Places::of(instances.state);
    instances.convert_each(|instance| {
        let mut draft = draft(instance, &places)?.with_id(instance.require("id")?);
        draft.never_waits = instance.is_on("disable_wait_for_ready");
        Ok((places.cloud(instance), draft))
    })
}

/// A reference where the field holds a registry's id, since a registry has no document to name.
fn refer_to_registry(spec: &mut Value, pointer: &str) {
    if let Some(field) = spec.pointer_mut(pointer)
        && let Some(id) = field.as_str().filter(|id| id.starts_with("lsrc-"))
    {
        *field = registry(id).into();
    }
}

/// What lies in an environment is imported as `environment/id`.
fn import(resource_type: &'static str, released: &Released) -> Result<Vec<Import>, String> {
    let id = released.known_id()?;
    let id = released.outputs.get("environment").map_or(id.to_owned(), |environment| format!("{environment}/{id}"));
    Ok(vec![Import::new(resource_type, id)])
}

impl Convertible for KafkaCluster {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["confluent_kafka_cluster", "confluentcloud_kafka_cluster"],
        carried: &[
            "id",
            "display_name",
            "availability",
            "cloud",
            "region",
            "environment.id",
            "network.id",
            "byok_key.id",
            "deletion_protection",
            "dedicated.cku",
            "*.max_ecku",
        ],
        computed: &[
            "api_version",
            "kind",
            "bootstrap_endpoint",
            "rest_endpoint",
            "http_endpoint",
            "rbac_crn",
            "endpoints",
            "*.zones",
        ],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::vital(&["dedicated.encryption_key"]).when(|cluster, _| {
                cluster.text("dedicated.encryption_key").is_some() && cluster.text("byok_key.id").is_none()
            }),
        ],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, |instance, places| {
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
                "deletion_protection": instance.is_on("deletion_protection").then_some(true),
            });
            let servers = instance.text("bootstrap_endpoint").and_then(|address| address.rsplit("://").next());
            let own = [("rest_endpoint", instance.text("rest_endpoint")), ("bootstrap_servers", servers)];
            let outputs = own.into_iter().chain(places.registry_outputs(instance.require("environment.id")?));
            Ok(Draft {
                label: places.cluster_name(instance.require("id")?),
                outputs: outputs.filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).collect(),
                ..Draft::new(instance.require("display_name")?, spec)
            })
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_kafka_cluster", released)
    }
}

impl Convertible for RoleBinding {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["confluent_role_binding", "confluentcloud_role_binding"],
        carried: &["id", "principal", "role_name", "crn_pattern", "disable_wait_for_ready"],
        computed: &[],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, |instance, _| {
            let [principal, role, crn] = ["principal", "role_name", "crn_pattern"].map(|path| instance.require(path));
            let mut draft = binding(principal?, role?, crn?);
            refer_to_registry(&mut draft.spec, "/schema_registry");
            Ok(draft)
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_role_binding", released)
    }
}

impl Convertible for ApiKey {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["confluent_api_key"],
        carried: &[
            "id",
            "secret",
            "display_name",
            "description",
            "owner.id",
            "managed_resource.id",
            "managed_resource.environment.id",
            "disable_wait_for_ready",
        ],
        computed: &["*.api_version", "*.kind"],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let mut conversions = convert(instances, |instance, _| {
            let (resource, environment) =
                (instance.text("managed_resource.id"), instance.text("managed_resource.environment.id"));
            let mut spec =
                key_spec(Some(instance.require("owner.id")?), resource, environment, instance.text("description"));
            refer_to_registry(&mut spec, "/resource/id");
            let draft = Draft::new(instance.text("display_name").unwrap_or_default(), spec);
            Ok(instance.text("secret").into_iter().fold(draft, |draft, secret| draft.issuing("secret", secret)))
        });
        name_apart(conversions.iter_mut().flatten().map(|(_, draft)| draft));
        conversions
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let mut imports = import("confluent_api_key", released)?;
        imports[0].variables.push(("API_KEY_SECRET".into(), Origin::Issued("secret")));
        Ok(imports)
    }
}
