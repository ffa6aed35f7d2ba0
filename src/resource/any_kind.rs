//! Lets the engine hold kinds of different spec and client types side by side.

use std::any::Any;
use std::borrow::Cow;

use async_trait::async_trait;
use schemars::{Schema, SchemaGenerator};

use super::{AnySpec, Desired, Form};
use super::{
    Cascade, Change, Clients, Created, Diff, FieldError, Job, Kind, KindInfo, Live, Observation, Phase, Progress,
    Proposal, ProviderError, Refusals, Target, Turn, Verdict, WaitPolicy,
};
use crate::gate::DeletePermit;
use crate::secret::{MASK, Text};
use crate::yaml::{Diagnostic, Lookup, Node, decode_with};

/// `Kind`, with its types erased. A kind whose spec is described by data implements it directly.
#[async_trait]
pub trait AnyKind: Send + Sync {
    fn info(&self) -> &'static KindInfo;
    fn schema(&self, generator: &mut SchemaGenerator) -> Schema;
    fn desire(&self, name: &str, spec: &Node, lookup: &dyn Lookup) -> Result<Desired, Vec<Diagnostic>>;
    /// For a document that is `external`, and so need not describe its object.
    fn desire_external(&self, name: &str, spec: &Node, lookup: &dyn Lookup) -> Result<Desired, Vec<Diagnostic>> {
        self.desire(name, spec, lookup)
    }
    fn check(&self, desired: &Desired) -> Vec<FieldError>;
    fn review(&self, target: &Target<'_, AnySpec>, live: &Live, diff: &mut Diff);
    fn review_create(&self, _target: &Target<'_, AnySpec>, _diff: &mut Diff) {}
    fn cautions(&self, _desired: &Desired) -> Vec<FieldError> {
        Vec::new()
    }
    fn turns(&self, _target: &Target<'_, AnySpec>, _live: Option<&Live>, _changes: &[Change]) -> Vec<Turn> {
        Vec::new()
    }
    fn parties(&self, _path: &str, _value: &str) -> Vec<String> {
        vec![String::new()]
    }
    fn wait_policy(&self, desired: Option<&Desired>, phase: Phase) -> WaitPolicy;
    async fn observe(&self, clients: &Clients, targets: &[Target<'_, AnySpec>]) -> Vec<Observation>;
    async fn entries(&self, _clients: &Clients) -> Result<Vec<String>, ProviderError> {
        Ok(Vec::new())
    }
    async fn preflight(&self, clients: &Clients, proposals: &[Proposal<'_, AnySpec>]) -> Vec<Verdict>;
    async fn create(&self, clients: &Clients, job: &Job<'_, AnySpec>) -> Result<Created, ProviderError>;
    async fn update(&self, clients: &Clients, live: &Live, job: &Job<'_, AnySpec>) -> Result<(), ProviderError>;
    async fn delete(
        &self,
        clients: &Clients,
        live: &Live,
        job: &Job<'_, AnySpec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError>;
    async fn restart(&self, _clients: &Clients, _target: &Target<'_, AnySpec>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("this kind cannot be restarted"))
    }
    async fn progress(&self, _clients: &Clients, _checkpoint: &serde_json::Value) -> Result<Progress, ProviderError> {
        Ok(Progress::Done)
    }
    async fn cascade(
        &self,
        clients: &Clients,
        target: &Target<'_, AnySpec>,
        live: &Live,
    ) -> Result<Cascade, ProviderError>;
    /// Of several deletes in one plan, those that are safe alone and not together. They may run in any order.
    async fn refuse_together(&self, _clients: &Clients, _ids: &[&str]) -> Result<Refusals, ProviderError> {
        Ok(Refusals::new())
    }
    async fn fetch_secret(
        &self,
        _clients: &Clients,
        _target: &Target<'_, AnySpec>,
        output: &str,
    ) -> Result<Text, ProviderError> {
        Err(ProviderError::refused(format!("it has no secret output `{output}`")))
    }
}

pub(super) struct Erased<K>(pub K);

fn typed<'a, S: Any>(target: &Target<'a, AnySpec>) -> Target<'a, S> {
    Target {
        name: target.name,
        label: target.label,
        key: target.key,
        spec: target.spec.and_then(|spec| spec.downcast_ref()),
        complete: target.complete,
        id: target.id,
        marker: target.marker,
        recorded: target.recorded,
        proven: target.proven,
        deleting: target.deleting,
        confirming: target.confirming,
        exclusive: target.exclusive,
        whole: target.whole,
        declared: target.declared,
        applied: target.applied,
        outputs: target.outputs,
        secrets: target.secrets,
    }
}

fn typed_job<'a, S: Any>(job: &Job<'a, AnySpec>) -> Job<'a, S> {
    Job { target: typed(&job.target), changes: job.changes, host: job.host }
}

/// A plan masks a secret that was typed into an ordinary field, such as a tag. The write needs it as it was typed.
fn unmasked<'a>(masked: &'a [Change], target: &Target<'_, AnySpec>) -> Cow<'a, [Change]> {
    let mut changes = Cow::Borrowed(masked);
    for (at, change) in masked.iter().enumerate().filter(|(_, change)| change.desired.as_deref() == Some(MASK)) {
        if let Some(typed) = target.declared.get(&change.path).and_then(Text::plain) {
            changes.to_mut()[at].desired = Some(typed.to_owned());
        }
    }
    changes
}

fn spec_of<'a, S>(job: &Job<'a, S>) -> Result<&'a S, ProviderError> {
    job.target.spec.ok_or_else(|| ProviderError::refused("it has no spec to write"))
}

#[async_trait]
impl<K: Kind> AnyKind for Erased<K> {
    fn info(&self) -> &'static KindInfo {
        const { &K::INFO }
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        <K::Spec as schemars::JsonSchema>::json_schema(generator)
    }

    fn desire(&self, name: &str, spec: &Node, lookup: &dyn Lookup) -> Result<Desired, Vec<Diagnostic>> {
        let spec: K::Spec = decode_with(spec, lookup, &["name"])?;
        let fields = self.0.fields(name, &spec);
        debug_assert!(fields.keys().all(|path| Form::at(K::INFO.forms, path).is_some()), "a field declares no form");
        let inline = self.0.inline(name, &spec);
        Ok(Desired::new(name, self.0.key(name, &spec), fields, Box::new(spec)).with_inline(inline))
    }

    fn check(&self, desired: &Desired) -> Vec<FieldError> {
        desired.spec.downcast_ref().map_or_else(Vec::new, |spec| self.0.check(&desired.name, spec))
    }

    fn review(&self, target: &Target<'_, AnySpec>, live: &Live, diff: &mut Diff) {
        self.0.review(&typed(target), live, diff);
    }

    fn review_create(&self, target: &Target<'_, AnySpec>, diff: &mut Diff) {
        self.0.review_create(&typed(target), diff);
    }

    fn cautions(&self, desired: &Desired) -> Vec<FieldError> {
        desired.spec.downcast_ref().map_or_else(Vec::new, |spec| self.0.cautions(&desired.name, spec))
    }

    fn turns(&self, target: &Target<'_, AnySpec>, live: Option<&Live>, changes: &[Change]) -> Vec<Turn> {
        self.0.turns(&typed(target), live, changes)
    }

    fn parties(&self, path: &str, value: &str) -> Vec<String> {
        self.0.parties(path, value)
    }

    async fn entries(&self, clients: &Clients) -> Result<Vec<String>, ProviderError> {
        self.0.entries(clients.client()?).await
    }

    fn wait_policy(&self, desired: Option<&Desired>, phase: Phase) -> WaitPolicy {
        self.0.wait_policy(desired.and_then(|desired| desired.spec.downcast_ref()), phase)
    }

    async fn observe(&self, clients: &Clients, targets: &[Target<'_, AnySpec>]) -> Vec<Observation> {
        let targets: Vec<_> = targets.iter().map(typed).collect();
        let read = async { self.0.observe(clients.client()?, &targets).await };
        read.await.unwrap_or_else(|error| vec![Observation::Unknown(error); targets.len()])
    }

    async fn preflight(&self, clients: &Clients, proposals: &[Proposal<'_, AnySpec>]) -> Vec<Verdict> {
        let Ok(client) = clients.client() else { return Vec::new() };
        let changes: Vec<_> = proposals.iter().map(|proposal| unmasked(proposal.changes, &proposal.target)).collect();
        let proposals = proposals.iter().zip(&changes).filter_map(|(proposal, changes)| {
            let Proposal { ref target, spec, live, uses, neighbours, .. } = *proposal;
            Some(Proposal { target: typed(target), spec: spec.downcast_ref()?, live, changes, uses, neighbours })
        });
        self.0.preflight(client, &proposals.collect::<Vec<_>>()).await
    }

    async fn create(&self, clients: &Clients, job: &Job<'_, AnySpec>) -> Result<Created, ProviderError> {
        let changes = unmasked(job.changes, &job.target);
        let job = Job { changes: &changes, ..typed_job(job) };
        self.0.create(clients.client()?, spec_of(&job)?, &job).await
    }

    async fn update(&self, clients: &Clients, live: &Live, job: &Job<'_, AnySpec>) -> Result<(), ProviderError> {
        let changes = unmasked(job.changes, &job.target);
        let job = Job { changes: &changes, ..typed_job(job) };
        self.0.update(clients.client()?, spec_of(&job)?, live, &job).await
    }

    async fn delete(
        &self,
        clients: &Clients,
        live: &Live,
        job: &Job<'_, AnySpec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        self.0.delete(clients.client()?, live, &typed_job(job), permit).await
    }

    async fn restart(&self, clients: &Clients, target: &Target<'_, AnySpec>) -> Result<(), ProviderError> {
        self.0.restart(clients.client()?, &typed(target)).await
    }

    async fn progress(&self, clients: &Clients, checkpoint: &serde_json::Value) -> Result<Progress, ProviderError> {
        self.0.progress(clients.client()?, checkpoint).await
    }

    async fn cascade(
        &self,
        clients: &Clients,
        target: &Target<'_, AnySpec>,
        live: &Live,
    ) -> Result<Cascade, ProviderError> {
        self.0.cascade(clients.client()?, &typed(target), live).await
    }

    async fn fetch_secret(
        &self,
        clients: &Clients,
        target: &Target<'_, AnySpec>,
        output: &str,
    ) -> Result<Text, ProviderError> {
        self.0.fetch_secret(clients.client()?, &typed(target), output).await
    }
}
