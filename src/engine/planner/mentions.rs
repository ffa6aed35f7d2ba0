//! What the documents that stay, selected or not, say about the objects that are to go.

use std::collections::{HashMap, HashSet};

use super::is_asked_to_go;
use crate::address::Address;
use crate::engine::request::Request;
use crate::engine::resource_state::ResourceState;
use crate::gate::Mention;
use crate::resource::{Identity, Observation};
use crate::spec::{Resource, Specs};
use crate::state::Record;

#[derive(Default)]
pub struct Mentions {
    /// Of the documents that have, or had, its address.
    pub addresses: Vec<Address>,
    /// By one of those.
    pub protected: bool,
    pub named_by: Option<Mention>,
    /// A resource inside it that a replace may not make again: one that is protected, external or not selected.
    pub pinned_by: Option<Address>,
}

/// By the position of each resource that may go.
pub fn find(specs: &Specs, resources: &[ResourceState], request: &Request) -> HashMap<usize, Mentions> {
    let may_go = |resource: &ResourceState| {
        let may_be_replaced = || request.guards.may_replace(resource);
        resource.record.as_ref().is_some_and(|it| it.retired || is_asked_to_go(resource, request) || may_be_replaced())
    };
    if !resources.iter().any(may_go) {
        return HashMap::new();
    }
    let index = Index::new(specs, resources, request);
    let leaving = resources.iter().enumerate().filter(|(_, resource)| may_go(resource));
    let mentions = leaving.map(|(at, resource)| {
        let documents = index.by_address.get(&resource.address).into_iter().flatten();
        let documents = documents.filter(|_| resource.document.is_none());
        let mentions = Mentions {
            addresses: documents.clone().flat_map(|document| document.addresses().cloned()).collect(),
            protected: documents.clone().any(|document| document.protect == Some(true)),
            named_by: index.named_by(resource),
            pinned_by: index.pinning.get(&resource.address).map(|child| (*child).clone()),
        };
        (at, mentions)
    });
    mentions.collect()
}

type Staying<'r> = &'r ResourceState<'r>;

#[derive(Default)]
struct Index<'r> {
    /// Every document, by its current and earlier addresses.
    by_address: HashMap<&'r Address, Vec<&'r Resource>>,
    /// By kind and id: a document whose field holds that id.
    in_fields: HashMap<(&'r str, &'r str), &'r Address>,
    /// By address: a resource that exists, and uses its outputs.
    users: HashMap<&'r Address, &'r Address>,
    /// By address: one of those, if it has that as its parent and cannot be made again.
    pinning: HashMap<&'r Address, &'r Address>,
    /// By the principal or the resource of an orphaned grant: that grant.
    in_grants: HashMap<String, &'r Address>,
    /// By scope, family and key: a document that declares that object within itself.
    inline: HashMap<[&'r str; 3], &'r Address>,
    /// By family and id or key.
    by_mark: HashMap<(&'r str, &'r str), Vec<Staying<'r>>>,
    /// By scope and family: an unselected document that could not be read.
    unread: HashMap<(&'r str, &'r str), &'r Address>,
    url_connections: HashSet<&'r str>,
    /// By family and id or key: the protected or excluded orphans whose scope is a URL.
    guarded: HashMap<(&'r str, &'r str), Vec<&'r Record>>,
}

impl<'r> Index<'r> {
    fn new(specs: &'r Specs, resources: &'r [ResourceState<'r>], request: &Request) -> Self {
        let by_url = specs.connections.values().filter(|connection| connection.connection_type.scope_is_url());
        let mut index = Self { url_connections: by_url.map(|it| it.name.as_str()).collect(), ..Self::default() };
        for (resource, document) in resources.iter().filter_map(|resource| Some((resource, resource.document?))) {
            document.addresses().for_each(|address| index.by_address.entry(address).or_default().push(document));
            // An implied resource counts through the documents that name it.
            if !is_asked_to_go(resource, request) && !document.implied {
                index.add(resource, document);
                let named = document.references.iter().filter_map(|address| specs.position(address));
                for named in named.map(|at| &resources[at]).filter(|it| it.document.is_some_and(|it| it.implied)) {
                    index.in_fields.extend(named.id().map(|id| ((named.info().name, id), &resource.address)));
                    index.note_unread(named);
                }
            }
        }
        for resource in resources.iter().filter(|resource| !is_asked_to_go(resource, request)) {
            index.add_existing(resource);
        }
        for orphan in resources.iter().filter(|resource| resource.document.is_none()) {
            let is_left_out = |address: &Address| request.selection.leaves_out(address);
            let is_excluded = is_left_out(&orphan.address) || orphan.reached_as().is_some_and(|it| is_left_out(&it));
            let is_guarded = |record: &&Record| record.protect || is_excluded;
            let Some(record) = orphan.record.as_deref().filter(|it| is_at_a_url(it)).filter(is_guarded) else {
                continue;
            };
            for mark in record.id().into_iter().chain([record.key.as_str()]) {
                index.guarded.entry((orphan.info().family, mark)).or_default().push(record);
            }
        }
        index
    }

    fn add_existing(&mut self, resource: Staying<'r>) {
        let (info, record) = (resource.info(), resource.record.as_ref().filter(|record| !record.retired));
        if record.is_none() && !resource.is_external() {
            return;
        }
        let protected =
            record.is_some_and(|it| it.protect) || resource.document.is_some_and(|it| it.protect == Some(true));
        let is_pinned = protected || resource.is_external() || !resource.selected;
        for used in resource.document.iter().flat_map(|document| &document.references) {
            self.users.insert(used, &resource.address);
            if is_pinned && info.parents.iter().any(|parent| parent.kind == used.kind) {
                self.pinning.insert(used, &resource.address);
            }
        }
        // An orphan has no document, and its grant may still hang on what is to go.
        let applied = record.into_iter().flat_map(|record| &record.applied).filter(|_| resource.document.is_none());
        for (path, value) in applied.filter(|_| info.grants_access && !info.is_entry_set()) {
            let parties = resource.kind.parties(path, value.as_deref().unwrap_or_default());
            self.in_grants.extend(parties.into_iter().map(|party| (party.to_lowercase(), &resource.address)));
        }
    }

    fn add(&mut self, resource: Staying<'r>, document: &'r Resource) {
        let info = resource.info();
        for mark in resource.id().into_iter().chain(resource.known_key()) {
            self.by_mark.entry((info.family, mark)).or_default().push(resource);
        }
        self.inline.extend(resource.inline().map(|identity| (identity, &resource.address)));
        for parent in info.parents {
            let (node, found) = document.spec.locate(parent.path);
            let ids = node.items().iter().chain([node]).filter_map(|node| node.as_str()).filter(|_| found);
            self.in_fields.extend(ids.map(|id| ((parent.kind, id), &resource.address)));
        }
        self.note_unread(resource);
    }

    fn note_unread(&mut self, resource: Staying<'r>) {
        let unmatched = resource.record.is_none() && resource.former.is_none();
        let read = resource.namesake.as_ref().or(resource.observation.as_ref().filter(|_| resource.is_external()));
        if let (true, Some(Observation::Unknown(_)), Some(place)) = (unmatched, read, resource.place()) {
            self.unread.insert(place, &resource.address);
        }
    }

    fn named_by(&self, leaving: &ResourceState) -> Option<Mention> {
        let (info, record) = (leaving.info(), leaving.record.as_ref()?);
        let id = leaving.id();
        let by_id =
            |id: &str| self.in_fields.get(&(info.name, id)).or_else(|| self.in_grants.get(&id.to_lowercase())).copied();
        let by_reference = || leaving.document.and_then(|document| self.users.get(&document.address)).copied();
        if let Some(user) = id.and_then(by_id).or_else(by_reference) {
            return Some(Mention::InField(user.clone()));
        }
        if let Some(outer) = self.inline.get(&[record.scope.as_str(), info.family, record.key.as_str()]) {
            return Some(Mention::Within((*outer).clone()));
        }
        let marks = id.into_iter().chain([record.key.as_str()]);
        let mut others = marks.clone().filter_map(|mark| self.by_mark.get(&(info.family, mark))).flatten();
        if let Some(other) = others.find(|other| self.is_same_object(leaving, other)) {
            let mention = if other.scope == leaving.scope && other.is_external() {
                Mention::InField
            } else {
                Mention::ElsewhereAs
            };
            return Some(mention(other.address.clone()));
        }
        // A move to a second URL leaves a record behind, and what guards that guards the object.
        let is_twin = |other: &&&Record| {
            is_at_a_url(record)
                && other.scope != record.scope
                && ids_agree(leaving, other.id()).unwrap_or(record.adopted || other.adopted)
        };
        if let Some(twin) = marks.filter_map(|mark| self.guarded.get(&(info.family, mark))).flatten().find(is_twin) {
            return Some(Mention::ElsewhereAs(twin.address.clone()));
        }
        let unread = self.unread.get(&leaving.place()?).filter(|_| leaving.document.is_none() && id.is_some())?;
        Some(Mention::Possibly((*unread).clone()))
    }

    fn is_same_object(&self, leaving: &ResourceState, other: &ResourceState) -> bool {
        let ids_agree = ids_agree(leaving, other.id());
        if other.scope == leaving.scope {
            let same_id = leaving.id().is_some() && leaving.id() == other.id();
            let same_name = leaving.info().identity == Identity::Name && ids_agree.is_none();
            return same_id || same_name;
        }
        // What was created through the second URL cannot be what already stood behind the first.
        let was_there = other.record.as_ref().is_none_or(|record| record.adopted);
        self.url_connections.contains(other.address.connection.as_str())
            && !matches!(other.observation, Some(Observation::Absent))
            && ids_agree.unwrap_or(was_there)
    }
}

/// `None` where ids cannot tell one object from another.
fn ids_agree(leaving: &ResourceState, other: Option<&str>) -> Option<bool> {
    leaving.id().zip(other).filter(|_| !leaving.info().derived_id).map(|(one, another)| one == another)
}

fn is_at_a_url(record: &Record) -> bool {
    record.scope.contains("://")
}
