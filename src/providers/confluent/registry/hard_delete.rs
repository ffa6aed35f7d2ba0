//! `hard_delete`, which no server knows. The record keeps it, since a delete comes when the document is gone.

use crate::resource::{Live, Target};
use crate::secret::Text;

pub const HARD_DELETE: &str = "hard_delete";
pub const FOR_GOOD: &str = "it is deleted for good, and what was written with it can no longer be read";

pub fn field(is_on: bool) -> Option<(String, Text)> {
    is_on.then(|| (HARD_DELETE.to_owned(), "true".into()))
}

/// Whether a delete is permanent.
pub fn is_applied<S>(target: &Target<'_, S>) -> bool {
    target.applied.get(HARD_DELETE).is_some_and(Option::is_some)
}

/// Whether a run may have ended between the soft delete and the permanent one.
pub fn is_under_way<S>(target: &Target<'_, S>) -> bool {
    target.deleting && is_applied(target)
}

/// Gives the object the recorded value, so that an edit shows in the plan.
pub fn show_recorded<S>(target: &Target<'_, S>, live: &mut Live) {
    if is_applied(target) || (!target.recorded && target.declared.contains_key(HARD_DELETE)) {
        live.set(HARD_DELETE, "true");
    }
}
