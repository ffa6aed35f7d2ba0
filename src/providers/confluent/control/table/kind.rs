//! The kind that a table describes.

use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use schemars::{Schema, SchemaGenerator};

use super::contents::{self, Leaving};
use super::route::named;
use super::spec::{self, Block, Keys};
use super::wire::OWN_NAME;
use super::{Archive, Row, Spec, Table, Type, Update};
use crate::gate::DeletePermit;
use crate::providers::confluent::control::client::{ControlPlane, ENVIRONMENTS, objects_of};
use crate::providers::confluent::control::object::{Object, find, whereabouts};
use crate::providers::confluent::control::{CONNECTIONS, role_binding, tables};
use crate::providers::table::Layout;
use crate::resource::{
    AnyKind, AnySpec, Cascade, Clients, Created, Desired, Diff, Effect, FieldError, Identity, Job, KindInfo, Live,
    LiveValue, Observation, Parent, Phase, Proposal, ProviderError, Refusals, Registry, Target, Verdict, WaitPolicy,
};
use crate::secret::Text;
use crate::yaml::{Diagnostic, Lookup, Node, decode_seed};

pub struct TableKind {
    pub(super) table: &'static Table,
    info: &'static KindInfo,
    keys: &'static Keys,
    external: &'static Table,
}

/// The spec of an `external` document, which is checked by its own table and is never written.
struct External(Spec);

impl TableKind {
    pub(super) fn new(table: &'static Table) -> Self {
        let (info, keys) = (Box::leak(Box::new(info(table))), Box::leak(Box::new(spec::keys(table))));
        Self { table, info, keys, external: Box::leak(Box::new(table.for_external())) }
    }

    pub fn register(table: &'static Table, registry: &mut Registry) {
        registry.add_untyped(Self::new(table));
    }

    fn decode(
        &self,
        layout: &'static Table,
        name: &str,
        spec: &Node,
        lookup: &dyn Lookup,
        boxed: fn(Spec) -> Box<AnySpec>,
    ) -> Result<Desired, Vec<Diagnostic>> {
        let Self { table, keys, .. } = *self;
        let mut spec = decode_seed(Block { table: layout, keys, name: "" }, spec, lookup, &["name"])?;
        spec.values.insert("name", name.into());
        let holder = table.holder().and_then(|holder| spec.get(holder.key).as_str());
        let within = table.place.regional_keys().iter().filter_map(|key| spec.get(key).as_str());
        let key = Vec::from_iter(holder.into_iter().chain(within).chain([name])).join("/");
        Ok(Desired::new(name, key, spec.fields(table), boxed(spec)))
    }

    fn goes_by_id(&self, object: &Object, target: &Target<'_, AnySpec>) -> bool {
        self.table.may_go_by_id && object.id == target.name
    }

    /// Without an id it is told by its name and by what it lies in. One that has no name is named by its id.
    fn is_meant(&self, object: &Object, target: &Target<'_, AnySpec>) -> bool {
        let text = |row: &Row| object.text(&self.table.pointer(row));
        let is_elsewhere = |holder: &Row| text(holder).is_some_and(|id| id != whereabouts(target, holder.key));
        (text(&self.table.name) == Some(target.name) || self.goes_by_id(object, target))
            && !self.table.holder().is_some_and(is_elsewhere)
    }
}

impl Table {
    fn keys_where(&self, test: &dyn Fn(&Row) -> bool) -> &'static [&'static str] {
        Vec::from_iter(self.every_row().into_iter().filter(|row| test(row)).map(|row| row.key)).leak()
    }

    fn output_names(&self) -> Vec<&'static str> {
        let own = self.outputs.iter().map(|(name, _)| *name).chain(self.is_principal.then_some("principal"));
        let mut names = vec!["id"];
        for name in own.chain(self.hooks.outputs().iter().copied()) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }
}

fn info(table: &'static Table) -> KindInfo {
    let parents = table.rows.iter().filter_map(|row| Some((row.key, row.parent?))).flat_map(|(path, kind)| {
        let bringer = named(kind).and_then(|other| other.comes_with);
        [(kind, "id")].into_iter().chain(bringer).map(move |(kind, output)| Parent { path, kind, output })
    });
    let forms = Vec::from_iter(table.every_row().into_iter().map(|row| (row.key, row.form()))).leak();
    KindInfo {
        identity: Identity::Id,
        holds_data: table.holds_data,
        held_by_referrers: table.held_by_referrers,
        immutable: table.keys_where(&|row| table.is_fixed(row)),
        set_by_create: table.keys_where(&|row| row.key != "name" && row.of != Type::Secret),
        resettable: table.keys_where(&|row| row.resettable),
        parents: Vec::from_iter(parents).leak(),
        outputs: table.output_names().leak(),
        preflights_incomplete: true,
        ..KindInfo::new(table.kind, CONNECTIONS, forms)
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
        self.decode(self.table, name, spec, lookup, |spec| Box::new(spec))
    }

    fn desire_external(&self, name: &str, spec: &Node, lookup: &dyn Lookup) -> Result<Desired, Vec<Diagnostic>> {
        self.decode(self.external, name, spec, lookup, |spec| Box::new(External(spec)))
    }

    fn check(&self, desired: &Desired) -> Vec<FieldError> {
        match desired.spec.downcast_ref() {
            Some(External(spec)) => spec.check(self.external),
            None => desired.spec.downcast_ref().map_or_else(Vec::new, |spec: &Spec| spec.check(self.table)),
        }
    }

    fn review(&self, target: &Target<'_, AnySpec>, live: &Live, diff: &mut Diff) {
        let table = self.table;
        let is_live = |block: &str| live.fields.keys().any(|path| path.split('.').next() == Some(block));
        for change in &mut diff.changes {
            let Some(row) = table.row(&change.path) else { continue };
            match (table.variant_of(row), row.risk) {
                (Some((block, _)), _) if !is_live(block) => {
                    change.effect = Effect::Replace(format!("it cannot become `{block}` in place"));
                }
                (_, Some(risk)) if change.effect == Effect::Plain => change.effect = Effect::Risk(risk.into()),
                _ => {}
            }
        }
        table.hooks.review(live, diff);
        table.require_archive(target, diff, false);
    }

    fn review_create(&self, target: &Target<'_, AnySpec>, diff: &mut Diff) {
        self.table.require_archive(target, diff, true);
    }

    fn wait_policy(&self, _: Option<&Desired>, phase: Phase) -> WaitPolicy {
        self.table.states.as_ref().map_or_else(WaitPolicy::default, |states| states.wait_policy(phase))
    }

    async fn observe(&self, clients: &Clients, targets: &[Target<'_, AnySpec>]) -> Vec<Observation> {
        let cloud: &ControlPlane = match clients.client() {
            Ok(cloud) => cloud,
            Err(error) => return vec![Observation::Unknown(error); targets.len()],
        };
        let table = self.table;
        let listing = |target: &Target<AnySpec>| table.listing(&|key| whereabouts(target, key));
        let listed = cloud.list_each(targets.iter().map(listing).collect()).await;
        let observation = async |target: &Target<'_, AnySpec>| {
            let listing = listing(target);
            let found = find(objects_of(&listed, &listing)?, target, |object| self.is_meant(object, target))?;
            let Some(object) = found else { return Ok(None) };
            let mut live = table.read(object, &listing);
            if self.goes_by_id(object, target) {
                let own = live.fields.insert("name".into(), LiveValue::Set(object.id.clone()));
                live.fields.extend(own.map(|own| (OWN_NAME.to_owned(), own)));
            }
            table.note_archive(target, &mut live);
            table.hooks.observe(cloud, target, &mut live).await;
            Ok(Some(live))
        };
        let seen = join_all(targets.iter().map(observation).collect::<Vec<_>>()).await;
        cloud.confirm_in(listing, targets, seen.into_iter().map(Observation::from).collect()).await
    }

    async fn preflight(&self, clients: &Clients, proposals: &[Proposal<'_, AnySpec>]) -> Vec<Verdict> {
        let Ok(cloud) = clients.client() else { return Vec::new() };
        let asked = proposals.iter().map(|proposal| self.table.hooks.preflight(cloud, proposal));
        let answers = join_all(asked.collect::<Vec<_>>()).await;
        answers.into_iter().map(|answer| answer.unwrap_or_else(|error| Err(error).into())).collect()
    }

    async fn create(&self, clients: &Clients, job: &Job<'_, AnySpec>) -> Result<Created, ProviderError> {
        let (cloud, spec): (&ControlPlane, _) = (clients.client()?, spec_of(&job.target)?);
        let listing = self.table.listing(&|key| spec.get(key).as_str().unwrap_or_default());
        let mut body = self.table.creation(spec)?;
        if let Some(Row { key, .. }) = self.table.archive() {
            let file = spec.path(key).zip(job.target.declared.get(*key).and_then(Text::plain));
            let (path, digest) = file.ok_or_else(|| ProviderError::outdated(&format!("its `{key}` cannot be read")))?;
            self.table.hooks.upload(cloud, spec, Archive { path, digest }, &mut body).await?;
        }
        cloud.create(&listing, body).await
    }

    async fn update(&self, clients: &Clients, live: &Live, job: &Job<'_, AnySpec>) -> Result<(), ProviderError> {
        let body = self.table.alteration(spec_of(&job.target)?, live, job.changes)?;
        let method = if self.table.update == Update::Put { Method::PUT } else { Method::PATCH };
        clients.client::<ControlPlane>()?.alter(method, live, body).await
    }

    async fn delete(
        &self,
        clients: &Clients,
        live: &Live,
        _: &Job<'_, AnySpec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        if live.going { Ok(()) } else { clients.client::<ControlPlane>()?.delete(live, permit).await }
    }

    async fn refuse_together(&self, clients: &Clients, ids: &[&str]) -> Result<Refusals, ProviderError> {
        self.table.hooks.refuse_together(clients.client()?, ids).await
    }

    async fn cascade(&self, clients: &Clients, _: &Target<'_, AnySpec>, live: &Live) -> Result<Cascade, ProviderError> {
        let (table, cloud, id) = (self.table, clients.client()?, live.id.as_deref().unwrap_or_default());
        let mut cascade = Cascade::default();
        if table.is_principal {
            cascade.objects = role_binding::held_by(cloud, id).await?;
        }
        table.hooks.cascade(cloud, id, &mut cascade).await?;
        let environment = if table.collection == ENVIRONMENTS { Some(id) } else { live.value("environment") };
        cascade.serves.extend(environment.filter(|_| table.serves_its_environment).map(String::from));
        let brought = tables().filter_map(|other| {
            let (_, output) = other.comes_with.filter(|(kind, _)| *kind == table.kind)?;
            Some((other.kind, live.outputs.get(output)?.as_str()))
        });
        for (kind, id) in Vec::from_iter([(table.kind, id)].into_iter().chain(brought)) {
            contents::add(cloud, Leaving { kind, id, environment }, &mut cascade).await?;
        }
        Ok(cascade)
    }
}
