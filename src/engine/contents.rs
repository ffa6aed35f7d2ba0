//! Reads what each delete would take with it, also through other connections than its own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;

use super::plan::Step;
use super::resource_state::{Query, ResourceState};
use super::runtime::Engine;
use super::scopes::Scopes;
use crate::resource::{AnyAdoptable, Cascade, Clients, Dependent, KindInfo, ProviderError};
use crate::scope::wider;
use crate::spec::ConnectionSpec;
use crate::state::Status;

type Contents = Result<Cascade, ProviderError>;

/// `deletes` are positions of steps.
pub async fn read(engine: &Engine<'_>, steps: &[Step<'_>], deletes: &[usize]) -> Vec<(usize, Contents)> {
    let reader = Reader { engine, steps };
    let each = deletes.iter().map(async |at| (*at, reader.contents(&steps[*at].resource).await));
    let (mut contents, mut refusals) = tokio::join!(join_all(each), reader.refusals(deletes));
    for (at, answer) in &mut contents {
        match (refusals.remove(&*at), &mut *answer) {
            (Some(Ok(reason)), Ok(cascade)) => cascade.refusal = cascade.refusal.take().or(Some(reason)),
            (Some(Err(error)), Ok(_)) => *answer = Err(error),
            _ => {}
        }
    }
    contents
}

struct Reader<'r> {
    engine: &'r Engine<'r>,
    steps: &'r [Step<'r>],
}

impl Reader<'_> {
    /// By position, why a delete cannot go along with the others of its kind and scope.
    async fn refusals(&self, deletes: &[usize]) -> HashMap<usize, Result<String, ProviderError>> {
        let mut groups: HashMap<_, Vec<_>> = HashMap::new();
        for at in deletes {
            let resource = &self.steps[*at].resource;
            groups
                .entry((&resource.scope, resource.info().name))
                .or_default()
                .extend(resource.id().map(|id| (*at, id)));
        }
        let mut refusals = HashMap::new();
        for members in groups.into_values().filter(|members| members.len() > 1) {
            let first = &self.steps[members[0].0].resource;
            let Some(clients) = self.engine.clients(first) else { continue };
            let ids: Vec<_> = members.iter().map(|(_, id)| *id).collect();
            let answer = first.kind.refuse_together(&clients, &ids).await;
            let about = |id: &str| answer.as_ref().map(|all| all.get(id).cloned()).map_err(Clone::clone).transpose();
            refusals.extend(members.iter().filter_map(|(at, id)| Some((*at, about(id)?))));
        }
        refusals
    }

    async fn contents(&self, resource: &ResourceState<'_>) -> Contents {
        let read = self.engine.clients(resource).zip(resource.live());
        let (clients, live) = read.ok_or_else(|| ProviderError::refused("it was not read"))?;
        let mut cascade =
            resource.kind.cascade(&clients, &Query::new(None, resource.record.clone()).target(), live).await?;
        if cascade.scopes.is_empty() && cascade.serves.is_empty() {
            return Ok(cascade);
        }
        let (scopes, going) = (self.engine.scopes(&[]), cascade.scopes.clone());
        let mut was_read = false;
        for scope in &going {
            for (inner, connections) in self.reaching(&scopes, scope) {
                let is_read = self.add_unrecorded(&scopes, &inner, &connections, &mut cascade).await?;
                // Flink's regions say nothing about the registry that goes with their environment.
                was_read |= is_read && (inner == *scope || going.len() == 1);
            }
        }
        for scope in std::mem::take(&mut cascade.serves) {
            for (inner, connections) in self.reaching(&scopes, &scope) {
                was_read |= self.add_running_on(resource, &scopes, &inner, &connections, &mut cascade).await?;
                cascade.serves.push(inner);
            }
        }
        cascade
            .notes
            .extend((!was_read).then(|| "no connection in the specs can list those, so they were not read".into()));
        Ok(cascade)
    }

    fn inside<'s>(&'s self, scope: &'s str) -> impl Iterator<Item = &'s ResourceState<'s>> + Clone {
        self.steps.iter().map(|step| &step.resource).filter(move |resource| resource.scope.as_deref() == Some(scope))
    }

    /// The scope and those within it, each with the connections to it that can be opened.
    fn reaching(&self, scopes: &Scopes, scope: &str) -> BTreeMap<String, Vec<&ConnectionSpec>> {
        let in_use: HashMap<_, _> =
            self.steps.iter().filter_map(|step| step.resource.connection.zip(step.resource.scope.as_ref())).collect();
        let is_ready = |address| {
            self.engine.specs.position(address).map(|at| &self.steps[at].resource).is_some_and(|it| {
                it.exists() && it.status().is_none_or(|status| matches!(status, Status::Ready | Status::Updating))
            })
        };
        let mut reaching = BTreeMap::from([(scope.to_owned(), Vec::new())]);
        for connection in self.engine.specs.connections.values().filter(|it| it.references.iter().all(is_ready)) {
            let own =
                in_use.get(connection.name.as_str()).map(|own| (*own).clone()).or_else(|| scopes.scope(connection));
            if let Some(own) = own.filter(|own| own == scope || wider(own) == Some(scope)) {
                reaching.entry(own).or_default().push(connection);
            }
        }
        reaching
    }

    /// How to list a kind, if one of the connections serves it.
    async fn lister(
        &self,
        scopes: &Scopes<'_>,
        connections: &[&ConnectionSpec],
        info: &KindInfo,
    ) -> Result<Option<(&'static dyn AnyAdoptable, Arc<Clients>)>, ProviderError> {
        let serving = connections.iter().find(|it| info.connections.contains(&it.connection_type.name()));
        let Some((connection, kind)) = serving.zip(self.engine.registry.adoptable(info.name)) else { return Ok(None) };
        let clients = match self.engine.connections.first_opened(&connection.name) {
            Some(clients) => clients,
            None => scopes.open(connection).await.map_err(|_| ProviderError::refused("its connection is invalid"))??.0,
        };
        Ok(Some((kind, clients)))
    }

    /// A scope that goes may hold data that only a connection to it can see. False if there is none.
    async fn add_unrecorded(
        &self,
        scopes: &Scopes<'_>,
        scope: &str,
        connections: &[&ConnectionSpec],
        cascade: &mut Cascade,
    ) -> Result<bool, ProviderError> {
        // What is recorded there and cannot be read holds the delete back by itself.
        if self.inside(scope).any(|resource| resource.record.is_some() && resource.unreadable().is_some()) {
            return Ok(true);
        }
        let recorded = self.inside(scope).filter_map(|it| {
            let external = || it.desired.as_ref().filter(|_| it.is_external()).map(|desired| &desired.name);
            Some((it.info().family, it.record.as_ref().map(|record| &record.name).or_else(external)?.clone()))
        });
        let mut known: HashSet<_> =
            recorded.chain(cascade.objects.iter().map(|it| (it.kind, it.name.clone()))).collect();
        let mut was_read = false;
        let kinds = self.engine.registry.kinds.iter().map(|kind| kind.info());
        for info in kinds.filter(|info| info.holds_data || info.keeps_its_scope) {
            let Some((kind, clients)) = self.lister(scopes, connections, info).await? else { continue };
            let names = match kind.at_stake(&clients, None).await? {
                Some(names) => names,
                None => kind.discover(&clients, &HashSet::new()).await?.into_iter().map(|draft| draft.name).collect(),
            };
            let strangers = names.into_iter().filter(|name| known.insert((info.family, name.clone())));
            cascade.objects.extend(strangers.map(|name| Dependent { kind: info.name, id: name.clone(), name }));
            was_read = true;
        }
        Ok(was_read)
    }

    /// What runs on `host` in a scope that stays. False if no connection can list that.
    async fn add_running_on(
        &self,
        host: &ResourceState<'_>,
        scopes: &Scopes<'_>,
        scope: &str,
        connections: &[&ConnectionSpec],
        cascade: &mut Cascade,
    ) -> Result<bool, ProviderError> {
        let mut was_read = false;
        let kinds = self.engine.registry.kinds.iter().map(|kind| kind.info());
        for info in kinds.filter(|info| info.parents.iter().any(|parent| parent.kind == host.info().name)) {
            let Some((kind, clients)) = self.lister(scopes, connections, info).await? else { continue };
            for name in kind.at_stake(&clients, host.id()).await?.unwrap_or_default() {
                let is_it = |it: &&ResourceState| {
                    it.info().name == info.name
                        && it.namesake.is_none()
                        && it.record.as_ref().is_some_and(|it| it.name == name)
                };
                let own = self.inside(scope).find(is_it);
                // The planner weighs a document that names it, and lets a replace make that again.
                if own.and_then(|it| it.document).is_some_and(|it| it.references.contains(&host.address)) {
                    continue;
                }
                // Another scope may have a record of that name, which must not pass for this one's.
                let id = own.map_or_else(|| format!("{scope}/{name}"), |own| own.id().unwrap_or(&name).to_owned());
                cascade.objects.push(Dependent { kind: info.name, id, name });
            }
            was_read = true;
        }
        Ok(was_read)
    }
}
