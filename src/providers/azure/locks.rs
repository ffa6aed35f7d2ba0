//! Management locks. One forbids deleting its scope, all that is in it, and all that holds it.

use serde_json::Value;

use super::arm::{Arm, Route, name_of, text};
use super::generic::dependent;
use super::generic::id::{self, ResourceId};
use super::generic::types::{LOCK, LOCK_VERSION};
use crate::resource::{Cascade, Dependent, Live};

/// Whether the first id is that of a lock which forbids deleting the second.
pub fn binds(lock: &str, id: &str) -> bool {
    let lock = ResourceId::parse(lock).filter(|lock| lock.is(LOCK));
    lock.is_some_and(|lock| id::is_within(id, &lock.parent) || id::is_within(&lock.parent, id))
}

/// Adds the locks in the way of a delete. As contents, those that the plan deletes go first. As users, those that
/// stay block it. Azure enforces them whether or not they can be read.
///
/// Every kind's delete passes here, so this also says which `AzureResource`s lie under it.
pub async fn added_to(mut cascade: Cascade, arm: &Arm, live: &Live) -> Cascade {
    // Locks do not bind each other.
    let is_bound = |id: &&str| !live.going && ResourceId::parse(id).is_none_or(|parts| !parts.is(LOCK));
    let Some(id) = live.id.as_deref().filter(is_bound) else { return cascade };
    cascade.inner_keys = Some(format!("{}/", id::key(id)));
    let list = Route::any(&id::collection(id::group_or_subscription(id), LOCK), LOCK_VERSION);
    match arm.locks.get(&list.id(), arm.list(&list)).await {
        Ok(all) => {
            let locks = all.iter().filter(|lock| binds(text(lock, "/id").unwrap_or_default(), id)).map(described);
            cascade.users.extend(locks.clone());
            cascade.objects.extend(locks);
        }
        Err(_) => cascade.notes.push("its locks could not be read".into()),
    }
    cascade
}

fn described(lock: &Value) -> Dependent {
    let scope = text(lock, "/id").and_then(ResourceId::parse).map(|parts| parts.parent).unwrap_or_default();
    let (level, scope) = (text(lock, "/properties/level").unwrap_or_default(), scope.rsplit('/').next());
    let name = format!("{} (a {level} lock on {})", name_of(lock), scope.unwrap_or_default());
    Dependent { name, ..dependent(lock) }
}
