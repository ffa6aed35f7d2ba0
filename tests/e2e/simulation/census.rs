//! What the simulated cloud holds, read from its journal, so that no lag, fault or client can colour it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;

use crate::harness::Project;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Object {
    /// Its slot's name.
    pub name: String,
    /// Which part of the slot it is: an ACL has one for each operation.
    pub part: String,
    /// Tells it from a duplicate.
    pub id: String,
}

#[derive(Deserialize)]
struct Entry {
    collection: String,
    key: String,
    at: u64,
    value: Value,
}

#[derive(Default)]
pub struct Census {
    stored: BTreeMap<(String, String), Vec<Object>>,
    lines_read: usize,
    /// When the last write reaches clients' reads, in microseconds since the epoch.
    visible_at: u64,
}

impl Census {
    pub fn objects(&self) -> BTreeSet<Object> {
        self.stored.values().flatten().cloned().collect()
    }

    pub fn holds(&self, name: &str) -> bool {
        self.stored.values().flatten().any(|object| object.name == name)
    }

    /// Reads what is new, and returns each object that was deleted, even if it was then made again.
    pub fn catch_up(&mut self, project: &Project) -> Vec<Object> {
        let journal = std::fs::read_to_string(project.path(".reconcile/sandbox/world.jsonl")).unwrap_or_default();
        let mut deleted = Vec::new();
        for line in journal.split_inclusive('\n').skip(self.lines_read).filter(|line| line.ends_with('\n')) {
            let before = self.objects();
            for entry in serde_json::from_str::<Vec<Entry>>(line).unwrap() {
                self.visible_at = self.visible_at.max(entry.at);
                let objects = objects_in(&entry);
                self.stored.insert((entry.collection, entry.key), objects);
            }
            deleted.extend(before.difference(&self.objects()).cloned());
            self.lines_read += 1;
        }
        deleted
    }

    pub fn outlast_the_lag(&self) {
        let visible = UNIX_EPOCH + Duration::from_micros(self.visible_at);
        std::thread::sleep(visible.duration_since(SystemTime::now()).unwrap_or_default());
    }
}

fn objects_in(Entry { collection, key, value, .. }: &Entry) -> Vec<Object> {
    let text = |pointer: &str| value.pointer(pointer).and_then(Value::as_str);
    let object = |name: &str, id: &str| Object { name: name.to_owned(), part: String::new(), id: id.to_owned() };
    let place = format!("{collection}/{key}");
    let vendor = collection.split('/').next().unwrap_or_default();
    let name = match (vendor, collection.rsplit('/').next().unwrap_or_default()) {
        _ if value.is_null() => None,
        ("confluent", "topics" | "links" | "connectors") => Some(key.as_str()),
        ("confluent", "acls") => {
            return vec![Object {
                part: text("/operation").unwrap().into(),
                ..object(text("/resource_name").unwrap(), key)
            }];
        }
        ("registry", "subjects") => value["versions"].get(0).map(|_| key.as_str()),
        ("iam", "role-bindings") => text("/body/crn_pattern").and_then(|crn| crn.rsplit('=').next()),
        ("iam", "api-keys") => {
            return vec![object(text("/body/spec/display_name").unwrap().split(' ').next().unwrap(), key)];
        }
        ("org" | "cmk" | "iam" | "kafka-quotas", _) => text("/body/display_name").or(text("/body/spec/display_name")),
        ("rancher", _) if !value["gone_at"].is_null() => None,
        ("rancher", "projectRoleTemplateBindings") => text("/fields/userId"),
        ("rancher", _) => text("/fields/name"),
        ("azure", "groups") => text("/after/name"),
        ("azure", "servers") => {
            let server = &value["after"];
            // A replica has copies of its own of the databases and of the rules.
            let own = [("databases", server["source"].is_null()), ("rules", key == "pg-west")];
            let children = own.into_iter().filter_map(|(field, own)| server[field].as_object().filter(|_| own));
            let names = children.flat_map(|children| children.keys().map(String::as_str));
            // A switchover moves these between servers, and they stay the same objects.
            return names
                .chain(text("/after/endpoint/name"))
                .chain(text("/after/name"))
                .map(|name| object(name, name))
                .collect();
        }
        _ => None,
    };
    Vec::from_iter(name.map(|name| object(name, &place)))
}
