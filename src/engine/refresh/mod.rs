//! Pairs each resource with its record, and reads them all.
//!
//! Recorded outputs complete most specs, so one round of reads usually does. A resource that
//! refers to something unrecorded waits for the round in which that is read.

mod duplicates;
mod matching;
mod other_entries;
mod read;
mod wide_scopes;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;

use self::duplicates::{disown_children_of_namesakes, pass_over_retired, refuse_duplicates, reunite};
use self::matching::Matcher;
use super::connections::Prepared;
use super::request::Selection;
use super::resource_state::ResourceState;
use super::runtime::Engine;
use super::values::Values;
use crate::address::Address;
use crate::resource::{Cause, Observation, ProviderError};
use crate::scope;
use crate::secret::Gap;
use crate::spec::ConnectionSpec;
use crate::state::{Record, Status};
use crate::yaml::Diagnostic;

/// Which orphans are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Orphans {
    /// Only those that grant access, or that are on their way out already.
    Notable,
    All,
    /// All, and every document that could turn out to mean one of them.
    ForDeleting,
}

/// What came of a connection.
#[derive(Clone, Default)]
struct Access<'a> {
    scope: Option<String>,
    /// Its name, once it is open.
    open: Option<&'a str>,
    error: Option<ProviderError>,
    /// It is built from a resource that is still to be made.
    to_come: bool,
}

struct Refresh<'e, 'a> {
    engine: &'e Engine<'a>,
    selection: &'e Selection,
    values: Values,
    matcher: Matcher<'a>,
    selected: Vec<bool>,
    /// For each resource: whether its outputs are known, or known not to exist.
    settled: Vec<bool>,
    accesses: HashMap<&'a str, Access<'a>>,
    /// The declared resources in their order, and then the orphans.
    resources: BTreeMap<usize, ResourceState<'a>>,
    unread: Vec<usize>,
    /// The connections whose scopes are needed to tell a renamed document from an orphan, selected or not.
    of_possible_renames: HashSet<&'a str>,
}

impl<'a> Engine<'a> {
    /// What is declared or recorded, as it is now.
    pub async fn observe(&self, selection: &Selection) -> Result<Vec<ResourceState<'a>>, Vec<Diagnostic>> {
        let mut resources = self.refresh(selection, Orphans::All).await?;
        resources.retain(|resource| resource.selected);
        Ok(resources)
    }

    pub(super) async fn refresh(
        &self,
        selection: &Selection,
        orphans: Orphans,
    ) -> Result<Vec<ResourceState<'a>>, Vec<Diagnostic>> {
        selection.check(self.specs, self.state)?;
        let count = self.specs.resources.len();
        let mut refresh = Refresh {
            engine: self,
            selection,
            values: self.values(),
            matcher: Matcher::new(self.specs, self.state, self.registry),
            selected: selection.over(self.specs),
            settled: vec![false; count],
            accesses: HashMap::new(),
            resources: BTreeMap::new(),
            unread: Vec::new(),
            of_possible_renames: if orphans == Orphans::ForDeleting {
                self.of_possible_renames(selection)
            } else {
                HashSet::new()
            },
        };
        while refresh.resources.len() < count {
            refresh.open_connections().await?;
            if refresh.place_resources()? == 0 {
                refresh.read().await;
            }
        }
        refresh.match_externals_by_address();
        refresh.place_orphans(orphans).await?;
        refresh.read().await;
        if orphans == Orphans::ForDeleting {
            refresh.read_unselected().await?;
        }
        let mut resources: Vec<_> = refresh.resources.into_values().collect();
        wide_scopes::doubt_absences(&mut resources);
        disown_children_of_namesakes(&mut resources);
        reunite(&mut resources);
        pass_over_retired(&mut resources);
        refuse_duplicates(&resources)?;
        other_entries::read(self, &mut resources, orphans == Orphans::ForDeleting).await;
        Ok(resources)
    }

    /// The connections of the documents that have no record at their address, while one of their kind has no document.
    fn of_possible_renames(&self, selection: &Selection) -> HashSet<&'a str> {
        let recorded: HashSet<_> = self.state.records.values().map(|record| &record.address).collect();
        let undeclared = self.state.records.values().filter(|it| self.specs.position(&it.address).is_none());
        let kinds: HashSet<_> =
            undeclared.filter(|it| selection.includes_record(it)).map(|it| &it.address.kind).collect();
        let addresses = self.specs.resources.iter().map(|document| &document.address);
        let unrecorded = addresses.filter(|address| kinds.contains(&address.kind) && !recorded.contains(address));
        unrecorded.map(|address| address.connection.as_str()).collect()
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
            let for_its_scope = self.of_possible_renames.contains(connection.name.as_str())
                && connection.scope(&self.values).is_ok_and(|scope| scope.is_none());
            let access = self.access(connection, needed || for_its_scope);
            async move { (connection, needed, access.await) }
        });
        let mut problems = Vec::new();
        for (connection, needed, access) in join_all(opening).await {
            let access = access?;
            if let Some(error) = access.error.as_ref().filter(|error| needed && error.cause == Cause::Refused) {
                let message = format!("the connection `{}`: {error}", connection.name);
                problems.push(Diagnostic::at(&connection.name_node.span, message));
            }
            self.accesses.insert(&connection.name, access);
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    async fn access(&self, connection: &'a ConnectionSpec, open: bool) -> Result<Access<'a>, Vec<Diagnostic>> {
        let prepared = Prepared::new(connection, &self.values)?;
        let closed =
            Access { scope: prepared.scope.clone(), to_come: prepared.gap == Some(Gap::Later), ..Access::default() };
        if !open || closed.to_come {
            return Ok(closed);
        }
        Ok(match self.engine.connections.open(&prepared).await {
            Ok((_, scope)) => Access { scope: Some(scope), open: Some(&connection.name), ..closed },
            Err(error) => Access { error: Some(error), ..closed },
        })
    }

    /// Opens a connection that no selected resource needed.
    async fn open_late(&mut self, connection: &'a ConnectionSpec) -> Result<Access<'a>, Vec<Diagnostic>> {
        let known = self.accesses.get(connection.name.as_str());
        if let Some(access) = known.filter(|access| access.open.is_some() || access.error.is_some()) {
            return Ok(access.clone());
        }
        let access = self.access(connection, true).await?;
        self.accesses.insert(&connection.name, access.clone());
        Ok(access)
    }

    /// Places every resource whose spec can be completed now, and says how many that was.
    fn place_resources(&mut self) -> Result<usize, Vec<Diagnostic>> {
        let before = self.resources.len();
        for (at, document) in self.engine.specs.resources.iter().enumerate() {
            if self.resources.contains_key(&at) || !self.all_settled(&document.references) {
                continue;
            }
            let Some(access) = self.accesses.get(document.address.connection.as_str()).cloned() else { continue };
            let desired = document.desire(&self.values)?;
            let record = match &access.scope {
                _ if document.implied => None,
                Some(scope) => self.matcher.take(document, &desired, scope),
                None if access.to_come => None,
                None => self.matcher.take_by_address(&document.address, None),
            };
            let selected =
                self.selected[at] && !record.as_ref().is_some_and(|record| self.selection.leaves_out(&record.address));
            let locked = match self.values.gap_in(&document.spec) {
                Some(Gap::Missing(reason)) => Some(ProviderError::new(Cause::Unreachable, reason)),
                _ => None,
            };
            let (record, former) = if document.external { (None, record) } else { (record, None) };
            let resource = ResourceState {
                record,
                former,
                scope: access.scope,
                connection: access.open,
                observation: access.error.or(locked).filter(|_| selected).map(Observation::Unknown),
                selected,
                ..ResourceState::declared(document, desired)
            };
            let identified = resource.record.is_some() || resource.known_key().is_some();
            let readable = selected && resource.observation.is_none() && resource.connection.is_some() && identified;
            let ready = resource.status() == Some(Status::Ready);
            self.resources.insert(at, resource);
            self.unread.extend(readable.then_some(at));
            if ready || !readable {
                self.settle(at);
            }
        }
        Ok(self.resources.len() - before)
    }

    /// Whoever marks a document external lets go of its record, even if the spec was cut down on the way.
    fn match_externals_by_address(&mut self) {
        let is_marked = |resource: &&mut ResourceState| resource.document.is_some_and(|it| it.external && !it.implied);
        for resource in self.resources.values_mut().filter(is_marked) {
            if let (None, Some(scope)) = (&resource.former, &resource.scope) {
                resource.former = self.matcher.take_by_address(&resource.address, Some(scope));
            }
        }
    }

    fn settle(&mut self, at: usize) {
        let resource = &self.resources[&at];
        let Some(desired) = &resource.desired else { return };
        let superseded = resource.former.is_some() && resource.live().is_some();
        if std::mem::replace(&mut self.settled[at], true) && !superseded {
            return;
        }
        if let Some(predecessor) = self.working_predecessor(resource) {
            self.values.learn(&resource.address, &desired.name, Some(predecessor), None);
        } else if resource.exists() {
            let live = resource.live().map(Arc::as_ref);
            self.values.learn(&resource.address, &desired.name, resource.record.as_deref(), live);
        }
    }

    /// In a rotation that was cut short, the old secret is still the one to read with.
    fn working_predecessor(&self, resource: &ResourceState) -> Option<&'a Record> {
        let unfinished = |record: &&Record| resource.info().rotates && record.status() != Status::Ready;
        let successor = resource.record.as_deref().filter(unfinished)?;
        self.engine.state.records.values().map(Arc::as_ref).find(|record| {
            let works = record.status() == Status::Ready && !record.sealed.is_empty();
            record.retired && works && record.address == successor.address && record.key == successor.key
        })
    }

    async fn place_orphans(&mut self, orphans: Orphans) -> Result<(), Vec<Diagnostic>> {
        let leftovers: Vec<_> = self.matcher.leftovers().collect();
        if !leftovers.is_empty() && self.accesses.len() < self.engine.specs.connections.len() {
            self.read().await;
            self.open_connections().await?;
        }
        for record in leftovers {
            let Some(kind) = self.engine.registry.kind(&record.address.kind) else {
                let message =
                    format!("the state records {}, of a kind that this program does not know", record.address);
                return Err(vec![Diagnostic::general(message).help("upgrade reconcile")]);
            };
            let selected = self.selection.includes_record(record);
            let removed = self.engine.specs.removals.of(&record.address);
            let notable = kind.info().is_a_grant(&record.key) || record.retired || record.status() == Status::Deleting;
            let wanted = selected && (orphans != Orphans::Notable || notable);
            let access = if wanted { self.reach(record, kind.info().connections).await? } else { Access::default() };
            let mut orphan = ResourceState {
                scope: access.scope.or_else(|| Some(record.scope.clone())),
                connection: access.open,
                observation: access.error.map(Observation::Unknown),
                awaits_connection: access.to_come,
                removed,
                ..ResourceState::orphan(record, kind)
            };
            orphan.selected = selected && !orphan.reached_as().is_some_and(|it| self.selection.leaves_out(&it));
            let at = self.resources.len();
            self.unread.extend((orphan.selected && orphan.connection.is_some()).then_some(at));
            self.resources.insert(at, orphan);
        }
        Ok(())
    }

    /// A current connection to the record's scope, by preference the one that made it.
    async fn reach(&mut self, record: &Record, types: &[&str]) -> Result<Access<'a>, Vec<Diagnostic>> {
        let connections = self.engine.specs.connections.values();
        let mut serving: Vec<_> = connections.filter(|it| types.contains(&it.connection_type.name())).collect();
        serving.sort_by_key(|connection| connection.name != record.address.connection);
        let may_fit = |access: &Access| {
            access.scope.as_ref().is_none_or(|it| scope::is_within(it, &record.scope)) && !access.to_come
        };
        for &connection in &serving {
            if !self.accesses.get(connection.name.as_str()).is_some_and(may_fit) {
                continue;
            }
            let access = self.open_late(connection).await?;
            if may_fit(&access) && (access.scope.is_some() || connection.name == record.address.connection) {
                return Ok(access);
            }
        }
        // Its connection may have been renamed, so any of them may be the one.
        let mut accesses = serving.iter().filter_map(|connection| self.accesses.get(connection.name.as_str()));
        let may_return = |access: &Access| {
            access.to_come && access.scope.as_ref().is_some_and(|it| scope::is_within(it, &record.scope))
        };
        Ok(Access { to_come: accesses.any(may_return), ..Access::default() })
    }

    async fn read(&mut self) {
        let unread = std::mem::take(&mut self.unread);
        read::selected(self.engine, &mut self.resources, &unread).await;
        unread.into_iter().for_each(|at| self.settle(at));
    }

    /// An unselected document without a record may mean an orphan's object under the name that it has now.
    async fn read_unselected(&mut self) -> Result<(), Vec<Diagnostic>> {
        let has_own_id = |orphan: &&ResourceState| orphan.live().is_some_and(|live| live.id.is_some());
        let orphans = self.resources.values().filter(|resource| resource.document.is_none()).filter(has_own_id);
        let places: HashSet<_> = orphans.filter_map(ResourceState::place).collect();
        let candidates = self.resources.iter().filter(|(_, resource)| {
            let unmatched = !resource.selected && resource.record.is_none() && resource.former.is_none();
            unmatched && resource.known_key().is_some() && resource.place().is_some_and(|it| places.contains(&it))
        });
        let candidates: Vec<_> = candidates.map(|(at, _)| *at).collect();
        for at in &candidates {
            let access = self.open_late(&self.engine.specs.connections[&self.resources[at].address.connection]).await?;
            self.resources.entry(*at).and_modify(|resource| {
                (resource.connection, resource.namesake) = (access.open, access.error.map(Observation::Unknown));
            });
        }
        read::unselected(self.engine, &mut self.resources, &candidates).await;
        Ok(())
    }
}
