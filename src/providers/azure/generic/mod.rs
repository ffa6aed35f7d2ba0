//! `AzureResource`: any type of Resource Manager's that has no kind of its own.

mod body;
mod compare;
mod contents;
pub mod id;
mod preflight;
mod read;
mod review;
mod spec;
pub mod types;
mod write;

use async_trait::async_trait;
use futures::future::join_all;
use serde_json::Value;

pub use self::contents::dependent;
pub use self::spec::Spec;
pub use self::write::is_gone;
use super::arm::Arm;
use super::assigned_identity::{self, resource_field};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Diff, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation, Parent, Phase,
    Progress, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};
use crate::units::{minutes, seconds};

pub struct AzureResource;

fn id_in_any_case(value: &str) -> String {
    if value.starts_with("/subscriptions/") { value.to_lowercase() } else { value.to_owned() }
}

const FORMS: Forms = &[
    ("type", Form::Caseless),
    ("api_version", Form::Text),
    ("resource_group", Form::Caseless),
    ("parent", Form::Caseless),
    ("location", Form::Own(super::spelling::region)),
    ("tags", Form::Text),
    assigned_identity::TYPE_FORM,
    assigned_identity::IDS_FORM,
    ("body", Form::Own(id_in_any_case)),
];

#[async_trait]
impl Kind for AzureResource {
    type Spec = Spec;
    type Client = Arm;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        // Nothing says which types hold none.
        holds_data: true,
        immutable: &["location"],
        resettable: &["tags", "body"],
        open_maps: &["tags"],
        parents: &[
            Parent { path: "resource_group", kind: "ResourceGroup", output: "name" },
            resource_field("parent"),
            resource_field(assigned_identity::IDS),
        ],
        outputs: &["id"],
        outputs_in_spec: Some("outputs"),
        preflights_incomplete: true,
        ..KindInfo::new("AzureResource", &["azure"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        spec.errors(name)
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        id::key(&spec.id("any", name))
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(&self, arm: &Arm, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        Ok(read::observe(arm, targets).await)
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        review::review(target, live, diff);
    }

    async fn preflight(&self, arm: &Arm, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let checks: Vec<_> = proposals.iter().map(|proposal| preflight::check(arm, proposal)).collect();
        join_all(checks).await
    }

    async fn create(&self, arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        write::create(arm, spec, job).await
    }

    async fn update(&self, arm: &Arm, spec: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        write::update(arm, spec, job).await
    }

    async fn delete(
        &self,
        arm: &Arm,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        write::delete(arm, job, permit).await
    }

    async fn progress(&self, arm: &Arm, checkpoint: &Value) -> Result<Progress, ProviderError> {
        arm.progress(checkpoint).await
    }

    async fn cascade(&self, arm: &Arm, target: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        contents::cascade(arm, target, live).await
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { timeout: minutes(90), interval: seconds(2), max_interval: seconds(30), ..WaitPolicy::default() }
    }
}
