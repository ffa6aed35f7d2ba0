//! The two states that share the cloud, and what their files record.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::catalog::{Area, Slot, first_name};
use super::census::Object;
use super::verdict::{Rule, Verdict};
use crate::harness::Project;

/// `survey` is for discovery, which starts from no state.
pub const ENVIRONMENTS: &str = "environments: { other: { specs: [other] }, survey: { specs: [survey] } }";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Team {
    Main,
    Other,
}

pub struct Record {
    pub slot: &'static Slot,
    pub address: String,
    pub scope: String,
    pub status: String,
    pub id: Option<String>,
    pub protect: bool,
    pub retired: bool,
    pub exclusive: bool,
    pub generation: u64,
    pub has_secret: bool,
    applied: String,
}

impl Record {
    fn new(area: &Area, stored: &Value) -> Self {
        let text = |field: &str| stored[field].as_str().map(String::from);
        let address = text("address").unwrap();
        Self {
            slot: slot_at(area, &address),
            address,
            scope: text("scope").unwrap(),
            status: text("status").unwrap(),
            id: text("id"),
            protect: stored["protect"] == true,
            retired: stored["retired"] == true,
            exclusive: stored["exclusive"] == true,
            generation: stored["generation"].as_u64().unwrap_or(0),
            has_secret: !stored["sealed"].is_null(),
            applied: stored["applied"].to_string(),
        }
    }

    /// Whether these are all of an ACL's operations.
    pub fn has_just(&self, operations: &BTreeSet<&str>) -> bool {
        self.applied.matches(" topic ").count() == operations.len()
            && operations.iter().all(|it| self.applied.contains(&format!(" to {it} topic {}", self.slot.object())))
    }

    /// By id where both have one, and otherwise by name.
    pub fn holds(&self, object: &Object) -> bool {
        if self.slot.is_acl() {
            return object.is_entry() && self.applied.contains(&format!(" to {} topic {}", object.part, object.name));
        }
        self.slot.object() == object.name
            && self.id.as_ref().zip(object.id.as_ref()).is_none_or(|(recorded, real)| recorded == real)
    }
}

pub fn slot_at(area: &Area, address: &str) -> &'static Slot {
    area.slot(first_name(address.split(['/', '@']).nth(1).unwrap()))
}

impl Team {
    pub fn flag(self) -> &'static str {
        if self == Self::Main { "" } else { " --env other" }
    }

    pub fn spec_file(self) -> &'static str {
        if self == Self::Main { "specs/main.yaml" } else { "other/main.yaml" }
    }

    /// The state's records, and the outcomes that its recovery file keeps for it.
    pub fn records(self, project: &Project, area: &Area) -> Verdict<Vec<Record>> {
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let read = |name: &str| match fs::read_to_string(project.path(format!(".reconcile/{name}"))) {
            Ok(text) => {
                serde_json::from_str(&text).map_err(|error| Rule::Records.broken(format!("{name} is damaged: {error}")))
            }
            Err(_) => Ok(Value::Null),
        };
        let state = read(if self == Self::Main { "sandbox/state.json" } else { "sandbox/state.other.json" })?;
        // A recovery file is named after its state's salt, and no run reads any other.
        let salt = state["salt"].as_str().unwrap_or_default().bytes().take(12);
        let id = String::from_iter(salt.map(|byte| format!("{byte:02x}")));
        let (mut records, unsaved) =
            (items(&state["resources"]), items(&read(&format!("recovery-{id}.json"))?["unsaved"]));
        // Each lists the versions of one object's records, from the saved one on.
        for versions in unsaved.iter().map(items) {
            records.retain(|record| !versions.iter().any(|version| items(version).contains(record)));
            records.extend(versions.last().map(items).unwrap_or_default());
        }
        Ok(records.iter().map(|stored| Record::new(area, stored)).collect())
    }
}

/// The name and text of each file but the sandbox's journal.
pub fn files_under(project: &Project, path: &str) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(project.path(path)).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "world.jsonl");
    files
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), fs::read_to_string(entry.path()).unwrap()))
        .collect()
}
