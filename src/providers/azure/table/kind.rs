//! The kind that a table describes.

use async_trait::async_trait;
use futures::future::join_all;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use super::reader::Reader;
use super::{Edit, Found, Id, Review, Row, Spec, Surroundings, Table, Type, Writer, writer};
use crate::gate::DeletePermit;
use crate::providers::azure::arm::Arm;
use crate::providers::azure::assigned_identity::resource_field;
use crate::providers::azure::cascade;
use crate::providers::azure::server::child_wait_policy;
use crate::providers::table::spec::{self, Block, Keys};
use crate::resource::{
    AnyKind, AnySpec, Cascade, Change, Clients, Created, Desired, Diff, Effect, FieldError, Job, KindInfo, Live,
    Observation, Parent, Phase, Progress, Proposal, ProviderError, Registry, Target, Turn, Verdict, WaitPolicy,
};
use crate::secret::Text;
use crate::units::minutes;
use crate::yaml::{Diagnostic, Lookup, Node, decode_seed};

pub struct TableKind {
    pub(super) table: &'static Table,
    info: &'static KindInfo,
    keys: &'static Keys,
}

impl TableKind {
    pub fn register(table: &'static Table, registry: &mut Registry) {
        let (info, keys) = (Box::leak(Box::new(info(table))), Box::leak(Box::new(spec::keys(table))));
        registry.add_untyped(Self { table, info, keys });
    }

    /// `None` while its parent's id is unknown.
    fn id(&self, subscription: &str, spec: &Spec, name: &str) -> Option<Id> {
        Id::within(self.table, subscription, spec.get(self.table.holder().key).as_str()?, name)
    }

    async fn alter(&self, writer: &Writer<'_>, id: &Id) -> Result<(), ProviderError> {
        let hooks = self.table.hooks;
        let finish = |edit: &Edit<'_>, body: &mut Value| hooks.finish(edit, body);
        let wrote = writer.alter(id, &self.table.rows_under(""), &finish).await?;
        // A restart of the whole covers its parts, and is still running.
        if wrote && writer.host.is_none() { Ok(()) } else { hooks.update_block(writer, id).await }
    }

    async fn look(&self, arm: &Arm, target: &Target<'_, AnySpec>) -> Result<Live, ProviderError> {
        Reader::new(arm).read(self.table, target).await?.ok_or_else(|| ProviderError::refused("it does not exist"))
    }

    async fn ask(&self, reader: &Reader<'_>, proposal: &Proposal<'_, AnySpec>) -> Result<(), ProviderError> {
        let around = Surroundings::of(self.table, reader, proposal, spec_of(&proposal.target)?).await?;
        self.table.hooks.preflight(&around).await
    }
}

pub(super) fn info(table: &'static Table) -> KindInfo {
    let keys_where = |test: fn(&Row) -> bool| -> &'static [&'static str] {
        Vec::from_iter(table.rows.iter().filter(|row| test(row)).map(|row| row.key)).leak()
    };
    let (kind, output) = table.parent().map_or(("ResourceGroup", "name"), |parent| (parent.kind, "id"));
    let stand_ins = table.rows[1..].iter().filter(|row| row.required).map(|row| {
        let keys: &'static [&'static str] = Vec::from_iter(row.key.split('.')).leak();
        match row.of {
            Type::Word(words) => (keys, words[0]),
            Type::Integer => (keys, "1"),
            _ => (keys, "unknown"),
        }
    });
    let holder = Parent { path: table.holder().key, kind, output };
    let references = table.rows[1..].iter().filter(|row| row.parent.is_some()).map(|row| resource_field(row.key));
    let forms = Vec::from_iter(table.rows.iter().map(|row| (row.key, row.form()))).leak();
    KindInfo {
        derived_id: true,
        holds_data: true,
        restartable: table.service.is_retried,
        immutable: keys_where(|row| row.fixed),
        resettable: keys_where(|row| row.resettable),
        open_maps: keys_where(|row| row.of == Type::OpenMap),
        stand_ins: Vec::from_iter(stand_ins).leak(),
        parents: Vec::from_iter([holder].into_iter().chain(references)).leak(),
        outputs: Vec::from_iter(["id"].into_iter().chain(table.outputs.iter().map(|(name, _)| *name))).leak(),
        fetched_secrets: table.fetched_secrets,
        preflights_incomplete: true,
        settling_time: minutes(3),
        ..KindInfo::new(table.kind, &["azure"], forms)
    }
}

fn spec_of<'a>(target: &Target<'a, AnySpec>) -> Result<&'a Spec, ProviderError> {
    target.spec.and_then(|spec| spec.downcast_ref()).ok_or_else(|| ProviderError::refused("it has no spec to write"))
}

#[async_trait]
impl AnyKind for TableKind {
    fn info(&self) -> &'static KindInfo {
        self.info
    }

    fn schema(&self, _: &mut SchemaGenerator) -> Schema {
        spec::json_schema(self.table).try_into().unwrap_or_default()
    }

    fn desire(&self, name: &str, spec: &Node, lookup: &dyn Lookup) -> Result<Desired, Vec<Diagnostic>> {
        let Self { table, keys, .. } = *self;
        let mut spec = decode_seed(Block { table, keys, name: "" }, spec, lookup, &["name"])?;
        spec.values.insert("name", name.into());
        let unplaced = || format!("{}/{name}", spec.get(table.holder().key).as_str().unwrap_or_default());
        let id = self.id("", &spec, name);
        let key = id.as_ref().map_or_else(unplaced, Id::key);
        let inline =
            id.iter().flat_map(|id| table.hooks.inline(id, &spec)).map(|it| (it.table.kind, it.key())).collect();
        Ok(Desired::new(name, key, spec.fields(table), Box::new(spec)).with_inline(inline))
    }

    fn check(&self, desired: &Desired) -> Vec<FieldError> {
        desired.spec.downcast_ref().map_or_else(Vec::new, |spec: &Spec| spec.check(self.table))
    }

    fn review(&self, target: &Target<'_, AnySpec>, live: &Live, diff: &mut Diff) {
        for change in diff.changes.iter_mut().filter(|change| change.effect == Effect::Plain) {
            if let Some(risk) = self.table.row(&change.path).and_then(|row| row.risk) {
                change.effect = Effect::Risk(risk.into());
            }
        }
        if let Ok(found) = Found::of(live) {
            self.table.hooks.review(&mut Review { target, found, live, diff });
        }
    }

    fn turns(&self, target: &Target<'_, AnySpec>, _: Option<&Live>, changes: &[Change]) -> Vec<Turn> {
        let id = spec_of(target).ok().and_then(|spec| self.id("", spec, target.name));
        let queue = id.map(|id| id.parent().unwrap_or(id)).map(|id| format!("{}/{}", id.table.kind, id.key()));
        Vec::from_iter(queue.map(|queue| Turn { queue, rank: self.table.hooks.rank(changes) }))
    }

    fn wait_policy(&self, _: Option<&Desired>, _: Phase) -> WaitPolicy {
        child_wait_policy()
    }

    async fn observe(&self, clients: &Clients, targets: &[Target<'_, AnySpec>]) -> Vec<Observation> {
        let reader = match clients.client::<Arm>() {
            Ok(arm) => Reader::new(arm),
            Err(error) => return vec![Observation::Unknown(error); targets.len()],
        };
        let reads: Vec<_> = targets.iter().map(|target| reader.read(self.table, target)).collect();
        join_all(reads).await.into_iter().map(Observation::from).collect()
    }

    async fn preflight(&self, clients: &Clients, proposals: &[Proposal<'_, AnySpec>]) -> Vec<Verdict> {
        let Ok(arm) = clients.client::<Arm>() else { return Vec::new() };
        let reader = Reader::new(arm);
        let asked: Vec<_> = proposals.iter().map(|proposal| self.ask(&reader, proposal)).collect();
        join_all(asked).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, clients: &Clients, job: &Job<'_, AnySpec>) -> Result<Created, ProviderError> {
        let (arm, spec): (&Arm, _) = (clients.client()?, spec_of(&job.target)?);
        let id = self.id(&arm.subscription, spec, job.target.name);
        let id = id.ok_or_else(|| ProviderError::refused(format!("its `{}` is no id", self.table.holder().key)))?;
        let _turn = job.host.exclusive(&id.lane()).await;
        Writer { arm, spec, changes: job.changes, host: Some(job.host) }.create(&id).await?;
        Ok(Created { id: Some(id.to_string()), ..Created::default() })
    }

    async fn update(&self, clients: &Clients, live: &Live, job: &Job<'_, AnySpec>) -> Result<(), ProviderError> {
        let (arm, spec, id): (&Arm, _, _) = (clients.client()?, spec_of(&job.target)?, &Found::of(live)?.id);
        let _turn = job.host.exclusive(&id.lane()).await;
        self.alter(&Writer { arm, spec, changes: job.changes, host: Some(job.host) }, id).await
    }

    async fn delete(
        &self,
        clients: &Clients,
        live: &Live,
        job: &Job<'_, AnySpec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let (arm, id): (&Arm, _) = (clients.client()?, &Found::of(live)?.id);
        let _turn = job.host.exclusive(&id.lane()).await;
        writer::delete(arm, id, job.host, permit).await
    }

    async fn restart(&self, clients: &Clients, target: &Target<'_, AnySpec>) -> Result<(), ProviderError> {
        let (arm, spec): (&Arm, _) = (clients.client()?, spec_of(target)?);
        let live = self.look(arm, target).await?;
        self.alter(&Writer { arm, spec, changes: &[], host: None }, &Found::of(&live)?.id).await
    }

    async fn progress(&self, clients: &Clients, checkpoint: &Value) -> Result<Progress, ProviderError> {
        let arm: &Arm = clients.client()?;
        arm.progress(checkpoint).await
    }

    async fn cascade(&self, clients: &Clients, _: &Target<'_, AnySpec>, live: &Live) -> Result<Cascade, ProviderError> {
        if live.going {
            return Ok(Cascade::default());
        }
        let (arm, found): (&Arm, _) = (clients.client()?, Found::of(live)?);
        let refusal = self.table.hooks.undeletable(&found.id, &found.parent);
        let cascade = Cascade { refusal, ..self.table.hooks.cascade(arm, found, live).await? };
        Ok(cascade::complete(cascade, arm, live).await)
    }

    async fn fetch_secret(
        &self,
        clients: &Clients,
        target: &Target<'_, AnySpec>,
        output: &str,
    ) -> Result<Text, ProviderError> {
        let arm: &Arm = clients.client()?;
        let live = self.look(arm, target).await?;
        self.table.hooks.fetch_secret(arm, Found::of(&live)?, output).await
    }
}
