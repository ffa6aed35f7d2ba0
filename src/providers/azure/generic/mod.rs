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
use super::cascade;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Change, Created, Diff, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation, Parent,
    Phase, Progress, Proposal, ProviderError, Target, Turn, Verdict, WaitPolicy,
};
use crate::secret::Text;
use crate::units::{minutes, seconds};

pub struct AzureResource;

fn id_in_any_case(value: &str) -> String {
    if value.starts_with("/subscriptions/") { value.to_lowercase() } else { value.to_owned() }
}

const LEVEL: &str = "body.properties.level";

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
        // Azure does not say which types hold no data, so all are taken to hold some.
        holds_data: true,
        immutable: &["location"],
        resettable: &["tags", "body"],
        open_maps: &["tags"],
        parents: &[
            Parent { path: "resource_group", kind: "ResourceGroup", output: "name" },
            resource_field("parent"),
            resource_field(assigned_identity::IDS),
        ],
        granting_keys: &["/roleassignments/", "/federatedidentitycredentials/"],
        shares_turns: true,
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

    fn inline(&self, name: &str, spec: &Spec) -> Vec<(&'static str, String)> {
        let key = |child: String| format!("{}/{child}", self.key(name, spec)).to_lowercase();
        spec.inline_children().into_iter().map(|child| (Self::INFO.family, key(child))).collect()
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

    /// A `ReadOnly` lock refuses every write under it, so it is set last and lifted first.
    fn turns(&self, target: &Target<'_, Spec>, live: Option<&Live>, _: &[Change]) -> Vec<Turn> {
        let is_read_only = |level: Option<&str>| level.is_some_and(|level| level.eq_ignore_ascii_case("ReadOnly"));
        let rank = match target.spec.is_some_and(|spec| spec.is(types::LOCK)) {
            true if is_read_only(target.declared.get(LEVEL).and_then(Text::plain)) => 1,
            true if is_read_only(live.and_then(|live| live.value(LEVEL))) => -1,
            _ => 0,
        };
        vec![Turn { queue: "locks".into(), rank }]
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
        Ok(cascade::complete(contents::cascade(arm, target, live).await?, arm, live).await)
    }

    /// Azure answers a mistyped principal as it does a new one, so a role assignment gives up sooner.
    fn wait_policy(&self, spec: Option<&Spec>, _: Phase) -> WaitPolicy {
        let timeout = minutes(if spec.is_some_and(|spec| spec.is(types::ROLE_ASSIGNMENT)) { 10 } else { 90 });
        WaitPolicy { timeout, interval: seconds(2), max_interval: seconds(30), ..WaitPolicy::default() }
    }
}
