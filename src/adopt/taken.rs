//! The objects that the specs or the state have already.

use std::collections::{HashMap, HashSet};

use crate::engine::{Engine, ResourceState, Scopes};
use crate::resource::{Address, Identity, KindInfo};
use crate::secret::is_unknown;
use crate::yaml::Offline;

/// By place and family: the holder of each key, id and entry. A place is a scope, or `@connection`
/// where only the server could tell the scope.
#[derive(Default)]
pub struct Taken(HashMap<(String, &'static str), HashMap<String, Address>>);

pub fn place(scope: Option<String>, connection: &str) -> String {
    scope.unwrap_or_else(|| format!("@{connection}"))
}

impl Taken {
    pub fn new(engine: &Engine, scopes: &Scopes, subjects: &[ResourceState]) -> Self {
        let mut taken = Self::default();
        let connections = engine.specs.connections.iter();
        let by_connection: HashMap<_, _> =
            connections.map(|(name, connection)| (name, scopes.scope(connection))).collect();
        for record in engine.state.records.values() {
            let Some(info) = engine.registry.kind(&record.address.kind).map(|kind| kind.info()) else { continue };
            let unscoped = by_connection.get(&record.address.connection).is_some_and(Option::is_none);
            let also = unscoped.then(|| place(None, &record.address.connection));
            for place in also.iter().chain([&record.scope]) {
                let marks = marks(info, &record.key, record.id.as_ref(), record.applied.keys());
                taken.add(place, info, marks, &record.address);
            }
        }
        for resource in &engine.specs.resources {
            let Ok(desired) = resource.desire(&Offline) else { continue };
            let (address, info) = (&resource.address, resource.kind.info());
            let place = place(by_connection[&address.connection].clone(), &address.connection);
            taken.add(&place, info, marks(info, &desired.key, None, desired.fields.keys()), address);
        }
        for subject in subjects {
            let (Some(scope), Some(desired)) = (&subject.scope, &subject.desired) else { continue };
            let (info, id) = (subject.kind.info(), subject.live().and_then(|live| live.id.as_ref()));
            taken.add(scope, info, marks(info, &desired.key, id, desired.fields.keys()), &subject.address);
        }
        taken
    }

    pub fn add<'m>(&mut self, place: &str, info: &KindInfo, marks: impl Iterator<Item = &'m String>, holder: &Address) {
        let holders = self.0.entry((place.to_owned(), info.family)).or_default();
        holders.extend(marks.filter(|mark| !is_unknown(mark)).map(|mark| (mark.clone(), holder.clone())));
    }

    pub fn holder(&self, place: &str, info: &KindInfo, mark: &str) -> Option<&Address> {
        self.0.get(&(place.to_owned(), info.family))?.get(mark)
    }

    pub fn all(&self, place: &str, info: &KindInfo) -> HashSet<String> {
        self.0.get(&(place.to_owned(), info.family)).into_iter().flat_map(HashMap::keys).cloned().collect()
    }
}

fn marks<'m>(
    info: &KindInfo,
    key: &'m String,
    id: Option<&'m String>,
    paths: impl Iterator<Item = &'m String>,
) -> impl Iterator<Item = &'m String> {
    let entries = (info.identity == Identity::Entries).then_some(paths);
    [key].into_iter().chain(id).chain(entries.into_iter().flatten())
}
