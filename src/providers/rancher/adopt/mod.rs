//! Specs for what is in Rancher already.

mod discovery;
pub mod provisioning;

use serde_json::{Value, json};

use super::binding::RancherRoleBinding;
use super::cluster::RancherCluster;
use super::credential::RancherCredential;
use super::global_binding::RancherGlobalRoleBinding;
use super::json::strings;
use super::namespace::RancherNamespace;
use super::object::is_automatic;
use super::project::RancherProject;
use super::provisioned::RancherProvisionedCluster;
use super::role::RancherRole;
use super::secret::RancherSecret;
use super::user::RancherUser;
use crate::resource::Registry;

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
    let description = description.as_str().filter(|text| !text.is_empty());
    json!({ "description": description, "labels": declarable(labels), "annotations": declarable(annotations) })
}

fn declarable(map: &Value) -> Value {
    strings(map).filter(|(key, _)| !is_automatic(key)).collect()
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
