//! What the simulated cloud holds, read from its journal, so that no lag, fault or client can colour it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;

use super::catalog::{Area, FIRST_PRIMARY, first_name};
use super::team::Team;
use crate::harness::Project;

/// Begins the name of each object that no document ever declares.
pub const THEIRS: &str = "theirs";

#[derive(Clone, Default)]
pub struct Object {
    /// Its slot's name.
    pub name: String,
    /// Its name on the server.
    pub label: String,
    /// An ACL has one object for each operation.
    pub part: String,
    /// Where the server picks one, which a successor of the same name does not share.
    pub id: Option<String>,
    /// As JSON.
    pub stored: String,
    /// `None` if it was made by hand.
    pub maker: Option<Team>,
    /// Who made it or adopted it, and has not let go of it.
    pub owners: BTreeSet<Team>,
    /// The secret in the specs when the main state last wrote it. The sandbox keeps no secret.
    pub secret: Option<String>,
    /// The last run or hand edit wrote its settings.
    pub written: bool,
    pub is_new: bool,
    /// Changes when its settings are written.
    revision: String,
}

impl Object {
    pub fn is_entry(&self) -> bool {
        !self.part.is_empty()
    }

    fn is(&self, other: &Self) -> bool {
        (&self.name, &self.part, &self.id) == (&other.name, &other.part, &other.id)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = [self.label.as_str(), &self.part, self.id.as_deref().unwrap_or_default()];
        write!(f, "`{}`", Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" "))
    }
}

#[derive(Deserialize)]
struct Entry {
    collection: String,
    key: String,
    at: u64,
    value: Value,
}

pub struct Census {
    area: &'static Area,
    pub objects: Vec<Object>,
    entries: BTreeMap<(String, String), Vec<Object>>,
    /// Some objects linger in the journal after their delete.
    deleted: BTreeSet<String>,
    lines_read: usize,
    /// When the last write reaches clients' reads, in microseconds since the epoch.
    visible_at: u64,
}

impl Census {
    pub fn new(area: &'static Area) -> Self {
        Self {
            area,
            objects: Vec::new(),
            entries: BTreeMap::new(),
            deleted: BTreeSet::new(),
            lines_read: 0,
            visible_at: 0,
        }
    }

    pub fn find(&self, name: &str) -> Option<&Object> {
        self.objects.iter().find(|object| object.name == name)
    }

    pub fn holds(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Reads what `actor` has done, and returns each object that was deleted, even if it was then made again.
    pub fn catch_up(&mut self, project: &Project, actor: Option<Team>) -> Vec<Object> {
        let journal = std::fs::read_to_string(project.path(".reconcile/sandbox/world.jsonl")).unwrap_or_default();
        self.objects.iter_mut().for_each(|object| (object.written, object.is_new) = (false, false));
        let mut deleted = Vec::new();
        for line in journal.split_inclusive('\n').skip(self.lines_read).filter(|line| line.ends_with('\n')) {
            serde_json::from_str::<Vec<Entry>>(line).unwrap().into_iter().for_each(|entry| self.enter(entry));
            let mut before = std::mem::take(&mut self.objects);
            for now in self.entries.values().flatten().cloned() {
                self.objects.push(match before.iter().position(|old| old.is(&now)).map(|at| before.swap_remove(at)) {
                    Some(old) => {
                        let written = old.written || old.revision != now.revision;
                        Object { label: now.label, stored: now.stored, revision: now.revision, written, ..old }
                    }
                    None => {
                        Object { maker: actor, owners: BTreeSet::from_iter(actor), written: true, is_new: true, ..now }
                    }
                });
            }
            deleted.extend(before);
            self.lines_read += 1;
        }
        deleted
    }

    fn enter(&mut self, entry: Entry) {
        self.visible_at = self.visible_at.max(entry.at);
        if entry.collection == "confluent/deleted" {
            // The journal keeps what was on a deleted cluster, out of everyone's reach.
            self.entries.retain(|(collection, _), _| !collection.starts_with(&format!("confluent/{}/", entry.key)));
            self.entries.retain(|(_, key), _| *key != entry.key);
            self.deleted.insert(entry.key.clone());
        }
        // Leaves out what the cloud makes for itself, such as a cluster's default project.
        let counts = |name: &str| name.contains(THEIRS) || self.area.slots.iter().any(|slot| slot.object() == name);
        let mut objects = objects_in(&entry);
        objects.retain(|object| counts(&object.name) && !self.deleted.contains(&entry.key));
        // Every write of a connector's config begins a timeline, and a pause does not.
        let is_connector = entry.collection.ends_with("/connectors");
        let own = if is_connector {
            entry.value.get("timeline")
        } else {
            entry.value.get("revision").filter(|_| entry.collection.ends_with("/exporters"))
        };
        let revision = own.map_or_else(|| self.lines_read.to_string(), Value::to_string);
        // A write to a cluster gives its pools a new ETag, and nothing else.
        let revision = if entry.collection == "azure/pools" { entry.value["work"].to_string() } else { revision };
        objects.iter_mut().for_each(|object| object.revision.clone_from(&revision));
        self.entries.insert((entry.collection, entry.key), objects);
    }

    pub fn lag_left(&self) -> Duration {
        (UNIX_EPOCH + Duration::from_micros(self.visible_at)).duration_since(SystemTime::now()).unwrap_or_default()
    }

    pub fn outlast_the_lag(&self) {
        std::thread::sleep(self.lag_left());
    }
}

fn object(label: &str, id: Option<&str>, stored: &Value) -> Object {
    let (name, id) = (first_name(label).to_owned(), id.map(String::from));
    Object { name, label: label.to_owned(), id, stored: stored.to_string(), ..Object::default() }
}

fn objects_in(Entry { collection, key, value, .. }: &Entry) -> Vec<Object> {
    let text = |pointer: &str| value.pointer(pointer).and_then(Value::as_str);
    let named = |label: Option<&str>, id: Option<&str>| label.map(|label| object(label, id, value));
    let vendor = collection.split('/').next().unwrap_or_default();
    Vec::from_iter(match (vendor, collection.rsplit('/').next().unwrap_or_default()) {
        _ if value.is_null() => None,
        ("confluent", "topics" | "links" | "settings") => named(Some(key), None),
        ("confluent", "users" | "quotas") => named(text("/resource_name"), None),
        ("confluent", "connectors") => named(Some(key), text("/id")),
        ("confluent", "statements" | "connections") if value["gone_at"].is_null() => named(Some(key), text("/uid")),
        ("confluent", "tableflow-topics") => named(Some(key), None),
        ("confluent", "catalog-integrations") => named(text("/resource_name"), Some(key)),
        ("confluent", "acls") => named(text("/resource_name"), None)
            .map(|entry| Object { part: text("/operation").unwrap().to_lowercase(), ..entry }),
        ("registry", "subjects") if key.ends_with(':') => {
            let is_set = !value["settings"].is_null() || !value["mode"].is_null();
            named(is_set.then(|| key.trim_matches([':', '.'])), None)
        }
        ("registry", "keks") => named((value["deleted"] == false).then_some(key.as_str()), None),
        ("registry", "exporters") => named(Some(key), None),
        ("registry", "subjects") => {
            value["versions"].as_array().and_then(|all| all.last()).map(|latest| object(key, None, latest))
        }
        ("iam", "role-bindings") => named(text("/body/crn_pattern").and_then(|crn| crn.rsplit('=').next()), Some(key)),
        ("org" | "cmk" | "iam" | "kafka-quotas" | "networking" | "fcpm" | "ksqldbcm" | "pim" | "byok", _) => {
            let names = ["/body/display_name", "/body/spec/display_name", "/body/group_name", "/body/filter_name"];
            named(names.into_iter().find_map(text), Some(key))
        }
        ("artifact" | "cam" | "ccpm" | "connect", _) => named(
            ["/body/display_name", "/body/spec/display_name", "/body/spec/version"].into_iter().find_map(text),
            Some(key),
        ),
        ("rancher", _) if !value["gone_at"].is_null() => None,
        ("rancher", "projectRoleTemplateBindings") => named(text("/fields/userId"), None),
        ("rancher", "namespaces" | "globalRoleBindings") => named(text("/fields/name"), None),
        ("rancher", "provisioningClusters" | "secrets") => {
            named(text("/fields/metadata/name"), text("/fields/metadata/uid"))
        }
        ("rancher", "users") => named(text("/fields/username"), Some(key)),
        // It stands for a provisioned cluster.
        ("rancher", "clusters") if key.starts_with("c-m-") => None,
        ("rancher", _) => named(text("/fields/name"), Some(key)),
        ("azure", "groups" | "resources") => text("/after/name").map(|name| object(name, None, &value["after"])),
        ("azure", "clusters" | "pools" | "namespaces" | "hubs") if text("/work/doing") != Some("Deleting") => {
            named(text("/resource_name"), None)
        }
        ("azure", "servers") => return server_and_contents(key, &value["after"]),
        _ => None,
    })
}

fn server_and_contents(key: &str, server: &Value) -> Vec<Object> {
    // A replica has copies of its own of the databases and of the rules.
    let own = [("databases", server["source"].is_null()), ("rules", key == FIRST_PRIMARY)];
    let children = own.into_iter().filter_map(|(field, own)| server[field].as_object().filter(|_| own)).flatten();
    // A switchover moves these between servers, and they stay the same objects.
    let named = [&server["endpoint"], server].into_iter().filter_map(|it| Some((it["name"].as_str()?, it)));
    let administrators = server["administrators"].as_object().into_iter().flat_map(|all| all.values());
    let named = named.chain(administrators.filter_map(|it| Some((it["principalName"].as_str()?, it))));
    children.map(|(name, it)| (name.as_str(), it)).chain(named).map(|(name, it)| object(name, None, it)).collect()
}
