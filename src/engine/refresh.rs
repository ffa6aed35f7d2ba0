//! Pairs each resource with its record, and reads them all.
//!
//! Recorded outputs complete most specs, so one round of reads usually does. A resource that
//! refers to something unrecorded waits for the round in which that is read.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures::future::join_all;

use super::connections::Prepared;
use super::duplicates::{refuse_twins, reunite};
use super::matching::Matcher;
use super::resource_state::{Query, ResourceState, observe};
use super::values::Values;
use super::{Engine, Selection};
use crate::resource::{Address, Cause, Clients, Observation, ProviderError};
use crate::secret::{Gap, Text, is_unknown};
use crate::spec::{ConnectionSpec, Wait};
use crate::state::{Record, Status};
use crate::yaml::Diagnostic;

#[derive(Clone, Copy, PartialEq)]
pub enum Orphans {
    ReadAll,
    /// Only those that grant access, or that are on their way out already.
    ReadNotable,
}

/// What came of a connection.
#[derive(Clone, Default)]
struct Access {
    scope: Option<String>,
    clients: Option<Arc<Clients>>,
    error: Option<ProviderError>,
    /// It is built from a resource that is still to be made.
    to_come: bool,
}

struct Refresh<'e, 'a> {
    engine: &'e Engine<'a>,
    values: Values,
    matcher: Matcher<'a>,
    selected: Vec<bool>,
    /// For each resource: whether its outputs are known, or known not to exist.
    settled: Vec<bool>,
    accesses: HashMap<&'a str, Access>,
    /// The declared resources in their order, and then the orphans.
    subjects: BTreeMap<usize, ResourceState<'a>>,
    unread: Vec<usize>,
}

impl<'a> Engine<'a> {
    pub(super) async fn refresh(
        &self,
        selection: &Selection,
        orphans: Orphans,
    ) -> Result<Vec<ResourceState<'a>>, Vec<Diagnostic>> {
        selection.check(self)?;
        let count = self.specs.resources.len();
        let mut refresh = Refresh {
            engine: self,
            values: Values::new(self),
            matcher: Matcher::new(self),
            selected: selection.over(self.specs),
            settled: vec![false; count],
            accesses: HashMap::new(),
            subjects: BTreeMap::new(),
            unread: Vec::new(),
        };
        while refresh.subjects.len() < count {
            refresh.open_connections().await?;
            if refresh.place_resources()? == 0 {
                refresh.read().await;
            }
        }
        refresh.place_orphans(selection, orphans).await?;
        refresh.read().await;
        let mut subjects: Vec<_> = refresh.subjects.into_values().collect();
        reunite(&mut subjects);
        refuse_twins(&subjects)?;
        Ok(subjects)
    }
}

impl<'a> Refresh<'_, 'a> {
    fn all_settled(&self, references: &[Address]) -> bool {
        references.iter().filter_map(|address| self.engine.specs.position(address)).all(|at| self.settled[at])
    }

    async fn open_connections(&mut self) -> Result<(), Vec<Diagnostic>> {
        let specs = self.engine.specs;
        let due = specs.connections.values().filter(|connection| !self.accesses.contains_key(connection.name.as_str()));
        let opening = due.filter(|connection| self.all_settled(&connection.references)).map(|connection| {
            let mut users = specs.resources.iter().zip(&self.selected);
            let needed = users.any(|(resource, selected)| *selected && resource.address.connection == connection.name);
            let access = self.access(connection, needed);
            async move { (connection, access.await) }
        });
        let mut problems = Vec::new();
        for (connection, access) in join_all(opening).await {
            let access = access?;
            if let Some(error) = access.error.as_ref().filter(|error| error.cause == Cause::Refused) {
                problems.push(Diagnostic::at(
                    &connection.name_node.span,
                    format!("the connection `{}`: {error}", connection.name),
                ));
            }
            self.accesses.insert(&connection.name, access);
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    async fn access(&self, connection: &ConnectionSpec, open: bool) -> Result<Access, Vec<Diagnostic>> {
        let prepared = Prepared::new(connection, &self.values)?;
        let closed =
            Access { scope: prepared.scope.clone(), to_come: prepared.gap == Some(Gap::Later), ..Access::default() };
        if !open || closed.to_come {
            return Ok(closed);
        }
        Ok(match self.engine.connections.open(&prepared).await {
            Ok((clients, scope)) => Access { scope: Some(scope), clients: Some(clients), ..closed },
            Err(error) => Access { error: Some(error), ..closed },
        })
    }

    /// Scopes every resource whose spec can be completed now, and says how many that was.
    fn place_resources(&mut self) -> Result<usize, Vec<Diagnostic>> {
        let before = self.subjects.len();
        for (at, resource) in self.engine.specs.resources.iter().enumerate() {
            let Some(access) = self.accesses.get(resource.address.connection.as_str()).cloned() else { continue };
            if self.subjects.contains_key(&at) || !self.all_settled(&resource.references) {
                continue;
            }
            let desired = resource.desire(&self.values)?;
            let record = match &access.scope {
                _ if resource.external => None,
                Some(scope) => self.matcher.take(resource, &desired, scope),
                None if access.to_come => None,
                None => self.matcher.take_by_address(&resource.address),
            };
            let locked = match self.values.gap_in(&resource.spec) {
                Some(Gap::Missing(reason)) => Some(ProviderError::new(Cause::Unreachable, reason)),
                _ => None,
            };
            let selected = self.selected[at];
            let observation = access.error.or(locked).filter(|_| selected).map(Observation::Unknown);
            let readable = selected
                && observation.is_none()
                && access.clients.is_some()
                && (record.is_some() || !is_unknown(&desired.key));
            let ready = record.as_ref().is_some_and(|record| record.status == Status::Ready);
            let subject = ResourceState {
                address: resource.address.clone(),
                kind: resource.kind,
                resource: Some(resource),
                desired: Some(desired),
                record,
                scope: access.scope,
                clients: access.clients,
                observation,
                selected,
            };
            self.subjects.insert(at, subject);
            self.unread.extend(readable.then_some(at));
            if ready || !readable {
                self.settle(at);
            }
        }
        Ok(self.subjects.len() - before)
    }

    fn settle(&mut self, at: usize) {
        let subject = &self.subjects[&at];
        let Some(desired) = subject.desired.as_ref().filter(|_| !self.settled[at]) else { return };
        self.settled[at] = true;
        if let Some(predecessor) = self.working_predecessor(subject) {
            self.values.learn(&subject.address, &desired.name, Some(predecessor), None);
        } else if subject.exists() {
            self.values.learn(
                &subject.address,
                &desired.name,
                subject.record.as_deref(),
                subject.live().map(Arc::as_ref),
            );
        }
    }

    /// In a rotation that was cut short, the old secret is still the one to read with.
    fn working_predecessor(&self, subject: &ResourceState) -> Option<&'a Record> {
        let unfinished = |record: &&Record| subject.kind.info().rotates && record.status != Status::Ready;
        let successor = subject.record.as_deref().filter(unfinished)?;
        self.engine.state.records.values().map(Arc::as_ref).find(|record| {
            let works = record.status == Status::Ready && !record.sealed.is_empty();
            record.retired && works && record.address == successor.address && record.key == successor.key
        })
    }

    async fn place_orphans(&mut self, selection: &Selection, orphans: Orphans) -> Result<(), Vec<Diagnostic>> {
        let leftovers: Vec<_> = self.matcher.leftovers().collect();
        if !leftovers.is_empty() && self.accesses.len() < self.engine.specs.connections.len() {
            self.read().await;
            self.open_connections().await?;
        }
        for record in leftovers {
            let Some(kind) = self.engine.registry.kind(&record.address.kind) else {
                let problem = Diagnostic::general(format!(
                    "the state records {}, of a kind that this program does not know",
                    record.address
                ));
                return Err(vec![problem.help("upgrade reconcile")]);
            };
            let selected = selection.includes(&record.address);
            let notable = kind.info().grants_access || record.retired || record.status == Status::Deleting;
            let wanted = selected && (orphans == Orphans::ReadAll || notable);
            let access = if wanted { self.reach(record, kind.info().connections).await? } else { Access::default() };
            let at = self.subjects.len();
            self.unread.extend(access.clients.is_some().then_some(at));
            let subject = ResourceState {
                address: record.address.clone(),
                kind,
                resource: None,
                desired: None,
                record: Some(Arc::clone(record)),
                scope: Some(record.scope.clone()),
                clients: access.clients,
                observation: access.error.map(Observation::Unknown),
                selected,
            };
            self.subjects.insert(at, subject);
        }
        Ok(())
    }

    /// A current connection to the record's scope, by preference the one that made it.
    async fn reach(&mut self, record: &Record, types: &[&str]) -> Result<Access, Vec<Diagnostic>> {
        let serving = self
            .engine
            .specs
            .connections
            .values()
            .filter(|connection| types.contains(&connection.connection_type.name()));
        let mut serving: Vec<_> = serving.collect();
        serving.sort_by_key(|connection| connection.name != record.address.connection);
        for connection in serving {
            let Some(mut access) = self.accesses.get(connection.name.as_str()).cloned() else { continue };
            let its_own = connection.name == record.address.connection;
            let may_fit =
                |access: &Access| access.scope.as_ref().is_none_or(|scope| *scope == record.scope) && !access.to_come;
            if may_fit(&access) && access.clients.is_none() && access.error.is_none() {
                access = self.access(connection, true).await?;
                self.accesses.insert(&connection.name, access.clone());
            }
            if may_fit(&access) && (access.scope.is_some() || its_own) {
                return Ok(access);
            }
        }
        Ok(Access::default())
    }

    /// One read for each link and kind, all at once.
    async fn read(&mut self) {
        let unread = std::mem::take(&mut self.unread);
        let groups = group_by_link(unread.iter().map(|at| (*at, &self.subjects[at])));
        let reads = groups.iter().map(async |(clients, members)| {
            let queries: Vec<_> = members.iter().map(|at| unprobed_if_unawaited(&self.subjects[at])).collect();
            observe(self.subjects[&members[0]].kind, clients, &queries, &self.engine.vault).await
        });
        let (observations, ()) = tokio::join!(join_all(reads), self.digest_secrets(&unread));
        for (at, observation) in
            groups.into_iter().flat_map(|(_, members)| members).zip(observations.into_iter().flatten())
        {
            self.subjects.entry(at).and_modify(|subject| subject.observation = Some(observation));
            self.settle(at);
        }
    }

    /// Digests are slow, so they are worked out while the reads are in flight.
    async fn digest_secrets(&self, unread: &[usize]) {
        let fields = unread
            .iter()
            .filter_map(|at| self.subjects[at].desired.as_ref())
            .flat_map(|desired| desired.fields.values());
        let secrets: Vec<Text> = fields.filter(|value| matches!(value, Text::Secret(_))).cloned().collect();
        if !secrets.is_empty() {
            let vault = Arc::clone(&self.engine.vault);
            let digest_all = move || {
                secrets.iter().filter_map(|secret| secret.reveal().ok()).for_each(|secret| drop(vault.digest(secret)))
            };
            tokio::task::spawn_blocking(digest_all).await.ok();
        }
    }
}

/// `wait: none` may mean that a probe cannot get through, so the secret for one is held back.
fn unprobed_if_unawaited(subject: &ResourceState) -> Query {
    let mut query = subject.query();
    if subject.resource.is_some_and(|resource| matches!(resource.wait, Wait::Never)) {
        query.record.iter_mut().for_each(|record| Arc::make_mut(record).sealed.clear());
    }
    query
}

/// The positions of subjects that one call can serve.
pub fn group_by_link<'s, 'a: 's>(
    subjects: impl Iterator<Item = (usize, &'s ResourceState<'a>)>,
) -> Vec<(Arc<Clients>, Vec<usize>)> {
    let mut groups: HashMap<_, (Arc<Clients>, Vec<usize>)> = HashMap::new();
    for (at, subject) in subjects {
        if let Some(clients) = &subject.clients {
            let key = (Arc::as_ptr(clients).addr(), subject.kind.info().name);
            groups.entry(key).or_insert_with(|| (Arc::clone(clients), Vec::new())).1.push(at);
        }
    }
    groups.into_values().collect()
}
