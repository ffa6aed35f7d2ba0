//! What all of Rancher's objects have in common: a name, a description, labels, annotations and a state.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::json::strings;
use super::labels::{self, MOST_ANNOTATION_BYTES};
use crate::resource::{
    Change, Created, Dependent, Diff, Effect, FieldError, Fields, Health, Job, Level, Live, LiveValue, ProviderError,
};

/// Finds an object again after a lost reply. A PUT could not change a key under `cattle.io/`.
pub const MARKER_LABEL: &str = "reconcile/marker";
pub const MAPS: [&str; 2] = ["labels", "annotations"];

pub type Strings = BTreeMap<String, String>;

/// One object, as Rancher returned it.
#[derive(Clone, Deserialize)]
pub struct Object {
    id: String,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

impl Object {
    pub fn new(id: &str, fields: &Value) -> Self {
        Self { id: id.to_owned(), fields: fields.as_object().cloned().unwrap_or_default() }
    }

    pub fn to_value(&self) -> Value {
        self.fields.clone().into()
    }

    /// The one that `to_live` was called on.
    pub fn of(live: &Live) -> Result<&Self, ProviderError> {
        live.detail().ok_or_else(|| ProviderError::refused("it was not read from Rancher"))
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// A user's `name` is only for showing.
    pub fn name(&self) -> &str {
        self.text(if self.text("type") == "user" { "username" } else { "name" })
    }

    pub fn get(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Null)
    }

    /// Empty if it is unset.
    pub fn text(&self, field: &str) -> &str {
        self.get(field).as_str().unwrap_or_default()
    }

    /// As a list's filter compares it.
    pub fn has(&self, field: &str, value: &str) -> bool {
        self.get(field).as_bool().map_or(self.text(field) == value, |flag| flag.to_string() == value)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.get("labels")[key].as_str()
    }

    pub fn is_removing(&self) -> bool {
        !self.text("removed").is_empty() || self.text("state") == "removing"
    }

    /// For a cluster. One that has no conditions yet also reads as active, so its state does not tell.
    pub fn is_connected(&self) -> bool {
        self.has_condition("Ready")
    }

    pub fn has_condition(&self, name: &str) -> bool {
        let mut conditions = self.get("conditions").as_array().into_iter().flatten();
        conditions.any(|condition| condition["type"] == name && condition["status"] == "True")
    }

    /// Keeps a fact about the object that was read from another.
    pub fn note(&mut self, field: &str, value: Value) {
        self.fields.insert(field.to_owned(), value);
    }

    pub fn made(self) -> Created {
        Created { id: Some(self.id), ..Created::default() }
    }

    pub fn dependent(&self, kind: &'static str) -> Dependent {
        Dependent { kind, id: self.id.clone(), name: self.name().to_owned() }
    }

    /// An error is not final: Rancher keeps trying, and clears it when its cause goes.
    pub fn health(&self) -> Health {
        let level = match (self.text("state"), self.text("transitioning")) {
            (_, "error") | ("unavailable", _) => Level::Failed,
            ("", _) => return Health::default(),
            ("active", _) => Level::Ready,
            _ => Level::Pending,
        };
        Health::new(level, self.text("state")).saying(self.text("transitioningMessage"))
    }

    /// With the fields that `Metadata` declares.
    pub fn to_live(&self) -> Live {
        let mut live = Live {
            id: Some(self.id.clone()),
            health: self.health(),
            going: self.is_removing(),
            detail: Some(Box::new(self.clone())),
            ..Live::default()
        };
        live.set("name", self.name());
        set_or_blank(&mut live, "description", self.text("description"));
        for map in MAPS {
            strings(self.get(map)).for_each(|(key, value)| live.set(format!("{map}.{key}"), value));
            live.mark_automatic(map, is_automatic);
        }
        live
    }

    /// Labels or annotations, with the changes made. Rancher replaces the whole map by what is sent.
    pub fn overlaid(&self, map: &str, changes: &[Change]) -> Value {
        let mut entries = self.get(map).as_object().cloned().unwrap_or_default();
        for (key, value) in under(changes, map) {
            match value {
                Some(value) => entries.insert(key.to_owned(), value.into()),
                None => entries.shift_remove(key),
            };
        }
        entries.into()
    }

    /// The start of a PUT: the description and each map, if they change.
    pub fn metadata_update(&self, changes: &[Change]) -> Value {
        let mut body = json!({});
        if let Some(change) = changes.iter().find(|change| change.path == "description") {
            body["description"] = change.desired.as_deref().unwrap_or_default().into();
        }
        for map in MAPS.into_iter().filter(|map| under(changes, map).next().is_some()) {
            body[map] = self.overlaid(map, changes);
        }
        body
    }
}

/// Whether a label or an annotation is one that Rancher, Kubernetes or this program adds.
pub fn is_automatic(key: &str) -> bool {
    ["cattle.io", "rancher.io/", "kubectl.kubernetes.io/"].iter().any(|domain| key.contains(domain))
        || [MARKER_LABEL, "kubernetes.io/metadata.name"].contains(&key)
}

/// Blank text is how Rancher says "unset".
pub fn set_or_blank(live: &mut Live, path: &str, value: &str) {
    let seen = if value.is_empty() { LiveValue::Inherited } else { LiveValue::Set };
    live.fields.insert(path.to_owned(), seen(value.to_owned()));
}

/// A declared value, unless it waits for an output.
pub fn known<'f>(fields: &'f Fields, path: &str) -> Option<&'f str> {
    fields.get(path).filter(|value| !value.is_unknown())?.plain()
}

/// The keys under a path that change, each with its new value.
pub fn under<'c>(changes: &'c [Change], path: &'c str) -> impl Iterator<Item = (&'c str, Option<&'c str>)> {
    changes
        .iter()
        .filter_map(move |change| Some((change.path.strip_prefix(path)?.strip_prefix('.')?, change.desired.as_deref())))
}

/// The part of a spec that every kind but a binding has.
pub struct Metadata<'a> {
    pub description: Option<&'a str>,
    pub labels: &'a Strings,
    pub annotations: &'a Strings,
}

impl Metadata<'_> {
    fn entries(&self) -> impl Iterator<Item = (&'static str, &str, &str)> {
        let maps = MAPS.into_iter().zip([self.labels, self.annotations]);
        maps.flat_map(|(map, entries)| entries.iter().map(move |(key, value)| (map, key.as_str(), value.trim())))
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let error = |(map, key, value): (&str, &str, &str)| {
            let is_reserved = key.contains("cattle.io/") || key == MARKER_LABEL;
            let reserved =
                is_reserved.then(|| format!("`{key}` is reserved, and no update can change it; leave it out"));
            Some(FieldError::new(format!("{map}.{key}"), reserved.or_else(|| labels::problem(map, key, value))?))
        };
        let size: usize = self.annotations.iter().map(|(key, value)| key.len() + value.len()).sum();
        let too_large = (size > MOST_ANNOTATION_BYTES)
            .then(|| FieldError::new("annotations", "Kubernetes takes at most 256 KiB of annotations"));
        self.entries().filter_map(error).chain(too_large).collect()
    }

    /// Trimmed, as Rancher keeps them.
    pub fn fields(&self, name: &str) -> Fields {
        let entries = self.entries().map(|(map, key, value)| (format!("{map}.{key}"), value.into()));
        let texts = [("name", Some(name)), ("description", self.description)].into_iter();
        texts.filter_map(|(path, value)| Some((path.to_owned(), value?.trim().into()))).chain(entries).collect()
    }

    /// The start of a POST. It holds nothing empty.
    pub fn creation(&self, name: &str, marker: Option<&str>) -> Value {
        let mut body = json!({ "name": name });
        if let Some(description) = self.description {
            body["description"] = description.into();
        }
        for (map, key, value) in self.entries().chain(marker.map(|marker| ("labels", MARKER_LABEL, marker))) {
            body[map][key] = value.into();
        }
        body
    }
}

pub fn changes_path<S>(job: &Job<'_, S>, path: &str) -> bool {
    job.changes.iter().any(|change| change.path == path)
}

/// A spec that names another block than the object has, such as `aks` for `eks`, calls for a new object.
pub fn require_same_block(live: Option<&str>, declared: Option<&str>, diff: &mut Diff) {
    if live == declared {
        return;
    }
    let blocks = [live, declared].into_iter().flatten();
    diff.changes.retain(|change| !blocks.clone().any(|block| change.path.split('.').next() == Some(block)));
    let (from, to) = (live.unwrap_or("generic"), declared.unwrap_or("generic"));
    let effect = Effect::Replace(format!("it cannot be changed in place from {from} to {to}"));
    diff.changes.push(Change { effect, ..Change::new("type", Some(from), Some(to)) });
}

/// What a field that names a parent must hold, once names in the specs have become ids.
#[derive(Clone, Copy)]
pub enum ParentId {
    Credential,
    Cluster,
    Project,
}

impl ParentId {
    /// Catches a mistyped name, which would otherwise pass for an id.
    pub fn check(self, path: &str, id: &str) -> Option<FieldError> {
        let is_cluster = |id: &str| id == "local" || (id.starts_with("c-") && !id.contains([':', '/']));
        let halves = id.split_once(':').filter(|(_, name)| !name.is_empty() && !name.contains('/'));
        let (fits, kind, example) = match self {
            Self::Credential => (halves.is_some(), "RancherCredential", "cattle-global-data:cc-abc12"),
            Self::Cluster => (is_cluster(id), "RancherCluster", "c-abc12"),
            Self::Project => {
                (halves.is_some_and(|(cluster, _)| is_cluster(cluster)), "RancherProject", "c-abc12:p-def34")
            }
        };
        (!fits).then(|| {
            FieldError::new(path, format!("`{id}` is neither a {kind} in the specs nor an id such as {example}"))
        })
    }
}

/// The cluster in a project's or a namespace's id.
pub fn cluster_of(id: &str) -> &str {
    id.split_once(':').map_or(id, |(cluster, _)| cluster)
}
