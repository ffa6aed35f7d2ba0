//! Management locks. One forbids deleting its scope, all that is in it, and all that holds it.

use serde_json::Value;

use super::arm::{Arm, Route, name_of, text};
use super::generic::dependent;
use super::generic::id::{self, ResourceId};
use super::generic::types::{LOCK, LOCK_VERSION};
use crate::resource::{Dependent, ProviderError};

/// Whether the first id is that of a lock which forbids deleting the second.
pub fn binds(lock: &str, id: &str) -> bool {
    let lock = ResourceId::parse(lock).filter(|lock| lock.is(LOCK));
    lock.is_some_and(|lock| id::is_within(id, &lock.parent) || id::is_within(&lock.parent, id))
}

/// The locks that forbid deleting the resource.
pub async fn on(arm: &Arm, id: &str) -> Result<Vec<Dependent>, ProviderError> {
    // Locks do not bind each other.
    if ResourceId::parse(id).is_some_and(|parts| parts.is(LOCK)) {
        return Ok(Vec::new());
    }
    let list = Route::any(&id::collection(id::group_or_subscription(id), LOCK), LOCK_VERSION);
    let all = arm.locks.get(&list.id(), arm.list(&list)).await?;
    Ok(all.iter().filter(|lock| binds(text(lock, "/id").unwrap_or_default(), id)).map(described).collect())
}

fn described(lock: &Value) -> Dependent {
    let scope = text(lock, "/id").and_then(ResourceId::parse).map(|parts| parts.parent).unwrap_or_default();
    let (level, scope) = (text(lock, "/properties/level").unwrap_or_default(), scope.rsplit('/').next());
    let name = format!("{} (a {level} lock on {})", name_of(lock), scope.unwrap_or_default());
    Dependent { name, ..dependent(lock) }
}
