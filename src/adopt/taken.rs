//! The objects that the specs or the state have already.

use std::collections::{HashMap, HashSet};

use crate::engine::{Engine, Places, Subject};
use crate::resource::{Address, Naming, Traits};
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
    pub fn new(engine: &Engine, places: &Places, subjects: &[Subject]) -> Self {
        let mut taken = Self::default();
        let connections = engine.specs.connections.iter();
        let scopes: HashMap<_, _> = connections.map(|(name, connection)| (name, places.scope(connection))).collect();
        for record in engine.state.records.values() {
            let Some(traits) = engine.registry.kind(&record.address.kind).map(|kind| kind.traits()) else { continue };
            let unscoped = scopes.get(&record.address.connection).is_some_and(Option::is_none);
            let also = unscoped.then(|| place(None, &record.address.connection));
            for place in also.iter().chain([&record.scope]) {
                let marks = marks(traits, &record.key, record.id.as_ref(), record.applied.keys());
                taken.add(place, traits, marks, &record.address);
            }
        }
        for resource in &engine.specs.resources {
            let Ok(desired) = resource.desire(&Offline) else { continue };
            let (address, traits) = (&resource.address, resource.kind.traits());
            let place = place(scopes[&address.connection].clone(), &address.connection);
            taken.add(&place, traits, marks(traits, &desired.key, None, desired.fields.keys()), address);
        }
        for subject in subjects {
            let (Some(scope), Some(desired)) = (&subject.scope, &subject.desired) else { continue };
            let (traits, id) = (subject.kind.traits(), subject.live().and_then(|live| live.id.as_ref()));
            taken.add(scope, traits, marks(traits, &desired.key, id, desired.fields.keys()), &subject.address);
        }
        taken
    }

    pub fn add<'m>(&mut self, place: &str, traits: &Traits, marks: impl Iterator<Item = &'m String>, holder: &Address) {
        let holders = self.0.entry((place.to_owned(), traits.family)).or_default();
        holders.extend(marks.filter(|mark| !is_unknown(mark)).map(|mark| (mark.clone(), holder.clone())));
    }

    pub fn holder(&self, place: &str, traits: &Traits, mark: &str) -> Option<&Address> {
        self.0.get(&(place.to_owned(), traits.family))?.get(mark)
    }

    pub fn all(&self, place: &str, traits: &Traits) -> HashSet<String> {
        self.0.get(&(place.to_owned(), traits.family)).into_iter().flat_map(HashMap::keys).cloned().collect()
    }
}

fn marks<'m>(
    traits: &Traits,
    key: &'m String,
    id: Option<&'m String>,
    paths: impl Iterator<Item = &'m String>,
) -> impl Iterator<Item = &'m String> {
    let entries = (traits.naming == Naming::Entries).then_some(paths);
    [key].into_iter().chain(id).chain(entries.into_iter().flatten())
}
