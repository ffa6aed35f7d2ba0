//! The resources of the rancher2 provider.

mod attributes;
mod people;
mod provisioning;

use serde_json::{Value, json};

use self::attributes::{BINDING, CLUSTER, CREDENTIAL, NAMESPACE, PROJECT};
use super::adopt;
use super::binding::{RancherRoleBinding, context};
use super::cluster::RancherCluster;
use super::credential::{CLOUDS, RancherCredential};
use super::hosting::{HOSTINGS, is_import_driver};
use super::json::strings;
use super::namespace::{self, RancherNamespace};
use super::project::RancherProject;
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Placeholder, Released, Site, TerraformType,
};

/// Keys in Rancher's own domains that people set, each with the value that Rancher gives it by itself. No spec has them.
const SET_BY_PEOPLE: [(&str, &str); 2] =
    [("rancher.io/imported-cluster-version-management", "system-default"), ("field.cattle.io/no-creator-rbac", "")];

/// Each driver and its block, in the order of `CLOUDS`.
const DRIVERS: [(&str, &str); 3] = [
    ("amazonec2", "amazonec2_credential_config"),
    ("azure", "azure_credential_config"),
    ("googlekubernetesengine", "google_credential_config"),
];

/// Each block and its attributes, in the order of `HOSTINGS` and their keys.
const HOSTED: [(&str, &[&str]); 3] = [
    ("eks_config_v2", &["cloud_credential_id", "name", "region"]),
    ("aks_config_v2", &["cloud_credential_id", "name", "resource_group", "resource_location"]),
    ("gke_config_v2", &["google_credential_secret", "name", "project_id", "region", "zone"]),
];

/// The state does not say which server an instance is on.
fn site(instance: &Instance) -> Site {
    let spec = json!({ "endpoint": Placeholder::setting("RANCHER_URL", "https://rancher.invalid") });
    let credentials = &[("token", &["RANCHER_TOKEN_KEY", "RANCHER_SECRET_KEY"] as &[&str])];
    Site { credentials, ..Site::new("rancher", "rancher", instance, spec) }
}

fn convert(instances: &Instances, to_draft: fn(&Instance) -> Result<Draft, String>) -> Vec<Conversion> {
    instances.convert_each(|instance| Ok((site(instance), to_draft(instance)?)))
}

fn metadata(instance: &Instance) -> Value {
    adopt::metadata(instance.get("description"), instance.get("labels"), instance.get("annotations"))
}

fn draft(instance: &Instance, spec: Value) -> Result<Draft, String> {
    let mut draft = Draft::new(instance.require("name")?, spec).with_id(instance.require("id")?);
    for (key, value) in instance.map("annotations") {
        if SET_BY_PEOPLE.iter().any(|(other, usual)| *other == key && *usual != value) {
            draft.omit(instance, format!("annotations.{key}"));
        }
    }
    Ok(draft)
}

fn block<'a>(instance: &'a Instance, path: &str) -> &'a Value {
    &instance.get(path)[0]
}

/// Terraform's names for limits are the spec's.
fn limits(instance: &Instance, path: &str) -> Value {
    strings(block(instance, path)).filter(|(_, value)| !value.is_empty()).collect()
}

fn credential(instance: &Instance) -> Result<Draft, String> {
    let found = CLOUDS.iter().zip(DRIVERS).find(|(_, (_, path))| block(instance, path).is_object());
    let (cloud, (_, path)) = found.ok_or("only credentials for AWS, Azure and Google are managed")?;
    let value = |name: &str| instance.text(&format!("{path}.{name}"));
    let mut spec = metadata(instance);
    cloud.others.iter().for_each(|(name, _)| spec[cloud.path][name] = value(name).into());
    spec[cloud.path][cloud.secret.0] = Placeholder::secret(value(cloud.secret.0));
    draft(instance, spec)
}

fn cluster(instance: &Instance) -> Result<Draft, String> {
    let mut spec = metadata(instance);
    let imported = match HOSTINGS.iter().zip(HOSTED).find(|(_, (path, _))| block(instance, path).is_object()) {
        Some((hosting, (path, attributes))) => {
            for ((name, _), attribute) in hosting.keys.iter().zip(attributes) {
                spec[hosting.path][name] = instance.text(&format!("{path}.{attribute}")).into();
            }
            // The provider takes the name in Rancher for one that is left out.
            if spec[hosting.path]["name"].is_null() {
                spec[hosting.path]["name"] = instance.require("name")?.into();
            }
            adopt::keep_one_place(&mut spec);
            block(instance, path)["imported"] == true
        }
        None => is_import_driver(instance.text("driver").unwrap_or_default()) && instance.text("id") != Some("local"),
    };
    if !imported {
        return Err("it is not an imported cluster, and only those are managed".into());
    }
    draft(instance, spec)
}

fn project(instance: &Instance) -> Result<Draft, String> {
    let mut spec = metadata(instance);
    spec["cluster"] = instance.require("cluster_id")?.into();
    spec["quota"] = limits(instance, "resource_quota.project_limit");
    spec["namespace_quota"] = limits(instance, "resource_quota.namespace_default_limit");
    spec["container_limits"] = limits(instance, "container_resource_limit");
    draft(instance, spec)
}

fn namespace(instance: &Instance) -> Result<Draft, String> {
    let project = instance.text("project_id").filter(|id| id.contains(':')).ok_or("it is in no project")?;
    let mut spec = metadata(instance);
    spec["project"] = project.into();
    spec["quota"] = limits(instance, "resource_quota.limit");
    spec["container_limits"] = limits(instance, "container_resource_limit");
    Ok(draft(instance, spec)?.with_id(namespace::identity(project, instance.require("name")?)))
}

fn binding(instance: &Instance) -> Result<Draft, String> {
    let subject = |path: &str| {
        adopt::subject(instance.text(&format!("{path}_id")), instance.text(&format!("{path}_principal_id")))
    };
    let spec = json!({
        "cluster": instance.text("cluster_id"),
        "project": instance.text("project_id"),
        "role": instance.require("role_template_id")?,
        "user": subject("user"),
        "group": subject("group"),
    });
    draft(instance, spec)
}

impl Convertible for RancherCredential {
    const TYPES: &'static [TerraformType] = &[CREDENTIAL];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, credential)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let mut drivers = CLOUDS.iter().zip(DRIVERS);
        let found =
            drivers.find(|(cloud, _)| released.applied.keys().any(|path| path.split('.').next() == Some(cloud.path)));
        let (_, (driver, _)) = found.ok_or("its record does not say which cloud it is for")?;
        Ok(vec![Import::new(CREDENTIAL.names[0], format!("{}.{driver}", released.known_id()?))])
    }
}

impl Convertible for RancherCluster {
    const TYPES: &'static [TerraformType] = &[CLUSTER];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, cluster)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import::new(CLUSTER.names[0], released.known_id()?)])
    }
}

impl Convertible for RancherProject {
    const TYPES: &'static [TerraformType] = &[PROJECT];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, project)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import::new(PROJECT.names[0], released.known_id()?)])
    }
}

impl Convertible for RancherNamespace {
    const TYPES: &'static [TerraformType] = &[NAMESPACE];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, namespace)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let project = released
            .applied
            .get("project")
            .and_then(Option::as_ref)
            .ok_or("its record does not say which project it is in")?;
        Ok(vec![Import::new(NAMESPACE.names[0], format!("{project}.{}", released.name))])
    }
}

impl Convertible for RancherRoleBinding {
    const TYPES: &'static [TerraformType] = &[BINDING];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, binding)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let resource_type = BINDING.names[usize::from(context(released.key).0 == "project")];
        Ok(vec![Import::new(resource_type, released.known_id()?)])
    }
}
