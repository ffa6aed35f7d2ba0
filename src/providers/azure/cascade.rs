//! What stands in the way of deleting any Azure resource, whatever its kind.

use super::arm::Arm;
use super::generic::id;
use super::locks;
use crate::resource::{Cascade, Live};

/// Adds to a kind's own cascade the `AzureResource`s that lie under the object, and the locks that forbid its delete.
pub async fn complete(mut cascade: Cascade, arm: &Arm, live: &Live) -> Cascade {
    let Some(id) = live.id.as_deref().filter(|_| !live.going) else { return cascade };
    cascade.inner_keys = Some(format!("{}/", id::key(id)));
    match locks::on(arm, id).await {
        // As contents, the locks that the plan deletes go first. As users, those that stay block the delete.
        Ok(locks) => {
            cascade.users.extend(locks.clone());
            cascade.objects.extend(locks);
        }
        // Azure enforces them all the same.
        Err(_) => cascade.notes.push("its locks could not be read".into()),
    }
    cascade
}
