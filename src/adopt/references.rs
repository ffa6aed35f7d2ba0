//! Turns raw values into a spec's own language: ids into references, and `$(` into `$$(`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::address::Address;
use crate::engine::{Engine, ResourceState};
use crate::resource::{Identity, Output, Parent, Placeholder, Registry};
use crate::yaml::Part;

/// The resources that a spec can refer to.
#[derive(Clone)]
pub struct Directory<'a> {
    pub registry: &'a Registry,
    /// By the name of an output and its value in lower case, as some vendors change the case of ids.
    by_output: HashMap<(String, String), Vec<Address>>,
    /// The connections on which each `Kind/name` is declared.
    connections: HashMap<String, HashSet<String>>,
}

impl<'a> Directory<'a> {
    /// The declared resources that are recorded or were just seen.
    pub fn of_managed<'s>(engine: &Engine<'a>, resources: impl Iterator<Item = &'s ResourceState<'s>>) -> Self {
        let mut directory = Self { registry: engine.registry, by_output: HashMap::new(), connections: HashMap::new() };
        engine.specs.resources.iter().for_each(|resource| directory.add(&resource.address, []));
        for record in engine.state.records.values() {
            if !record.retired && engine.specs.may_declare(&record.address, &record.scope, &record.key) {
                let outputs = record.outputs.iter().map(|(output, value)| (output.as_str(), value.as_str()));
                let own = record.id().map(|id| ("id", id)).into_iter().chain([("name", record.name.as_str())]);
                directory.add(&record.address, outputs.chain(own));
            }
        }
        for resource in resources.filter(|resource| resource.document.is_some()) {
            directory.add(&resource.address, resource.live().and_then(|live| live.id.as_deref()).map(|id| ("id", id)));
        }
        directory
    }

    pub fn add<'o>(&mut self, address: &Address, outputs: impl IntoIterator<Item = (&'o str, &'o str)>) {
        self.connections.entry(address.short()).or_default().insert(address.connection.clone());
        for (output, value) in outputs {
            let holders = self.by_output.entry((output.to_owned(), value.to_lowercase())).or_default();
            holders.extend((!holders.contains(address)).then(|| address.clone()));
        }
    }

    fn holders(&self, output: &str, value: &str) -> &[Address] {
        self.by_output.get(&(output.to_owned(), value.to_lowercase())).map_or(&[], Vec::as_slice)
    }

    fn is_unambiguous(&self, address: &Address) -> bool {
        self.connections.get(&address.short()).is_some_and(|connections| connections.len() == 1)
    }

    /// The shortest text that names it.
    pub fn name_of(&self, address: &Address) -> String {
        if self.is_unambiguous(address) { address.short() } else { address.to_string() }
    }

    /// `$(Kind/name.output)`, if an expression can hold that name.
    pub fn reference(&self, address: &Address, output: &str) -> Option<String> {
        let name = self.name_of(address);
        (!name.contains(['(', ')', '$'])).then(|| format!("$({name}.{output})"))
    }

    /// A reference if a resource has this output with this value, and else the value. One of the user's own kind
    /// counts only on the user's connection, since another may have a namesake.
    pub fn output(&self, user: &Address, Output { kind, found_by, name, value }: Output) -> String {
        let is_in_reach = |owner: &Address| owner.kind != user.kind || owner.connection == user.connection;
        let has_it =
            |owner: &&Address| owner.kind == kind && is_in_reach(owner) && self.holders(name, value).contains(owner);
        let owner = self.holders(found_by.0, found_by.1).iter().filter(has_it).min();
        owner.and_then(|owner| self.reference(owner, name)).unwrap_or_else(|| literal(value))
    }

    /// The resource to which a server gave this id.
    pub fn owner_of(&self, id: &str) -> Option<&Address> {
        let assigned = |address: &&Address| {
            self.registry.kind(&address.kind).is_some_and(|kind| kind.info().identity == Identity::Id)
        };
        let mut owners = self.holders("id", id).iter().filter(assigned);
        owners.next().filter(|_| owners.next().is_none())
    }

    /// A resource's name, with each id of two words in it replaced by its owner's name.
    pub fn with_names(&self, address: &Address) -> String {
        let words: Vec<_> = address.name.split('-').collect();
        let (mut named, mut at) = (Vec::new(), 0);
        while at < words.len() {
            let owner = words.get(at..at + 2).and_then(|id| self.owner_of(&id.join("-")));
            let owner = owner.filter(|owner| *owner != address);
            named.push(owner.map_or(words[at], |owner| owner.name.as_str()));
            at += if owner.is_some() { 2 } else { 1 };
        }
        named.join("-")
    }

    /// `value` stands at `path` in the spec of `address`. `placeholder` is given each one and its key.
    pub fn express(
        &self,
        address: &Address,
        path: &str,
        value: &Value,
        placeholder: &mut dyn FnMut(&str, Placeholder) -> Value,
    ) -> Value {
        match value {
            Value::String(text) => self.text(address, path, text).into(),
            Value::Array(items) => {
                let item = |item: &Value| match Placeholder::of(item) {
                    Some(found) => placeholder(path.rsplit('.').next().unwrap_or(path), found),
                    None => self.express(address, path, item, placeholder),
                };
                items.iter().map(item).collect()
            }
            Value::Object(map) => {
                let entry = |(key, value): (&String, &Value)| {
                    let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                    let value = match Placeholder::of(value) {
                        Some(found) => placeholder(key, found),
                        None => self.express(address, &path, value, placeholder),
                    };
                    (literal(key), value)
                };
                map.iter().map(entry).collect()
            }
            other => other.clone(),
        }
    }

    fn text(&self, address: &Address, path: &str, text: &str) -> String {
        let parents = self.registry.kind(&address.kind).map_or(&[][..], |kind| kind.info().parents);
        let mut parents = parents.iter().filter(|parent| parent.path == path);
        if let Some(parent) = parents.find_map(|parent| self.parent(address, parent, text)) {
            return literal(&parent.name);
        }
        let mentions = self.registry.adoptable(&address.kind).is_some_and(|kind| kind.mentions(path));
        if mentions && !text.contains('$') { self.with_references(address, text) } else { literal(text) }
    }

    fn parent(&self, child: &Address, parent: &Parent, value: &str) -> Option<&Address> {
        let candidates = || self.holders(parent.output, value).iter().filter(|address| address.kind == parent.kind);
        let elsewhere = || candidates().find(|address| parent.output == "id" && self.is_unambiguous(address));
        candidates().find(|address| address.connection == child.connection).or_else(elsewhere)
    }

    fn with_references(&self, user: &Address, text: &str) -> String {
        let separates = |letter: char| !letter.is_alphanumeric() && letter != '-';
        let piece = |piece: &str| {
            let (word, separator) = piece.split_at(piece.find(separates).unwrap_or(piece.len()));
            let reference = self.owner_of(word).filter(|owner| *owner != user).and_then(|it| self.reference(it, "id"));
            reference.map_or_else(|| piece.to_owned(), |reference| reference + separator)
        };
        text.split_inclusive(separates).map(piece).collect()
    }
}

pub fn literal(text: &str) -> String {
    Part::Literal(text.to_owned()).to_string()
}
