//! The objects that the specs or the state have already.

use std::collections::{HashMap, HashSet};

use crate::address::Address;
use crate::engine::{Engine, ResourceState, Scopes};
use crate::resource::{Desired, KindInfo};
use crate::scope;
use crate::yaml::Offline;

/// By place and family: the holder of each key, id and entry. A place is a scope, or `@connection`
/// where only the server could tell the scope.
#[derive(Default)]
pub struct Taken(HashMap<(String, &'static str), HashMap<String, Address>>);

pub fn place(scope: Option<String>, connection: &str) -> String {
    scope.unwrap_or_else(|| format!("@{connection}"))
}

impl Taken {
    pub fn new(engine: &Engine, scopes: &Scopes, resources: &[ResourceState]) -> Self {
        let mut taken = Self::default();
        let connections = engine.specs.connections.iter();
        let by_connection: HashMap<_, _> =
            connections.map(|(name, connection)| (name, scopes.scope(connection))).collect();
        for record in engine.state.records.values() {
            let Some(info) = engine.registry.kind(&record.address.kind).map(|kind| kind.info()) else { continue };
            let unscoped = by_connection.get(&record.address.connection).is_some_and(Option::is_none);
            let also = unscoped.then(|| place(None, &record.address.connection));
            for place in also.iter().chain([&scope::canonical(&record.scope)]) {
                let marks = marks(info, Some(&record.key), record.id(), record.applied.keys());
                taken.add(place, info, marks, &record.address);
            }
        }
        for connection in engine.specs.connections.keys() {
            taken.add_declared(engine, connection, &place(by_connection[connection].clone(), connection));
        }
        for resource in resources {
            let (Some(scope), Some(desired)) = (&resource.scope, &resource.desired) else { continue };
            let (info, id) = (resource.info(), resource.live().and_then(|live| live.id.as_deref()));
            taken.add(scope, info, declared_marks(info, desired, id), &resource.address);
        }
        taken
    }

    /// The documents of a connection. Call it again once the server has told that connection's scope.
    pub fn add_declared(&mut self, engine: &Engine, connection: &str, place: &str) {
        for resource in engine.specs.resources.iter().filter(|resource| resource.address.connection == connection) {
            let Ok(desired) = resource.desire(&Offline) else { continue };
            let info = resource.kind.info();
            self.add(place, info, declared_marks(info, &desired, None), &resource.address);
        }
    }

    pub fn add<'m>(&mut self, place: &str, info: &KindInfo, marks: impl Iterator<Item = &'m str>, holder: &Address) {
        let holders = self.0.entry((place.to_owned(), info.family)).or_default();
        holders.extend(marks.map(|mark| (mark.to_owned(), holder.clone())));
    }

    pub fn holder(&self, place: &str, info: &KindInfo, mark: &str) -> Option<&Address> {
        self.holders(place, info).find_map(|holders| holders.get(mark))
    }

    pub fn all(&self, place: &str, info: &KindInfo) -> HashSet<String> {
        self.holders(place, info).flat_map(HashMap::keys).cloned().collect()
    }

    /// A record in the wider scope may be of any part of it.
    fn holders(&self, place: &str, info: &KindInfo) -> impl Iterator<Item = &HashMap<String, Address>> + use<'_> {
        let places = [Some(place), scope::wider(place)];
        places.map(|place| self.0.get(&(place?.to_owned(), info.family))).into_iter().flatten()
    }
}

fn declared_marks<'m>(info: &KindInfo, desired: &'m Desired, id: Option<&'m str>) -> impl Iterator<Item = &'m str> {
    marks(info, desired.known_key(), id, desired.fields.keys().filter(|path| desired.knows_path(path)))
}

/// The texts by which an object is recognised: its key, its id and, for an entry set, each entry.
fn marks<'m>(
    info: &KindInfo,
    key: Option<&'m str>,
    id: Option<&'m str>,
    paths: impl Iterator<Item = &'m String>,
) -> impl Iterator<Item = &'m str> {
    let entries = info.is_entry_set().then_some(paths);
    key.into_iter().chain(id).chain(entries.into_iter().flatten().map(String::as_str))
}
