//! The behaviour of a kind that its rows cannot express.

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::Value;

use super::{Edit, Found, Id, Spec, Surroundings, Writer};
use crate::providers::azure::arm::Arm;
use crate::resource::{AnySpec, Cascade, Change, Diff, Effect, FieldError, Instance, Live, ProviderError, Target};
use crate::secret::Text;

/// Each adds to what the table's kind has done. Most are named as in `Kind`.
#[async_trait]
pub trait Hooks: Sync {
    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError>;

    /// The children that its own spec declares.
    fn inline(&self, _id: &Id, _spec: &Spec) -> Vec<Id> {
        Vec::new()
    }

    /// Brings a copy of a reply into the shape that the rows and the outputs expect.
    fn view(&self, _found: &Found, _view: &mut Value) {}

    fn observe(&self, _found: &Found, _target: Option<&Target<'_, AnySpec>>, _live: &mut Live) {}

    fn review(&self, review: &mut Review<'_>);

    /// Its turn among the writes to a parent and its children.
    fn rank(&self, _changes: &[Change]) -> i8 {
        0
    }

    async fn preflight(&self, _around: &Surroundings<'_>) -> Result<(), ProviderError> {
        Ok(())
    }

    /// Completes the body of a create or an update.
    fn finish(&self, edit: &Edit<'_>, body: &mut Value);

    /// What a create's failure means, where its code does not say.
    async fn explain(&self, _arm: &Arm, _id: &Id, error: ProviderError) -> ProviderError {
        error
    }

    /// Writes the rows of its block, after its own.
    async fn update_block(&self, _writer: &Writer<'_>, _id: &Id) -> Result<(), ProviderError> {
        Ok(())
    }

    /// The children that its description includes, each as a resource of its own.
    fn parts(&self, _body: &Value) -> Vec<Value> {
        Vec::new()
    }

    /// Why this parent would not let its child go.
    fn undeletable(&self, _id: &Id, _parent: &Value) -> Option<String> {
        None
    }

    async fn cascade(&self, arm: &Arm, found: &Found, live: &Live) -> Result<Cascade, ProviderError>;

    async fn fetch_secret(&self, _arm: &Arm, _found: &Found, output: &str) -> Result<Text, ProviderError> {
        Err(ProviderError::refused(format!("it has no secret output `{output}`")))
    }

    /// Whether its parent's spec declares it, so that discovery leaves it out. `managed` is as in `Adoptable::discover`.
    fn is_part_of_parent(&self, _found: &Found, _managed: &HashSet<String>) -> bool {
        false
    }

    /// Makes a discovered or converted spec one that a person would write.
    fn tidy(&self, _spec: &mut Value, _instance: Option<&Instance>) {}
}

/// The changes to a resource that exists.
pub struct Review<'a> {
    pub target: &'a Target<'a, AnySpec>,
    pub found: &'a Found,
    pub live: &'a Live,
    pub diff: &'a mut Diff,
}

impl Review<'_> {
    /// The live and the declared value of a field that changes. One that is unset or unknown is empty.
    pub fn change(&self, path: &str) -> Option<(String, String)> {
        let change = self.diff.changes.iter().find(|change| change.path == path)?;
        Some((change.live.clone().unwrap_or_default(), change.known().unwrap_or_default().to_owned()))
    }

    pub fn numbers(&self, path: &str) -> Option<(i64, i64)> {
        self.change(path).and_then(|(live, declared)| live.parse().ok().zip(declared.parse().ok()))
    }

    /// The value that the field has after the write.
    pub fn outcome(&self, path: &str) -> String {
        self.change(path).map_or_else(|| self.live.value(path).unwrap_or_default().to_owned(), |(_, declared)| declared)
    }

    /// What the spec said at the last apply.
    pub fn applied(&self, path: &str) -> Option<&str> {
        self.target.applied.get(path)?.as_deref()
    }

    /// Does nothing unless the field changes.
    pub fn mark(&mut self, path: &str, effect: Effect) {
        if let Some(change) = self.diff.changes.iter_mut().find(|change| change.path == path) {
            change.effect = effect;
        }
    }

    /// Azure moves this field by itself, so a change to it undoes nobody's edit.
    pub fn mark_as_no_drift(&mut self, path: &str) {
        self.diff.changes.iter_mut().filter(|change| change.path == path).for_each(|change| change.drift = false);
    }

    /// Drops the change, as it calls for no write.
    pub fn dismiss(&mut self, path: &str) {
        self.diff.changes.retain(|change| change.path != path);
    }
}
