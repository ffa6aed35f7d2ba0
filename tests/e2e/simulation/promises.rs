//! What must hold after every run, however it ended.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::catalog::Slot;
use super::census::Object;
use crate::harness::{Project, Run};

/// How the sandbox's secrets begin: those that stand in for the user's, and those that it issues.
const SECRETS: [&str; 4] = ["stand-in-for", "simulated-secret", "simulated-identity", "simulated-exchanged"];

/// The slots whose objects a run was asked to delete or replace.
#[derive(Default)]
pub struct Licence {
    pub delete: BTreeSet<&'static str>,
}

fn require(holds: bool, broken: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(broken()) }
}

/// The state, its backup and any recovery file, by name.
fn state_files(project: &Project) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(project.path(".reconcile")).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "world.jsonl");
    files
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), fs::read_to_string(entry.path()).unwrap()))
        .collect()
}

/// The state's records, and the outcomes that a recovery file keeps for it.
pub fn records(project: &Project) -> Result<Vec<Value>, String> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let mut records = Vec::new();
    for (name, text) in state_files(project) {
        if name == "state.json" || (name.starts_with("recovery-") && name.ends_with(".json")) {
            let file: Value = serde_json::from_str(&text).map_err(|error| format!("{name} is damaged: {error}"))?;
            records.extend(items(&file["resources"]));
            records.extend(
                items(&file["unsaved"]).iter().filter_map(|history| items(history).pop()).flat_map(|last| items(&last)),
            );
        }
    }
    Ok(records)
}

fn is_of(record: &Value, name: &str) -> bool {
    record["address"].as_str().is_some_and(|address| address.contains(&format!("/{name}@")))
}

pub fn no_secret_leaked(project: &Project, run: &Run) -> Result<(), String> {
    require(!run.stderr.contains("panicked"), || "it panicked".into())?;
    let printed = [("stdout".into(), run.stdout.clone()), ("stderr".into(), run.stderr.clone())];
    state_files(project).into_iter().chain(printed).try_for_each(|(place, text)| {
        require(!SECRETS.iter().any(|secret| text.contains(secret)), || format!("a secret leaked into {place}"))
    })
}

pub fn recorded_once(records: &[Value], objects: &[Object], slots: &[Slot]) -> Result<(), String> {
    for object in objects {
        let own: Vec<_> = records.iter().filter(|record| is_of(record, &object.name)).collect();
        let is_owned = |record: &&Value| record["applied"].to_string().to_uppercase().contains(&object.part);
        require(own.iter().any(is_owned), || format!("{object:?} exists and is not recorded"))?;

        let alike = objects.iter().filter(|other| (&other.name, &other.part) == (&object.name, &object.part));
        if slots.iter().any(|slot| slot.name == object.name && slot.kind == "ApiKey") {
            // A key and its successor exist side by side, each with a record or an intent of its own.
            let anonymous = alike.filter(|key| own.iter().all(|record| record["id"] != key.id)).count();
            let intents = own.iter().filter(|record| record["id"].is_null()).count();
            require(anonymous <= intents, || format!("a key of {} exists and is not recorded", object.name))?;
        } else {
            require(alike.count() == 1, || format!("{object:?} is duplicated"))?;
        }
    }
    Ok(())
}

fn declares_part(document: &str, object: &Object) -> bool {
    let operations = document.split_once("operations: [").map(|(_, operations)| operations.to_uppercase());
    operations.is_none_or(|operations| operations.contains(&object.part))
}

/// `before` are the records from before the run.
pub fn deleted_only_as_asked(
    deleted: &[Object],
    licence: &Licence,
    before: &[Value],
    specs: &[String],
) -> Result<(), String> {
    deleted.iter().try_for_each(|object| {
        let document = specs.iter().find(|document| document.contains(&format!("name: {}, connection", object.name)));
        let revoked = document.is_some_and(|document| !declares_part(document, object));
        // A key goes unasked only if an earlier run was asked to rotate it, or if its secret never arrived.
        let its_records = || before.iter().filter(|record| record["id"] == object.id);
        let spare = its_records().any(|record| record["retired"] == true)
            || its_records().all(|record| record["sealed"].is_null());
        let spare_key = spare && object.id.starts_with("SANDBOXKEY");
        require(licence.delete.contains(object.name.as_str()) || revoked || spare_key, || {
            format!("{object:?} was deleted unasked")
        })
    })
}

/// After a clean apply, the cloud and the state hold each declared resource once, and nothing else.
pub fn exactly_what_is_declared(
    project: &Project,
    objects: &[Object],
    declared: &[(&Slot, String)],
) -> Result<(), String> {
    let resources = || declared.iter().filter(|(slot, _)| slot.kind != "Connection");
    let mut wanted = Vec::new();
    for (slot, document) in resources() {
        let operations = document.split_once("operations: [").and_then(|(_, rest)| rest.split(']').next());
        wanted.extend(
            operations.unwrap_or_default().split(", ").map(|part| format!("{} {}", slot.name, part.to_uppercase())),
        );
    }
    let found = objects.iter().map(|object| format!("{} {}", object.name, object.part)).collect();
    let records = records(project)?;
    let recorded =
        records.iter().map(|record| format!("{} {}", record["address"], record["status"]).replace('"', "")).collect();
    let ready = resources().map(|(slot, _)| format!("{} ready", slot.address())).collect();
    [("cloud", found, wanted), ("state", recorded, ready)].into_iter().try_for_each(
        |(place, mut found, mut wanted): (_, Vec<String>, Vec<String>)| {
            found.sort();
            wanted.sort();
            require(found == wanted, || format!("the {place} holds {found:?}, and not {wanted:?}"))
        },
    )
}
