//! One team's documents, and their text.

use std::collections::{BTreeMap, BTreeSet};

use super::catalog::{ALIAS, ALIAS_HOST, Area, FAILOVER, Slot};
use super::census::{Census, Object};
use super::secrets::{Form, TYPED};
use super::team::{Record, slot_at};

/// A new API key keeps its own wait: until that is over, the sandbox refuses it now and then.
const BRISK: &str = "{ kind: WaitPolicy, name: brisk, spec: { applies_to: [Connector, RancherCluster, RancherProvisionedCluster], stable_for: 0s } }";
/// Its finding quotes the spec.
const NAGGING: &str = "{ kind: Rule, name: nagging, spec: { applies_to: [Connector], check: 'false', field: config, severity: warning, message: look here } }";

/// A rule that everything fails and waives, and one that everything passes.
const OF_TEAMS: [&str; 4] = [
    "{ kind: Rule, name: never, spec: { check: 'false', message: nothing passes } }",
    "{ kind: Overlay, name: inherited, spec: { defaults: { waive: { never: inherited } } } }",
    "{ kind: Rule, name: listed, spec: { check: 'resources.exists(r, r.file == file && r.labels == labels)', message: unlisted } }",
    "{ kind: Preset, name: nothing, spec: {} }",
];

/// The terms of a `Removed` document.
#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
    Plain,
    WithData,
    IfUnused,
    Keep,
}

pub struct Document {
    pub slot: &'static Slot,
    pub declared: bool,
    pub edits: usize,
    pub name: String,
    /// Its object's name.
    pub remote: String,
    /// By that connection's first name.
    pub connection: &'static str,
    /// Every address that it has had.
    pub earlier: BTreeSet<String>,
    pub lists_earlier: bool,
    pub external: bool,
    pub protect: Option<bool>,
    /// An ACL's.
    pub operations: BTreeSet<&'static str>,
    pub rotations: usize,
    pub types_its_secret: bool,
    pub extra_secret: Option<Form>,
    pub exclusive: bool,
    pub generation: u64,
    /// It has `allow_restart`, and a parameter that needs it.
    pub restarts: bool,
    /// Its spec comes from presets, and its envelope from an overlay.
    pub is_layered: bool,
}

impl Document {
    fn new(slot: &'static Slot) -> Self {
        Self {
            slot,
            declared: false,
            edits: 0,
            name: slot.name.to_owned(),
            remote: slot.name.to_owned(),
            connection: slot.connection,
            earlier: BTreeSet::new(),
            lists_earlier: false,
            external: false,
            protect: None,
            operations: BTreeSet::from_iter(slot.is_acl().then_some("read")),
            rotations: 0,
            types_its_secret: false,
            extra_secret: None,
            exclusive: false,
            generation: 0,
            restarts: false,
            is_layered: false,
        }
    }

    pub fn is_managed(&self) -> bool {
        self.declared && !self.external && self.slot.is_resource()
    }

    /// Whether its spec would lead to the object without the help of a record.
    pub fn names(&self, object: &Object) -> bool {
        match self.slot.is_acl() {
            true => object.name == self.slot.object() && self.operations.contains(object.part.as_str()),
            false => object.label == self.remote,
        }
    }

    /// The record was made through the other of a Rancher's two URLs.
    pub fn has_left(&self, record: &Record) -> bool {
        record.slot.name == self.slot.name && record.scope.contains(ALIAS_HOST) != (self.connection == ALIAS)
    }

    /// As the spec has it. Rotations come back to an earlier value.
    pub fn secret(&self) -> Option<String> {
        self.slot.spec.contains("<secret>").then(|| match self.types_its_secret {
            true => format!("{TYPED}{}&more", self.rotations % 3),
            false => format!("$(secret.KEY_{})", self.rotations % 3),
        })
    }

    pub fn extra_secret_value(&self) -> String {
        let is_variable = self.extra_secret.is_some_and(|(_, form)| form.starts_with('$'));
        format!("{}_{}", if is_variable { "EXTRA" } else { TYPED }, self.rotations % 2)
    }

    pub fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('<');
        let mut text = pieces.next().unwrap().to_owned();
        for (choice, rest) in pieces.map(|piece| piece.split_once('>').unwrap()) {
            text += &match choice {
                "n" => (self.edits + 1).to_string(),
                "secret" => format!("'{}'", self.secret().unwrap()),
                "extra secret" => self.extra_secret.map_or_else(String::new, |(key, form)| {
                    format!(r#"{key}: "{}""#, form.replace("SECRET", &self.extra_secret_value()))
                }),
                "operations" => Vec::from_iter(self.operations.iter().copied()).join(", "),
                _ => choice.split('|').cycle().nth(self.edits).unwrap().to_owned(),
            };
            text += rest;
        }
        text
    }
}

pub struct Specs {
    pub area: &'static Area,
    pub documents: Vec<Document>,
    /// Their present names, by their first.
    pub connections: BTreeMap<&'static str, String>,
    pub has_a_rule: bool,
    pub has_teams: bool,
    /// By address. They stay in the specs until that is declared again.
    pub removed: BTreeMap<String, Removal>,
}

impl Specs {
    pub fn new(area: &'static Area, two_urls: bool) -> Self {
        let names = area.connections.iter().map(|(name, _)| *name).filter(|name| two_urls || *name != ALIAS);
        let connections = names.map(|name| (name, name.to_owned())).collect();
        let documents = area.slots.iter().map(Document::new).collect();
        Self { area, documents, connections, has_a_rule: false, has_teams: false, removed: BTreeMap::new() }
    }

    pub fn drop_removals_of_the_declared(&mut self) {
        let mut removed = std::mem::take(&mut self.removed);
        removed.retain(|address, _| !self.document(slot_at(self.area, address).name).declared);
        self.removed = removed;
    }

    pub fn removal_of(&self, record: &Record) -> Option<Removal> {
        self.removed.get(&record.address).copied()
    }

    pub fn document(&self, name: &str) -> &Document {
        self.documents.iter().find(|document| document.slot.name == name).unwrap()
    }

    pub fn document_mut(&mut self, name: &str) -> &mut Document {
        self.documents.iter_mut().find(|document| document.slot.name == name).unwrap()
    }

    pub fn managed(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.is_managed())
    }

    /// With all that it needs.
    pub fn declare(&mut self, name: &str) {
        self.document_mut(name).declared = true;
        self.area.slot(name).needs.iter().for_each(|need| self.declare(need));
    }

    /// With all that needs it.
    pub fn withdraw(&mut self, name: &str) {
        let area = self.area;
        let goes = |it: &Document| it.declared && (it.slot.name == name || area.needs(it.slot, name));
        if !self.documents.iter().any(|document| goes(document) && document.slot.lasting) {
            self.documents.iter_mut().for_each(|document| document.declared &= !goes(document));
        }
    }

    /// Of a document or a connection.
    fn present_name(&self, first: &str) -> &str {
        self.connections.get(first).unwrap_or_else(|| &self.document(first).name)
    }

    pub fn address(&self, document: &Document) -> String {
        format!("{}/{}@{}", document.slot.kind, document.name, self.present_name(document.connection))
    }

    /// Its address, and those under `previously`.
    pub fn addresses(&self, document: &Document) -> Vec<String> {
        let address = self.address(document);
        let earlier = document.earlier.iter().filter(|earlier| document.lists_earlier && **earlier != address).cloned();
        [address.clone()].into_iter().chain(earlier).collect()
    }

    /// Call it before any edit that changes an address.
    pub fn remember_addresses(&mut self) {
        for at in 0..self.documents.len() {
            if self.documents[at].slot.is_resource() {
                let address = self.address(&self.documents[at]);
                self.documents[at].earlier.insert(address);
            }
        }
    }

    pub fn connection_documents(&self) -> Vec<String> {
        let declared = self.area.connections.iter().filter(|(first, _)| self.connections.contains_key(first));
        let text = |(first, spec): &(&str, &str)| {
            let (name, host) = (self.present_name(first), if *first == ALIAS { ALIAS_HOST } else { "127.0.0.1" });
            let address = if spec.starts_with("type: kafka,") { "bootstrap_servers: '" } else { "endpoint: 'http://" };
            format!("{{ kind: Connection, name: {name}, spec: {{ {address}{host}:9', {spec} }} }}")
        };
        declared.map(text).collect()
    }

    /// One line for each document.
    pub fn lines(&self, census: &Census) -> Vec<String> {
        let mut lines = self.connection_documents();
        lines.push(BRISK.into());
        lines.extend(self.has_a_rule.then(|| NAGGING.into()));
        lines.extend(OF_TEAMS.into_iter().filter(|_| self.has_teams).map(String::from));
        for (number, (address, removal)) in self.removed.iter().enumerate() {
            let terms = match removal {
                Removal::Plain => "",
                Removal::WithData => "allow_data_loss: true",
                Removal::IfUnused => "allow_data_loss: true, only_if_unused: true",
                Removal::Keep => "keep: true",
            };
            lines.push(format!("{{ kind: Removed, name: r{number}, spec: {{ addresses: [{address}], {terms} }} }}"));
        }
        for document in self.documents.iter().filter(|document| document.declared) {
            let state = if census.holds(document.slot.name) { FAILOVER } else { "active" };
            lines.extend(self.lines_of(document).iter().map(|line| line.replace(FAILOVER, state)));
        }
        lines
    }

    fn lines_of(&self, document: &Document) -> Vec<String> {
        let with_names = |template: &str| -> String {
            let pieces = template.split('%').enumerate();
            pieces.map(|(at, piece)| if at % 2 == 1 { self.present_name(piece) } else { piece }).collect()
        };
        let Document { slot, name, remote, .. } = document;
        let mut keys = vec![format!("kind: {}, name: {name}", slot.kind)];
        let mut spec = document.fill(&with_names(slot.spec));
        if document.restarts {
            spec += &format!(", parameters: {{ autovacuum_max_workers: {} }}", 4 + document.edits % 2);
        }
        let mut lines = Vec::new();
        if document.is_layered {
            lines.push(format!("{{ kind: Preset, name: of-{name}, spec: {{ {} }} }}", std::mem::take(&mut spec)));
            keys.push(format!("preset: [nothing, of-{name}]"));
        }
        if slot.is_resource() {
            let team =
                format!("for_each: {{ one: {{}} }}, labels: {{ team: '$(each.value.team ?? {})' }}", slot.team());
            keys.extend(self.has_teams.then_some(team));
            keys.push(format!("connection: {}", self.present_name(document.connection)));
            let earlier = &self.addresses(document)[1..];
            keys.extend((!earlier.is_empty()).then(|| format!("previously: [{}]", earlier.join(", "))));
            if remote != name {
                spec = format!("name: {remote}, {spec}");
            }
        }
        keys.extend((!slot.depends_on.is_empty()).then(|| format!("depends_on: [{}]", with_names(slot.depends_on))));
        let envelope = [
            document.external.then(|| "external: true".into()),
            document.protect.map(|protect| format!("protect: {protect}")),
            document.exclusive.then(|| "exclusive: true".into()),
            document.restarts.then(|| "allow_restart: true".into()),
            (document.generation > 0).then(|| format!("generation: {}", document.generation)),
        ];
        let envelope = Vec::from_iter(envelope.into_iter().flatten());
        if document.is_layered && !envelope.is_empty() {
            let (kind, set) = (slot.kind, envelope.join(", "));
            lines.push(format!(
                "{{ kind: Overlay, name: on-{name}, spec: {{ applies_to: [{kind}/{name}], set: {{ {set} }} }} }}"
            ));
        } else {
            keys.extend(envelope);
        }
        lines.push(format!("{{ {}, spec: {{ {spec} }} }}", keys.join(", ")));
        lines
    }
}
