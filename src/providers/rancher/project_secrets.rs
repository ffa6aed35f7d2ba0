//! A project's own secrets, which Rancher copies into each of its namespaces and deletes with it.

use serde_json::Value;

use super::api::Api;
use super::object::Object;
use crate::resource::{Dependent, ProviderError};

/// They are read from Kubernetes, since `/v3` lists only those that were made through it. Their data is not asked for.
pub async fn list(api: &Api, project: &Object) -> Result<Vec<Dependent>, ProviderError> {
    // An older Rancher names no backing namespace, and uses the project's own name.
    let own_name = project.id().rsplit(':').next().unwrap_or_default();
    let namespace = Some(project.text("backingNamespace")).filter(|name| !name.is_empty()).unwrap_or(own_name);
    let secrets = api.kubernetes_metadata(&["api", "v1", "namespaces", namespace, "secrets"]).await?;
    let is_automatic = |metadata: &Value| {
        metadata["annotations"].get("kubernetes.io/service-account.name").is_some()
            || metadata["labels"].get("management.cattle.io/rancher-managed-pull-secret").is_some()
    };
    let staying = secrets.iter().map(|it| &it["metadata"]).filter(|it| it["deletionTimestamp"].is_null());
    let dependent =
        |name: &str| Dependent { kind: "project secret", id: format!("{namespace}:{name}"), name: name.into() };
    Ok(staying.filter(|it| !is_automatic(it)).filter_map(|it| it["name"].as_str()).map(dependent).collect())
}
