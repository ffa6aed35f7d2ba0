//! The behaviour of a kind that its table cannot express.

use std::path::Path;

use async_trait::async_trait;
use serde_json::Value;

use super::Spec;
use crate::providers::confluent::control::client::ControlPlane;
use crate::providers::confluent::control::object::Object;
use crate::resource::{
    AnySpec, Cascade, Diff, FieldError, Import, Live, Proposal, ProviderError, Refusals, Released, Target, Verdict,
};

/// The file of a row of `Type::Archive`, and its digest as the plan had it.
#[derive(Clone, Copy)]
pub struct Archive<'a> {
    pub path: &'a Path,
    pub digest: &'a str,
}

/// Each runs in addition to what `TableKind` does. Those without a comment are as in `Kind`.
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

    /// Sends the table's archive ahead of a create, and names it in the body.
    async fn upload(
        &self,
        _cloud: &ControlPlane,
        _spec: &Spec,
        _file: Archive<'_>,
        _body: &mut Value,
    ) -> Result<(), ProviderError> {
        Ok(())
    }

    /// As `Live::undeletable`.
    fn undeletable(&self, _object: &Object) -> Option<String> {
        None
    }

    /// Completes the block that gives it back to Terraform.
    fn import(&self, _import: &mut Import, _released: &Released<'_>) {}

    async fn cascade(&self, _cloud: &ControlPlane, _id: &str, _cascade: &mut Cascade) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn refuse_together(&self, _cloud: &ControlPlane, _ids: &[&str]) -> Result<Refusals, ProviderError> {
        Ok(Refusals::new())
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
