//! What a registry keeps, and how it names it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::formats::Content;
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::kafka_rest::error;
use crate::sandbox::exchange::{Reply, Request};

const FIRST_ID: usize = 100_001;

pub type Answer = Result<Value, Reply>;

/// A context's own settings are kept under its name alone, and the registry's under the empty name.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    pub versions: Vec<Version>,
    /// Soft-deleted.
    pub deleted: Vec<Version>,
    pub last_number: u32,
    pub level: Option<String>,
    /// The rest of its config. It is there, if only empty, from the first write to the config until its delete.
    pub settings: Option<Map<String, Value>>,
    pub mode: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Version {
    pub number: u32,
    pub id: usize,
    pub content: Content,
}

impl Subject {
    /// From the oldest.
    pub fn versions(&self, with_deleted: bool) -> Vec<&Version> {
        let mut versions: Vec<_> = self.versions.iter().chain(self.deleted.iter().filter(|_| with_deleted)).collect();
        versions.sort_by_key(|version| version.number);
        versions
    }

    /// `number` may be `latest` or `-1`.
    pub fn version(&self, number: &str, with_deleted: bool) -> Option<&Version> {
        match number {
            "latest" | "-1" => self.versions.last(),
            _ => self.versions(with_deleted).into_iter().find(|version| version.number.to_string() == number),
        }
    }
}

impl Version {
    pub fn row(&self, subject: &str) -> Value {
        let mut row = json!(self.content);
        (row["subject"], row["version"], row["id"]) = (subject.into(), self.number.into(), self.id.into());
        row
    }
}

pub fn canonical(name: &str) -> &str {
    name.strip_prefix(":.:").unwrap_or(name)
}

/// `:.staging:` of `:.staging:orders`, and nothing in the default context.
pub fn context_of(name: &str) -> &str {
    let end = name.strip_prefix(":.").map_or(0, |rest| rest.find(':').map_or(name.len(), |colon| colon + 3));
    &name[..end]
}

/// A reference or an alias without a context is in that of its holder.
pub fn beside(holder: &str, name: &str) -> String {
    let name = canonical(name);
    if context_of(name).is_empty() { format!("{}{name}", context_of(holder)) } else { name.to_owned() }
}

pub fn no_subject(name: &str) -> Reply {
    error(40401, &format!("Subject '{name}' not found."))
}

pub fn no_version(number: &str) -> Reply {
    error(40402, &format!("Version {number} not found."))
}

pub struct Registry<'a> {
    cloud: &'a mut Cloud,
    pub request: &'a Request,
    collection: String,
}

impl<'a> Registry<'a> {
    pub fn new(cloud: &'a mut Cloud, request: &'a Request) -> Self {
        Self { cloud, request, collection: format!("registry/{}/subjects", request.host()) }
    }

    pub fn flag(&self, name: &str) -> bool {
        self.request.parameter(name).as_deref() == Some("true")
    }

    pub fn subject(&self, name: &str, view: View) -> Subject {
        self.cloud.get(&self.collection, name, view).unwrap_or_default()
    }

    pub fn has_seen(&self, name: &str) -> bool {
        self.cloud.get::<Subject>(&self.collection, name, View::Current).is_some()
    }

    pub fn all(&self, view: View) -> Vec<(String, Subject)> {
        self.cloud.list(&self.collection, view)
    }

    pub fn save(&mut self, name: &str, subject: &Subject) {
        self.cloud.put(&self.collection, name, subject);
        let (contexts, context) = (format!("{}/contexts", self.collection), context_of(name));
        if !context.is_empty() && self.cloud.get::<bool>(&contexts, context, View::Current).is_none() {
            self.cloud.put(&contexts, context, &true);
        }
    }

    /// Where a read looks, in order: a name without a context is also tried in every context.
    pub fn reach(&self, name: &str) -> Vec<(String, Subject)> {
        let contexts = self.cloud.list::<bool>(&format!("{}/contexts", self.collection), View::Lagging);
        let others = contexts.iter().filter(|_| context_of(name).is_empty()).map(|(context, _)| context.as_str());
        let names = [""].into_iter().chain(others).map(|context| format!("{context}{name}"));
        names.map(|name| (name.clone(), self.subject(&name, View::Lagging))).collect()
    }

    /// The ids of the schemas that refer to this version.
    pub fn referring_ids(&self, name: &str, number: u32, view: View) -> Vec<usize> {
        let mut ids = Vec::new();
        for (holder, subject) in self.all(view) {
            let refers = |version: &&Version| {
                let mut references = version.content.references.iter();
                references.any(|reference| reference.version == number && beside(&holder, &reference.subject) == name)
            };
            ids.extend(subject.versions.iter().filter(refers).map(|version| version.id));
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Equal schemas share an id across the subjects of a context.
    pub fn id_of(&mut self, name: &str, content: &Content) -> usize {
        let (ids, key) = (format!("{}/ids{}", self.collection, context_of(name)), json!(content).to_string());
        self.cloud.get(&ids, &key, View::Current).unwrap_or_else(|| {
            let id = self.cloud.get(&ids, "next", View::Current).unwrap_or(FIRST_ID);
            self.cloud.put(&ids, "next", &(id + 1));
            self.cloud.put(&ids, &key, &id);
            id
        })
    }
}
