//! Rotating a secret in place, for a kind that has a `generated_secret`.

use super::Draft;
use crate::engine::diff::missing_secret;
use crate::engine::generated;
use crate::engine::plan::{Action, GENERATION, Step, Warning};
use crate::engine::resource_state::Query;
use crate::resource::{Change, Desired, Diff, Live};
use crate::secret::MASK;
use crate::state::Record;

impl Draft<'_, '_> {
    /// Adds the secret to the changes if `generation` or `--replace` asks for that. A given one is sent again.
    pub(super) fn renew_secret(&self, step: &mut Step, desired: &Desired, live: &Live) {
        let resource = &step.resource;
        let Some(path) = resource.info().generated_secret.filter(|_| self.request.guards.may_replace(resource)) else {
            return;
        };
        if step.changes.iter().all(|change| change.path != path) {
            let change = match desired.fields.contains_key(path) {
                true => Change::new(path, Some(MASK), Some(MASK)),
                false => generated::renewal(path),
            };
            let mut diff = Diff { changes: vec![change], warnings: Vec::new() };
            resource.kind.review(
                &Query::new(resource.desired.clone(), resource.record.clone()).target(),
                live,
                &mut diff,
            );
            step.changes.extend(diff.changes);
        }
    }

    /// Every write of such a kind carries the secret.
    pub(super) fn check_secret_at_hand(&mut self, step: &mut Step, desired: &Desired) {
        let Some(path) = step.resource.info().generated_secret else { return };
        if !matches!(step.action, Action::Update | Action::Adopt) || !step.writes() {
            return;
        }
        // As with a create, a plan may be made without the secrets of the apply.
        if desired.fields.contains_key(path) {
            let message = |reason| format!("the change needs its {path}, so it cannot be applied while {reason}");
            let warning = missing_secret(desired).map(|reason| Warning::about(&step.resource, message(reason)));
            return self.warnings.extend(warning);
        }
        let is_sealed = |record: &Record| record.sealed.contains_key(path);
        let is_known = step.renews_secret() || step.resource.record.as_deref().is_some_and(is_sealed);
        let obstacle = match is_known {
            true => self.vault.missing_key().map(String::from),
            false => Some(format!("the state holds none; give `{path}`, or raise `{GENERATION}` to make a new one")),
        };
        if let Some(obstacle) = obstacle {
            step.block(format!("the change needs its {path}, but {obstacle}"));
        }
    }
}
