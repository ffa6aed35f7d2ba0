//! What a table cannot say.

use async_trait::async_trait;
use serde_json::Value;

use super::Spec;
use crate::providers::confluent::control::client::ControlPlane;
use crate::providers::confluent::control::object::Object;
use crate::resource::{AnySpec, Cascade, Diff, FieldError, Live, Proposal, ProviderError, Target, Verdict};

/// Each adds to what the table's kind has done. They are named as in `Kind`.
#[async_trait]
pub trait Hooks: Sync {
    /// Outputs that `observe` adds.
    fn outputs(&self) -> &'static [&'static str] {
        &[]
    }

    fn check(&self, _spec: &Spec) -> Vec<FieldError> {
        Vec::new()
    }

    async fn observe(&self, _cloud: &ControlPlane, _target: &Target<'_, AnySpec>, _live: &mut Live) {}

    fn review(&self, _live: &Live, _diff: &mut Diff) {}

    async fn preflight(
        &self,
        _cloud: &ControlPlane,
        _proposal: &Proposal<'_, AnySpec>,
    ) -> Result<Verdict, ProviderError> {
        Ok(Verdict::Accepted)
    }

    /// Completes the body of a create or an update.
    fn finish(&self, _body: &mut Value) {}

    async fn cascade(&self, _cloud: &ControlPlane, _id: &str, _cascade: &mut Cascade) -> Result<(), ProviderError> {
        Ok(())
    }

    /// Keys that an adopted spec leaves out, since Confluent has filled them in and a create does not take them.
    fn filled_in(&self, _spec: &Value) -> Vec<&'static str> {
        Vec::new()
    }

    /// Confluent has made it, so discovery leaves it out.
    fn is_built_in(&self, _object: &Object) -> bool {
        false
    }
}

impl Hooks for () {}
