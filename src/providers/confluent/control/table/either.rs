//! One kind that two APIs serve: the second where the spec has an `environment`.

use std::collections::HashSet;

use async_trait::async_trait;
use schemars::{Schema, SchemaGenerator};

use super::{Table, TableKind, kind, spec};
use crate::gate::DeletePermit;
use crate::resource::{
    AnyAdoptable, AnyKind, AnySpec, Cascade, Change, Clients, Conversion, Created, Desired, Diff, Draft, FieldError,
    Import, Job, KindInfo, Live, Observation, Phase, Proposal, ProviderError, Registry, Released, Rewrite, Target,
    TerraformState, Verdict, WaitPolicy,
};
use crate::yaml::{Diagnostic, Lookup, Node};

const MARK: &str = "environment";

pub struct Either {
    kinds: [TableKind; 2],
    info: &'static KindInfo,
}

impl Either {
    pub fn register(tables: [&'static Table; 2], registry: &mut Registry) {
        fn joined<T: Clone>(first: &[T], second: &[T]) -> &'static [T] {
            [first, second].concat().leak()
        }
        let [first, second] = tables.map(kind::info);
        let info = KindInfo {
            forms: joined(first.forms, second.forms),
            immutable: joined(first.immutable, second.immutable),
            set_by_create: joined(first.set_by_create, second.set_by_create),
            resettable: joined(first.resettable, second.resettable),
            ..second
        };
        registry.add_untyped(Self { kinds: tables.map(TableKind::new), info: Box::leak(Box::new(info)) });
    }

    fn by(&self, is_marked: bool) -> &TableKind {
        &self.kinds[usize::from(is_marked)]
    }

    fn of_live(&self, live: &Live) -> &TableKind {
        self.by(live.fields.contains_key(MARK))
    }

    fn of_spec(&self, target: &Target<'_, AnySpec>) -> &TableKind {
        self.by(target.declared.contains_key(MARK))
    }
}

/// A record knows where its object is better than a spec that may have changed.
fn is_in_environment(target: &Target<'_, AnySpec>) -> bool {
    match target.applied.values().any(Option::is_some) {
        true => target.applied.get(MARK).is_some_and(Option::is_some),
        false => target.declared.contains_key(MARK),
    }
}

#[async_trait]
impl AnyKind for Either {
    fn info(&self) -> &'static KindInfo {
        self.info
    }

    fn schema(&self, _: &mut SchemaGenerator) -> Schema {
        let [mut schema, other] = self.kinds.each_ref().map(|kind| spec::json_schema(kind.table));
        // What is required depends on the API, so the descriptions say it.
        let required = schema["required"].take();
        for (key, own) in schema["properties"].as_object_mut().into_iter().flatten() {
            if other["properties"].get(key).is_none() {
                let is_needed = required.as_array().is_some_and(|keys| keys.iter().any(|it| it == key));
                let need = if is_needed { ", and is then required" } else { "" };
                let about = own["description"].as_str().unwrap_or_default();
                own["description"] = format!("{about} It applies only without `{MARK}`{need}.").into();
            }
        }
        for (key, own) in other["properties"].as_object().into_iter().flatten() {
            if schema["properties"].get(key).is_none() {
                schema["properties"][key] = own.clone();
            }
        }
        schema["required"] = serde_json::json!([]);
        schema.try_into().unwrap_or_default()
    }

    fn desire(&self, name: &str, spec: &Node, lookup: &dyn Lookup) -> Result<Desired, Vec<Diagnostic>> {
        self.by(spec.get(MARK).is_some()).desire(name, spec, lookup)
    }

    fn desire_external(&self, name: &str, spec: &Node, lookup: &dyn Lookup) -> Result<Desired, Vec<Diagnostic>> {
        self.by(spec.get(MARK).is_some()).desire_external(name, spec, lookup)
    }

    fn check(&self, desired: &Desired) -> Vec<FieldError> {
        let is_marked = desired.spec.downcast_ref().is_some_and(|spec: &spec::Spec| spec.has(MARK));
        self.by(is_marked).check(desired)
    }

    fn review(&self, target: &Target<'_, AnySpec>, live: &Live, diff: &mut Diff) {
        self.of_spec(target).review(target, live, diff);
    }

    fn review_create(&self, target: &Target<'_, AnySpec>, diff: &mut Diff) {
        self.of_spec(target).review_create(target, diff);
    }

    fn wait_policy(&self, desired: Option<&Desired>, phase: Phase) -> WaitPolicy {
        self.by(desired.is_some_and(|it| it.fields.contains_key(MARK))).wait_policy(desired, phase)
    }

    async fn observe(&self, clients: &Clients, targets: &[Target<'_, AnySpec>]) -> Vec<Observation> {
        let read = async |is_marked: bool| {
            let own = targets.iter().filter(|target| is_in_environment(target) == is_marked);
            let own: Vec<_> = own.map(|target| Target { ..*target }).collect();
            self.by(is_marked).observe(clients, &own).await.into_iter()
        };
        let (mut plain, mut marked) = tokio::join!(read(false), read(true));
        targets.iter().filter_map(|it| if is_in_environment(it) { marked.next() } else { plain.next() }).collect()
    }

    async fn preflight(&self, _: &Clients, proposals: &[Proposal<'_, AnySpec>]) -> Vec<Verdict> {
        vec![Verdict::Accepted; proposals.len()]
    }

    async fn create(&self, clients: &Clients, job: &Job<'_, AnySpec>) -> Result<Created, ProviderError> {
        self.of_spec(&job.target).create(clients, job).await
    }

    async fn update(&self, clients: &Clients, live: &Live, job: &Job<'_, AnySpec>) -> Result<(), ProviderError> {
        self.of_live(live).update(clients, live, job).await
    }

    async fn delete(
        &self,
        clients: &Clients,
        live: &Live,
        job: &Job<'_, AnySpec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        self.of_live(live).delete(clients, live, job, permit).await
    }

    async fn cascade(
        &self,
        clients: &Clients,
        target: &Target<'_, AnySpec>,
        live: &Live,
    ) -> Result<Cascade, ProviderError> {
        // Only what is in an environment holds anything.
        match live.fields.contains_key(MARK) {
            true => self.by(true).cascade(clients, target, live).await,
            false => Ok(Cascade::default()),
        }
    }
}

#[async_trait]
impl AnyAdoptable for Either {
    fn kind_name(&self) -> &'static str {
        self.info.name
    }

    fn mentions(&self, path: &str) -> bool {
        self.kinds.iter().any(|kind| kind.mentions(path))
    }

    fn needs_further_right(&self) -> bool {
        self.kinds.iter().any(TableKind::needs_further_right)
    }

    async fn discover(&self, clients: &Clients, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let [plain, marked] = self.kinds.each_ref().map(|kind| kind.discover(clients, managed));
        let (plain, marked) = tokio::try_join!(plain, marked)?;
        Ok([plain, marked].concat())
    }

    #[cfg(test)]
    fn terraform_types(&self) -> Vec<&'static str> {
        self.kinds.iter().flat_map(TableKind::terraform_types).collect()
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        self.kinds.iter().flat_map(|kind| kind.convert(state)).collect()
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        self.by(released.applied.contains_key(MARK)).imports(released)
    }

    fn rewrite(&self, desired: &Desired, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        self.of_live(live).rewrite(desired, live, changes)
    }
}
