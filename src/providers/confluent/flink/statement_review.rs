//! What a statement's changes cost.

use super::statement::Spec;
use crate::resource::{Change, DIGEST_PREFIX, Diff, Effect, Live, NEVER_APPLIED, Target};

const PLACEMENT: [&str; 2] = ["compute_pool", "principal"];

pub fn review(target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
    // Only a replace could send such a secret, so the statement is taken to have it, as it would have been on adoption.
    let came_later = |path: &str| {
        let last = target.applied.get(path).and_then(Option::as_deref);
        last.and_then(|last| last.strip_prefix(DIGEST_PREFIX)) == Some(NEVER_APPLIED)
    };
    diff.changes.retain(|change| change.desired.is_none() || !came_later(&change.path));
    let is_replaced = diff.changes.iter().any(|change| matches!(change.effect, Effect::Replace(_)));
    let has_completed = live.health.state == "COMPLETED";
    if is_replaced {
        diff.warnings.extend(has_completed.then(|| "it has completed, and a replace runs its SQL anew".to_owned()));
        return;
    }
    // It never runs again, so nothing can be stopped or moved.
    if has_completed {
        return diff.changes.clear();
    }
    let is_resume = |change: &Change| change.path == "stopped" && change.known() == Some("false");
    let resumes = diff.changes.iter().any(is_resume);
    for change in &mut diff.changes {
        change.effect = match change.path.as_str() {
            path if PLACEMENT.contains(&path) && !resumes => Effect::Replace(format!(
                "`{path}` changes only on a resume: to keep the offsets, apply `stopped: true` first, and then this with `stopped: false`"
            )),
            "stopped" if !resumes => Effect::Risk("it stops processing".into()),
            "stopped" if live.detail() == Some(&false) => {
                Effect::Replace("only INSERT INTO, CREATE TABLE AS and EXECUTE STATEMENT SET can be resumed".into())
            }
            _ => Effect::Plain,
        };
    }
}
