//! Whose key a `confluent-cloud` connection has, and which roles that gives it.

use std::collections::BTreeSet;

use super::client::{ADMIN, ControlPlane, ENVIRONMENTS, KEYS};
use super::table::Place;
use super::{role_binding, tables};
use crate::resource::{Examination, Grade, ProviderError};
use crate::secret::redact;
use crate::words::some_of;

pub async fn examine(cloud: &ControlPlane, examination: &mut Examination) -> Result<(), ProviderError> {
    examination.list("environment", cloud.list(&ENVIRONMENTS.all()).await.map(|all| all.len()))?;
    let principal = principal(cloud, examination).await;
    for table in tables().filter(|table| table.place == Place::Organization && table.collection != ENVIRONMENTS) {
        if examination.serves(table.kind) {
            examination.read(&format!("the list of {}", table.kind), cloud.list(&table.collection.all()).await);
        }
    }
    if examination.serves("ApiKey") {
        examination.read("the list of ApiKey", cloud.list(&KEYS.all()).await);
    }
    match principal {
        Some(principal) => roles(cloud, &principal, examination).await,
        None => examination.note(Grade::Ok, "its roles were not checked, as Confluent did not say whose key it is"),
    }
    Ok(())
}

/// The identity pool, or the owner of the key.
async fn principal(cloud: &ControlPlane, examination: &mut Examination) -> Option<String> {
    if let Some(identity) = &cloud.identity {
        return Some(identity.pool.clone());
    }
    let owner = cloud.own_key().await?.text("/spec/owner/id")?.to_owned();
    let noun = if owner.starts_with("sa-") { "service account" } else { "user" };
    examination.identity = examination.identity.take().map(|key| format!("the {noun} {}, with {key}", redact(&owner)));
    Some(owner)
}

async fn roles(cloud: &ControlPlane, principal: &str, examination: &mut Examination) {
    let held = match role_binding::roles_of(cloud, principal).await {
        Ok(held) => held,
        Err(error) => return examination.note(Grade::Warning, format!("its roles were not checked: {error}")),
    };
    if held.is_empty() {
        let message =
            format!("no role is bound to {principal}, as far as it can see; bind one, or its lists stay empty");
        examination.note(Grade::Warning, message);
    } else {
        let named: Vec<_> = held.iter().map(|(role, scope)| format!("{role} on {scope}")).collect();
        examination.note(Grade::Ok, format!("holds {}", some_of(&named)));
    }
    let for_admins = tables().filter(|table| table.collection.role == ADMIN && examination.manages(table.kind));
    let kinds = Vec::from_iter(for_admins.map(|table| table.kind).collect::<BTreeSet<_>>());
    if !kinds.is_empty() && held.iter().all(|(role, _)| role != ADMIN) {
        let message = format!("lacks {ADMIN}; bind it, or a narrower role that may change {}", some_of(&kinds));
        examination.note(Grade::Warning, message);
    }
}
